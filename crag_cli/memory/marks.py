"""Single values that one sleep leaves for the next, as JSON."""

import json
from sqlite3 import Connection
from typing import Any, Literal

Key = Literal[
    "episode",
    "asleep",
    "slept_at",
    "put_off_since",
    "report",
    "reported_up_to",
    "news_after",
    "usage",
    "reread_up_to",
    "seen_graph",
]

SCHEMA = ("CREATE TABLE marks (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",)


def get(db: Connection, key: Key, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM marks WHERE key = ?", [key]).fetchone()
    return json.loads(row[0]) if row else default


def put(db: Connection, key: Key, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", [key, json.dumps(value)])


def drop(db: Connection, key: Key) -> None:
    db.execute("DELETE FROM marks WHERE key = ?", [key])
