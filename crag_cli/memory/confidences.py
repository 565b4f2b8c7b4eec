"""How sure each merged statement was, and who made it, by a hash of its words."""

import hashlib
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE confidences (
        note TEXT NOT NULL, words TEXT NOT NULL, confidence REAL NOT NULL, at REAL NOT NULL, actor TEXT,
        PRIMARY KEY (note, words)
    ) WITHOUT ROWID""",
)


class Sureness(NamedTuple):
    confidence: float
    at: float
    actor: str | None


def put(db: Connection, note: str, words: Sequence[str], sureness: Sureness) -> None:
    db.execute("INSERT OR REPLACE INTO confidences VALUES (?, ?, ?, ?, ?)", [note, _digest(words), *sureness])


def get(db: Connection, note: str, words: Sequence[str]) -> Sureness | None:
    wanted = "SELECT confidence, at, actor FROM confidences WHERE note = ? AND words = ?"
    row = db.execute(wanted, [note, _digest(words)]).fetchone()
    return Sureness(*row) if row else None


def follow_move(db: Connection, source: str, path: str) -> None:
    db.execute("UPDATE OR REPLACE confidences SET note = ? WHERE note = ?", [path, source])


def erase(db: Connection, note: str) -> None:
    db.execute("DELETE FROM confidences WHERE note = ?", [note])


def _digest(words: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:32]
