"""`crag links`: what a note links to, what links to it, and which links lead nowhere."""

import posixpath
from dataclasses import dataclass
from functools import cached_property

from crag_cli.browsing.lookup import find_note
from crag_cli.catalog import links, notes
from crag_cli.catalog.links import LinkRow
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.indexing.scan import Scan
from crag_cli.notes.markers import is_listing
from crag_cli.notes.resolve import is_note
from crag_cli.notes.words import fold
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
    """With `candidates`, the link is ambiguous."""

    target: str
    line: int
    candidates: list[str]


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

    def follow(self, link: LinkRow) -> Outgoing | Broken:
        space = self._space
        resolution = links.resolve(space.db, space.scope, link.target, link.source, link.form)
        if resolution.path:
            kind = "alias" if resolution.by_alias else "note"
            return Outgoing(resolution.path, link.line, link.target, link.anchor, kind)
        if not resolution.paths and (file := self._file(link)):
            return Outgoing(file, link.line, link.target, link.anchor, "file")
        return Broken(link.target, link.line, resolution.paths)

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
