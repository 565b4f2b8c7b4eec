"""Auditing the changes that were made to notes without crag."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from sqlite3 import Connection

from crag_cli.db import transaction
from crag_cli.disk import digest_of
from crag_cli.memory import audit, facts, journal, known
from crag_cli.notes import markers

# A file as a sync found it: its path, its hash or "" if it is gone, and its trust level.
Sighting = tuple[str, str, int]


def record_sightings(db: Connection, root: Path, at: str, sightings: Iterable[Sighting]) -> None:
    """Before the vault has been read through once, notes are learnt without an entry each."""
    with transaction(db):
        auditing, being_written = known.has_baseline(db), journal.pending_paths(db)
        events = []
        for path, digest, trust_level in sightings:
            before = known.hash_of(db, path)
            journal.raise_level(db, path, trust_level)
            facts.raise_level(db, path, trust_level)
            if digest == before or path in being_written:
                continue
            # crag itself may have written the file since the sync read it, so the disk has the last word.
            after = _digest_now(root, path) if auditing or markers.is_listing(path) else digest
            if after != before:
                known.put(db, path, after)
                events.append(audit.Event(None, _action(before, after), "outside", path, before, after))
        if auditing and events:
            audit.append(db, at, events)


def record_all(db: Connection, root: Path, at: str, hashes: Mapping[str, str], is_gone: Callable[[str], bool]) -> None:
    """Compare the whole vault, and begin the audit log if it hasn't begun."""
    with transaction(db):
        gone = dict.fromkeys(filter(is_gone, known.paths(db)), "")
        record_sightings(db, root, at, [(path, digest, 1) for path, digest in sorted({**gone, **hashes}.items())])
        if not known.has_baseline(db):
            known.mark_baseline(db)
            audit.append(db, at, [audit.Event(None, "index", "baseline", detail=f"{len(known.paths(db))} notes")])


def audited_digest(path: str, data: bytes | None) -> str:
    """Of a listing, only what a person wrote counts."""
    if data is not None and markers.is_listing(path):
        data = markers.hand_written(data.replace(b"\0", b"").decode("latin-1")).strip().encode("latin-1") or None
        data = data and b" ".join(data.split())
    return "" if data is None else digest_of(data)


def _action(before: str, after: str) -> str:
    if not after:
        return "removed"
    return "changed" if before else "created"


def _digest_now(root: Path, path: str) -> str:
    try:
        return audited_digest(path, (root / path).read_bytes())
    except OSError:
        return ""
