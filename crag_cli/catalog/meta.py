"""Single values about the catalog itself."""

from sqlite3 import Connection
from typing import Literal

Key = Literal["reading", "model", "model_settings", "link_side", "listed", "audited", "scanned"]

SCHEMA = ("CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",)


def get(db: Connection, key: Key) -> str:
    row = db.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
    return row[0] if row else ""


def put(db: Connection, key: Key, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])
