"""Rewriting links so that each leads where it did, once a note has moved."""

import posixpath
import re
from urllib.parse import quote

from crag_cli.catalog import links, names
from crag_cli.catalog.scope import Scope
from crag_cli.errors import CragError
from crag_cli.notes.links import Link
from crag_cli.notes.note import Note
from crag_cli.notes.resolve import Name, Namesakes, Resolution, is_note, name_key, without_extension
from crag_cli.notes.splice import Splice
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace


class Relinker:
    def __init__(self, space: Workspace, scope: Scope, old: str, new: str, new_names: list[Name]) -> None:
        self._space, self._scope = space, scope
        self._old, self._new = old, new
        self._new_names = new_names
        self._namesakes: dict[tuple[str, bool], Namesakes] = {}
        self.ambiguous: list[tuple[str, int]] = []

    def splices(self, note: Note) -> list[Splice]:
        found = {link: self._target(note, link) for link in links.meant(self._space.db, note.links)}
        rewritten = {link: target for link, target in found.items() if target is not None and target != link.target}
        splices = [Splice(link.start, link.end, _typed(note, link, target)) for link, target in rewritten.items()]
        return splices + _definition_labels(note, rewritten)

    def _target(self, note: Note, link: Link) -> str | None:
        source = self._moved(note.path)
        before = self._resolve(link, link.target, note.path, after=False)
        if len(before.paths) > 1 and self._old in before.paths:
            self.ambiguous.append((note.path, link.line))
        if not before.path:
            return self._to_a_file(link, note.path) if source != note.path and not before.paths else None
        path = self._moved(before.path)
        spelt = path if is_note(link.target) else without_extension(path)
        is_relative = link.target.startswith(("./", "../")) or (
            link.form != "wiki" and _leads_to(note.path, link.target, before.path)
        )
        if is_relative:
            return None if _leads_to(source, link.target, path) else _relative(source, spelt, link)
        after = self._resolve(link, link.target, source, after=True)
        if after.path == path and after.by_alias <= before.by_alias:
            return None
        if link.target.startswith("/"):
            return f"/{spelt}"
        short = spelt.rpartition("/")[2]
        is_unique = self._resolve(link, short, "", after=True) == Resolution([path])
        keeps_short = ("/" not in link.target or before.by_alias) and is_unique
        target = short if keeps_short and self._resolve(link, short, source, after=True).path == path else spelt
        leads_there = self._resolve(link, target, source, after=True).path == path
        return target if leads_there else _relative(source, spelt, link)

    def _to_a_file(self, link: Link, source: str) -> str | None:
        """An attachment beside the note stays where it is, and so does the place that `../x` points at."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), link.target))
        is_there = not link.target.startswith("/") and link.form != "wiki" and (self._space.root / beside).exists()
        is_relative = is_there or link.target.startswith(("./", "../"))
        if not is_relative or posixpath.dirname(source) == posixpath.dirname(self._new):
            return None
        return _relative(self._new, beside, link) + ("/" if link.target.endswith("/") else "")

    def _moved(self, path: str) -> str:
        return self._new if path == self._old else path

    def _resolve(self, link: Link, target: str, source: str, *, after: bool) -> Resolution:
        key = name_key(target)
        if (key, after) not in self._namesakes:
            found = names.with_key(self._space.db, self._scope, key)
            if after:
                found = [name for name in found if name.path != self._old]
                found += [name for name in self._new_names if name.key == key]
            self._namesakes[key, after] = Namesakes(found)
        return self._namesakes[key, after].resolve(target, source, relative_first=link.form != "wiki")


def _leads_to(source: str, target: str, path: str) -> bool:
    reached = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
    return fold(without_extension(reached)) == fold(without_extension(path))


def _relative(source: str, path: str, link: Link) -> str:
    # Under a made-up root, since a link may climb out of the vault.
    depth = "/_" * (path.count("../") + 1)
    relative = posixpath.relpath(f"{depth}/{path}", f"{depth}/{posixpath.dirname(source)}")
    needs_dot = link.target.startswith("./") or link.form == "wiki" or ":" in relative.partition("/")[0]
    return f"./{relative}" if needs_dot and not relative.startswith("../") else relative


def _typed(note: Note, link: Link, target: str) -> str:
    if link.form == "wiki":
        if re.search(r"[\[\]|#^]", target):
            message = f"A wikilink in {note.path} can't point at a name with any of [ ] | # ^ in it."
            raise CragError("bad_name", message, "Choose another name.")
        in_header = note.header and link.start < note.header.end
        quote_mark = re.findall(r"""(["'])!?\[\[""", note.source.text[: link.start])[-1:] if in_header else []
        if quote_mark == ["'"]:
            return target.replace("'", "''")
        return target.replace('"', '\\"') if quote_mark else target
    was_encoded = re.search(r"%[89A-F][0-9A-F]", note.source.text[link.start : link.end], re.IGNORECASE)
    keeps_spaces = note.source.text[link.start - 1] == "<"
    unsafe = r"""[%#?<>"'|]""" if keeps_spaces else r"""[%#?<>"'|\s()]"""
    return quote(target) if was_encoded else re.sub(unsafe, lambda char: quote(char.group()), target)


def _definition_labels(note: Note, rewritten: dict[Link, str]) -> list[Splice]:
    """Foam pairs [[name]] with a line `[name]: name.md`, whose label has to follow the wikilink."""
    renamed = {link.target: target for link, target in rewritten.items() if link.form == "wiki"}
    splices = []
    for link in (link for link in rewritten if link.form == "definition"):
        start = note.source.start(link.line)
        label = re.match(r" *\[([^\]]+)\]:", note.source.text[start : link.start])
        if label and label[1] in renamed and len(re.findall(rf"(?<!\[)\[{re.escape(label[1])}\]", note.prose)) == 1:
            splices.append(Splice(start + label.start(1), start + label.end(1), renamed[label[1]]))
    return splices
