"""The streams of recall. Each scores notes from 0 to 1, within the scope, before its own cut-off."""

from __future__ import annotations

from collections.abc import Mapping
from sqlite3 import Connection
from typing import NamedTuple

from crag_cli.catalog import chunks, fulltext, names
from crag_cli.catalog.notes import NoteRow
from crag_cli.catalog.scope import Scope
from crag_cli.notes.words import fold
from crag_cli.recall.terms import Terms
from crag_cli.settings import Search

_CHUNKS_A_NOTE = 8
_NAME_STRENGTH = {"title": 1.0, "alias": 1.0, "file": 0.9, "short": 0.8, "tag": 0.5}


class Match(NamedTuple):
    """`raw` is the stream's own measure, such as a cosine."""

    score: float
    raw: float = 0.0
    chunk_id: int | None = None


# By note id, best first.
Stream = dict[int, Match]


def keyword(db: Connection, scope: Scope, terms: Terms, settings: Search) -> Stream:
    """Each note's best chunk by BM25."""
    query = terms.query
    enough = -1 if any(term.literal for term in query.terms) else settings.candidates * _CHUNKS_A_NOTE
    scores = dict(fulltext.ranked(db, scope, query.match, enough)) if query.match else {}
    if len(scores) == enough and len(set(map(chunks.note_of, scores))) <= 2 * settings.candidates:
        scores = dict(fulltext.ranked(db, scope, query.match))  # a few long notes had most of the best chunks
    for term in query.terms:
        if term.literal:
            bonus = 2 * terms.rarity(term)
            for chunk_id in chunks.containing(db, scope, term.literal, term.match):
                scores[chunk_id] = scores.get(chunk_id, 0) + bonus
    for chunk_id in chunks.history_ids(db) & scores.keys():
        scores[chunk_id] *= settings.sink
    best: dict[int, tuple[int, float]] = {}
    for chunk_id in sorted(scores, key=scores.__getitem__, reverse=True):
        best.setdefault(chunks.note_of(chunk_id), (chunk_id, scores[chunk_id]))
        if len(best) > settings.candidates:
            break
    return _scaled(list(best.values()), settings.candidates, floor=0, least_top=0)


def named(db: Connection, scope: Scope, terms: Terms) -> Stream:
    """Notes whose title, alias or tag is in the query, by how much of the query that is."""
    query = terms.query
    weights = terms.weights
    scores: dict[int, float] = {}
    for naming in names.matching(db, scope, query.runs().keys() | {fold(query.text), " ".join(query.words)}):
        own_words = set(naming.phrase.split())
        share = sum(
            weight
            for term, weight in weights.items()
            if (fold(term.literal) in fold(naming.name) if term.literal else own_words.issuperset(term.words))
        )
        scores[naming.note_id] = max(scores.get(naming.note_id, 0), share * _NAME_STRENGTH[naming.kind])
    return _best_first({note_id: Match(score) for note_id, score in scores.items() if score})


def semantic(nearest: list[tuple[int, float]], settings: Search) -> Stream:
    """From the best chunk of each of the nearest notes, with its cosine."""
    close = [(chunk_id, cosine) for chunk_id, cosine in nearest if cosine > settings.min_similarity]
    # The nearest note of a query that the model makes nothing of must not get full marks.
    return _scaled(close, settings.candidates, floor=settings.min_similarity, least_top=settings.good_similarity)


def temporal(candidates: Mapping[int, NoteRow], settings: Search, now: float) -> Stream:
    today = now // 86_400
    ages = {note_id: max(0.0, today - row.date // 86_400) for note_id, row in candidates.items()}
    return _best_first({note_id: Match(0.5 ** (age / settings.half_life_days)) for note_id, age in ages.items()})


def _scaled(best: list[tuple[int, float]], limit: int, floor: float, least_top: float) -> Stream:
    """Min-max scaling, from the first note that missed the cut-off to the best."""
    if not best:
        return {}
    top = max(best[0][1], least_top)
    if len(best) > limit and best[limit][1] < best[0][1]:
        floor = best[limit][1]
    span = top - floor or 1
    return {chunks.note_of(chunk_id): Match((raw - floor) / span, raw, chunk_id) for chunk_id, raw in best[:limit]}


def _best_first(stream: Stream) -> Stream:
    return dict(sorted(stream.items(), key=lambda item: -item[1].score))
