"""Putting the graph hop's arrivals into the ranking."""

import time

from crag_cli.catalog.notes import NoteRow
from crag_cli.catalog.scope import Scope
from crag_cli.recall import fusion
from crag_cli.recall.bridges import Bridges
from crag_cli.recall.hop import Hop
from crag_cli.recall.results import StreamExplanation
from crag_cli.recall.stages import Run
from crag_cli.recall.terms import Terms
from crag_cli.workspace import Workspace

_SENTENCE_WORDS = 5
_NOTABLE = 1.1


def lifted(
    space: Workspace, scope: Scope, terms: Terms, run: Run, ranked: list[fusion.Ranked], rows: dict[int, NoteRow]
) -> list[fusion.Ranked]:
    """Adds the notes that it reaches to `rows`."""
    started = time.perf_counter()
    query = terms.query
    # In a whole question, quotes mark a name, and the note with the answer need not have it.
    is_question = len(query.words) - sum(len(quoted.words) for quoted in query.phrases) >= _SENTENCE_WORDS
    bridges = Bridges(space, has_slept=run.has_slept)
    hop = Hop(space, scope._replace(among=None) if is_question else scope, terms, bridges, run.likeness)
    by_id = {one.note_id: one for one in ranked}
    arrivals = hop.arrivals({one.note_id: one.score for one in ranked}, run.streams)
    for note_id, (score, seed, bridge) in arrivals.items():
        if bridge is None or bridges.still_stands(bridge, seed):
            before = by_id.get(note_id, fusion.Ranked(note_id, 0, 0, 1))
            # A note that would have been near the top anyway didn't come through the graph.
            via = None
            if bridge and score > before.score * _NOTABLE:
                via = bridge.describe(hop.rows[seed].title, hop.rows[note_id].title)
            by_id[note_id] = before._replace(score=score, lift=score - before.score, via=via)
            rows[note_id] = hop.rows[note_id]
    took = round((time.perf_counter() - started) * 1000, 1)
    run.timings.append(StreamExplanation("graph", "hop", run.settings.hop.weight, len(arrivals), took))
    return sorted(by_id.values(), key=lambda one: -round(one.score, 9))
