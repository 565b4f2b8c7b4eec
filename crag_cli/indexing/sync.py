"""Bringing the catalog up to date with the disk."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from crag_cli.catalog import files, links, meta, notes, store
from crag_cli.catalog.files import UNSURE, Stamp
from crag_cli.catalog.store import Record
from crag_cli.db import light_transaction, transaction
from crag_cli.disk import digest_of
from crag_cli.errors import CragError
from crag_cli.indexing.scan import Ignore, Scan, scan, unreadable
from crag_cli.notes.problems import Flaw, Problem
from crag_cli.workspace import Workspace

# Raise this when the same bytes would give other rows, so that every note is read again.
_READER_VERSION = 2
_BATCH_FILES = 400
_BATCH_BYTES = 4_000_000
_PIECES_A_BATCH = 10
# Some file systems keep times to two seconds, so a file this fresh can change again unnoticed.
_FRESH_NANOSECONDS = 2_000_000_000


@dataclass
class Changes:
    """The notes that a sync changed in the catalog, and what it couldn't read."""

    scan: Scan
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    listings: list[str] = field(default_factory=list)  # written since

    @property
    def paths(self) -> list[str]:
        return self.added + self.updated + self.removed

    @property
    def missed(self) -> list[Problem]:
        """The files and folders that the system refused."""
        return [problem for problem in self.problems if problem.path in self.scan.unseen]


class _Read(NamedTuple):
    path: str
    stamp: Stamp
    digest: str
    modified: float
    size: int = 0
    data: bytes | None = None  # until it is parsed
    record: Record | None = None  # None when the bytes are the ones that the catalog has


def sync(space: Workspace, *, everything: bool = False) -> Changes:
    """Commits in batches, so an interrupted run keeps its work and the next one goes on from there.

    `everything` is read again in place, so that other processes never find a note missing.
    """
    settings_changed = _note_settings(space)
    found = scan(space.root, Ignore(space.settings.notes.ignore))
    changes, digest = Changes(found, problems=list(found.problems)), found.digest()
    is_audited = bool(meta.get(space.db, "audited")) and (space.state_dir / "memory.db").exists()
    if is_audited and not everything and digest == meta.get(space.db, "scanned"):
        return changes
    known = files.stamps(space.db)
    is_new = not (is_audited and known)
    stale = sorted(path for path, stamp in found.notes.items() if everything or known.get(path) != stamp)
    done = 0
    for reads in _batches(_parsed(space, _read_all(space, stale, changes, trusting=not everything))):
        _store(space, reads, changes)
        done += len(reads)
        space.progress("Reading notes", done, len(stale))
    _remove(space, [path for path in known.keys() - found.notes.keys() if found.is_gone(path)], changes)
    if is_new:
        _audit_all(space, found, changes)
    if changes.paths or settings_changed or links.any_unsettled(space.db):
        with transaction(space.db):
            links.settle(space.db, space.settings.notes.link_order)
    if known == found.notes or (stale and files.stamps(space.db) == found.notes):
        _remember(space, digest)
    return changes


def _remember(space: Workspace, digest: str) -> None:
    """That the catalog has just this state of the disk, which spares the next sync comparing note by note."""
    with suppress(sqlite3.OperationalError), light_transaction(space.db):
        meta.put(space.db, "scanned", digest)


def read_again(space: Workspace, paths: Iterable[str], changes: Changes) -> None:
    """Make these notes' rows anew in one transaction, though their bytes are the same."""
    _store(space, list(_parsed(space, _read_all(space, paths, changes, trusting=False))), changes)
    with transaction(space.db):
        links.settle(space.db, space.settings.notes.link_order)


def _note_settings(space: Workspace) -> bool:
    """Have every note read again if a setting that shapes its rows has changed."""
    settings = space.settings
    shaping = settings.hemispheres, settings.notes._replace(ignore=[]), settings.chunks, settings.schema
    reading = repr((_READER_VERSION, *shaping, settings.writing.stamp))
    if meta.get(space.db, "reading") == reading:
        return False
    with transaction(space.db):
        files.distrust_all(space.db)
        meta.put(space.db, "scanned", "")
        meta.put(space.db, "reading", reading)
    return True


def _batches(reads: Iterable[_Read], parts: int = 1) -> Iterator[list[_Read]]:
    batch: list[_Read] = []
    size = 0
    for read in reads:
        batch.append(read)
        size += read.size
        if len(batch) * parts >= _BATCH_FILES or size * parts >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parsed(space: Workspace, reads: Iterator[_Read]) -> Iterator[_Read]:
    """Helpers are worth starting for a whole batch of changed notes."""
    pieces = (
        (piece, [(read.path, read.data, read.modified) for read in piece if read.data is not None])
        for piece in _batches(reads, _PIECES_A_BATCH)
    )
    while first := list(islice(pieces, _PIECES_A_BATCH)):
        if not any(jobs for _, jobs in first):
            yield from (read for piece, _ in first for read in piece)
            continue
        from crag_cli.indexing import readers

        parsed = (
            readers.read_beside(chain(first, pieces), space.settings)
            if sum(bool(jobs) for _, jobs in first) == _PIECES_A_BATCH
            else ((piece, readers.read_here(jobs, space.settings)) for piece, jobs in first)
        )
        for piece, records in parsed:
            by_path = {record.path: record for record in records}
            yield from (read._replace(data=None, record=by_path.get(read.path, read.record)) for read in piece)


def _read_all(space: Workspace, paths: Iterable[str], changes: Changes, *, trusting: bool) -> Iterator[_Read]:
    for path in paths:
        try:
            yield _read(space, path, changes.scan.notes[path], trusting)
        except FileNotFoundError:
            del changes.scan.notes[path]
        except OSError as error:
            changes.scan.unseen.append(path)
            changes.problems.append(unreadable(path, error))


def _read(space: Workspace, path: str, stamp: Stamp, trusting: bool) -> _Read:
    modified = stamp[1] / 1e9
    limit = space.settings.notes.max_megabytes
    if stamp[0] > limit * 1_000_000:
        flaw = Flaw(0, "too_large", f"skipped: it is over {limit} MB. Split it, or raise notes.max_megabytes.")
        return _Read(path, stamp, "", modified, record=Record(path, "", [flaw], None))
    if any(abs(time.time_ns() - moment) < _FRESH_NANOSECONDS for moment in stamp[1:]):
        stamp = UNSURE
    data = (space.root / path).read_bytes()
    digest = digest_of(data)
    is_known = trusting and digest == files.hash_of(space.db, path)
    return _Read(path, stamp, digest, modified, len(data), None if is_known else data)


def _store(space: Workspace, reads: list[_Read], changes: Changes) -> None:
    if not reads:
        return
    records = [read.record for read in reads if read.record]
    _audit(space, [(r.path, r.digest, r.rows.note.trust_level if r.rows else 1) for r in records if r.digest], changes)
    with store.batch(space.db) as batch:
        for read in reads:
            if read.record is None:
                batch.restamp(read.path, read.stamp, read.digest, read.modified)
                continue
            was_note = notes.id_of(space.db, read.path) is not None
            batch.put(read.record, read.stamp)
            changes.problems += [Problem(read.path, *flaw) for flaw in read.record.flaws]
            if read.record.rows:
                (changes.updated if was_note else changes.added).append(read.path)
            elif was_note:
                changes.removed.append(read.path)


def _remove(space: Workspace, gone: list[str], changes: Changes) -> None:
    if any(os.path.lexists(space.root / path) for path in gone):
        # Another process may have written and stored it since the scan.
        gone = list(filter(scan(space.root, Ignore(space.settings.notes.ignore)).is_gone, gone))
    gone = sorted(gone)
    _audit(space, [(path, "", 1) for path in gone], changes)
    for start in range(0, len(gone), _BATCH_FILES):
        with store.batch(space.db) as batch:
            for path in gone[start : start + _BATCH_FILES]:
                if notes.id_of(space.db, path) is not None:
                    changes.removed.append(path)
                batch.remove(path)


def _audit(space: Workspace, sightings: list[tuple[str, str, int]], changes: Changes) -> None:
    """Before the catalog's own commit, so that a crash between the two loses no entry."""
    if sightings:
        from crag_cli.guard.outside import record_sightings

        with _tolerating_damage(space, changes):
            record_sightings(space.memory, space.root, space.time_stamp(), sightings)


def _audit_all(space: Workspace, found: Scan, changes: Changes) -> None:
    """A new catalog doesn't know which notes have gone, and a new memory.db knows none."""
    from crag_cli.guard.outside import record_all

    with _tolerating_damage(space, changes):
        record_all(space.memory, space.root, space.time_stamp(), files.hashes(space.db), found.is_gone)
        meta.put(space.db, "audited", "yes")


@contextmanager
def _tolerating_damage(space: Workspace, changes: Changes) -> Iterator[None]:
    """Search needs only the catalog, so it goes on when memory.db can't be used."""
    try:
        yield
    except (CragError, sqlite3.DatabaseError) as error:
        if isinstance(error, CragError) and error.code != "corrupt_memory":
            raise
        problem = Problem(
            str(space.state_dir / "memory.db"), 0, "memory", "can't be used, so outside edits go unaudited."
        )
        if problem not in changes.problems:
            changes.problems.append(problem)
