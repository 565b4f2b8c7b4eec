"""What a folder holds, as `crag map` and the listings show it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from sqlite3 import Connection

from crag_cli.catalog import links, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.catalog.scope import Scope
from crag_cli.notes.markers import listing_of
from crag_cli.notes.resolve import folder_of, stem
from crag_cli.notes.words import fold

_OVERVIEW_ITEMS = 30


@dataclass(frozen=True)
class Subfolder:
    path: str
    notes: int
    summary: str


@dataclass(frozen=True)
class Overview:
    """What the notes of a large folder have in common, with how many share each thing."""

    prefixes: dict[str, int]
    tags: dict[str, int]
    types: dict[str, int]
    statuses: dict[str, int]


class Folders:
    """The folders of a vault as seen in one scope."""

    def __init__(self, db: Connection, scope: Scope) -> None:
        self._db = db
        self._scope = scope
        self.totals = notes.folders(db, scope)
        self._children: dict[str, list[str]] = {}
        for folder in sorted(filter(None, self.totals), key=natural):
            self._children.setdefault(folder_of(folder), []).append(folder)

    def summary(self, folder: str) -> str:
        """The opening of what a person wrote in the folder's listing."""
        narrative = notes.at(self._db, self._scope, listing_of(folder))
        return narrative.summary if narrative else ""

    def subfolders(self, folder: str) -> list[Subfolder]:
        return [Subfolder(path, self.totals[path], self.summary(path)) for path in self._children.get(folder, [])]

    def notes(self, folder: str) -> dict[int, NoteRow]:
        """The notes directly in a folder, by file name."""
        rows = notes.in_folder(self._db, self._scope, folder).items()
        return dict(sorted((r for r in rows if r[1].kind != "listing"), key=lambda row: natural(row[1].path[:-3])))

    def main_notes(self, rows: dict[int, NoteRow], limit: int) -> list[NoteRow]:
        """The most linked-to notes, then those whose name heads a group, then the latest."""
        groups = Counter(prefix for row in rows.values() for prefix in _prefixes(row.path))

        def weight(note_id: int) -> tuple[int, int, float]:
            row = rows[note_id]
            return self._in_degrees.get(note_id, 0), groups[stem(row.path)], row.date

        chosen = set(sorted(rows, key=weight, reverse=True)[:limit])
        return [row for note_id, row in rows.items() if note_id in chosen]

    @cached_property
    def _in_degrees(self) -> dict[int, int]:
        return links.in_degrees(self._db, self._scope)


def overview(rows: list[NoteRow]) -> Overview:
    def shared(values: list[str]) -> dict[str, int]:
        return {value: n for value, n in Counter(filter(None, values)).most_common(_OVERVIEW_ITEMS) if n > 1}

    return Overview(
        prefixes=dict(sorted(shared(_groups(rows)).items(), key=lambda item: natural(item[0]))),
        tags=shared([tag for row in rows for tag in row.tags]),
        types=shared([row.type for row in rows]),
        statuses=shared([row.status for row in rows]),
    )


def natural(name: str) -> list[str]:
    """A sort key that puts 9 before 10."""
    return [re.sub(r"\d+", lambda digits: digits.group().zfill(12), fold(name)), name]


def _prefixes(path: str) -> list[str]:
    """`a` and `a.b` for `a.b.c.md`; likewise for dashes and underscores."""
    name = stem(path)
    return [name[: cut.start()] for cut in re.finditer(r"(?<=\w)(?:[.-]|_+)(?=[^\W_])", name) if cut.start()]


def _groups(rows: list[NoteRow]) -> list[str]:
    """Each note's shortest prefix that doesn't cover most of the folder."""
    prefixes = [_prefixes(row.path) for row in rows]
    sizes = Counter(prefix for of_note in prefixes for prefix in of_note)
    return [next((p for p in of_note if sizes[p] <= len(rows) * 0.4), "") for of_note in prefixes]
