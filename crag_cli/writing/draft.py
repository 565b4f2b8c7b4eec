"""A note opened for change, and the paths that may be written at all."""

import os
import re
from contextlib import suppress
from functools import cached_property

from crag_cli.browsing.lookup import find_note, inside
from crag_cli.catalog import notes
from crag_cli.errors import CragError, RefusedError
from crag_cli.indexing.scan import Ignore
from crag_cli.memory.journal import FileChange
from crag_cli.notes.encoding import decode
from crag_cli.notes.markers import is_listing
from crag_cli.notes.note import Note, parse
from crag_cli.notes.resolve import is_note, stem
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace


class Draft:
    """`text` is what changes; `before` stays the bytes that were read."""

    def __init__(self, path: str, before: bytes | None) -> None:
        self.path = path
        self.before = before
        self._decoded = decode(before or b"")
        self.text = self._decoded.text

    @cached_property
    def note(self) -> Note:
        return parse(self.path, self.text)

    def become(self, text: str) -> None:
        """Refuses text that would break a header that was sound."""
        was_sound = not (self.note.header and self.note.header.broken)
        after = parse(self.path, text)
        if was_sound and after.header and after.header.broken:
            flaw = after.header.flaws[0]
            raise CragError(
                "bad_header", f"{self.path}:{flaw.line}: after this change {flaw.message}", "Nothing changed."
            )
        self.text, self.note = text, after

    def encoded(self) -> bytes:
        decoded = self._decoded
        if self.text == decoded.text:
            return self.before or b""
        with suppress(UnicodeEncodeError):
            is_lossless = decoded.encode(decoded.text) == (self.before or b"")
            if is_lossless and decode(data := decoded.encode(self.text)).text == self.text:
                return data
        if re.search("[\0\ud800-\udfff]", self.text) and "\0" not in decoded.text:
            raise CragError("encoding", "The new text has bytes that aren't text.", "Give it as UTF-8.")
        message = f"{self.path} is {decoded.guess or decoded.codec}, which can't hold this change unharmed."
        raise CragError("encoding", message, "Save it as UTF-8, then run the command again.")

    def changes(self) -> list[FileChange]:
        after = self.encoded()
        return [] if after == self.before else [FileChange(self.path, self.path, self.before, after)]


def read_draft(space: Workspace, path: str) -> Draft:
    return Draft(path, (space.root / path).read_bytes())


def open_draft(space: Workspace, typed: str) -> Draft:
    """The one note that `typed` names, among those that the actor may read."""
    if not space.actor.is_owner or is_listing(typed):
        require_writable(space, vault_path(space, typed))
    path = find_note(space, typed).path
    require_writable(space, path)
    return read_draft(space, path)


def vault_path(space: Workspace, typed: str) -> str:
    try:
        return inside(space, typed)
    except CragError as error:
        raise _forbidden(space, error.code, error.message, error.hint) from None


def new_path(space: Workspace, typed: str) -> str:
    """Where a note may be put: `.md` is added, and folders take the spelling that they have."""
    path = vault_path(space, typed)
    path = path if is_note(path) else f"{path}.md"
    parts = path.split("/")
    unportable = re.search(r"[\x00-\x1f\x7f\\]", typed) or any(len(part.encode()) > 255 for part in parts)
    if not stem(path).strip() or typed.endswith("/") or unportable:
        raise CragError("bad_name", f'"{typed}" is not a name for a note.', "Give a path such as work/projects/harbor.")
    folders = {fold(folder): folder for folder in notes.folders(space.db, space.scope)}
    for depth in range(len(parts) - 1, 0, -1):
        typed_folder = "/".join(parts[:depth])
        if not (space.root / typed_folder).is_dir() and (folder := folders.get(fold(typed_folder))):
            path = "/".join([folder, *parts[depth:]])
            break
    require_writable(space, path)
    return path


def require_writable(space: Workspace, path: str) -> None:
    """Only a note can be written: nothing outside the vault, in a dot folder or behind a symbolic link."""
    if is_listing(path.lower()):
        raise _forbidden(
            space, "not_a_note", f"{path} is a folder's listing.", "Write around its markers in an editor."
        )
    if Ignore(space.settings.notes.ignore).covers(path):
        raise _forbidden(space, "not_a_note", f"{path} is in a place that crag ignores.", "Choose another folder.")
    parts = path.split("/")
    if any(os.path.islink(space.root.joinpath(*parts[: depth + 1])) for depth in range(len(parts))):
        raise _forbidden(space, "not_a_note", f"{path} is behind a symbolic link.", "Give the note's real path.")


def occupant(space: Workspace, path: str) -> str | None:
    """The file that is at `path`, or would be on a disk that ignores case."""
    folder, _, name = path.rpartition("/")
    names = os.listdir(space.root / folder) if (space.root / folder).is_dir() else []
    found = name if name in names else next((other for other in names if fold(other) == fold(name)), None)
    return found and f"{folder}/{found}".lstrip("/")


def _forbidden(space: Workspace, code: str, message: str, hint: str) -> CragError:
    return CragError(code, message, hint) if space.actor.is_owner else RefusedError(message, hint)
