"""Merging the streams: rank fusion picks the candidates, and weighted scores order them."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from crag_cli.catalog.notes import NoteRow
from crag_cli.notes.words import fold
from crag_cli.recall.results import Contribution, HitExplanation
from crag_cli.recall.streams import Stream
from crag_cli.settings import Search

# Few notes have these, so they mustn't water down the scores of the rest.
_BONUSES = ("intent", "salience")


class Ranked(NamedTuple):
    note_id: int
    score: float
    rrf: float
    factor: float
    lift: float = 0.0
    via: str | None = None


def candidates(streams: Mapping[str, Stream], settings: Search) -> dict[int, float]:
    """Reciprocal rank fusion."""
    fused: dict[int, float] = {}
    for name, stream in streams.items():
        for rank, note_id in enumerate(islice(stream, settings.candidates), 1):
            if getattr(settings.weights, name):
                fused[note_id] = fused.get(note_id, 0) + 1 / (settings.rrf_k + rank)
    return dict(sorted(fused.items(), key=lambda item: -item[1])[: settings.candidates])


def order(
    rrf: Mapping[int, float], rows: Mapping[int, NoteRow], streams: Mapping[str, Stream], settings: Search
) -> list[Ranked]:
    weights = {name: getattr(settings.weights, name) for name in streams}
    total = sum(weight for name, weight in weights.items() if name not in _BONUSES) or 1
    ranked = []
    for note_id, row in rows.items():
        weighted = sum(weights[name] * stream[note_id].score for name, stream in streams.items() if note_id in stream)
        score = rrf[note_id] if settings.fusion == "rrf" else weighted / total
        factor = settings.sink if sinks(row) else 1.0
        ranked.append(Ranked(note_id, score * factor, rrf[note_id], factor))
    return sorted(ranked, key=lambda one: (-round(one.score, 9), rows[one.note_id].path))


def explain(one: Ranked, streams: Mapping[str, Stream], settings: Search) -> HitExplanation:
    contributions = {
        name: Contribution(
            rank=list(stream).index(one.note_id) + 1,
            score=round(stream[one.note_id].score, 4),
            weight=getattr(settings.weights, name),
        )
        for name, stream in streams.items()
        if one.note_id in stream
    }
    return HitExplanation(contributions, round(one.rrf, 5), one.factor, round(one.lift, 4))


def sinks(row: NoteRow) -> bool:
    return row.kind in ("template", "conflict") or fold(row.status) == "deprecated"
