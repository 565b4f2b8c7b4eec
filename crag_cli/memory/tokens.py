"""The bearer tokens of `crag serve`, by their hashes."""

from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE tokens (
        id INTEGER PRIMARY KEY AUTOINCREMENT, actor TEXT NOT NULL, created_at REAL NOT NULL, revoked_at REAL,
        hash TEXT NOT NULL UNIQUE
    )""",
)


class TokenRow(NamedTuple):
    id: int
    actor: str
    created_at: float
    revoked_at: float | None


def add(db: Connection, actor: str, at: float, digest: str) -> int:
    return int(db.execute("INSERT INTO tokens VALUES (NULL, ?, ?, NULL, ?)", [actor, at, digest]).lastrowid or 0)


def every(db: Connection) -> list[TokenRow]:
    return [TokenRow(*row) for row in db.execute("SELECT id, actor, created_at, revoked_at FROM tokens ORDER BY id")]


def holder(db: Connection, digest: str) -> str | None:
    row = db.execute("SELECT actor FROM tokens WHERE hash = ? AND revoked_at IS NULL", [digest]).fetchone()
    return row[0] if row else None


def revoke(db: Connection, token_id: int, at: float) -> None:
    db.execute("UPDATE tokens SET revoked_at = ? WHERE id = ?", [at, token_id])
