"""The tasks that look over the whole graph. REM and slow-wave share them, and each runs once for a state of it."""

import hashlib
from collections.abc import Callable

from crag_cli.catalog import vectors
from crag_cli.db import transaction
from crag_cli.graph.view import GraphView
from crag_cli.memory import associations, findings, marks, mentions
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
    *,
    room: Callable[[Workspace], int] = lambda space: 1,
    patient: bool = False,
) -> Task:
    """A task that is due when its `state` has changed, and there is `room` for what it finds."""

    def digest(space: Workspace) -> str:
        return hashlib.sha256(repr(state(space)).encode()).hexdigest()[:16]

    def backlog(space: Workspace) -> int:
        seen = marks.get(space.memory, "seen_graph", {}).get(name)
        return int(bool((seen or space.has_slept()) and room(space) and seen != digest(space)))

    def run(night: Night) -> str:
        db, before = night.space.memory, digest(night.space)
        done = work(night.space)
        with transaction(db):
            marks.put(db, "seen_graph", marks.get(db, "seen_graph", {}) | {name: before})
        return done

    return Task(name, run, backlog, patient)


def _check_graph(space: Workspace) -> str:
    from crag_cli.sleep import consistency

    view = GraphView(space)
    contradictions = list(consistency.contradictions(view))
    doubled = list(consistency.duplicate_entities(view))
    cycles = list(consistency.cycles(view))
    with transaction(space.memory):
        findings.replace(space.memory, "contradiction", contradictions)
        findings.replace(space.memory, "alias", doubled)
        findings.replace(space.memory, "cycle", cycles)
    return did(contradictions=len(contradictions), doubled_names=len(doubled), cycles=len(cycles))


def _find_links(space: Workspace) -> str:
    from crag_cli.sleep.connections import Connections

    found = Connections(space).best()
    with transaction(space.memory):
        findings.replace(space.memory, "link", found)
    return ""


CONSISTENCY = _once("consistency", _graph_state, _check_graph)
CONNECTIONS = _once("connections", _link_state, _find_links, room=suggestions.room, patient=True)
