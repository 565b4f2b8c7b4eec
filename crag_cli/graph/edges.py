"""Facts, links and mentions as one kind of edge: for `crag graph path` and `crag graph export`."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from crag_cli.catalog import links, notes
from crag_cli.graph.finding import find_entity
from crag_cli.graph.view import Entity, Fact, GraphView, current
from crag_cli.memory import mentions

_LONGEST_PATH = 6
_MOST_VISITED = 3000
# A path through a hub, or through a name that is everywhere, says little. So it costs more, or isn't taken.
_HUB = 25
_COST = {"links_to": 1.3, "mentions": 1.6, "used_with": 1.8}
# These sort things into kinds, and tie nothing to anything.
CLASSIFYING = ("type", "tags", "status", "categories")
_KINDS = {"links_to": "link", "mentions": "mention", "used_with": "association"}

Edge = tuple[Entity, Entity, Fact]


@dataclass(frozen=True)
class Route:
    """No steps, if the two aren't connected. A step's predicate may also be links_to, mentions or used_with."""

    start: str
    end: str
    steps: list[Fact]
    warnings: list[str]


def route(view: GraphView, first: str, second: str) -> Route:
    start, end = find_entity(view, first), find_entity(view, second)
    order = count()
    queue: list[tuple[float, int, Entity, list[Fact]]] = [(0, next(order), start, [])]
    visited: set[Entity] = set()
    last_steps: dict[Entity, Fact] = {}
    for one, other, fact in _touching(view, end):
        last_steps.setdefault(other if one == end else one, fact)

    def steps_left(entity: Entity) -> int:
        """At least. What can't be the last but one is tried later, which finds the end without a wide search."""
        if entity == end:
            return 0
        return 1 if entity in last_steps else 2

    while queue and len(visited) < _MOST_VISITED:
        cost, _, entity, steps = heapq.heappop(queue)
        if entity == end:
            return Route(start.name, end.name, steps, view.warnings())
        if entity in visited or len(steps) >= _LONGEST_PATH:
            continue
        visited.add(entity)
        edges = _touching(view, entity)
        toll = len(edges) / _HUB if steps else 0
        spent = cost - steps_left(entity) if steps else cost
        for one, other, fact in edges:
            if (onward := other if one == entity else one) not in visited:
                guess = spent + _COST.get(fact.predicate, 1) + toll + steps_left(onward)
                heapq.heappush(queue, (guess, next(order), onward, [*steps, fact]))
    return Route(start.name, end.name, [], view.warnings())


def edges_from(view: GraphView, entity: Entity) -> Iterator[Edge]:
    """Its facts about other entities and, for a note, its links and its mentions of names that recur."""
    for fact in current(view.facts_of(entity)):
        if fact.object_entity and fact.object_entity != entity:
            yield entity, fact.object_entity, fact
    if not entity.row:
        return
    yield from (edge for edge in _links(view, entity) if edge[0] == entity)
    for other_note in filter(None, map(view.of_note, view.used_with(entity.row.path))):
        yield _edge(entity, "used_with", other_note, 0)
    memory = view.space.memory
    for mention in view.seen(mentions.in_note(memory, entity.row.path)):
        other = view.entity(mention.key, mention.name)
        if other != entity and view.still_mentions(mention) and (other.row or view.recurs(mention.key)):
            yield _edge(entity, "mentions", other, mention.line)


def _touching(view: GraphView, entity: Entity) -> list[Edge]:
    edges = list(edges_from(view, entity))
    edges += [(fact.subject_entity, entity, fact) for fact in current(view.facts_naming(entity)) if fact.subject_entity]
    edges += [edge for edge in _links(view, entity) if edge[0] != entity]
    for mention in view.seen(mentions.with_keys(view.space.memory, entity.keys, limit=20 * _HUB)):
        if (source := view.of_note(mention.note)) and source != entity and view.still_mentions(mention):
            edges.append(_edge(source, "mentions", entity, mention.line))
    return [edge for edge in edges if edge[2].predicate not in CLASSIFYING]


def _links(view: GraphView, entity: Entity) -> Iterator[Edge]:
    db = view.space.db
    around = links.around(db, view.scope, notes.id_of(db, entity.row.path) or 0) if entity.row else []
    rows = notes.with_ids(db, view.scope, [other for other, _, _ in around])
    for (other_id, goes_out), line in {(other, out): line for other, line, out in reversed(around)}.items():
        if rows[other_id].is_knowledge and (other := view.of_note(rows[other_id].path)):
            yield _edge(entity, "links_to", other, line) if goes_out else _edge(other, "links_to", entity, line)


def _edge(source: Entity, predicate: str, target: Entity, line: int) -> Edge:
    path = source.row.path if source.row else ""
    fact = Fact(source.name, predicate, target.name, 1.0, path, line, evidence="", kind=_KINDS[predicate])
    return source, target, fact
