"""The salience stream: the notes that this actor opened after searches like this one.

Activation spreads one step, to a few searches and notes at most, and can only ever weaken on the way.
"""

from crag_cli.catalog import notes
from crag_cli.catalog.scope import Scope
from crag_cli.memory import associations, experiences
from crag_cli.recall.query import Query
from crag_cli.recall.streams import Match, Stream
from crag_cli.waking.experience import faded
from crag_cli.workspace import Workspace, memory_optional

_SEARCHES = 8
_NEIGHBOURS = 4
# The likeness from which a search is as good as the same one.
_SAME = 0.85
# The activation at which a note has half of all the pull there is.
_HALF = 0.4


def has_experience(space: Workspace) -> bool:
    with memory_optional():
        return experiences.any_fruitful(space.memory, space.actor.key)
    return False


def salient(space: Workspace, scope: Scope, query: Query, vector: bytes | None, model: str) -> Stream:
    pulls: dict[str, float] = {}
    with memory_optional():
        pulls = _pulls(space, _alike(space, " ".join(query.words), vector, model))
    if not pulls:
        return {}
    among = frozenset(notes.ids_at(space.db, scope, list(pulls)))
    paths = notes.paths(space.db, scope._replace(among=among))
    return {n: Match(pulls[paths[n]]) for n in sorted(paths, key=lambda n: (-pulls[paths[n]], paths[n]))}


def _alike(space: Workspace, key: str, vector: bytes | None, model: str) -> dict[int, float]:
    """How much each remembered search counts for this one."""
    from crag_cli.waking.likeness import Searches

    searches = experiences.fruitful(space.memory, space.actor.key)
    settings = space.settings.experience
    ranked = sorted(zip(Searches(searches).likeness(key, vector, model), (s.id for s in searches), strict=True))
    span = max(_SAME - settings.similar, 0.01)
    direct = {n: min(1, (like - settings.similar) / span) for like, n in ranked[-_SEARCHES:] if like > settings.similar}
    weights = dict(direct)
    for number, weight in direct.items():
        for other in experiences.tied_to(space.memory, number, _NEIGHBOURS):
            weights[other] = max(weights.get(other, 0), weight * settings.spread)
    return weights


def _pulls(space: Workspace, searches: dict[int, float]) -> dict[str, float]:
    pulls: dict[str, float] = {}
    for one in experiences.activations(space.memory, searches) if searches else []:
        activation = faded(space, one.activation, one.at)
        pulls[one.note] = max(pulls.get(one.note, 0), searches[one.experience] * activation / (activation + _HALF))
    for note, pull in sorted(pulls.items(), key=lambda item: -item[1])[:_SEARCHES]:
        own = [one for one in associations.of_note(space.memory, note) if one.actor == space.actor.key]
        for other in (one.besides(note) for one in own[:_NEIGHBOURS]):
            pulls[other] = max(pulls.get(other, 0), pull * space.settings.experience.spread)
    return {note: pull for note, pull in pulls.items() if pull}
