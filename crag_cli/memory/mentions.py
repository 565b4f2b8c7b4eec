"""The names that each note mentions, and the state of the note when they were read."""

import json
from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE mentions (
        note TEXT NOT NULL, key TEXT NOT NULL, name TEXT NOT NULL, line INTEGER NOT NULL, is_name INTEGER NOT NULL,
        PRIMARY KEY (note, key)
    ) WITHOUT ROWID""",
    "CREATE INDEX mentions_key ON mentions (key)",
    # `reading` stands for the settings and rules that it was read with. Emptying it has the note read again.
    "CREATE TABLE extracted (note TEXT PRIMARY KEY, hash TEXT NOT NULL, reading TEXT NOT NULL) WITHOUT ROWID",
    # The titles and aliases that the notes have been searched for.
    "CREATE TABLE sought_titles (key TEXT PRIMARY KEY) WITHOUT ROWID",
)


class Mention(NamedTuple):
    """Without `is_name`, the words were only noticed because some note has them as its title."""

    note: str
    key: str
    name: str
    line: int
    is_name: bool


def replace(db: Connection, note: str, digest: str, reading: str, found: Iterable[Mention]) -> None:
    erase(db, note)
    db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?, ?, ?)", found)
    db.execute("INSERT INTO extracted VALUES (?, ?, ?)", [note, digest, reading])


def erase(db: Connection, note: str) -> None:
    db.execute("DELETE FROM mentions WHERE note = ?", [note])
    db.execute("DELETE FROM extracted WHERE note = ?", [note])


def follow_move(db: Connection, source: str, path: str) -> None:
    erase(db, path)
    db.execute("UPDATE mentions SET note = ? WHERE note = ?", [path, source])
    db.execute("UPDATE extracted SET note = ?, reading = '' WHERE note = ?", [path, source])


def extracted(db: Connection) -> dict[str, tuple[str, str]]:
    return {note: (digest, reading) for note, digest, reading in db.execute("SELECT * FROM extracted")}


def hash_of(db: Connection, note: str) -> str | None:
    row = db.execute("SELECT hash FROM extracted WHERE note = ?", [note]).fetchone()
    return row[0] if row else None


def any_extracted(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM extracted").fetchone() is not None


def read_again(db: Connection, notes: Iterable[str]) -> None:
    db.executemany("UPDATE extracted SET reading = '' WHERE note = ?", [(note,) for note in notes])


def sought_titles(db: Connection) -> set[str]:
    return {key for (key,) in db.execute("SELECT key FROM sought_titles")}


def change_sought_titles(db: Connection, came: Iterable[str], went: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO sought_titles VALUES (?)", [(key,) for key in came])
    db.executemany("DELETE FROM sought_titles WHERE key = ?", [(key,) for key in went])


def in_note(db: Connection, note: str) -> list[Mention]:
    return [Mention(*row) for row in db.execute("SELECT * FROM mentions WHERE note = ? ORDER BY line, key", [note])]


def with_keys(db: Connection, keys: Collection[str], limit: int = -1) -> list[Mention]:
    wanted = "SELECT * FROM mentions WHERE key IN (SELECT value FROM json_each(?)) LIMIT ?"
    return [Mention(*row) for row in db.execute(wanted, [json.dumps(list(keys)), limit])]


def holders(db: Connection, key: str, limit: int) -> list[str]:
    return [note for (note,) in db.execute("SELECT note FROM mentions WHERE key = ? LIMIT ?", [key, limit])]


def distinct_names(db: Connection) -> list[tuple[Mention, int]]:
    """One mention of each name, and how many notes have it."""
    rows = db.execute("SELECT min(note), key, name, line, is_name, count(*) FROM mentions WHERE is_name GROUP BY key")
    return [(Mention(*row[:5]), row[5]) for row in rows]


def every(db: Connection) -> list[Mention]:
    return [Mention(*row) for row in db.execute("SELECT * FROM mentions")]
