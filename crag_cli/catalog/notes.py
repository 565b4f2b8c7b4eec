"""The notes, with their tags and fields."""

import json
from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import Literal, NamedTuple

from crag_cli.catalog.scope import HIDDEN, Scope
from crag_cli.notes.resolve import folder_of
from crag_cli.notes.words import fold

Kind = Literal["note", "listing", "template", "conflict"]

SCHEMA = (
    """CREATE TABLE notes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE, folder TEXT NOT NULL,
        kind TEXT NOT NULL, title TEXT NOT NULL, summary TEXT NOT NULL, hemisphere TEXT, category TEXT,
        type TEXT NOT NULL, status TEXT NOT NULL, trust_level INTEGER NOT NULL, tags TEXT NOT NULL,
        dated REAL, modified REAL NOT NULL
    )""",
    "CREATE INDEX notes_folder ON notes (folder, trust_level, kind)",
    "CREATE INDEX notes_listings ON notes (id) WHERE kind = 'listing'",
    """CREATE TABLE tags (
        tag TEXT NOT NULL, note_id INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
        PRIMARY KEY (tag, note_id)
    ) WITHOUT ROWID""",
    "CREATE INDEX tags_note ON tags (note_id)",
    """CREATE TABLE fields (
        note_id INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE, key TEXT NOT NULL,
        value TEXT NOT NULL, of_note INTEGER NOT NULL
    )""",
    "CREATE INDEX fields_key ON fields (key, value)",
    "CREATE INDEX fields_note ON fields (note_id)",
)
BY_TRUST = "CREATE INDEX notes_trust ON notes (trust_level) WHERE trust_level > 1"

_COLUMNS = "path, kind, title, summary, hemisphere, category, type, status, trust_level, tags, dated, modified"


class NoteRow(NamedTuple):
    path: str
    kind: Kind
    title: str
    summary: str
    hemisphere: str | None
    category: str | None
    type: str
    status: str
    trust_level: int
    tags: list[str]
    dated: float | None  # by the note's own account
    modified: float  # by the file system's

    @property
    def is_knowledge(self) -> bool:
        return self.kind == "note" and self.hemisphere != "kernel"

    @property
    def date(self) -> float:
        return self.modified if self.dated is None else self.dated


class FieldRow(NamedTuple):
    key: str
    value: str
    of_note: bool


def add(db: Connection, note: NoteRow, fields: Iterable[FieldRow], note_id: int | None) -> int:
    values = [note_id, folder_of(note.path), *note[:9], json.dumps(note.tags), *note[10:]]
    added = db.execute(f"INSERT INTO notes (id, folder, {_COLUMNS}) VALUES ({', '.join('?' * 14)})", values)
    note_id = int(added.lastrowid or 0)
    db.executemany("INSERT INTO tags VALUES (?, ?)", [(fold(tag), note_id) for tag in note.tags])
    db.executemany("INSERT INTO fields VALUES (?, ?, ?, ?)", [(note_id, *field) for field in fields])
    return note_id


def remove(db: Connection, note_id: int) -> None:
    db.execute("DELETE FROM notes WHERE id = ?", [note_id])


def touch(db: Connection, path: str, modified: float) -> None:
    db.execute("UPDATE notes SET modified = ? WHERE path = ?", [modified, path])


def id_of(db: Connection, path: str) -> int | None:
    row = db.execute("SELECT id FROM notes WHERE path = ?", [path]).fetchone()
    return row[0] if row else None


def at(db: Connection, scope: Scope, path: str) -> NoteRow | None:
    return next(iter(_select(db, scope, "n.path = ?", path).values()), None)


def with_ids(db: Connection, scope: Scope, ids: Iterable[int]) -> dict[int, NoteRow]:
    return _select(db, scope, "n.id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))


def ids_at(db: Connection, scope: Scope, paths: list[str]) -> list[int]:
    where, values = scope.over("n.id") if scope == scope.unfiltered else scope.where()  # which reads only indexes
    wanted = f"SELECT id FROM notes n WHERE path IN (SELECT value FROM json_each(?)) AND {where}"
    return [note_id for (note_id,) in db.execute(wanted, [json.dumps(paths), *values])]


def in_folder(db: Connection, scope: Scope, folder: str) -> dict[int, NoteRow]:
    return _select(db, scope, "n.folder = ?", folder)


def paths(db: Connection, scope: Scope) -> dict[int, str]:
    where, values = scope.where()
    return dict(db.execute(f"SELECT id, path FROM notes n WHERE {where}", values))


def allowed_ids(db: Connection, scope: Scope) -> Collection[int] | None:
    """None where that is all of them."""
    if scope == scope.unfiltered and not db.execute(HIDDEN, [scope.clearance]).fetchone():
        return None
    where, values = scope.where()
    return [note_id for (note_id,) in db.execute(f"SELECT id FROM notes n WHERE {where}", values)]


def knowledge(db: Connection, scope: Scope) -> dict[str, str]:
    """The hash of each note that `is_knowledge`, by path."""
    where, values = scope.where()
    real = "kind = 'note' AND hemisphere IS NOT 'kernel'"
    return dict(db.execute(f"SELECT path, hash FROM notes n JOIN files USING (path) WHERE {real} AND {where}", values))


def fields_of(db: Connection, note_id: int) -> list[FieldRow]:
    return [FieldRow(*row) for row in db.execute("SELECT key, value, of_note FROM fields WHERE note_id = ?", [note_id])]


def values_of(db: Connection, path: str, key: str) -> list[str]:
    wanted = "SELECT value FROM fields WHERE note_id = (SELECT id FROM notes WHERE path = ?) AND +key = ?"
    return [value for (value,) in db.execute(wanted, [path, fold(key)])]


def listings(db: Connection, scope: Scope) -> dict[int, str]:
    """The listings in which a person has written something."""
    where, values = scope.where()
    return dict(db.execute(f"SELECT id, path FROM notes n WHERE kind = 'listing' AND {where}", values))


def count(db: Connection, scope: Scope) -> int:
    if scope == scope.unfiltered:
        counted = f"SELECT (SELECT count(*) FROM notes) - (SELECT count(*) FROM ({HIDDEN}))"
        return int(db.execute(counted, [scope.clearance]).fetchone()[0])
    where, values = scope.where()
    return int(db.execute(f"SELECT count(*) FROM notes n WHERE {where}", values).fetchone()[0])


def folders(db: Connection, scope: Scope) -> dict[str, int]:
    """Every folder with a note in it or below it, and how many there are. Listings don't count."""
    where, values = scope.where()
    rows = db.execute(f"SELECT folder, sum(kind != 'listing') FROM notes n WHERE {where} GROUP BY 1", values)
    totals = {"": 0}
    for folder, own in rows:
        parts = folder.split("/") if folder else []
        for depth in range(len(parts) + 1):
            above = "/".join(parts[:depth])
            totals[above] = totals.get(above, 0) + own
    return totals


def hemispheres(db: Connection, scope: Scope) -> dict[str, int]:
    where, values = scope.where()
    real = "kind != 'listing' AND hemisphere NOT NULL"
    return dict(db.execute(f"SELECT hemisphere, count(*) FROM notes n WHERE {real} AND {where} GROUP BY 1", values))


def _select(db: Connection, scope: Scope, condition: str, value: object) -> dict[int, NoteRow]:
    where, values = scope.where()
    rows = db.execute(f"SELECT id, {_COLUMNS} FROM notes n WHERE {condition} AND {where}", [value, *values])
    return {row[0]: NoteRow._make([*row[1:10], json.loads(row[10]), *row[11:]]) for row in rows}
