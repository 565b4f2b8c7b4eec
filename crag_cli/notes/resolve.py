"""Which note a link means."""

import posixpath
from collections.abc import Iterable
from typing import Literal, NamedTuple

from crag_cli.notes.words import fold

NameKind = Literal["file", "title", "alias"]


class Name(NamedTuple):
    """One of the names that the note at `path` goes by."""

    path: str
    kind: NameKind
    text: str

    @property
    def key(self) -> str:
        return name_key(self.path if self.kind == "file" else self.text)


class Resolution(NamedTuple):
    """One path is a match, several are an ambiguity, and none is a broken link."""

    paths: list[str]
    by_alias: bool = False

    @property
    def path(self) -> str | None:
        return self.paths[0] if len(self.paths) == 1 else None


def is_note(path: str) -> bool:
    return path[-3:].lower() == ".md"


def without_extension(path: str) -> str:
    return path[:-3] if is_note(path) else path


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def stem(path: str) -> str:
    return without_extension(path.rpartition("/")[2])


def name_key(target: str) -> str:
    """What a link has in common with every name that it could mean: the last part, folded."""
    return fold(stem(target.replace("\\", "/").rstrip("/")))


class Namesakes:
    """The names that share one key, ready to resolve many links."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._files: dict[str, list[str]] = {}
        self._others: dict[str, set[str]] = {}
        for name in names:
            if name.kind == "file":
                self._files.setdefault(fold(without_extension(name.path)), []).append(name.path)
            else:
                self._others.setdefault(fold(name.text), set()).add(name.path)

    def resolve(self, target: str, source: str, *, relative_first: bool) -> Resolution:
        """Markdown links start from their note's folder, and wikilinks from the vault's root."""
        wanted = without_extension(target.replace("\\", "/").strip())
        from_root = posixpath.normpath(wanted.lstrip("/"))
        from_folder = posixpath.normpath(posixpath.join(posixpath.dirname(source), wanted))
        if wanted.startswith(("./", "../", "/")):
            return Resolution(self._at(from_root if wanted.startswith("/") else from_folder))
        for place in (from_folder, from_root) if relative_first else (from_root, from_folder):
            if paths := self._at(place):
                return Resolution(paths)
        suffix = "/" + fold(from_root)
        if paths := sorted(path for key, found in self._files.items() if key.endswith(suffix) for path in found):
            return Resolution(_as_typed(paths, from_root))
        return Resolution(sorted(self._others.get(fold(wanted), ())), by_alias=True)

    def _at(self, place: str) -> list[str]:
        return _as_typed(sorted(self._files.get(fold(place), ())), place)


def _as_typed(paths: list[str], typed: str) -> list[str]:
    """Of files whose names differ only in case, the one that was spelt."""
    exact = [path for path in paths if without_extension(path).endswith(typed)]
    return exact if len(exact) == 1 and len({fold(path) for path in paths}) == 1 else paths
