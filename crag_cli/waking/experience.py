"""Remembering what an actor searched for, opened and ran into."""

from collections.abc import Sequence

from crag_cli.db import light_transaction
from crag_cli.errors import CragError
from crag_cli.memory import associations, experiences, marks
from crag_cli.memory.associations import Opening
from crag_cli.memory.experiences import Activation, Experience, Kind
from crag_cli.notes.words import fold, phrase
from crag_cli.workspace import Workspace, memory_optional

_LONGEST_TEXT = 300
_RESULTS_KEPT = 20
# Together the agents may fill this many actors' room, however many names they go by.
_AGENTS = 5
_SEARCHES_BACK = 3
# A note that the search didn't return may still be what was sought, if it is among the first opened, and soon.
_UNRETURNED, _FIRST_OPENED, _SOON = 0.7, 2, 1 / 6
_MOST_ACTIVE = 4.0
_DAY = 86_400


def record_search(
    space: Workspace, query: str, returned: Sequence[str], *, missed: bool, vector: bytes | None, model: str
) -> None:
    text = " ".join(query.split())[:_LONGEST_TEXT]
    with memory_optional(), light_transaction(space.memory):
        search = _experience(space, "search", phrase(text) or fold(text), text)
        _keep(space, search._replace(vector=vector, model=model, missed=missed), returned[:_RESULTS_KEPT])
        _count(space, "searches")


def record_opening(space: Workspace, note: str) -> None:
    """Opening a note again after the same search adds nothing."""
    with memory_optional(), light_transaction(space.memory):
        db, actor, now = space.memory, space.actor.key, space.clock()
        settings, episode = space.settings.experience, marks.get(db, "episode", 0)
        window = settings.open_minutes * 60
        searches = experiences.latest_searches(db, actor, _SEARCHES_BACK)
        searches = [search for search in searches if search.episode == episode and now - search.at <= window]
        turn = searches[0].turn if searches else 0
        before = associations.opened_after(db, actor, turn) if searches else set()
        if note in before:
            return
        finder = next((search for search in searches if experiences.was_returned(db, search.id, note)), None)
        if finder:
            _activate(space, finder, note, 1)
        elif searches and len(before) < _FIRST_OPENED and now - searches[0].at <= window * _SOON:
            _activate(space, searches[0], note, _UNRETURNED)
        associations.add_opening(db, Opening(actor, note, now, turn), settings.max_searches)
        _count(space, "opened")


def record_error(space: Workspace, operation: str, error: CragError) -> None:
    text = error.message[:_LONGEST_TEXT].encode(errors="replace").decode()
    with memory_optional(), light_transaction(space.memory):
        _keep(space, _experience(space, "error", f"{operation} {error.code}:{phrase(text)}", text), ())


def _experience(space: Workspace, kind: Kind, key: str, text: str) -> Experience:
    return Experience(space.actor.key, kind, key, text, None, "", marks.get(space.memory, "episode", 0), space.clock())


def faded(space: Workspace, value: float, since: float) -> float:
    """What is left now of an activation or an association."""
    return float(value * 0.5 ** (max(0.0, space.clock() - since) / (space.settings.experience.half_life_days * _DAY)))


def _keep(space: Workspace, new: Experience, returned: Sequence[str]) -> None:
    most = space.settings.experience.max_searches
    experiences.put(space.memory, new, returned)
    experiences.trim(space.memory, new.actor, most, most * _AGENTS)


def _activate(space: Workspace, search: Experience, note: str, gain: float) -> None:
    had = sum(
        faded(space, one.activation, one.at)
        for one in experiences.activations(space.memory, [search.id])
        if one.note == note
    )
    experiences.activate(space.memory, Activation(search.id, note, min(_MOST_ACTIVE, had + gain), space.clock()))


def _count(space: Workspace, what: str) -> None:
    usage = marks.get(space.memory, "usage", {})
    marks.put(space.memory, "usage", usage | {what: usage.get(what, 0) + 1})
