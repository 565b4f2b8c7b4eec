"""The vectors, kept by the hash of the text that was embedded, so that no text is embedded twice."""

from collections.abc import Iterable
from sqlite3 import Connection

from crag_cli.catalog.chunks import ID_BITS
from crag_cli.catalog.scope import Scope

# `data` is `windows` vectors of int8, each scaled to use the whole range.
SCHEMA = ("CREATE TABLE vectors (gist_hash BLOB PRIMARY KEY, windows INTEGER NOT NULL, data BLOB NOT NULL)",)

_PENDING = "gist_hash NOT NULL AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.gist_hash = chunks.gist_hash)"
_UNUSED = "NOT EXISTS (SELECT 1 FROM chunks c WHERE c.gist_hash = vectors.gist_hash)"


def add(db: Connection, rows: Iterable[tuple[bytes, int, bytes]]) -> None:
    db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


def pending(db: Connection, scope: Scope) -> list[int]:
    """The chunks that wait for a vector."""
    where, values = scope.over(f"chunks.id >> {ID_BITS}")
    rows = db.execute(f"SELECT id FROM chunks INDEXED BY chunks_gist WHERE {_PENDING} AND {where}", values)
    return sorted(chunk_id for (chunk_id,) in rows)


def gists(db: Connection, chunk_ids: list[int]) -> dict[bytes, str]:
    """The distinct texts of these chunks that still have no vector."""
    marks = ", ".join("?" * len(chunk_ids))
    return dict(db.execute(f"SELECT gist_hash, gist FROM chunks WHERE id IN ({marks}) AND {_PENDING}", chunk_ids))


def of_chunks(db: Connection) -> list[tuple[int, int, bytes]]:
    """Chunk id, number of windows and data, in the order of the chunks."""
    joined = "SELECT c.id, windows, data FROM vectors v CROSS JOIN chunks c ON c.gist_hash = v.gist_hash"
    return sorted(db.execute(joined))


def get(db: Connection, gist_hash: bytes | None) -> tuple[int, bytes]:
    """The number of windows and their data; none for a text that isn't embedded."""
    return db.execute("SELECT windows, data FROM vectors WHERE gist_hash = ?", [gist_hash]).fetchone() or (0, b"")


def refused(db: Connection, scope: Scope) -> list[str]:
    """The notes with a chunk that the model wouldn't take."""
    where, values = scope.where()
    joined = f"vectors CROSS JOIN chunks USING (gist_hash) CROSS JOIN notes n ON n.id = chunks.id >> {ID_BITS}"
    return [path for (path,) in db.execute(f"SELECT DISTINCT path FROM {joined} WHERE NOT windows AND {where}", values)]


def forget_refusals(db: Connection) -> None:
    db.execute("DELETE FROM vectors WHERE NOT windows")


def count_windows(db: Connection) -> int:
    return int(db.execute("SELECT total(windows) FROM chunks JOIN vectors USING (gist_hash)").fetchone()[0])


def size(db: Connection) -> int:
    row = db.execute("SELECT length(data) / windows FROM vectors WHERE windows").fetchone()
    return int(row[0]) if row else 0


def count_unused(db: Connection) -> int:
    return int(db.execute(f"SELECT count(*) FROM vectors WHERE {_UNUSED}").fetchone()[0])


def remove_unused(db: Connection) -> int:
    return db.execute(f"DELETE FROM vectors WHERE {_UNUSED}").rowcount


def remove_misshapen(db: Connection) -> int:
    """Those whose size isn't that of most. They are embedded again."""
    usual = "SELECT length(data) / windows FROM vectors WHERE windows GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
    return db.execute(f"DELETE FROM vectors WHERE length(data) != windows * ({usual})").rowcount


def remove_all(db: Connection) -> None:
    db.execute("DELETE FROM vectors")


def any_stored(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM vectors WHERE windows").fetchone() is not None
