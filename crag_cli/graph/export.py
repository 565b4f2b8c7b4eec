"""`crag graph export`: every entity and current relation that the actor may see."""

import json
import re
from dataclasses import asdict, dataclass

from crag_cli.catalog import notes
from crag_cli.graph.about import aliases_of, properties_of, types_of
from crag_cli.graph.edges import edges_from
from crag_cli.graph.view import Entity, Fact, GraphView, current
from crag_cli.memory import facts


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    path: str | None
    hemisphere: str | None
    types: list[str]
    aliases: list[str]
    properties: dict[str, list[str]]


@dataclass(frozen=True)
class Relation:
    source: str
    target: str
    predicate: str
    confidence: float
    path: str
    line: int
    evidence: str
    valid_from: str | None


@dataclass(frozen=True)
class Export:
    entities: list[Node]
    relations: list[Relation]
    warnings: list[str]

    def graphml(self) -> str:
        import networkx

        graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        graph.add_nodes_from(
            (_xml(node.id), _attributes(node, "id") | {"label": _xml(node.name)}) for node in self.entities
        )
        for number, relation in enumerate(self.relations):
            graph.add_edge(
                _xml(relation.source), _xml(relation.target), f"e{number}", **_attributes(relation, "source", "target")
            )
        return '<?xml version="1.0" encoding="utf-8"?>\n' + "\n".join(networkx.generate_graphml(graph))


def export(view: GraphView) -> Export:
    space = view.space
    found = current(view.facts_from(view.readable(facts.every(space.memory))))
    of_notes = (view.of_note(path) for path in sorted(notes.paths(space.db, view.scope).values()))
    sources = [
        *(e for e in of_notes if e and e.row and e.row.is_knowledge),
        *(f.subject_entity for f in found if f.subject_entity),
    ]
    edges = [edge for entity in dict.fromkeys(sources) for edge in edges_from(view, entity)]
    known: dict[Entity, list[Fact]] = {entity: [] for entity in [*sources, *(target for _, target, _ in edges)]}
    for fact in found:
        for entity in filter(None, {fact.subject_entity, fact.object_entity}):
            known[entity].append(fact)
    relations = [
        Relation(a.id, b.id, f.predicate, f.confidence, f.path, f.line, f.evidence, f.valid_from) for a, b, f in edges
    ]
    return Export([_node(view, entity, about) for entity, about in known.items()], relations, view.warnings())


def _node(view: GraphView, entity: Entity, about: list[Fact]) -> Node:
    return Node(
        id=entity.id,
        name=entity.name,
        path=entity.row.path if entity.row else None,
        hemisphere=entity.row.hemisphere if entity.row else None,
        types=types_of(entity, about),
        aliases=aliases_of(view, entity),
        properties=properties_of(entity, about),
    )


def _attributes(item: Node | Relation, *besides: str) -> dict[str, str | float]:
    """GraphML has no lists and no null."""
    given = {key: value for key, value in asdict(item).items() if value and key not in besides}
    as_text = {
        key: value if isinstance(value, str | int | float) else json.dumps(value, ensure_ascii=False)
        for key, value in given.items()
    }
    return {key: _xml(value) if isinstance(value, str) else value for key, value in as_text.items()}


def _xml(text: str) -> str:
    return re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", "\ufffd", text)
