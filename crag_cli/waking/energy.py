"""The energy model: what calls cost, the state that leaves the vault in, and throttling a runaway agent.

The vault's energy is what remains when each actor's debt is taken off. The owner's searches go by the owner's
own debt, and no agent's by another runaway's, so a loop can't starve anyone else.
"""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from crag_cli.catalog import notes
from crag_cli.db import light_transaction, transaction
from crag_cli.errors import ThrottledError
from crag_cli.memory import audit, mentions, spending
from crag_cli.memory.spending import Debt
from crag_cli.settings import State
from crag_cli.workspace import Workspace, memory_optional

Cost = Literal["search", "read", "write"]
STATES: tuple[State, ...] = get_args(State)
FULL = 100.0


@dataclass(frozen=True)
class Gauges:
    """`level` is the optimisation level of the caller's own searches, from 0 to 4, which leave out `skipped`.

    `throttled` has the seconds that each runaway must still wait. An agent is told of itself only.
    """

    energy: float
    entropy: float
    state: str
    level: int
    skipped: list[str]
    throttled: dict[str, int]


def gauges(space: Workspace) -> Gauges:
    debts = _debts(space)
    spent = sum(debt.spent for debt in debts.values()) if space.actor.is_owner else _felt(space, debts)
    own = _state(space, _felt(space, debts))
    waits = {name: _wait(space, debt) for name, debt in debts.items() if space.actor.key in ("", name)}
    return Gauges(
        energy=round(max(0.0, FULL - spent), 1),
        entropy=round(_entropy(space, spent), 1),
        state=_state(space, spent),
        level=STATES.index(own),
        skipped=skipped_in(space, own),
        throttled={name: wait for name, wait in waits.items() if wait},
    )


def felt_state(space: Workspace) -> State:
    """The state that the caller's searches run in."""
    with memory_optional():
        return _state(space, _felt(space, _debts(space)))
    return "optimal"


def skipped_in(space: Workspace, state: State) -> list[str]:
    return list(getattr(space.settings.energy.skips, state, []))


def spend(space: Workspace, cost: Cost | None) -> None:
    """A refused call costs nothing, so the vault recovers while a runaway goes on calling. None only asks."""
    settings, name, wait = space.settings.energy, space.actor.key, 0
    with memory_optional():
        wait = _wait(space, _debts(space).get(name))
    if not wait:
        with memory_optional(), light_transaction(space.memory):
            debts = _debts(space)
            debt = debts.get(name) or Debt(name, 0, space.clock())
            if name and debt.spent >= settings.runaway and _state(space, _felt(space, debts)) == "protective":
                debts[name] = _throttled(space, debt)
                wait = _wait(space, debts[name])
            elif cost:
                debts[name] = debt._replace(spent=min(FULL, debt.spent + getattr(settings.costs, cost)))
            spending.replace(space.memory, debts.values())
    if wait:
        raise ThrottledError(wait)


def restore(space: Workspace, points: float) -> None:
    """Each debt shrinks by the same share. An agent whose debt is no longer a runaway's may call again."""
    with transaction(space.memory):
        debts = _debts(space).values()
        total = sum(debt.spent for debt in debts)
        left = max(0.0, min(total, FULL) - points) / (total or 1)
        kept = [debt._replace(spent=debt.spent * left) for debt in debts if left]
        runaway = space.settings.energy.runaway
        spending.replace(space.memory, [d if d.spent >= runaway else d._replace(throttled_until=None) for d in kept])


def last_call(space: Workspace) -> float:
    """When any actor last spent energy, or 0 if a sleep has paid for all of it since."""
    return max((debt.at for debt in spending.every(space.memory)), default=0)


def _throttled(space: Workspace, debt: Debt) -> Debt:
    minutes = space.settings.energy.throttle_minutes
    detail = f"spent {debt.spent:.0f} of the vault's {FULL:.0f} energy; refused for {minutes:g} minutes"
    audit.append(space.memory, space.time_stamp(), [audit.Event(debt.actor, "throttle", "throttled", detail=detail)])
    return debt._replace(throttled_until=space.clock() + minutes * 60)


def _debts(space: Workspace) -> dict[str, Debt]:
    """As they are now, after the time that has passed."""
    now, rate = space.clock(), space.settings.energy.recovery_per_minute / 60
    debts = (
        d._replace(spent=max(0, d.spent - max(0, now - d.at) * rate), at=now) for d in spending.every(space.memory)
    )
    return {debt.actor: debt for debt in debts if debt.spent or _wait(space, debt)}


def _wait(space: Workspace, debt: Debt | None) -> int:
    """Never longer than the setting, whatever has been done to the clock."""
    left = (debt.throttled_until or 0) - space.clock() if debt else 0
    return math.ceil(left) if 0 < left <= space.settings.energy.throttle_minutes * 60 + 1 else 0


def _felt(space: Workspace, debts: dict[str, Debt]) -> float:
    own = space.actor.key
    return sum(d.spent for d in debts.values() if d.actor == own or (own and d.throttled_until is None))


def _state(space: Workspace, spent: float) -> State:
    settings = space.settings.energy
    level = sum(FULL - spent < least for least in settings.states)
    entropy = settings.entropy
    # Counting the changed notes takes time, and seldom matters.
    could_degrade = entropy.most_from_notes + spent * entropy.per_point_spent > entropy.degrades_above
    if could_degrade and _entropy(space, spent) > entropy.degrades_above:
        level += 1
    return STATES[min(level, len(STATES) - 1)]


def _entropy(space: Workspace, spent: float) -> float:
    settings = space.settings.energy.entropy
    hashes, read = notes.knowledge(space.db, space.scope), mentions.extracted(space.memory)
    changed = sum(path not in read or read[path][0] != digest for path, digest in hashes.items())
    return min(FULL, min(settings.most_from_notes, changed * settings.per_note) + spent * settings.per_point_spent)
