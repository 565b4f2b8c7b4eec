"""The summaries that a language model wrote, by the hash of the extract that it was given.

So one is found only by a reader who may see all of that extract, and only while the notes still say it.
"""

import hashlib
import json
from collections.abc import Collection
from sqlite3 import Connection

SCHEMA = ("CREATE TABLE abstracts (hash TEXT PRIMARY KEY, text TEXT NOT NULL, notes TEXT NOT NULL) WITHOUT ROWID",)


def get(db: Connection, extract: str) -> str | None:
    """Empty where what the model wrote wasn't accepted."""
    row = db.execute("SELECT text FROM abstracts WHERE hash = ?", [_digest(extract)]).fetchone()
    return row[0] if row else None


def put(db: Connection, extract: str, text: str, notes: list[str]) -> None:
    db.execute("INSERT OR REPLACE INTO abstracts VALUES (?, ?, ?)", [_digest(extract), text, json.dumps(notes)])


def keep_only(db: Connection, extracts: Collection[str]) -> None:
    db.execute(
        "DELETE FROM abstracts WHERE hash NOT IN (SELECT value FROM json_each(?))",
        [json.dumps([*map(_digest, extracts)])],
    )


def erase(db: Connection, note: str) -> None:
    db.execute("DELETE FROM abstracts WHERE EXISTS (SELECT 1 FROM json_each(notes) WHERE value = ?)", [note])


def _digest(extract: str) -> str:
    return hashlib.sha256(extract.encode()).hexdigest()[:32]
