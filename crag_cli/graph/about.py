"""`crag graph about`: what is known of one entity."""

from collections.abc import Iterable
from dataclasses import dataclass

from crag_cli.catalog import links, names, notes
from crag_cli.graph.finding import find_entity
from crag_cli.graph.summaries import Summary, best_summary
from crag_cli.graph.view import Entity, Fact, GraphView, current
from crag_cli.memory import mentions, topics
from crag_cli.notes.words import phrase

# What a predicate implies of its subject and of its object.
_IMPLIED = {
    "lives_in": ("person", "place"),
    "born_in": ("person", "place"),
    "based_in": (None, "place"),
    "works_at": ("person", "organisation"),
    "reports_to": ("person", "person"),
    "married_to": ("person", "person"),
    "led_by": (None, "person"),
    "directed_by": (None, "person"),
}


@dataclass(frozen=True)
class Place:
    path: str
    line: int


@dataclass(frozen=True)
class About:
    """`properties` are its current facts whose value is no entity. `related` notes share names, and don't link."""

    name: str
    path: str | None
    types: list[str]
    aliases: list[str]
    properties: dict[str, list[str]]
    facts: list[Fact]
    links_to: list[str]
    mentioned_in: list[Place]
    related: list[str]
    used_with: list[str]
    cluster: Summary | None
    warnings: list[str]


def about(view: GraphView, typed: str, *, history: bool) -> About:
    entity = find_entity(view, typed)
    every = [*view.facts_of(entity), *(fact for fact in view.facts_naming(entity) if fact.subject_entity != entity)]
    now = current(every)
    path = entity.row.path if entity.row else None
    space = view.space
    around = links.around(space.db, view.scope, notes.id_of(space.db, path) or 0) if path else []
    rows = notes.with_ids(space.db, view.scope, [other for other, _, _ in around])
    said = [m for m in view.seen(mentions.with_keys(space.memory, entity.keys)) if view.still_mentions(m)]
    places = {m.note: m.line for m in said}
    places |= {rows[n].path: line for n, line, out in around if not out and rows[n].is_knowledge}
    return About(
        name=entity.name,
        path=path,
        types=types_of(entity, now),
        aliases=aliases_of(view, entity),
        properties=properties_of(entity, now),
        facts=with_history(every) if history else now,
        links_to=list(dict.fromkeys(rows[other].path for other, _, out in around if out)),
        mentioned_in=[Place(note, line) for note, line in sorted(places.items()) if note != path],
        related=[other for other in topics.related_to(space.memory, path) if view.row(other)] if path else [],
        used_with=view.used_with(path) if path else [],
        cluster=_cluster(view, path) if path else None,
        warnings=view.warnings(),
    )


def types_of(entity: Entity, found: Iterable[Fact]) -> list[str]:
    types = [entity.row.type] if entity.row else []
    for fact in found:
        implied = _IMPLIED.get(fact.predicate, (None, None))
        if fact.subject_entity == entity:
            types.append(fact.object if fact.predicate in ("is_a", "type", "categories") else implied[0] or "")
        elif fact.object_entity == entity:
            types.append(implied[1] or "")
    return list({kind.casefold(): kind for kind in types if kind}.values())


def aliases_of(view: GraphView, entity: Entity) -> list[str]:
    own = names.of_note(view.space.db, entity.row.path) if entity.row else []
    return [naming.name for naming in own if naming.kind == "alias" and naming.phrase != phrase(entity.name)]


def properties_of(entity: Entity, found: Iterable[Fact]) -> dict[str, list[str]]:
    properties: dict[str, list[str]] = {}
    for fact in found:
        if fact.subject_entity == entity and not fact.object_entity:
            values = properties.setdefault(fact.predicate, [])
            if fact.object not in values:
                values.append(fact.object)
    return properties


def with_history(found: list[Fact]) -> list[Fact]:
    """Current facts first. Evidence that only moved to another note is no history."""
    holding = {(fact.subject, fact.predicate, fact.object, fact.evidence) for fact in current(found)}
    past = [f for f in found if f.state != "current" and (f.subject, f.predicate, f.object, f.evidence) not in holding]
    return current(found) + sorted(past, key=lambda fact: fact.valid_to or "", reverse=True)


def _cluster(view: GraphView, path: str) -> Summary | None:
    topic = topics.of_note(view.space.memory, path)
    members = [row for member in (topic.members[:200] if topic else []) if (row := view.row(member))]
    return best_summary(view.space, members) if 1 < len(members) < 200 else None
