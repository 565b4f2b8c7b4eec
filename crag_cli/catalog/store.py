"""Opening index.db, and changing all of a note's rows together."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from crag_cli.catalog import chunks, files, fulltext, links, meta, names, notes, outbox, regions, vectors
from crag_cli.db import connect, transaction
from crag_cli.notes.problems import Flaw
from crag_cli.notes.resolve import Name

FILE = "index.db"

_MIGRATIONS = [
    [
        *meta.SCHEMA,
        *files.SCHEMA,
        *notes.SCHEMA,
        *names.SCHEMA,
        *chunks.SCHEMA,
        *fulltext.SCHEMA,
        *links.SCHEMA,
        *vectors.SCHEMA,
    ],
    [notes.BY_TRUST, *regions.SCHEMA, *outbox.SCHEMA],
]


class NoteRows(NamedTuple):
    note: notes.NoteRow
    fields: list[notes.FieldRow]
    names: list[Name]  # the title first
    chunks: list[chunks.ChunkRow]
    links: list[links.LinkRow]


class Record(NamedTuple):
    """A file as it was read. It has no rows when it is no note: all generated, too large, or not text."""

    path: str
    digest: str
    flaws: list[Flaw]
    rows: NoteRows | None


def open_catalog(folder: Path) -> sqlite3.Connection:
    if (folder / FILE).exists() and not os.access(folder / FILE, os.W_OK):
        raise PermissionError(folder / FILE)
    folder.mkdir(parents=True, exist_ok=True)
    db = connect(folder / FILE, _MIGRATIONS)
    db.execute("PRAGMA synchronous = NORMAL")  # a power cut may cost the last batch, which is read again
    return db


def open_in_memory(folder: Path) -> sqlite3.Connection:
    """A private copy of the catalog, or an empty one where there is none to read."""
    return connect(folder / FILE, _MIGRATIONS, in_memory=True)


def discard(folder: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        (folder / (FILE + suffix)).unlink(missing_ok=True)


class Batch:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.vocabulary: Counter[str] = Counter()

    def put(self, record: Record, stamp: files.Stamp) -> None:
        db = self._db
        kept_id = self._remove_note(record.path)
        files.put(db, record.path, stamp, record.digest, record.flaws)
        if rows := record.rows:
            note_id = notes.add(db, rows.note, rows.fields, kept_id)
            names.add(db, note_id, rows.names, rows.note.tags)
            chunks.add(db, note_id, rows.chunks)
            self.vocabulary.update(fulltext.add(db, note_id, [name.text for name in rows.names], rows.chunks))
            links.add(db, note_id, rows.links)
            links.unsettle(db, note_id)

    def restamp(self, path: str, stamp: files.Stamp, digest: str, modified: float) -> None:
        files.restamp(self._db, path, stamp, digest)
        notes.touch(self._db, path, modified)

    def remove(self, path: str) -> None:
        self._remove_note(path)
        files.remove(self._db, path)

    def _remove_note(self, path: str) -> int | None:
        note_id = notes.id_of(self._db, path)
        if note_id is not None:
            links.unsettle(self._db, note_id)
            self.vocabulary.subtract(fulltext.remove(self._db, note_id))
            chunks.remove(self._db, note_id)
            notes.remove(self._db, note_id)
        return note_id


@contextmanager
def batch(db: sqlite3.Connection) -> Iterator[Batch]:
    """Changes that are committed together."""
    with transaction(db):
        changes = Batch(db)
        meta.put(db, "scanned", "")
        yield changes
        fulltext.recount(db, changes.vocabulary)


def sweep(db: sqlite3.Connection) -> None:
    """Drop the rows that belong to no file, which reading every note again leaves."""
    with transaction(db):
        db.execute("DELETE FROM notes WHERE path NOT IN (SELECT path FROM files)")
        db.execute(f"DELETE FROM chunks WHERE id >> {chunks.ID_BITS} NOT IN (SELECT id FROM notes)")
        fulltext.sweep(db)
