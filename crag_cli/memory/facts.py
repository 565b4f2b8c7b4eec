"""The Memory Graph's relations: each is a claim that one piece of evidence makes.

Which of several claims is current is decided when they are read, among those that the reader may see. So
a hidden note retires nothing for an agent, and the order in which notes were read doesn't matter.
"""

import json
from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE facts (
        id INTEGER PRIMARY KEY, subject_key TEXT NOT NULL, predicate TEXT NOT NULL, object_key TEXT NOT NULL,
        subject TEXT NOT NULL, object TEXT NOT NULL, object_is_name INTEGER NOT NULL, is_single INTEGER NOT NULL,
        kind TEXT NOT NULL, note TEXT NOT NULL, line INTEGER NOT NULL, evidence TEXT NOT NULL,
        confidence REAL NOT NULL, agent TEXT, dated REAL, trust_level INTEGER NOT NULL,
        valid_from REAL NOT NULL, retired_at REAL
    )""",
    "CREATE INDEX facts_subject ON facts (subject_key)",
    "CREATE INDEX facts_object ON facts (object_key)",
    "CREATE INDEX facts_note ON facts (note)",
)


class Claim(NamedTuple):
    """A key is a name's words, or @ and a path for a note itself. `kind` is header, field, sentence or one below.

    `dated` is a date that the evidence gives, or when it was merged. `retired_at` is when its evidence went.
    """

    subject_key: str
    predicate: str
    object_key: str
    subject: str
    object: str
    object_is_name: bool
    is_single: bool
    kind: str
    note: str
    line: int
    evidence: str
    confidence: float
    agent: str | None
    dated: float | None
    trust_level: int
    valid_from: float
    retired_at: float | None = None


FIELDS = ("header", "field")
# The kinds of claim that the rules don't read: a language model's, and a looked-up one, whose `note` is a URL.
MODEL, WEB = "model", "web"
_COLUMNS = ", ".join(Claim._fields)


def note_key(path: str) -> str:
    return f"@{path}"


def replace(db: Connection, note: str, claims: Iterable[Claim], at: float) -> tuple[int, int]:
    """Make these the note's claims. One that stays keeps its start. Returns how many came, and how many went."""
    rows = db.execute(f"SELECT id, {_COLUMNS} FROM facts WHERE note = ? AND retired_at IS NULL", [note])
    held = {tuple(row[1:4]): (row[0], Claim(*row[1:])) for row in rows}
    added = 0
    first: dict[tuple[str, str, str], Claim] = {}
    for claim in claims:
        if first.setdefault(claim[:3], claim) is not claim:
            continue
        fact_id, old = held.pop(claim[:3], (None, None))
        kept = claim._replace(valid_from=old.valid_from) if old and old.dated == claim.dated else claim
        db.execute(f"INSERT OR REPLACE INTO facts VALUES (?{', ?' * len(kept)})", [fact_id, *kept])
        added += old is None
    db.executemany(
        "UPDATE facts SET retired_at = max(?, valid_from) WHERE id = ?", [(at, row[0]) for row in held.values()]
    )
    return added, len(held)


def add_new(db: Connection, note: str, claims: Iterable[Claim]) -> int:
    """Beside the note's claims, those that say something else. Returns how many."""
    held = standing_in(db, [note])
    said = {(claim.line, frozenset([claim.subject_key, claim.object_key])) for claim in held}
    new = [c for c in claims if (c.line, frozenset([c.subject_key, c.object_key])) not in said]
    added, _ = replace(db, note, [*held, *new], at=0)
    return added


def every(db: Connection) -> list[Claim]:
    return _select(db, "TRUE", [])


def with_subject(db: Connection, keys: Collection[str]) -> list[Claim]:
    return _select(db, "subject_key IN (SELECT value FROM json_each(?))", [json.dumps(list(keys))])


def with_object(db: Connection, keys: Collection[str]) -> list[Claim]:
    return _select(db, "object_key IN (SELECT value FROM json_each(?))", [json.dumps(list(keys))])


def in_notes(db: Connection, notes: Collection[str]) -> list[Claim]:
    return _select(db, "note IN (SELECT value FROM json_each(?))", [json.dumps(list(notes))])


def standing_in(db: Connection, notes: Collection[str]) -> list[Claim]:
    return [claim for claim in in_notes(db, notes) if claim.retired_at is None]


def with_predicate(db: Connection, predicate: str) -> list[Claim]:
    return _select(db, "predicate = ?", [predicate])


def last_id(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM facts").fetchone()[0])


def added_after(db: Connection, fact_id: int) -> list[Claim]:
    """Without those that only came along when their note was moved."""
    was_elsewhere = """SELECT 1 FROM facts old INDEXED BY facts_object WHERE old.id <= ?1 AND old.retired_at NOT NULL
    AND (old.object_key, old.evidence, old.subject) = (facts.object_key, facts.evidence, facts.subject)
    AND old.note != facts.note"""
    return _select(db, f"id > ?1 AND retired_at IS NULL AND (?1 = 0 OR NOT EXISTS ({was_elsewhere}))", [fact_id])


def standing(db: Connection) -> list[Claim]:
    return _select(db, "retired_at IS NULL", [])


def retire(db: Connection, claims: Iterable[Claim], at: float) -> None:
    db.executemany(
        """UPDATE facts SET retired_at = max(?, valid_from)
        WHERE note = ? AND subject_key = ? AND predicate = ? AND object_key = ? AND retired_at IS NULL""",
        [(at, claim.note, *claim[:3]) for claim in claims],
    )


def count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM facts WHERE retired_at IS NULL").fetchone()[0])


def raise_level(db: Connection, note: str, level: int) -> None:
    db.execute("UPDATE facts SET trust_level = ? WHERE note = ? AND trust_level < ?", [level, note, level])


def follow_move(db: Connection, source: str, path: str) -> None:
    db.execute("UPDATE facts SET note = ? WHERE note = ?", [path, source])
    db.execute("UPDATE facts SET subject_key = ? WHERE subject_key = ?", [note_key(path), note_key(source)])


def erase(db: Connection, note: str) -> None:
    db.execute("DELETE FROM facts WHERE note = ?", [note])


def _select(db: Connection, condition: str, values: list[object]) -> list[Claim]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM facts WHERE {condition} ORDER BY note, line, id", values)
    return [Claim(*row) for row in rows]
