"""Each note that was pulled from another vault, with the hash that it had there."""

from collections.abc import Mapping
from sqlite3 import Connection

SCHEMA = (
    """CREATE TABLE pulled (
        vault TEXT NOT NULL, folder TEXT NOT NULL, path TEXT NOT NULL, hash TEXT NOT NULL,
        PRIMARY KEY (vault, folder, path)
    ) WITHOUT ROWID""",
)


def hashes(db: Connection, vault: str, folder: str) -> dict[str, str]:
    return dict(db.execute("SELECT path, hash FROM pulled WHERE vault = ? AND folder = ?", [vault, folder]))


def origins(db: Connection, vault: str) -> dict[str, str]:
    """For each local copy, its path in that vault."""
    rows = db.execute("SELECT folder, path FROM pulled WHERE vault = ?", [vault])
    return {f"{folder}/{path}": path for folder, path in rows}


def last_folder(db: Connection, vault: str) -> str | None:
    row = db.execute("SELECT folder FROM pulled WHERE vault = ?", [vault]).fetchone()
    return row[0] if row else None


def put(db: Connection, vault: str, folder: str, now: Mapping[str, str]) -> None:
    """An empty hash is no note."""
    db.executemany("INSERT OR REPLACE INTO pulled VALUES (?, ?, ?, ?)", [(vault, folder, *row) for row in now.items()])
    db.execute("DELETE FROM pulled WHERE hash = ''")
