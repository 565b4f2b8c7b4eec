"""The audit log: a hash chain of who did what to which file. It holds paths and hashes, never a note's text."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from crag_cli.db import transaction

SCHEMA = (
    """CREATE TABLE audit (
        number INTEGER PRIMARY KEY, at TEXT NOT NULL, actor TEXT, action TEXT NOT NULL, outcome TEXT NOT NULL,
        path TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL, detail TEXT NOT NULL, hash TEXT NOT NULL
    )""",
    # A chain can't show that its last links are missing, so its end is kept apart.
    "CREATE TABLE audit_head (number INTEGER NOT NULL, hash TEXT NOT NULL)",
    "INSERT INTO audit_head VALUES (0, '')",
)


class Event(NamedTuple):
    """`actor` is None for the owner, and for an edit from outside."""

    actor: str | None
    action: str
    outcome: str
    path: str = ""
    before: str = ""
    after: str = ""
    detail: str = ""


class Entry(NamedTuple):
    number: int
    at: str
    actor: str | None
    action: str
    outcome: str
    path: str
    before: str
    after: str
    detail: str
    hash: str


def append(db: Connection, at: str, events: Iterable[Event]) -> None:
    with transaction(db):
        number, link = head(db)
        for event in events:
            number += 1
            link = _link(link, (number, at, *event))
            db.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [number, at, *event, link])
        db.execute("DELETE FROM audit_head")
        db.execute("INSERT INTO audit_head VALUES (?, ?)", [number, link])


def head(db: Connection) -> tuple[int, str]:
    """The number and the hash of the last entry."""
    row = db.execute("SELECT number, hash FROM audit_head").fetchone()
    return (row[0], row[1]) if row else (0, "")


def newest_first(db: Connection) -> Iterator[Entry]:
    return (Entry(*row) for row in db.execute("SELECT * FROM audit ORDER BY number DESC"))


def last_outcome(db: Connection, path: str) -> str:
    """Whether crag made the last change to a file (written), or someone else (outside)."""
    wanted = "SELECT outcome FROM audit WHERE path = ? AND outcome IN ('written', 'outside') ORDER BY number DESC"
    row = db.execute(wanted, [path]).fetchone()
    return row[0] if row else ""


def first_fault(db: Connection) -> str:
    """What is wrong with the chain, or "" if it is whole."""
    number, link = 0, ""
    for *content, stored in db.execute("SELECT * FROM audit ORDER BY number"):
        number += 1
        if content[0] != number:
            return f"entry {number} was removed"
        if (link := _link(link, content)) != stored:
            return f"entry {number} was altered"
    if (number, link) != head(db):
        return f"entries after {number} were removed" if number < head(db)[0] else "its end was altered"
    return ""


def _link(previous: str, content: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps([previous, *content], default=repr).encode()).hexdigest()
