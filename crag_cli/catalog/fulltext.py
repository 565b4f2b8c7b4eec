"""The full-text index of the chunks, and the vocabulary that spelling is checked against."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from sqlite3 import Connection, DatabaseError

from crag_cli.catalog.chunks import ID_BITS, ChunkRow, id_range
from crag_cli.catalog.scope import Scope
from crag_cli.notes.words import identifier_parts, phrase

# notes.words does the splitting, so the tokenizer only has to stem.
SCHEMA = (
    "CREATE VIRTUAL TABLE fulltext USING fts5 (title, heading, body, tokenize = 'porter ascii')",
    "CREATE TABLE vocabulary (word TEXT PRIMARY KEY, notes INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE INDEX vocabulary_unused ON vocabulary (word) WHERE notes <= 0",
)

_BM25 = "-bm25(fulltext, 2.0, 1.0, 1.0)"
_NOTE = f"fulltext.rowid >> {ID_BITS}"


def quoted(words: Iterable[str]) -> str:
    """Words as an FTS5 phrase, in which nothing is syntax."""
    return '"' + " ".join(words).replace('"', '""') + '"'


def add(db: Connection, note_id: int, names: list[str], chunks: Sequence[ChunkRow]) -> set[str]:
    """Index a note's chunks under its title, the first of `names`. Returns its vocabulary."""
    title = _indexed(names[0])
    rows = [(n, title, phrase(c.heading), _indexed(c.text)) for n, c in enumerate(chunks, id_range(note_id)[0])]
    # The note's other names find its first chunk only.
    known = set(title.split())
    others = [word for word in phrase(" ".join(names[1:])).split() if word not in known]
    first_id, _, heading, body = rows[0]
    rows[0] = first_id, title, " ".join([heading, *others]).strip(), body
    db.executemany("INSERT INTO fulltext (rowid, title, heading, body) VALUES (?, ?, ?, ?)", rows)
    return _spellable(row[1:] for row in rows)


def remove(db: Connection, note_id: int) -> set[str]:
    """Returns the vocabulary that the note had."""
    had = _spellable(db.execute("SELECT * FROM fulltext WHERE rowid BETWEEN ? AND ?", id_range(note_id)))
    db.execute("DELETE FROM fulltext WHERE rowid BETWEEN ? AND ?", id_range(note_id))
    return had


def recount(db: Connection, changes: Counter[str]) -> None:
    db.executemany(
        "INSERT INTO vocabulary VALUES (?, ?) ON CONFLICT DO UPDATE SET notes = notes + excluded.notes",
        sorted(change for change in changes.items() if change[1]),
    )
    db.execute("DELETE FROM vocabulary WHERE notes <= 0")


def sweep(db: Connection) -> None:
    """Drop what belongs to no chunk, and count the vocabulary anew."""
    mend(db)
    db.execute("DELETE FROM fulltext WHERE rowid NOT IN (SELECT id FROM chunks)")
    db.execute("DELETE FROM vocabulary")
    by_note = groupby(db.execute(f"SELECT {_NOTE}, * FROM fulltext ORDER BY rowid"), key=lambda row: row[0])
    recount(db, Counter(word for _, rows in by_note for word in _spellable(row[1:] for row in rows)))


def compact(db: Connection) -> None:
    db.execute("INSERT INTO fulltext (fulltext) VALUES ('optimize')")


def merge_some(db: Connection) -> bool:
    """A short step of `compact`. Returns whether it found anything to merge."""
    before = db.total_changes
    db.execute("INSERT INTO fulltext (fulltext, rank) VALUES ('merge', -500)")
    return db.total_changes - before > 1


def mend(db: Connection) -> bool:
    """Build the index again from the text that it holds, if the two disagree. Returns whether they did."""
    try:
        db.execute("INSERT INTO fulltext (fulltext) VALUES ('integrity-check')")
    except DatabaseError:
        db.execute("INSERT INTO fulltext (fulltext) VALUES ('rebuild')")
        return True
    return False


def ranked(db: Connection, scope: Scope, match: str, limit: int = -1) -> Iterator[tuple[int, float]]:
    """Chunk ids with their BM25 scores, best first."""
    where, values = scope.over(_NOTE)
    wanted = f"SELECT rowid, {_BM25} FROM fulltext(?) WHERE {where} ORDER BY 2 DESC, 1 LIMIT ?"
    return db.execute(wanted, [match, *values, limit])


def notes_matching(db: Connection, scope: Scope, match: str) -> frozenset[int]:
    where, values = scope.over(_NOTE)
    # As one value, since a common word has thousands of rows.
    (ids,) = db.execute(f"SELECT json_group_array({_NOTE}) FROM fulltext(?) WHERE {where}", [match, *values]).fetchone()
    return frozenset(json.loads(ids))


def matched_words(db: Connection, match: str, chunk_id: int) -> set[str]:
    """The words of a chunk, or runs of them, that the query matched after stemming."""
    highlight = "SELECT highlight(fulltext, 2, '[', ']') FROM fulltext(?) WHERE rowid = ?"
    row = db.execute(highlight, [match, chunk_id]).fetchone()
    return set(re.findall(r"\[(.*?)\]", row[0])) if row else set()


def words_of_length(db: Connection, shortest: int, longest: int) -> list[str]:
    rows = db.execute("SELECT word FROM vocabulary WHERE length(word) BETWEEN ? AND ?", [shortest, longest])
    return [word for (word,) in rows]


def _indexed(text: str) -> str:
    return phrase(" ".join([text, *identifier_parts(text)]))


def _spellable(rows: Iterable[Sequence[str]]) -> set[str]:
    distinct = {word for row in rows for column in row for word in column.split()}
    return {word for word in distinct if 4 <= len(word) <= 30 and word.isalpha()}
