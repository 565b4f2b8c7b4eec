"""Walking the vault: which notes it has now, and where it couldn't be seen."""

import hashlib
import marshal
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from crag_cli.catalog.files import Stamp
from crag_cli.disk import reason
from crag_cli.errors import CragError
from crag_cli.notes.problems import Problem
from crag_cli.notes.resolve import is_note
from crag_cli.notes.words import fold

# Dot folders, and the shadow and lock files of macOS, Emacs and office suites.
_NEVER_READ = [".*/", "._*", ".#*", ".~*"]
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Ignore:
    """The one rule for which vault-relative paths crag never reads. A folder's path ends with a slash."""

    def __init__(self, patterns: list[str]) -> None:
        self._pattern = re.compile("|".join(map(_translated, [*_NEVER_READ, *patterns])), re.DOTALL)
        self.names_files = any(not pattern.endswith("/") for pattern in patterns)

    def __call__(self, path: str) -> bool:
        return self._pattern.fullmatch(fold(path)) is not None

    def covers(self, path: str) -> bool:
        """Whether a file, or any folder above it, is ignored."""
        return self(path) or any(self(path[: slash.end()]) for slash in re.finditer("/", path))


def _translated(pattern: str) -> str:
    pattern = fold(pattern).replace("\\", "/").removeprefix("./")
    pieces = re.findall(r"\*\*/|\*\*|\[[\w-]+\]|.", pattern.strip("/"))
    body = "".join(_WILDCARDS.get(piece) or _literal(piece) for piece in pieces)
    anywhere = "" if "/" in pattern.rstrip("/") else "(?:.*/)?"
    return f"{anywhere}{body}{'/' if pattern.endswith('/') else '/?'}"


def _literal(piece: str) -> str:
    ranges = re.findall(r"(\w)-(\w)", piece)
    is_set = len(piece) > 1 and all(low <= high for low, high in ranges) and "--" not in piece
    return piece if is_set else re.escape(piece)


@dataclass
class Scan:
    notes: dict[str, Stamp] = field(default_factory=dict)
    other_paths: list[str] = field(default_factory=list)  # attachments and folders
    unseen: list[str] = field(default_factory=list)  # nothing at or under these counts as deleted
    problems: list[Problem] = field(default_factory=list)

    def digest(self) -> str:
        return hashlib.sha1(marshal.dumps(self.notes, 2), usedforsecurity=False).hexdigest()

    def is_gone(self, path: str) -> bool:
        return path not in self.notes and not any(f"{path}/".startswith(f"{place}/") for place in self.unseen)


def scan(root: Path, ignore: Ignore) -> Scan:
    found = Scan()
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            with _entries(os.path.join(root, folder)) as entries:
                folders += _walk(root, folder, entries, ignore, found)
        except OSError as error:
            if not folder:
                message = f"The vault {root} can't be listed: {reason(error)}."
                raise CragError("unreadable_vault", message, "Check its permissions and its disk.") from error
            _unseen(found, folder.rstrip("/"), error)
    return found


@contextmanager
def _entries(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """By a handle on the folder where the system can, so that it needn't walk each file's whole path."""
    with ExitStack() as stack:
        if os.scandir in os.supports_fd:
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            yield stack.enter_context(os.scandir(handle))
        else:
            yield stack.enter_context(os.scandir(folder))


def _walk(root: Path, folder: str, entries: Iterable[os.DirEntry[str]], ignore: Ignore, found: Scan) -> list[str]:
    """Every read does this for every note, so the usual one takes a short way. Returns the folders to walk."""
    below: list[str] = []
    notes, names_files = found.notes, ignore.names_files
    for entry in entries:
        name = entry.name
        if name[-3:] == ".md" and name[0] != "." and name.isascii() and not (names_files and ignore(folder + name)):
            try:
                if entry.is_file(follow_symlinks=False):
                    notes[folder + name] = stamp_of(entry.stat())
                    continue
            except OSError:
                pass
        below += _visit(root, entry, folder + name, ignore, found)
    return below


def _visit(root: Path, entry: os.DirEntry[str], path: str, ignore: Ignore, found: Scan) -> list[str]:
    """Record one entry. Returns it if it is a folder to walk."""
    try:
        is_folder = entry.is_dir()
        if ignore(f"{path}/" if is_folder else path):
            return []
        if not is_folder and not is_note(path):
            found.other_paths.append(path)
        elif not path.isascii() and (shown := path.encode(errors="replace").decode()) != path:
            found.problems.append(Problem(shown, 0, "unreadable", "skipped: its name is not UTF-8. Rename it."))
        elif entry.is_symlink():
            found.other_paths.append(path)
            if not Path(os.path.realpath(root / path)).is_relative_to(root):
                message = "skipped: it is a symbolic link that leaves the vault. Move its target in to search it."
                found.problems.append(Problem(path, 0, "symlink", message))
        elif is_folder:
            found.other_paths.append(path)
            return [f"{path}/"]
        elif entry.is_file():
            found.notes[path] = stamp_of(entry.stat())
    except FileNotFoundError:
        pass
    except OSError as error:
        _unseen(found, path, error)
    return []


def stamp_of(status: os.stat_result) -> Stamp:
    # SQLite's integers end in the year 2262, and a damaged archive can set any time.
    return status.st_size, status.st_mtime_ns % 2**63, status.st_ctime_ns % 2**63


def unreadable(path: str, error: OSError) -> Problem:
    message = f"can't be read ({reason(error)}), so its last indexed text is kept. Check its permissions."
    return Problem(path, 0, "unreadable", message)


def _unseen(found: Scan, path: str, error: OSError) -> None:
    found.unseen.append(path)
    found.problems.append(unreadable(path, error))
