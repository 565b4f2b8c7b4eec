"""The graph hop: from the best hits to the notes that answer what those leave open.

A question that spans two notes names the first and only describes the second. So a neighbour is scored by
its seed, by how specific the bridge is, and by how well it covers the rest of the question, in words and in
meaning. At best it ranks just under its seed.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from math import tanh
from typing import NamedTuple

from crag_cli.catalog import chunks, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.catalog.scope import Scope
from crag_cli.recall.anchors import anchors
from crag_cli.recall.bridges import Bridge, Bridges
from crag_cli.recall.fusion import sinks
from crag_cli.recall.query import Term
from crag_cli.recall.streams import Stream
from crag_cli.recall.terms import Terms
from crag_cli.workspace import Workspace

# The cosine of a text with each of some notes.
Likeness = Callable[[str, Collection[int]], Mapping[int, float]]

_JUST_UNDER = 0.99
_PER_SEED = 3
# A seed that leaves less of the question open than this has little need of a neighbour.
_OPEN_ENOUGH = 0.1
# The cosine at which a neighbour fully answers the rest, and meaning's part in the answer.
_CLOSE = 0.5
_BY_MEANING = 0.6
# What a neighbour is worth before it covers anything: a note that the seed names may answer in other words.
_NAMED, _UNNAMED = 0.4, 0.25
# A query that doesn't name its seed is less likely to reach past it, and less still if it is no question.
_DESCRIBED = 0.4
# A bridge that is a fact, when the question has that fact's predicate.
_SOUGHT = 2.0
# A bridge that the question has already adds little, and so does one far from the passage that matched.
_ASKED, _FAR = 0.3, 0.5


class Arrival(NamedTuple):
    """Without a bridge, the question itself named the note."""

    score: float
    seed: int
    bridge: Bridge | None


class Hop:
    def __init__(
        self, space: Workspace, scope: Scope, terms: Terms, bridges: Bridges, likeness: Likeness | None
    ) -> None:
        self._space, self._scope, self._terms = space, scope, terms
        self._bridges, self._likeness = bridges, likeness
        self._weights = terms.weights
        self.rows: dict[int, NoteRow] = {}

    def arrivals(self, fused: Mapping[int, float], streams: Mapping[str, Stream]) -> dict[int, Arrival]:
        """The notes that rise, and how far."""
        settings = self._space.settings.search.hop
        if not fused or not settings.seeds or not (top := max(fused.values())):
            return {}
        named = anchors(self._space.db, self._scope, self._terms, fused)
        risen = {
            n: Arrival(top * _JUST_UNDER, n, None) for n in self._eligible(named) if fused.get(n, 0) < top * _JUST_UNDER
        }
        scores = dict(fused) | {note_id: arrival.score for note_id, arrival in risen.items()}
        for seed in self._eligible(sorted(scores, key=lambda n: -scores[n])[: settings.seeds]):
            # What another named note stands for is not this one's to explain.
            spoken_for = {word for other, name in named.items() if other != seed and seed in named for word in name}
            passages = {match.chunk_id for stream in streams.values() if (match := stream.get(seed)) and match.chunk_id}
            found = sorted(
                self._neighbours(seed, spoken_for, passages, seed in named),
                key=lambda pair: (-pair[0], self.rows[pair[1].to].path),
            )
            for fit, bridge in found[:_PER_SEED]:
                own = scores.get(bridge.to, 0)
                score = own + (scores[seed] * _JUST_UNDER - own) * tanh(settings.weight * fit * scores[seed] / top)
                if score > max(own, risen[bridge.to].score if bridge.to in risen else 0):
                    risen[bridge.to] = Arrival(score, seed, bridge)
        return risen

    def _neighbours(
        self, seed: int, spoken_for: set[str], passages: set[int], is_named: bool
    ) -> Iterator[tuple[float, Bridge]]:
        holders = self._terms.holders
        left_open = {
            t: w
            for t, w in self._weights.items()
            if seed not in holders(t) and not (t.words and spoken_for.issuperset(t.words))
        }
        if not left_open:
            return
        bridges = self._strongest(seed, passages)
        reached = self._eligible(bridges)
        cosines = self._likeness(self._rest(left_open), reached) if self._likeness and reached else {}
        share = sum(left_open.values())
        need = min(1, share / _OPEN_ENOUGH) * (1 if is_named or self._terms.query.asks else _DESCRIBED)
        for note_id in reached:
            answer = sum(weight for term, weight in left_open.items() if note_id in holders(term)) / share
            if note_id in cosines:
                answer += (min(1, max(0, cosines[note_id]) / _CLOSE) - answer) * _BY_MEANING
            bridge = bridges[note_id]
            base = (_NAMED if bridge.kind in ("links", "mentions") else _UNNAMED) * (1 if is_named else _DESCRIBED)
            yield bridge.strength * (base + (1 - base) * answer) * need, bridge

    def _strongest(self, seed: int, passages: set[int]) -> dict[int, Bridge]:
        matched = [chunk for chunk_id in passages if (chunk := chunks.get(self._space.db, chunk_id))]
        asked = f" {' '.join(self._terms.query.words)} "
        sought = self._bridges.objects_asked_for(self.rows[seed], self._terms.query.words)
        strongest: dict[int, Bridge] = {}
        for bridge in self._bridges.out_of(seed, self.rows[seed]):
            is_far = bridge.line and matched and not any(c.line <= bridge.line <= c.end_line for c in matched)
            is_asked = bridge.key and f" {bridge.key} " in asked
            strength = bridge.strength * (_FAR if is_far else 1) * (_ASKED if is_asked else 1)
            strength *= _SOUGHT if bridge.to in sought else 1
            if bridge.to not in strongest or strength > strongest[bridge.to].strength:
                strongest[bridge.to] = bridge._replace(strength=strength)
        return strongest

    def _rest(self, left_open: Mapping[Term, float]) -> str:
        """The question without the words that are accounted for."""
        settled = {word for term in self._weights if term not in left_open for word in term.words}
        return " ".join(word for word in self._terms.query.words if word not in settled)

    def _eligible(self, note_ids: Collection[int]) -> list[int]:
        """Those in scope that are current notes, in order."""
        self.rows |= notes.with_ids(self._space.db, self._scope, [n for n in note_ids if n not in self.rows])
        return [n for n in note_ids if (row := self.rows.get(n)) and row.is_knowledge and not sinks(row)]
