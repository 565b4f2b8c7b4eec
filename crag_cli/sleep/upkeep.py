"""The tasks that look over the whole graph. REM and slow-wave share them, and each runs once for a state of it."""

import hashlib
from collections.abc import Callable

from crag_cli.catalog import vectors
from crag_cli.db import transaction
from crag_cli.graph.view import GraphView
from crag_cli.memory import associations, findings, marks, mentions
from crag_cli.memory.findings import Kind
from crag_cli.sleep import suggestions
from crag_cli.sleep.night import Night, Task, did
from crag_cli.workspace import Workspace


def _graph_state(space: Workspace) -> object:
    return sorted(mentions.extracted(space.memory).items())


def _link_state(space: Workspace) -> object:
    used = [(one.note, one.other, int(one.strength + 0.5)) for one in associations.every(space.memory)]
    return _graph_state(space), sorted(used), vectors.any_stored(space.db), suggestions.answered(space)


def _once(
    name: str,
    state: Callable[[Workspace], object],
    work: Callable[[Workspace], str],
    wanted: Callable[[Workspace], int] = bool,
) -> Task:
    def digest(space: Workspace) -> str:
        return hashlib.sha256(repr(state(space)).encode()).hexdigest()[:16]

    def backlog(space: Workspace) -> int:
        seen = marks.get(space.memory, "seen_graph", {}).get(name)
        return int(bool((seen or space.has_slept()) and wanted(space) and seen != digest(space)))

    def run(night: Night) -> str:
        before, done = digest(night.space), work(night.space)
        with transaction(night.space.memory):
            marks.put(
                night.space.memory, "seen_graph", marks.get(night.space.memory, "seen_graph", {}) | {name: before}
            )
        return done

    return Task(name, run, backlog, patient=wanted is not bool)


def _check_graph(space: Workspace) -> str:
    from crag_cli.sleep import consistency

    view = GraphView(space)
    found = {
        "contradiction": list(consistency.contradictions(view)),
        "alias": list(consistency.duplicate_entities(view)),
        "cycle": list(consistency.cycles(view)),
    }
    with transaction(space.memory):
        kind: Kind
        for kind in ("contradiction", "alias", "cycle"):
            findings.replace(space.memory, kind, found[kind])
    return did(
        contradictions=len(found["contradiction"]), doubled_names=len(found["alias"]), cycles=len(found["cycle"])
    )


def _find_links(space: Workspace) -> str:
    from crag_cli.sleep.connections import Connections

    found = Connections(space).best()
    with transaction(space.memory):
        findings.replace(space.memory, "link", found)
    return ""


CONSISTENCY = _once("consistency", _graph_state, _check_graph)
CONNECTIONS = _once("connections", _link_state, _find_links, suggestions.room)
