"""From what someone typed to the note or folder that they mean."""

import os
import posixpath
from pathlib import Path

from crag_cli.catalog import files, links, names, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.errors import CragError, did_you_mean
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace


def inside(space: Workspace, typed: str) -> str:
    """A path from the vault's root. An absolute one must lead into the vault."""
    path = os.fspath(typed).replace("\0", "").encode(errors="replace").decode()
    if os.path.isabs(path) and (real := Path(os.path.realpath(path))).is_relative_to(space.root):
        path = real.relative_to(space.root).as_posix()
    path = posixpath.normpath(path)
    if path.startswith(("/", "../")) or path == "..":
        raise CragError("outside_vault", f"{typed} is outside the vault.", "Give a path from the vault's root.")
    return "" if path == "." else path


def find_note(space: Workspace, typed: str) -> NoteRow:
    """By path, or by file name, title or alias as a wikilink would. Never by a near miss."""
    name = inside(space, typed.strip().removeprefix("[[").removesuffix("]]"))
    if row := notes.at(space.db, space.scope, name):
        return row
    found = links.resolve(space.db, space.scope, name)
    if found.path and (row := notes.at(space.db, space.scope, found.path)):
        return row
    if found.paths:
        shown = ", ".join(found.paths[:6]) + (f" and {len(found.paths) - 6} more" if len(found.paths) > 6 else "")
        raise CragError("ambiguous_note", f'"{typed}" could be {shown}.', "Give the note's path.")
    if name and name in notes.folders(space.db, space.scope):
        raise CragError("no_such_note", f"{name} is a folder.", "`crag map` shows what is in one.")
    if skipped := [problem for problem in files.problems(space.db, space.scope) if problem.path == name]:
        raise CragError("no_such_note", str(skipped[0]))
    known = notes.paths(space.db, space.scope).values() if "/" in name else names.all_names(space.db, space.scope)
    hint = did_you_mean(name if "/" in name else name.removesuffix(".md"), sorted(known))
    raise CragError(
        "no_such_note", f'No note is called "{typed}".', hint or "`crag search` finds notes by their words."
    )


def find_folder(space: Workspace, typed: str) -> str:
    """By its path, in any case, or by the end of its path where only one folder has that."""
    name = inside(space, typed)
    known = notes.folders(space.db, space.scope)
    if name in known:
        return name
    wanted = fold(name.replace("\\", "/")).strip("/")
    found = [f for f in known if fold(f) == wanted] or sorted(f for f in known if fold(f).endswith(f"/{wanted}"))
    if len(found) == 1:
        return found[0]
    if found:
        raise CragError("ambiguous_folder", f'"{typed}" could be {", ".join(found[:6])}.', "Give the folder's path.")
    hint = did_you_mean(name, sorted(known)) or "`crag map` shows the folders."
    raise CragError("no_such_folder", f'No folder "{typed}" has notes in it.', hint)


def folder_around(space: Workspace, working: str | os.PathLike[str]) -> str:
    real, known = Path(os.path.realpath(working)), notes.folders(space.db, space.scope)
    inner = [up.relative_to(space.root).as_posix() for up in (real, *real.parents) if up.is_relative_to(space.root)]
    return next((folder for folder in inner if folder in known), "")
