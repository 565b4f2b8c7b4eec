"""A search, step by step: catch up, the quick stage, the deep stage, the merge, and the hop."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from crag_cli.catalog import notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.catalog.scope import Scope
from crag_cli.db import snapshot
from crag_cli.errors import UsageError
from crag_cli.indexing.refresh import catch_up, stale_warnings
from crag_cli.recall import fusion, streams
from crag_cli.recall.filters import Filters, scope_of
from crag_cli.recall.hits import hit
from crag_cli.recall.meaning import Meaning
from crag_cli.recall.query import Query, read_query
from crag_cli.recall.results import NO_GOOD_MATCH, Hit, SearchResult, StreamExplanation
from crag_cli.recall.salience import has_experience, salient
from crag_cli.recall.stages import Run, deep_stage, quick_stage
from crag_cli.recall.terms import Terms
from crag_cli.settings import State
from crag_cli.waking import energy
from crag_cli.waking.experience import record_search
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    from crag_cli.graph.view import Fact

MODES = ("auto", "hybrid", "keyword", "semantic")
_WITH_GRAPH = ("auto", "hybrid")
_SENTENCE_WORDS = 5
_NOTABLE = 1.1


class Request(NamedTuple):
    """Only a search on the `record` is remembered, or held back by low energy."""

    query: str
    limit: int = 10
    mode: str = "auto"
    filters: Filters = Filters()
    explain: bool = False
    record: bool = False


def search(space: Workspace, request: Request, *, fresh: bool = True) -> SearchResult:
    query = _checked(request)
    state = energy.felt_state(space) if request.record else "optimal"
    skipped = energy.skipped_in(space, state)
    is_deep = request.mode != "keyword" and bool(query.words)
    meaning = Meaning(space) if is_deep and "semantic" not in skipped else None
    warnings = stale_warnings(space, catch_up(space)) if fresh else []
    settings = space.settings.search
    run = Run(
        settings._replace(candidates=max(settings.candidates, min(request.limit, 10**9))), space.has_slept(), skipped
    )

    terms = Terms(space.db, space.scope, query)
    scope = _with_phrases(scope_of(space, request.filters), terms, warnings)
    if request.mode != "semantic":
        quick_stage(space, scope, terms, run)
    if meaning:
        deep_stage(space, scope, query, meaning, run)
    if not run.streams:
        quick_stage(space, scope, terms, run)
    if is_deep and has_experience(space):
        run.add("salience", "deep", lambda: salient(space, scope, query, run.vector, run.model))
    with snapshot(space.db):
        hits = _merge(space, scope, terms, request, run)

    good_match = _is_good(terms, run)
    warnings += (
        run.warnings + _low_energy(space, state, request.mode) + _remarks(space, scope, terms, run, hits, good_match)
    )
    facts = _facts(space, scope, terms, hits) if good_match and run.has_slept and _hops(request, run) else []
    if request.record:
        # Neither a filter's miss nor a tired search's says that the vault lacks something.
        missed = not good_match and scope._replace(among=None) == space.scope and "semantic" not in skipped
        record_search(space, query.text, [h.path for h in hits], missed=missed, vector=run.vector, model=run.model)
    return SearchResult(
        query.text, _mode(run), good_match, warnings, facts, hits, run.timings if request.explain else None
    )


def _hops(request: Request, run: Run) -> bool:
    return request.mode in _WITH_GRAPH and "graph" not in run.skipped


def _low_energy(space: Workspace, state: State, mode: str) -> list[str]:
    missing = [name for name in energy.skipped_in(space, state) if mode != "keyword" or name == "map"]
    step = "Run `crag sleep`, or wait." if space.actor.is_owner else "Make fewer calls, and it recovers."
    return [f"The vault is {state}, so this search left out: {', '.join(missing)}. {step}"] if missing else []


def _remarks(space: Workspace, scope: Scope, terms: Terms, run: Run, hits: list[Hit], good_match: bool) -> list[str]:
    corrections = terms.corrections if "keyword" in run.streams else {}
    remarks = [f'No note has "{typed}", so "{meant}" was tried.' for typed, meant in corrections.items()]
    filtered = scope._replace(among=None)
    if not hits and filtered != space.scope and not notes.count(space.db, filtered):
        remarks.append("No note passes the filters, whatever the query.")
    if not good_match:
        remarks.append(f"{NO_GOOD_MATCH}; these are only the nearest notes." if hits else f"{NO_GOOD_MATCH}.")
    return remarks


def _checked(request: Request) -> Query:
    if request.mode not in MODES:
        raise UsageError(f'"{request.mode}" is not a search mode.', f"Use one of {', '.join(MODES)}.")
    if request.limit < 1:
        raise UsageError(f"The number of hits can't be {request.limit}.", "Ask for 1 or more.")
    return read_query(request.query)


def _with_phrases(scope: Scope, terms: Terms, warnings: list[str]) -> Scope:
    """Only notes with every quoted phrase count. If there are none, the rest of the query still does."""
    query = terms.query
    if not query.phrases:
        return scope
    holders = frozenset.intersection(*map(terms.holders, query.phrases))
    if holders or (len(query.phrases) == 1 and list(query.phrases[0].words) == query.words):
        return scope._replace(among=holders)
    warnings.append("No note has all that is quoted, so the quotes were ignored.")
    return scope


def _merge(space: Workspace, scope: Scope, terms: Terms, request: Request, run: Run) -> list[Hit]:
    rrf = fusion.candidates(run.streams, run.settings)
    rows = notes.with_ids(space.db, scope, rrf)
    if "semantic" in run.streams:
        run.add("temporal", "deep", lambda: streams.temporal(rows, run.settings, space.clock()))
    ranked = fusion.order(rrf, rows, run.streams, run.settings)
    if _hops(request, run):
        ranked = _hop(space, scope, terms, run, ranked, rows)
    hits = []
    for one in ranked[: request.limit]:
        shown = hit(space.db, terms.query, one, rows[one.note_id], run.streams)
        hits.append(
            replace(shown, explain=fusion.explain(one, run.streams, run.settings)) if request.explain else shown
        )
    return hits


def _hop(
    space: Workspace, scope: Scope, terms: Terms, run: Run, ranked: list[fusion.Ranked], rows: dict[int, NoteRow]
) -> list[fusion.Ranked]:
    """Adds the notes that it reaches to `rows`."""
    from crag_cli.recall.bridges import Bridges
    from crag_cli.recall.hop import Hop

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
            via = (
                bridge.describe(hop.rows[seed].title, hop.rows[note_id].title)
                if bridge and score > before.score * _NOTABLE
                else None
            )
            by_id[note_id] = before._replace(score=score, lift=score - before.score, via=via)
            rows[note_id] = hop.rows[note_id]
    took = round((time.perf_counter() - started) * 1000, 1)
    run.timings.append(StreamExplanation("graph", "hop", run.settings.hop.weight, len(arrivals), took))
    return sorted(by_id.values(), key=lambda one: -round(one.score, 9))


def _facts(space: Workspace, scope: Scope, terms: Terms, hits: list[Hit]) -> list[Fact]:
    from crag_cli.recall.facts import facts_beside

    filtered = scope._replace(among=None)
    return facts_beside(
        space,
        terms.query.words,
        hits,
        None if filtered == space.scope else set(notes.paths(space.db, filtered).values()),
    )


def _is_good(terms: Terms, run: Run) -> bool:
    settings = run.settings
    if any(match.raw >= settings.good_similarity for match in run.streams.get("semantic", {}).values()):
        return True
    if any(match.score >= settings.good_coverage for match in run.streams.get("names", {}).values()):
        return True
    best = [note_id for name in ("keyword", "semantic") for note_id in list(run.streams.get(name, ()))[:5]]
    return any(terms.coverage(note_id) >= settings.good_coverage for note_id in best)


def _mode(run: Run) -> str:
    if "semantic" not in run.streams:
        return "keyword"
    return "hybrid" if "keyword" in run.streams else "semantic"
