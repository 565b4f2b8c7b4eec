"""The energy that each actor has spent and not yet got back."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE spending (
        actor TEXT PRIMARY KEY, spent REAL NOT NULL, at REAL NOT NULL, throttled_until REAL
    ) WITHOUT ROWID""",
)


class Debt(NamedTuple):
    """As it stood at `at`. The owner's `actor` is "". A runaway keeps its `throttled_until` until it is paid."""

    actor: str
    spent: float
    at: float
    throttled_until: float | None = None


def every(db: Connection) -> list[Debt]:
    return [Debt(*row) for row in db.execute("SELECT * FROM spending ORDER BY actor")]


def replace(db: Connection, debts: Iterable[Debt]) -> None:
    db.execute("DELETE FROM spending")
    db.executemany("INSERT INTO spending VALUES (?, ?, ?, ?)", debts)
