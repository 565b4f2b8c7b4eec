"""The hash of each note as the audit log last knew it, which tells an outside edit from crag's own."""

from sqlite3 import Connection

SCHEMA = ("CREATE TABLE known (path TEXT PRIMARY KEY, hash TEXT NOT NULL) WITHOUT ROWID",)

# No note has this path. Its row says that the vault has been read through once.
_BASELINE = ""


def hash_of(db: Connection, path: str) -> str:
    row = db.execute("SELECT hash FROM known WHERE path = ?", [path]).fetchone()
    return row[0] if row else ""


def put(db: Connection, path: str, digest: str) -> None:
    """An empty digest is no file."""
    if digest:
        db.execute("INSERT OR REPLACE INTO known VALUES (?, ?)", [path, digest])
    else:
        db.execute("DELETE FROM known WHERE path = ?", [path])


def paths(db: Connection) -> set[str]:
    return {path for (path,) in db.execute("SELECT path FROM known")} - {_BASELINE}


def has_baseline(db: Connection) -> bool:
    return bool(hash_of(db, _BASELINE))


def mark_baseline(db: Connection) -> None:
    put(db, _BASELINE, "read")
