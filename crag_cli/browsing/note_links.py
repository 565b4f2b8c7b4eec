"""`crag links`: what a note links to, what links to it, and which links lead nowhere."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crag_cli.browsing.lookup import find_note
from crag_cli.catalog import links, notes
from crag_cli.catalog.links import LinkRow
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.indexing.scan import Scan
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.markers import is_listing
from crag_cli.notes.note import parse
from crag_cli.notes.resolve import is_note
from crag_cli.notes.words import fold, words
from crag_cli.workspace import Workspace


@dataclass(frozen=True)
class Outgoing:
    """`kind` is note, alias (a note, by its alias or title) or file (an attachment or a folder)."""

    path: str
    line: int
    target: str
    anchor: str
    kind: str


@dataclass(frozen=True)
class Incoming:
    path: str
    title: str
    line: int


@dataclass(frozen=True)
class Broken:
    """With `candidates`, the link is ambiguous. With an `anchor`, the note is there but lacks that part."""

    target: str
    line: int
    candidates: list[str]
    anchor: str = ""


@dataclass(frozen=True)
class NoteLinks:
    path: str
    outgoing: list[Outgoing]
    incoming: list[Incoming]
    broken: list[Broken]


class Follower:
    """Follows links among what the actor may read: one to a hidden note is as broken as one to none."""

    def __init__(self, space: Workspace, found: Scan) -> None:
        self._space = space
        self._found = found
        self._anchors: dict[str, set[str] | None] = {}

    def follow(self, link: LinkRow) -> Outgoing | Broken:
        space = self._space
        resolution = links.resolve(space.db, space.scope, link.target, link.source, link.form)
        if resolution.path and link.anchor and not self._has_anchor(resolution.path, link.anchor):
            return Broken(link.target, link.line, [], link.anchor)
        if resolution.path:
            kind = "alias" if resolution.by_alias else "note"
            return Outgoing(resolution.path, link.line, link.target, link.anchor, kind)
        if not resolution.paths and (file := self._file(link)):
            return Outgoing(file, link.line, link.target, link.anchor, "file")
        return Broken(link.target, link.line, resolution.paths)

    def _has_anchor(self, path: str, anchor: str) -> bool:
        """By letters and digits alone, since every tool makes its own slug of a heading."""
        if path not in self._anchors:
            self._anchors[path] = _anchors_in(self._space.root, path)
        known = self._anchors[path]
        # Dendron follows a heading with a range, as in `#summary,1:#*`; a repeated heading gets a number.
        readings = [anchor, anchor.rpartition("#")[2], re.split("[,:]", anchor)[0], re.sub(r"-\d+$", "", anchor)]
        return known is None or any(_compact(reading) in known for reading in readings)

    def _file(self, link: LinkRow) -> str | None:
        target = link.target.rstrip("/")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(link.source), target))
        by_name = self._files.get(fold(posixpath.basename(beside)), [])
        exact = [path for path in by_name if fold(path) in (fold(beside), fold(target.lstrip("/")))]
        anywhere = [path for path in by_name if "." in target and fold(path).endswith("/" + fold(target))]
        return next(iter(exact or anywhere), None)

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        space = self._space
        paths = self._found.other_paths + list(filter(is_listing, self._found.notes))
        if not space.actor.is_owner:
            shown, every = notes.folders(space.db, space.scope), notes.folders(space.db, Scope(OWNER))
            hidden = tuple(f"{folder}/" for folder in every.keys() - shown.keys())
            paths = [path for path in paths if not f"{path}/".startswith(hidden) and not is_note(path)]
        by_name: dict[str, list[str]] = {}
        for path in sorted(paths):
            by_name.setdefault(fold(posixpath.basename(path)), []).append(path)
        return by_name


def _anchors_in(root: Path, path: str) -> set[str] | None:
    try:
        note = parse(path, decode((root / path).read_bytes()).text)
    except (OSError, NotTextError):
        return None
    typed = [block.text for block in note.blocks if block.kind == "heading"]
    ids = re.findall(r"""(?:\^|\{#|\b(?:id|name)=["'])([\w-]+)""", note.prose)
    return {"", *map(_compact, [*(section.heading for section in note.outline), *typed, *ids])}


def _compact(anchor: str) -> str:
    return "".join(words(anchor))


def note_links(space: Workspace, typed: str, found: Scan) -> NoteLinks:
    path = find_note(space, typed).path
    follower = Follower(space, found)
    followed = [follower.follow(link) for link in links.out_of(space.db, space.scope, path)]
    outgoing: dict[tuple[str, str], Outgoing] = {}
    for link in followed:
        if isinstance(link, Outgoing):
            outgoing.setdefault((link.path, link.anchor), link)
    incoming: dict[str, Incoming] = {}
    for back in links.into(space.db, space.scope, path):
        if back.source not in incoming and (row := notes.at(space.db, space.scope, back.source)):
            incoming[row.path] = Incoming(row.path, row.title, back.line)
    broken = [link for link in followed if isinstance(link, Broken)]
    return NoteLinks(path, list(outgoing.values()), list(incoming.values()), broken)
