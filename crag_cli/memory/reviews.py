"""Writes and questions that wait for the owner."""

import json
from collections.abc import Collection
from sqlite3 import Connection
from typing import Literal, NamedTuple

State = Literal["open", "approved", "rejected"]

SCHEMA = (
    """CREATE TABLE reviews (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, actor TEXT, kind TEXT NOT NULL,
        request TEXT NOT NULL, paths TEXT NOT NULL, reasons TEXT NOT NULL, state TEXT NOT NULL
    )""",
)


class Review(NamedTuple):
    """`kind` is write, question or suggestion. `request` is JSON, planned afresh when it is shown or approved."""

    id: int
    at: float
    actor: str | None
    kind: str
    request: str
    paths: list[str]
    reasons: list[str]
    state: State


def add(db: Connection, review: Review) -> int:
    """Asking for the same thing again gives the review that is open already."""
    twin = "SELECT id FROM reviews WHERE state = 'open' AND actor IS ? AND request = ?"
    if row := db.execute(twin, [review.actor, review.request]).fetchone():
        return int(row[0])
    values = [*review[1:5], json.dumps(review.paths), json.dumps(review.reasons), review.state]
    return int(db.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0)


def get(db: Connection, review_id: int) -> Review | None:
    return next(iter(_select(db, "id = ?", review_id)), None)


def waiting(db: Connection) -> list[Review]:
    return _select(db, "state = ?", "open")


def decide(db: Connection, review_id: int, state: State) -> None:
    db.execute("UPDATE reviews SET state = ? WHERE id = ?", [state, review_id])


def withdraw(db: Connection, review_id: int) -> None:
    db.execute("DELETE FROM reviews WHERE id = ? AND state = 'open'", [review_id])


def erase(db: Connection, paths: Collection[str]) -> None:
    """Forget the text of every review about these paths. An agent's record keeps the decided ones."""
    about = "EXISTS (SELECT 1 FROM json_each(paths) WHERE value IN (SELECT value FROM json_each(?)))"
    db.execute(f"DELETE FROM reviews WHERE state = 'open' AND {about}", [json.dumps(list(paths))])
    db.execute(f"UPDATE reviews SET request = '', reasons = '[]' WHERE {about}", [json.dumps(list(paths))])


def records(db: Connection) -> dict[str, dict[str, int]]:
    """For each agent, how many of its writes are in each state."""
    counts: dict[str, dict[str, int]] = {}
    written = "SELECT actor, state, count(*) FROM reviews WHERE actor NOT NULL AND kind = 'write' GROUP BY 1, 2"
    for actor, state, number in db.execute(written):
        counts.setdefault(actor, {})[state] = number
    return counts


def _select(db: Connection, condition: str, value: object) -> list[Review]:
    rows = db.execute(f"SELECT * FROM reviews WHERE {condition} ORDER BY id", [value])
    return [Review._make([*row[:5], json.loads(row[5]), json.loads(row[6]), row[7]]) for row in rows]
