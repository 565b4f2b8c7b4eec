"""A ranked note as a hit: the passage that it is shown by."""

from collections.abc import Mapping
from sqlite3 import Connection

from crag_cli.catalog import chunks, fulltext
from crag_cli.catalog.notes import NoteRow
from crag_cli.recall.fusion import Ranked
from crag_cli.recall.query import Query
from crag_cli.recall.results import Hit
from crag_cli.recall.snippet import Snippet, snippet
from crag_cli.recall.streams import Stream

_WHOLE_QUERY = 0.89


def hit(db: Connection, query: Query, one: Ranked, row: NoteRow, streams: Mapping[str, Stream]) -> Hit:
    """Shown by the first of its passages that has words of the query, or failing that any text."""
    literals = tuple(term.literal for term in query.terms if term.literal)
    passages: list[tuple[chunks.ChunkRow, Snippet]] = []
    for chunk_id in _passages(one.note_id, streams):
        if chunk := chunks.get(db, chunk_id):
            matched = fulltext.matched_words(db, query.match, chunk_id) if query.match else set()
            passages.append((chunk, snippet(chunk.text, frozenset(matched), literals)))
            if all(_telling(row, *passages[-1])[:4]):
                break
    chunk, shown = max(passages, key=lambda passage: _telling(row, *passage))
    if chunk.part == "header" and not shown.highlights and row.summary:
        shown = Snippet(row.summary, [], 0, chunk.end_line - chunk.line)
    return Hit(
        path=row.path,
        title=row.title,
        hemisphere=row.hemisphere,
        category=row.category,
        heading=chunk.heading,
        line=chunk.line + shown.first,
        end_line=chunk.line + shown.last,
        score=round(one.score, 4),
        snippet=shown.text or row.summary,
        via=one.via,
        highlights=shown.highlights,
    )


def _passages(note_id: int, streams: Mapping[str, Stream]) -> list[int]:
    """The streams' chunks, strongest first, then the note's opening. That leads if the query is its name."""
    matches = sorted((stream[note_id] for stream in streams.values() if note_id in stream), key=lambda m: -m.score)
    first = chunks.id_range(note_id)[0]
    found, opening = [match.chunk_id for match in matches if match.chunk_id is not None], [first, first + 1]
    is_named = note_id in streams.get("names", {}) and streams["names"][note_id].score >= _WHOLE_QUERY
    return list(dict.fromkeys(opening + found if is_named else found + opening))


def _telling(row: NoteRow, chunk: chunks.ChunkRow, shown: Snippet) -> tuple[bool, ...]:
    says_something = bool(chunk.gist.partition("\n")[2]) and shown.text not in ("", row.title)
    return bool(shown.highlights), not shown.is_markup, says_something, chunk.part == "body", chunk.part == "header"
