"""`crag graph view`: the graph as one page that holds its data, its script and vis-network."""

import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import networkx

from crag_cli.disk import replace_file
from crag_cli.errors import CragError
from crag_cli.graph.edges import CLASSIFYING
from crag_cli.graph.export import Node, Relation, export
from crag_cli.graph.finding import find_entity
from crag_cli.graph.view import GraphView, current
from crag_cli.memory import facts, marks

_OPENING = "<!doctype html>\n<!-- crag graph view -->"
# What a page holds, and what it draws at once.
_MOST_HELD, _MOST_DRAWN = 4000, 60
_FACTS_AN_ENTITY = 40

# The note, line and predicate of each fact that the last sleep added.
_News = set[tuple[str, int, str]]


@dataclass(frozen=True)
class Picture:
    file: str
    entities: int
    relations: int
    warnings: list[str]


def picture(view: GraphView, typed: str | None, file: Path) -> Picture:
    _require_free(file)
    centre = find_entity(view, typed).id if typed else None
    found = export(view)
    graph: networkx.Graph[str] = networkx.Graph()
    graph.add_nodes_from(node.id for node in found.entities)
    graph.add_edges_from((r.source, r.target) for r in found.relations if r.predicate not in CLASSIFYING)
    if centre:
        graph.add_node(centre)
    near = networkx.single_source_shortest_path_length(graph, centre, 2) if centre else dict.fromkeys(graph, 0)
    degrees = dict(graph.degree)
    most = _MOST_DRAWN * 5 if centre else _MOST_HELD
    held = sorted(near, key=lambda node: (near[node], -degrees[node], node))[:most]
    number, news = {node: n for n, node in enumerate(held)}, _news(view)
    edges = _edges(found.relations, number, news)
    data = {
        "title": view.space.root.name,
        "nodes": _nodes(view, found.entities, held, news, typed or ""),
        "edges": edges,
        "clusters": _clusters(graph.subgraph(held), number) if len(held) > _MOST_DRAWN else [],
        "most": _MOST_DRAWN,
        "centre": 0 if centre else None,
    }
    replace_file(file, _page(data).encode(errors="replace"))
    warnings = list(found.warnings)
    if len(near) > len(held):
        warnings.append(f"The page has the {len(held):,} best connected of {len(near):,} entities.")
    return Picture(str(file), len(held), len(edges), warnings)


def _require_free(file: Path) -> None:
    if file.suffix.lower() not in (".html", ".htm"):
        raise CragError("bad_name", f"{file} is not a name for a page.", "End it with .html.")
    if os.path.lexists(file) and not (file.is_file() and file.read_bytes().startswith(_OPENING.encode())):
        raise CragError("exists", f"{file} exists, and crag didn't write it.", "Give another with --out.")


def _news(view: GraphView) -> _News:
    memory = view.space.memory
    return {(c.note, c.line, c.predicate) for c in facts.added_after(memory, marks.get(memory, "news_after", 0))}


def _nodes(view: GraphView, entities: list[Node], held: list[str], news: _News, typed: str) -> list[dict[str, Any]]:
    told: dict[str, list[dict[str, object]]] = defaultdict(list)
    for fact in current(view.facts_from(view.readable(facts.standing(view.space.memory)))):
        item = {
            "text": f"{fact.subject} {fact.predicate.replace('_', ' ')} {fact.object}",
            "place": f"{fact.path}:{fact.line}" if fact.line else fact.path,
            "evidence": fact.evidence,
            "new": (fact.path, fact.line, fact.predicate) in news,
            "prose": fact.kind not in facts.FIELDS,
        }
        for entity in filter(None, {fact.subject_entity, fact.object_entity}):
            told[entity.id].append(item)
    by_id = {node.id: node for node in entities}
    return [
        {
            "name": node.name if (node := by_id.get(key)) else typed,
            "path": node and node.path,
            "hemisphere": node and node.hemisphere,
            "summary": row.summary if node and node.path and (row := view.row(node.path)) else "",
            "facts": sorted(told[key], key=lambda item: (not item["new"], not item["prose"]))[:_FACTS_AN_ENTITY],
        }
        for key in held
    ]


def _edges(relations: list[Relation], number: dict[str, int], news: _News) -> list[list[object]]:
    """The most telling one for each pair, as [from, to, predicate, is a fact, is new]. Nodes go by `number`."""
    edges = {
        frozenset((r.source, r.target)): [
            number[r.source],
            number[r.target],
            r.predicate.replace("_", " "),
            bool(r.evidence),
            (r.path, r.line, r.predicate) in news,
        ]
        for r in sorted(relations, key=lambda r: (bool(r.evidence), r.predicate == "links_to"))
        if r.source in number and r.target in number and r.predicate not in CLASSIFYING
    }
    return list(edges.values())


def _clusters(graph: "networkx.Graph[str]", number: dict[str, int]) -> list[list[int]]:
    """Each with its best connected first. An edge to a hub counts for little, and the strays are one last cluster."""
    weighted: networkx.Graph[int] = networkx.Graph()
    weighted.add_nodes_from(sorted(number.values()))
    degrees = dict(graph.degree)
    weighted.add_weighted_edges_from(
        sorted((number[a], number[b], max(degrees[a], degrees[b]) ** -0.5) for a, b in graph.edges)
    )
    found = sorted(map(sorted, networkx.community.louvain_communities(weighted, seed=1)), key=len, reverse=True)
    kept = [members for members in found[: _MOST_DRAWN // 2] if len(members) > 2]
    return [*kept, sorted(member for members in found[len(kept) :] for member in members)]


def _page(data: dict[str, Any]) -> str:
    """Without a < the data can't end its script, and the page puts all of it in the document as text."""
    here, package = Path(__file__).parent, find_spec("pyvis")
    assert package and package.origin, "pyvis is a dependency"
    library = max(Path(package.origin).parent.glob("lib/vis-*/vis-network.min.js"))
    parts = {
        "library": re.sub(r"//# sourceMappingURL=\S+", "", library.read_text(encoding="utf-8")),
        "data": json.dumps(data, ensure_ascii=False).replace("<", "\\u003c"),
        "script": (here / "picture.js").read_text(encoding="utf-8"),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], (here / "picture.html").read_text(encoding="utf-8"))
