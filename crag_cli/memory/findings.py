"""What sleep has noticed for the owner, which notes each task has been through, and what it has suggested."""

import json
from collections.abc import Collection, Iterable, Mapping
from sqlite3 import Connection
from typing import Literal, NamedTuple

Kind = Literal["problem", "contradiction", "duplicate", "alias", "cycle", "link", "lookup"]

SCHEMA = (
    """CREATE TABLE findings (
        kind TEXT NOT NULL, note TEXT NOT NULL, other TEXT NOT NULL, value TEXT NOT NULL, strength REAL NOT NULL,
        text TEXT NOT NULL, sources TEXT NOT NULL, request TEXT NOT NULL, reported INTEGER NOT NULL,
        PRIMARY KEY (kind, note, other, value)
    )""",
    "CREATE INDEX findings_other ON findings (kind, other)",
    # A row outlives its finding, so that what was rejected is never suggested again.
    """CREATE TABLE suggestions (
        kind TEXT NOT NULL, note TEXT NOT NULL, other TEXT NOT NULL, value TEXT NOT NULL, review_id INTEGER NOT NULL,
        PRIMARY KEY (kind, note, other, value)
    ) WITHOUT ROWID""",
    """CREATE TABLE examined (
        task TEXT NOT NULL, note TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (task, note)
    ) WITHOUT ROWID""",
)

_HASH_LENGTH = 16


class Source(NamedTuple):
    path: str
    line: int = 0
    text: str = ""


class Finding(NamedTuple):
    """`request` is the edit that would settle it, as JSON."""

    kind: Kind
    note: str
    other: str
    value: str
    strength: float
    text: str
    sources: list[Source]
    request: str = ""
    reported: bool = False

    @property
    def key(self) -> tuple[str, ...]:
        """What tells it from any other."""
        return self.kind, self.note, self.other, self.value


def of_kind(db: Connection, kind: Kind) -> list[Finding]:
    """The strongest first."""
    rows = db.execute("SELECT * FROM findings WHERE kind = ? ORDER BY strength DESC, note, other, value", [kind])
    return [Finding._make([*row[:6], [Source(*source) for source in json.loads(row[6])], *row[7:]]) for row in rows]


def replace(db: Connection, kind: Kind, found: Iterable[Finding], about: Collection[str] | None = None) -> None:
    """Of this kind, all findings or those `about` some notes. One that stays isn't reported again."""
    among = "SELECT value FROM json_each(?2)"
    condition = "kind = ?1" if about is None else f"kind = ?1 AND (note IN ({among}) OR other IN ({among}))"
    values = [kind] if about is None else [kind, json.dumps(list(about))]
    reported = set(db.execute(f"SELECT kind, note, other, value FROM findings WHERE {condition} AND reported", values))
    db.execute(f"DELETE FROM findings WHERE {condition}", values)
    db.executemany(
        "INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(*one[:6], json.dumps(one.sources), one.request, one.key in reported) for one in found],
    )


def mark_reported(db: Connection, found: Iterable[Finding]) -> None:
    update = "UPDATE findings SET reported = 1 WHERE kind = ? AND note = ? AND other = ? AND value = ?"
    db.executemany(update, [one.key for one in found])


def suggested(db: Connection) -> dict[tuple[str, ...], int]:
    """The review of each finding that has had one."""
    return {row[:4]: row[4] for row in db.execute("SELECT * FROM suggestions")}


def suggest(db: Connection, finding: Finding, review_id: int) -> None:
    db.execute("INSERT OR REPLACE INTO suggestions VALUES (?, ?, ?, ?, ?)", [*finding.key, review_id])


def withdraw(db: Connection, review_id: int) -> None:
    db.execute("DELETE FROM suggestions WHERE review_id = ?", [review_id])


def unexamined(db: Connection, task: str, hashes: Mapping[str, str]) -> list[str]:
    """The notes that have come, changed or gone since the task saw them."""
    seen = dict(db.execute("SELECT note, hash FROM examined WHERE task = ?", [task]))
    changed = [note for note, digest in hashes.items() if seen.get(note) != digest[:_HASH_LENGTH]]
    return sorted([*changed, *(seen.keys() - hashes.keys())])


def mark_examined(db: Connection, task: str, notes: Iterable[str], hashes: Mapping[str, str]) -> None:
    for note in notes:
        if note in hashes:
            db.execute("INSERT OR REPLACE INTO examined VALUES (?, ?, ?)", [task, note, hashes[note][:_HASH_LENGTH]])
        else:
            db.execute("DELETE FROM examined WHERE task = ? AND note = ?", [task, note])


def follow_move(db: Connection, source: str, path: str) -> None:
    for column in ("note", "other"):
        db.execute(f"UPDATE OR REPLACE suggestions SET {column} = ? WHERE {column} = ?", [path, source])


def erase(db: Connection, note: str) -> None:
    quoting = "EXISTS (SELECT 1 FROM json_each(sources) WHERE json_extract(value, '$[0]') = ?1)"
    db.execute(f"DELETE FROM findings WHERE note = ?1 OR other = ?1 OR {quoting}", [note])
    db.execute("DELETE FROM suggestions WHERE note = ?1 OR other = ?1", [note])
    db.execute("DELETE FROM examined WHERE note = ?", [note])
