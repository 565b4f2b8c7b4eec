"""The markdown files that have been read, how they stood on disk, and what is wrong with them."""

from collections.abc import Iterable
from sqlite3 import Connection

from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.notes.problems import Flaw, Problem

# Size, and the times of the last write and the last change of any kind, in nanoseconds.
Stamp = tuple[int, int, int]
UNSURE: Stamp = (-1, 0, 0)

SCHEMA = (
    """CREATE TABLE files (
        path TEXT PRIMARY KEY, size INTEGER NOT NULL, mtime INTEGER NOT NULL, ctime INTEGER NOT NULL,
        hash TEXT NOT NULL
    ) WITHOUT ROWID""",
    """CREATE TABLE problems (
        path TEXT NOT NULL REFERENCES files ON DELETE CASCADE, line INTEGER NOT NULL, kind TEXT NOT NULL,
        message TEXT NOT NULL
    )""",
    "CREATE INDEX problems_path ON problems (path)",
)


def stamps(db: Connection) -> dict[str, Stamp]:
    return {row[0]: row[1:] for row in db.execute("SELECT path, size, mtime, ctime FROM files")}


def hashes(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT path, hash FROM files WHERE hash != ''"))


def hash_of(db: Connection, path: str) -> str | None:
    row = db.execute("SELECT hash FROM files WHERE path = ?", [path]).fetchone()
    return row[0] if row else None


def put(db: Connection, path: str, stamp: Stamp, digest: str, flaws: Iterable[Flaw]) -> None:
    remove(db, path)
    db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", [path, *stamp, digest])
    db.executemany("INSERT INTO problems VALUES (?, ?, ?, ?)", [(path, *flaw) for flaw in flaws])


def restamp(db: Connection, path: str, stamp: Stamp, digest: str) -> None:
    update = "UPDATE files SET size = ?, mtime = ?, ctime = ? WHERE path = ? AND hash = ?"
    db.execute(update, [*stamp, path, digest])


def remove(db: Connection, path: str) -> None:
    db.execute("DELETE FROM files WHERE path = ?", [path])


def distrust_all(db: Connection) -> None:
    """Have every file read again."""
    db.execute("UPDATE files SET size = ?, mtime = ?, ctime = ?, hash = ''", UNSURE)


def problems(db: Connection, scope: Scope) -> list[Problem]:
    """A file that couldn't be read as a note has no known trust level, so it is the owner's alone."""
    where, values = scope.where()
    rows = db.execute(
        f"""SELECT p.* FROM problems p LEFT JOIN notes n USING (path)
        WHERE ({where}) OR (n.id IS NULL AND ?) ORDER BY p.path, p.line""",
        [*values, scope.clearance >= OWNER],
    )
    return [Problem(*row) for row in rows]
