"""The map stream: notes whose folder's narrative, or whose cluster's summary, is about the query."""

from collections import defaultdict
from collections.abc import Collection

from crag_cli.catalog import notes
from crag_cli.catalog.scope import Scope
from crag_cli.memory import topics
from crag_cli.notes.resolve import folder_of
from crag_cli.recall.streams import Match, Stream
from crag_cli.recall.terms import Terms
from crag_cli.workspace import Workspace

_ABOUT = 0.6  # of the query
# A larger group says little about any one of its notes.
_LARGEST_GROUP = 40
_GROUPS = 3


def mapped(space: Workspace, scope: Scope, terms: Terms, *, has_slept: bool) -> Stream:
    groups = [*_folders(space, terms), *(_clusters(space, terms) if has_slept else [])]
    scores: dict[int, float] = {}
    for coverage, paths in sorted(groups, key=lambda group: (-group[0], len(group[1]), sorted(group[1])))[:_GROUPS]:
        for note_id in notes.ids_at(space.db, scope, list(paths)):
            scores.setdefault(note_id, coverage)
    return {note_id: Match(score) for note_id, score in scores.items()}


def _folders(space: Workspace, terms: Terms) -> list[tuple[float, Collection[str]]]:
    groups: list[tuple[float, Collection[str]]] = []
    for note_id, path in notes.listings(space.db, space.scope).items():
        if "/" in path and (coverage := terms.coverage(note_id)) >= _ABOUT:
            rows = notes.in_folder(space.db, space.scope, folder_of(path)).values()
            members = [row.path for row in rows if row.is_knowledge]
            if 0 < len(members) <= _LARGEST_GROUP:
                groups.append((coverage, members))
    return groups


def _clusters(space: Workspace, terms: Terms) -> list[tuple[float, Collection[str]]]:
    coverage: dict[int, float] = defaultdict(float)
    for term, weight in terms.weights.items():
        for topic_id in topics.matching(space.memory, term.match) if term.words and terms.holders(term) else ():
            coverage[topic_id] += weight
    about = ((share, topics.get(space.memory, topic_id)) for topic_id, share in coverage.items() if share >= _ABOUT)
    clearance = space.scope.clearance
    return [
        (share, t.members)
        for share, t in about
        if t and t.trust_level <= clearance and len(t.members) <= _LARGEST_GROUP
    ]
