"""The knowledge bridge between the Experience Graph and the Memory Graph, one actor at a time."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from crag_cli.catalog import names, notes
from crag_cli.catalog.scope import Scope
from crag_cli.db import transaction
from crag_cli.guard.actor import Actor, level_of
from crag_cli.memory import associations, experiences, mentions
from crag_cli.memory.associations import ESTABLISHED, Association, Opening
from crag_cli.memory.experiences import Experience
from crag_cli.notes.words import STOP_WORDS
from crag_cli.recall.query import read_query
from crag_cli.sleep.night import batches
from crag_cli.waking.experience import faded
from crag_cli.waking.likeness import Searches
from crag_cli.workspace import Workspace

_PARTNERS = 3
# Notes opened one after the other, but not for one search, may be together by chance.
_IN_PASSING, _PASSING_SECONDS = 0.3, 300
_STRONGEST = 8.0
_MOST_ASSOCIATIONS = 5000
# Two searches this alike are about one thing.
_ONE_THEME = 0.75
_BATCH = 100


def associate(space: Workspace) -> int:
    """Notes used together become associations. Returns how many are newly established."""
    db, now = space.memory, space.clock()
    with transaction(db):
        opened = associations.openings(db)
        before = {one[:3]: faded(space, one.strength, one.at) for one in associations.every(db)}
        after = dict(before)
        for actor, own in groupby(opened, key=lambda opening: opening.actor):
            for (note, other), gain in _together(list(own)):
                after[actor, note, other] = min(_STRONGEST, after.get((actor, note, other), 0) + gain)
        strongest = sorted(after.items(), key=lambda item: (bool(item[0][0]), -item[1]))[:_MOST_ASSOCIATIONS]
        associations.replace(db, [Association(*key, strength, now) for key, strength in strongest])
        associations.drop_openings(db, max((opening.id for opening in opened), default=0))
    return sum(strength >= ESTABLISHED > before.get(key, 0) for key, strength in strongest)


def _together(opened: list[Opening]) -> Iterator[tuple[list[str], float]]:
    for index, opening in enumerate(opened):
        earlier = {one.note: one for one in opened[max(0, index - _PARTNERS) : index] if one.note != opening.note}
        for other in earlier.values():
            if opening.turn and opening.turn == other.turn:
                yield sorted([opening.note, other.note]), 1.0
            elif other is opened[index - 1] and opening.at - other.at <= _PASSING_SECONDS:
                yield sorted([opening.note, other.note]), _IN_PASSING


def tie_searches(space: Workspace) -> tuple[int, int]:
    """By the entities that they name, and under abstractions. Returns how many name one, and the new abstractions."""
    db, tied, abstractions = space.memory, 0, 0
    for actor in experiences.count_unbridged(db):
        scope = Scope(level_of(space.root, Actor(actor or None)))
        every = experiences.of_kind(db, actor, "search")
        searches = Searches(every)
        parents = {one.id: one.parent for one in every}
        for batch in batches(space, "Bridging searches", experiences.unbridged(db, actor), _BATCH):
            found = [(one, _entities(space, scope, one), _nearest(one, every, searches)) for one in batch]
            with transaction(db):
                for search, entities, nearest in found:
                    experiences.bridge(db, search.id, entities)
                    tied += bool(entities)
                    if nearest and not parents.get(search.id):
                        abstractions += not parents[nearest.id]
                        parent = parents[nearest.id] or experiences.put(db, _abstraction(search, nearest))
                        parents[search.id] = parents[nearest.id] = parent
                        experiences.gather(db, parent, [search.id, nearest.id])
    return tied, abstractions


def _entities(space: Workspace, scope: Scope, search: Experience) -> set[str]:
    """The titles in it, and the rare names. A name that is everywhere would tie every search to every other."""
    runs = [run for run in read_query(search.text).runs() if set(run.split()) - STOP_WORDS]
    found = {naming.phrase for naming in names.matching(space.db, scope, runs) if naming.kind != "tag"}
    said = [mention for mention in mentions.with_keys(space.memory, runs, limit=2000) if mention.is_name]
    ids = notes.ids_at(space.db, scope, [mention.note for mention in said])
    seen = {row.path for row in notes.with_ids(space.db, scope, ids).values()}
    holders = Counter(mention.key for mention in said if mention.note in seen)
    return found | {key for key, count in holders.items() if 1 < count <= space.settings.search.hop.rare}


def _nearest(search: Experience, every: list[Experience], searches: Searches) -> Experience | None:
    ranked = zip(searches.likeness(search.key, search.vector, search.model), every, strict=True)
    others = (pair for pair in ranked if pair[1].id != search.id)
    likeness, nearest = max(others, key=lambda pair: pair[0], default=(0, None))
    return nearest if likeness >= _ONE_THEME else None


def _abstraction(search: Experience, other: Experience) -> Experience:
    """Named by the words that its first two searches share."""
    shared = [word for word in other.key.split() if word in search.key.split() and word not in STOP_WORDS]
    return other._replace(kind="abstraction", text=" ".join(shared) or other.text, vector=None, missed=False, times=1)
