"""The circles that each of an agent's conversations has read in, and the direct writes that it is about to make."""

from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE conversations (
        actor TEXT NOT NULL, name TEXT NOT NULL, at REAL NOT NULL, map INTEGER NOT NULL, territory INTEGER NOT NULL,
        deep INTEGER NOT NULL, PRIMARY KEY (actor, name)
    ) WITHOUT ROWID""",
    "CREATE TABLE intents (actor TEXT, path TEXT, at REAL NOT NULL, before BLOB, PRIMARY KEY (actor, path))",
)

_KEPT = 1000
_INTENT_SECONDS = 86_400


class Conversation(NamedTuple):
    """With its number of reads in each circle."""

    actor: str
    name: str
    at: float
    map: int = 0
    territory: int = 0
    deep: int = 0


def get(db: Connection, actor: str, name: str) -> Conversation | None:
    row = db.execute("SELECT * FROM conversations WHERE actor = ? AND name = ?", [actor, name]).fetchone()
    return Conversation(*row) if row else None


def put(db: Connection, conversation: Conversation) -> None:
    db.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?)", conversation)
    db.execute(
        "DELETE FROM conversations WHERE at < (SELECT at FROM conversations ORDER BY at DESC LIMIT 1 OFFSET ?)", [_KEPT]
    )


def intend(db: Connection, actor: str, path: str, at: float, before: bytes | None) -> None:
    db.execute("DELETE FROM intents WHERE at < ?", [at - _INTENT_SECONDS])
    db.execute("INSERT OR REPLACE INTO intents VALUES (?, ?, ?, ?)", [actor, path, at, before])


def take_intent(db: Connection, actor: str, path: str) -> tuple[bytes | None] | None:
    """The bytes that the note had when the write was let through."""
    row: tuple[bytes | None] | None = db.execute(
        "SELECT before FROM intents WHERE actor = ? AND path = ?", [actor, path]
    ).fetchone()
    db.execute("DELETE FROM intents WHERE actor = ? AND path = ?", [actor, path])
    return row


def erase(db: Connection, note: str) -> None:
    db.execute("DELETE FROM intents WHERE path = ?", [note])
