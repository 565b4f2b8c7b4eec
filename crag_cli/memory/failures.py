"""The retry table: background work that failed, how often, and when it is tried again."""

from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE failures (
        task TEXT PRIMARY KEY, cause TEXT NOT NULL, hint TEXT NOT NULL, times INTEGER NOT NULL,
        first_at REAL NOT NULL, retry_at REAL NOT NULL, depth INTEGER NOT NULL
    ) WITHOUT ROWID""",
)


class Failure(NamedTuple):
    """`depth` is that of the lightest stage that may retry it."""

    task: str
    cause: str
    hint: str
    times: int
    first_at: float
    retry_at: float
    depth: int


def every(db: Connection) -> dict[str, Failure]:
    return {row[0]: Failure(*row) for row in db.execute("SELECT * FROM failures ORDER BY first_at, task")}


def put(db: Connection, failure: Failure) -> None:
    db.execute("INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?)", failure)


def resolve(db: Connection, task: str) -> None:
    db.execute("DELETE FROM failures WHERE task = ?", [task])
