"""The names that notes go by: for resolving links, and for spotting a note's name in a query."""

import json
import re
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from crag_cli.catalog.scope import Scope
from crag_cli.notes.resolve import Name, Namesakes
from crag_cli.notes.words import fold, phrase

SCHEMA = (
    """CREATE TABLE names (
        note_id INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE, kind TEXT NOT NULL, name TEXT NOT NULL,
        key TEXT, phrase TEXT NOT NULL
    )""",
    "CREATE INDEX names_note ON names (note_id)",
    "CREATE INDEX names_key ON names (key)",
    "CREATE INDEX names_phrase ON names (phrase)",
)


class Naming(NamedTuple):
    """`kind` is file, title or alias; "short" for a title without its (qualifier) or its ", Place"; or tag."""

    note_id: int
    kind: str
    name: str
    phrase: str


def add(db: Connection, note_id: int, names: list[Name], tags: list[str]) -> None:
    """Only names with a key are link targets."""
    rows: list[tuple[str, str, str | None]] = [(name.kind, name.text, name.key) for name in names]
    qualified = (re.fullmatch(r"(.+?)(?: \([^()]+\)|, [A-Z][\w. ]+)", name.text) for name in names)
    rows += [("short", short, None) for short in sorted({match[1] for match in qualified if match})]
    rows += [("tag", tag, None) for tag in tags]
    db.executemany(
        "INSERT INTO names VALUES (?, ?, ?, ?, ?)",
        [(note_id, kind, name, key, phrase(name) or fold(name)) for kind, name, key in rows],
    )


def keys_of(db: Connection, note_id: int) -> list[str]:
    return [key for (key,) in db.execute("SELECT key FROM names WHERE note_id = ? AND key NOT NULL", [note_id])]


def namesakes(db: Connection, scope: Scope, key: str) -> Namesakes:
    return Namesakes(with_key(db, scope, key))


def with_key(db: Connection, scope: Scope, key: str) -> list[Name]:
    where, values = scope.where()
    rows = db.execute(
        f"""SELECT n.path, names.kind, name FROM names CROSS JOIN notes n ON n.id = note_id
        WHERE key = ? AND {where}""",
        [key, *values],
    )
    return [Name(*row) for row in rows]


def matching(db: Connection, scope: Scope, phrases: Iterable[str]) -> list[Naming]:
    where, values = scope.over("note_id")
    rows = db.execute(
        f"""SELECT note_id, kind, name, phrase FROM names INDEXED BY names_phrase
        WHERE phrase IN (SELECT value FROM json_each(?)) AND {where}""",
        [json.dumps(list(phrases)), *values],
    )
    return [Naming(*row) for row in rows]


def called(db: Connection, scope: Scope, phrases: Iterable[str]) -> list[Naming]:
    """As `matching`, without tags."""
    return [naming for naming in matching(db, scope, phrases) if naming.kind != "tag"]


def with_first_name(db: Connection, scope: Scope, word: str) -> set[int]:
    """The people whose title begins with this word."""
    where, values = scope.where()
    rows = db.execute(
        f"""SELECT n.id FROM names CROSS JOIN notes n ON n.id = note_id
        WHERE phrase > ? AND phrase < ? AND names.kind = 'title' AND {where}
        AND (lower(n.type) IN ('person', 'people') OR lower(n.folder) LIKE '%people')""",
        [f"{word} ", f"{word}!", *values],
    )
    return {note_id for (note_id,) in rows}


def all_names(db: Connection, scope: Scope) -> set[str]:
    where, values = scope.over("note_id")
    return {name for (name,) in db.execute(f"SELECT name FROM names WHERE key NOT NULL AND {where}", values)}


def of_note(db: Connection, path: str) -> list[Naming]:
    return _namings(db, "note_id = (SELECT id FROM notes WHERE path = ?)", [path])


def every(db: Connection) -> list[Naming]:
    return _namings(db, "1", [])


def _namings(db: Connection, condition: str, values: list[str]) -> list[Naming]:
    rows = db.execute(f"SELECT note_id, kind, name, phrase FROM names WHERE kind != 'tag' AND {condition}", values)
    return [Naming(*row) for row in rows]
