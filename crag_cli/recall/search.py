"""A search, step by step: catch up, the quick stage, the deep stage, the merge, and the hop."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from crag_cli.catalog import notes
from crag_cli.catalog.scope import Scope
from crag_cli.db import snapshot
from crag_cli.errors import UsageError
from crag_cli.indexing.refresh import catch_up, stale_warnings
from crag_cli.notes.words import words
from crag_cli.recall import fusion, streams
from crag_cli.recall.classify import Intent, classify
from crag_cli.recall.filters import Filters, scope_of
from crag_cli.recall.hits import hit
from crag_cli.recall.intents import led, pointed_at
from crag_cli.recall.meaning import Meaning
from crag_cli.recall.query import Query, read_query
from crag_cli.recall.results import NO_GOOD_MATCH, Hit, SearchResult
from crag_cli.recall.salience import has_experience, salient
from crag_cli.recall.stages import Run, deep_stage, quick_stage
from crag_cli.recall.terms import Terms
from crag_cli.settings import State
from crag_cli.waking import energy
from crag_cli.waking.circles import MAP, TERRITORY, track
from crag_cli.waking.experience import record_search
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    from crag_cli.graph.view import Fact

MODES = ("auto", "hybrid", "keyword", "semantic")
_WITH_GRAPH = ("auto", "hybrid")
# The hits that circle 1 sums up.
_MAPPED_HITS = 40
# The cosine of a note that surely answers.
_CLOSE = 0.7


class Request(NamedTuple):
    """Only a search on the `record` is remembered, or held back by low energy. What is `near` rises a little."""

    query: str
    limit: int = 10
    mode: str = "auto"
    filters: Filters = Filters()
    explain: bool = False
    record: bool = False
    circle: int | None = None
    near: str = ""


def search(space: Workspace, request: Request, *, fresh: bool = True) -> SearchResult:
    typed = _checked(request)
    state = energy.felt_state(space) if request.record else "optimal"
    skipped = energy.skipped_in(space, state)
    meaning = Meaning(space) if request.mode != "keyword" and typed.words and "semantic" not in skipped else None
    warnings = _caught_up(space) if fresh else []
    settings = space.settings.search
    settings = settings._replace(candidates=max(settings.candidates, min(request.limit, 10**9)))
    run = Run(settings, space.has_slept(), skipped)

    filtered = scope_of(space, request.filters)
    intent = classify(space, filtered, typed) if request.mode == "auto" else Intent("discover", typed.text)
    if intent.folder and intent.kind != "navigate":
        filtered = filtered._replace(folder=intent.folder)
    terms = Terms(space.db, space.scope, typed if intent.text == typed.text else read_query(intent.text))
    scope = _with_phrases(filtered, terms, warnings)
    _run_streams(space, scope, terms, request, meaning, run, intent)
    with snapshot(space.db):
        hits = _merge(space, scope, terms, request, run)

    good_match = intent.kind in ("lookup", "navigate") or _is_good(terms, run)
    warnings += run.warnings + _low_energy(space, state, request.mode)
    warnings += _remarks(space, scope, terms, run, hits, good_match)
    facts = _facts(space, scope, terms, hits) if good_match and run.has_slept and _hops(request, run) else []
    if request.record:
        # Neither a filter's miss nor a tired search's says that the vault lacks something.
        missed = not good_match and filtered._replace(without="") == space.scope and "semantic" not in skipped
        record_search(space, typed.text, [h.path for h in hits], missed=missed, vector=run.vector, model=run.model)
        circle = MAP if intent.kind == "navigate" else request.circle or TERRITORY
        warnings += track(space, circle, hits[0].path if hits else "")
    result = SearchResult(
        typed.text, _mode(run), good_match, warnings, facts, hits, run.timings if request.explain else None
    )
    if request.mode == "auto":
        result = led(space, filtered, intent, result, has_slept=run.has_slept)
    hits = _at_circle(space, filtered, request, run, result.hits)
    return replace(result, hits=hits, strength=1 if intent.answer else _strength(terms, run))


def _caught_up(space: Workspace) -> list[str]:
    return space.warmth.recent_warnings() if space.warmth else stale_warnings(space, catch_up(space))


def _run_streams(
    space: Workspace, scope: Scope, terms: Terms, request: Request, meaning: Meaning | None, run: Run, intent: Intent
) -> None:
    query = terms.query._replace(words=words(terms.query.text))  # as typed, whatever spelling was tried
    if request.mode != "semantic":
        quick_stage(space, scope, terms, run)
    if meaning:
        deep_stage(space, scope, query, meaning, run)
    if not run.streams:
        quick_stage(space, scope, terms, run)
    if request.mode != "keyword" and query.words and has_experience(space):
        run.add("salience", "deep", lambda: salient(space, scope, query, run.vector, run.model))
    if intent.kind != "discover" or request.near:
        found = {note_id for stream in run.streams.values() for note_id in stream}
        run.add("intent", "quick", lambda: pointed_at(space, scope, intent, found, request.near))


def _at_circle(space: Workspace, scope: Scope, request: Request, run: Run, hits: list[Hit]) -> list[Hit]:
    if request.circle not in (MAP, TERRITORY):
        return hits
    from crag_cli.recall import circles

    if request.circle == TERRITORY:
        return [circles.as_territory(space, scope, hit) for hit in hits]
    found = circles.groups(space, scope, hits, has_slept=run.has_slept, widest=True)
    # A flat vault that hasn't slept has no map but its notes' summaries.
    mapped = circles.as_map(space, scope, found) or [circles.as_territory(space, scope, hit) for hit in hits]
    return mapped[: request.limit]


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
    if request.circle not in (None, 1, 2, 3):
        raise UsageError(f"There is no circle {request.circle}.", "Use 1 (map), 2 (territory) or 3 (passages).")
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
        from crag_cli.recall.lift import lifted

        ranked = lifted(space, scope, terms, run, ranked, rows)
    hits = []
    for one in ranked[: _MAPPED_HITS if request.circle == MAP else request.limit]:
        shown = hit(space.db, terms.query, one, rows[one.note_id], run.streams)
        if request.explain:
            shown = replace(shown, explain=fusion.explain(one, run.streams, run.settings))
        hits.append(shown)
    return hits


def _facts(space: Workspace, scope: Scope, terms: Terms, hits: list[Hit]) -> list[Fact]:
    from crag_cli.recall.facts import facts_beside

    filtered = scope._replace(among=None)
    in_scope = None if filtered == space.scope else set(notes.paths(space.db, filtered).values())
    return facts_beside(space, terms.query.words, hits, in_scope)


def _is_good(terms: Terms, run: Run) -> bool:
    settings = run.settings
    if any(match.raw >= settings.good_similarity for match in run.streams.get("semantic", {}).values()):
        return True
    if any(match.score >= settings.good_coverage for match in run.streams.get("names", {}).values()):
        return True
    best = [note_id for name in ("keyword", "semantic") for note_id in list(run.streams.get(name, ()))[:5]]
    return any(terms.coverage(note_id) >= settings.good_coverage for note_id in best)


def _strength(terms: Terms, run: Run) -> float:
    """How well the best notes match, by measures that don't depend on the other notes."""
    coverage = max(map(terms.coverage, list(run.streams.get("keyword", ()))[:3]), default=0)
    cosines = [match.raw for match in run.streams.get("semantic", {}).values()]
    return (coverage + min(1, max(cosines) / _CLOSE)) / 2 if cosines else coverage


def _mode(run: Run) -> str:
    if "semantic" not in run.streams:
        return "keyword"
    return "hybrid" if "keyword" in run.streams else "semantic"
