"""Notes that are used together: the openings as they happen, and the associations that REM makes of them."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE openings (
        id INTEGER PRIMARY KEY, actor TEXT NOT NULL, note TEXT NOT NULL, at REAL NOT NULL, turn INTEGER NOT NULL
    )""",
    """CREATE TABLE associations (
        actor TEXT NOT NULL, note TEXT NOT NULL, other TEXT NOT NULL, strength REAL NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (note, other, actor)
    ) WITHOUT ROWID""",
    "CREATE INDEX associations_other ON associations (other)",
)

# Weaker ones may be chance, and count only if they are repeated before they fade.
ESTABLISHED = 0.75


class Opening(NamedTuple):
    """`turn` is that of the search that it followed, or 0."""

    actor: str
    note: str
    at: float
    turn: int
    id: int = 0


class Association(NamedTuple):
    """`note` sorts before `other`, and `strength` is as it was at `at`."""

    actor: str
    note: str
    other: str
    strength: float
    at: float

    def besides(self, note: str) -> str:
        return self.other if self.note == note else self.note


def add_opening(db: Connection, opening: Opening, most: int) -> None:
    added = db.execute("INSERT INTO openings VALUES (NULL, ?, ?, ?, ?)", opening[:4]).lastrowid or 0
    db.execute("DELETE FROM openings WHERE id <= ?", [added - most])


def openings(db: Connection) -> list[Opening]:
    return [Opening(*row) for row in db.execute("SELECT actor, note, at, turn, id FROM openings ORDER BY actor, id")]


def opened_after(db: Connection, actor: str, turn: int) -> set[str]:
    return {note for (note,) in db.execute("SELECT note FROM openings WHERE actor = ? AND turn = ?", [actor, turn])}


def drop_openings(db: Connection, up_to: int) -> None:
    db.execute("DELETE FROM openings WHERE id <= ?", [up_to])


def every(db: Connection) -> list[Association]:
    return [Association(*row) for row in db.execute("SELECT * FROM associations ORDER BY strength DESC, note, other")]


def of_note(db: Connection, note: str) -> list[Association]:
    """The established ones, strongest first."""
    wanted = "SELECT * FROM associations WHERE (note = ?1 OR other = ?1) AND strength >= ?2 ORDER BY strength DESC"
    return [Association(*row) for row in db.execute(wanted, [note, ESTABLISHED])]


def replace(db: Connection, kept: Iterable[Association]) -> None:
    db.execute("DELETE FROM associations")
    db.executemany("INSERT OR REPLACE INTO associations VALUES (?, ?, ?, ?, ?)", kept)


def follow_move(db: Connection, source: str, path: str) -> None:
    db.execute("UPDATE openings SET note = ? WHERE note = ?", [path, source])
    db.execute(
        """UPDATE OR REPLACE associations
        SET note = min(?2, iif(note = ?1, other, note)), other = max(?2, iif(note = ?1, other, note))
        WHERE ?1 IN (note, other)""",
        [source, path],
    )


def erase(db: Connection, note: str) -> None:
    db.execute("DELETE FROM openings WHERE note = ?", [note])
    db.execute("DELETE FROM associations WHERE note = ?1 OR other = ?1", [note])
