"""One search over several vaults, each within its own trust."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from crag_cli.errors import CragError, UsageError
from crag_cli.memory import pulled
from crag_cli.recall.results import NO_GOOD_MATCH, Hit, SearchResult
from crag_cli.recall.search import Request, search
from crag_cli.visiting import visit
from crag_cli.workspace import Workspace, memory_optional


def search_with(space: Workspace, request: Request, others: Sequence[str], *, named: bool) -> SearchResult:
    """A vault that can't be reached is an error if the caller `named` it, and a warning if the settings did."""
    results: dict[str, SearchResult] = {}
    warnings, lacks_folder = [], None
    try:
        results["."] = search(space, request)
    except CragError as error:
        if error.code != "no_such_folder":
            raise
        lacks_folder = error
    for typed in others:
        try:
            results |= _visited(space, request, typed, results.get("."))
        except CragError as error:
            if error.code == "no_such_folder":
                continue
            if named or isinstance(error, UsageError):
                raise
            warnings.append(str(error))
    if lacks_folder and not results:
        raise lacks_folder
    hits = sorted(
        (hit for name, result in results.items() for hit in _comparable(name, result)), key=lambda h: -h.score
    )
    good_match = any(result.good_match for result in results.values())
    warnings += [w for result in results.values() for w in result.warnings if not w.startswith(NO_GOOD_MATCH)]
    if not good_match:
        warnings.append(f"{NO_GOOD_MATCH}.")
    first = results.get(".") or replace(
        next(iter(results.values())), facts=[], answer=None, listing=None, summaries=None
    )
    return replace(first, hits=hits[: request.limit], good_match=good_match, warnings=warnings)


def _visited(space: Workspace, request: Request, typed: str, own: SearchResult | None) -> dict[str, SearchResult]:
    """Off the record, since a query is nobody's business there. A note whose pulled copy was found is left out."""
    with visit(space, typed) as (name, guest):
        result = guest.recovering(partial(search, guest, request._replace(record=False)))
    copies: dict[str, str] = {}
    with memory_optional():
        copies = pulled.origins(space.memory, str(guest.root))
    found = {copies.get(hit.path) for hit in own.hits} if own else set()
    about_it = [w for w in result.warnings if not w.startswith((NO_GOOD_MATCH, "No note"))]
    warnings = [f"In {name}: " + w.replace("`crag index`", f"`crag index --vault {guest.root}`") for w in about_it]
    return {name: replace(result, hits=[hit for hit in result.hits if hit.path not in found], warnings=warnings)}


def _comparable(name: str, result: SearchResult) -> list[Hit]:
    """A score only compares the hits of one vault, whose best gets full marks however poor it is."""
    best = max((hit.score for hit in result.hits), default=0) or 1
    return [replace(hit, vault=name, score=round(hit.score / best * result.strength, 4)) for hit in result.hits]
