"""What each kind of query adds to a search: a stream of the notes that it points at, and what leads the answer."""

from dataclasses import replace

from crag_cli.catalog import notes
from crag_cli.catalog.scope import Scope
from crag_cli.recall.classify import Intent
from crag_cli.recall.results import Answer, Hit, SearchResult
from crag_cli.recall.streams import Match, Stream
from crag_cli.workspace import Workspace

_LISTED = 30
_SUMMARIES = 3
# A note in a listed folder, beside the folder's own narrative; and a narrative, for a query that wants an overview.
_IN_THE_FOLDER, _OVERVIEW = 0.7, 0.1
# For a note in the folder that an agent works in.
_AT_HAND = 0.12


def pointed_at(space: Workspace, scope: Scope, intent: Intent, found: set[int], near: str) -> Stream:
    """`found` are the notes that the other streams have, and `near` is the folder or the note that is worked in."""
    db, scores = space.db, dict[int, float]()
    if near:
        paths = notes.paths(db, scope._replace(among=frozenset(found)))
        scores = {n: _AT_HAND for n, path in paths.items() if f"{path}/".startswith(f"{near}/")}
    if intent.answer:
        scores |= dict.fromkeys(notes.ids_at(db, scope, [intent.answer.path]), 1.0)
    elif intent.kind == "synthesize":
        scores |= dict.fromkeys(found & notes.listings(db, scope).keys(), _OVERVIEW)
        if intent.about:
            scores |= dict.fromkeys(list(notes.in_folder(db, scope, intent.about))[: _LISTED * 3], _OVERVIEW * 2)
    elif intent.kind == "navigate":
        inside = scope._replace(folder=intent.folder or "")
        subfolder_depth = intent.folder.count("/") + 2 if intent.folder else 1
        scores |= dict.fromkeys(list(notes.in_folder(db, inside, inside.folder))[: _LISTED * 3], _IN_THE_FOLDER)
        scores |= {n: 1.0 for n, path in notes.listings(db, inside).items() if path.count("/") <= subfolder_depth}
    return {note_id: Match(score) for note_id, score in sorted(scores.items(), key=lambda item: -item[1])}


def led(space: Workspace, scope: Scope, intent: Intent, result: SearchResult, *, has_slept: bool) -> SearchResult:
    result = replace(result, intent=intent.kind, folder=intent.folder)
    if answer := intent.answer:
        return replace(result, answer=answer, hits=[_at_field(hit, answer) for hit in result.hits])
    if intent.kind == "navigate":
        from crag_cli.browsing.folder_map import map_of

        return replace(result, listing=map_of(space, scope, intent.folder or "", _LISTED))
    if intent.kind == "synthesize":
        from crag_cli.recall.circles import groups

        return replace(
            result, summaries=groups(space, scope, result.hits, has_slept=has_slept, widest=False)[:_SUMMARIES]
        )
    return result


def _at_field(hit: Hit, answer: Answer) -> Hit:
    if hit.path != answer.path:
        return hit
    heading = hit.heading if hit.line <= answer.line <= hit.end_line else ""
    snippet = f"{answer.key}: {answer.value}"
    return replace(hit, heading=heading, line=answer.line, end_line=answer.line, snippet=snippet, highlights=[])
