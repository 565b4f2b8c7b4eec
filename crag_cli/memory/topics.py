"""The summary tree: clusters of notes, clusters of those, and the notes that seem related but don't link."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    # `members` is every note under a topic, the most central first. `drift` counts changes since it was clustered.
    """CREATE TABLE topics (
        id INTEGER PRIMARY KEY, parent INTEGER, height INTEGER NOT NULL, hemisphere TEXT,
        trust_level INTEGER NOT NULL, members TEXT NOT NULL, drift INTEGER NOT NULL
    )""",
    "CREATE VIRTUAL TABLE topic_text USING fts5 (summary, tokenize = 'porter ascii')",
    # Each note's lowest topic, and the state of the note when it was put there.
    "CREATE TABLE placements (note TEXT PRIMARY KEY, hash TEXT NOT NULL, topic INTEGER NOT NULL) WITHOUT ROWID",
    """CREATE TABLE related (
        note TEXT NOT NULL, other TEXT NOT NULL, strength REAL NOT NULL, PRIMARY KEY (note, other)
    ) WITHOUT ROWID""",
    "CREATE INDEX related_other ON related (other)",
)


class Topic(NamedTuple):
    """A topic of height 1 holds notes, and one with no parent all of a hemisphere at one trust level."""

    id: int
    parent: int | None
    height: int
    hemisphere: str | None
    trust_level: int
    members: list[str]
    drift: int = 0


def every(db: Connection) -> dict[int, Topic]:
    return {row[0]: _topic(row) for row in db.execute("SELECT * FROM topics")}


def get(db: Connection, topic_id: int) -> Topic | None:
    row = db.execute("SELECT * FROM topics WHERE id = ?", [topic_id]).fetchone()
    return _topic(row) if row else None


def of_note(db: Connection, note: str) -> Topic | None:
    row = db.execute("SELECT topic FROM placements WHERE note = ?", [note]).fetchone()
    return get(db, row[0]) if row else None


def put(db: Connection, topic: Topic, summary_words: str) -> None:
    remove(db, topic.id)
    db.execute("INSERT INTO topics VALUES (?, ?, ?, ?, ?, ?, ?)", [*topic[:5], json.dumps(topic.members), topic.drift])
    db.execute("INSERT INTO topic_text (rowid, summary) VALUES (?, ?)", [topic.id, summary_words])


def remove(db: Connection, topic_id: int) -> None:
    db.execute("DELETE FROM topics WHERE id = ?", [topic_id])
    db.execute("DELETE FROM topic_text WHERE rowid = ?", [topic_id])


def matching(db: Connection, match: str) -> set[int]:
    return {topic_id for (topic_id,) in db.execute("SELECT rowid FROM topic_text(?)", [match])}


def placements(db: Connection) -> dict[str, tuple[str, int]]:
    return {note: (digest, topic) for note, digest, topic in db.execute("SELECT * FROM placements")}


def place(db: Connection, rows: Iterable[tuple[str, str, int]]) -> None:
    db.executemany("INSERT OR REPLACE INTO placements VALUES (?, ?, ?)", rows)


def unplace(db: Connection, notes: Iterable[str]) -> None:
    for note in notes:
        db.execute("DELETE FROM placements WHERE note = ?", [note])
        db.execute("DELETE FROM related WHERE note = ?1 OR other = ?1", [note])


def relate(db: Connection, pairs: Iterable[tuple[str, str, float]]) -> None:
    db.executemany("INSERT OR REPLACE INTO related VALUES (?, ?, ?)", [(*sorted(pair[:2]), pair[2]) for pair in pairs])


def related_to(db: Connection, note: str) -> list[str]:
    rows = db.execute("SELECT note, other FROM related WHERE note = ?1 OR other = ?1 ORDER BY strength DESC", [note])
    return [first if second == note else second for first, second in rows]


def unrelate(db: Connection, pairs: Iterable[tuple[str, str]]) -> None:
    db.executemany("DELETE FROM related WHERE note = ? AND other = ?", pairs)


def related_pairs(db: Connection) -> list[tuple[str, str]]:
    return db.execute("SELECT note, other FROM related ORDER BY strength DESC, note, other").fetchall()


def erase(db: Connection, note: str) -> None:
    """Drop the words of every summary that may quote the note. The next sleep writes them anew."""
    topic = of_note(db, note)
    while topic:
        db.execute("DELETE FROM topic_text WHERE rowid = ?", [topic.id])
        topic = get(db, topic.parent) if topic.parent else None
    db.execute("INSERT INTO topic_text (topic_text) VALUES ('optimize')")


def _topic(row: tuple[object, ...]) -> Topic:
    return Topic._make([*row[:5], json.loads(str(row[5])), row[6]])
