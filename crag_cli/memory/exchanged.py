"""Each note's text when it was last pulled from another vault or shared with it."""

import zlib
from sqlite3 import Connection

SCHEMA = (
    "CREATE TABLE exchanged (note TEXT NOT NULL, vault TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (note, vault))",
)


def get(db: Connection, vault: str, note: str) -> bytes:
    row = db.execute("SELECT data FROM exchanged WHERE note = ? AND vault = ?", [note, vault]).fetchone()
    return zlib.decompress(row[0]) if row else b""


def put(db: Connection, vault: str, note: str, data: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO exchanged VALUES (?, ?, ?)", [note, vault, zlib.compress(data)])


def follow_move(db: Connection, source: str, path: str) -> None:
    db.execute("UPDATE OR REPLACE exchanged SET note = ? WHERE note = ?", [path, source])


def erase(db: Connection, note: str) -> None:
    db.execute("DELETE FROM exchanged WHERE note = ?", [note])
