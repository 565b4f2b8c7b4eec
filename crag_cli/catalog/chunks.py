"""The passages of each note."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from crag_cli.catalog.scope import Scope

# A chunk's id is its note's id, then its place in the note. So the full-text index and the vectors
# say which note a match is in without a join.
ID_BITS = 24

SCHEMA = (
    """CREATE TABLE chunks (
        id INTEGER PRIMARY KEY, line INTEGER NOT NULL, end_line INTEGER NOT NULL, part TEXT NOT NULL,
        gist_hash BLOB, heading TEXT NOT NULL, text TEXT NOT NULL, gist TEXT NOT NULL
    )""",
    "CREATE INDEX chunks_gist ON chunks (gist_hash) WHERE gist_hash NOT NULL",
    "CREATE INDEX chunks_history ON chunks (id) WHERE part = 'history'",
)


class ChunkRow(NamedTuple):
    line: int
    end_line: int
    part: str  # header, body or history
    gist_hash: bytes | None
    heading: str
    text: str
    gist: str


def id_range(note_id: int) -> tuple[int, int]:
    return note_id << ID_BITS, ((note_id + 1) << ID_BITS) - 1


def note_of(chunk_id: int) -> int:
    return chunk_id >> ID_BITS


def add(db: Connection, note_id: int, chunks: Sequence[ChunkRow]) -> None:
    rows = [(chunk_id, *chunk) for chunk_id, chunk in enumerate(chunks, id_range(note_id)[0])]
    db.executemany("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def remove(db: Connection, note_id: int) -> None:
    db.execute("DELETE FROM chunks WHERE id BETWEEN ? AND ?", id_range(note_id))


def get(db: Connection, chunk_id: int) -> ChunkRow | None:
    row = db.execute("SELECT * FROM chunks WHERE id = ?", [chunk_id]).fetchone()
    return ChunkRow(*row[1:]) if row else None


def of_note(db: Connection, note_id: int) -> list[ChunkRow]:
    rows = db.execute("SELECT * FROM chunks WHERE id BETWEEN ? AND ? ORDER BY id", id_range(note_id))
    return [ChunkRow(*row[1:]) for row in rows]


def history_ids(db: Connection) -> set[int]:
    return {chunk_id for (chunk_id,) in db.execute("SELECT id FROM chunks WHERE part = 'history'")}


def containing(db: Connection, scope: Scope, literal: str, match: str = "") -> list[int]:
    """The chunks whose text holds `literal`. A full-text `match` that they must have saves reading all."""
    where, values = scope.over(f"chunks.id >> {ID_BITS}")
    if match:
        where, values = f"id IN (SELECT rowid FROM fulltext(?)) AND {where}", [match, *values]
    rows = db.execute(f"SELECT id FROM chunks WHERE {where} AND instr(lower(text), lower(?))", [*values, literal])
    return [chunk_id for (chunk_id,) in rows]


def count(db: Connection, scope: Scope) -> int:
    where, values = scope.over(f"chunks.id >> {ID_BITS}")
    return int(db.execute(f"SELECT count(*) FROM chunks WHERE {where}", values).fetchone()[0])
