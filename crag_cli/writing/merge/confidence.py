"""Whether a new statement is surer than the one that it would replace."""

from collections.abc import Iterator
from typing import Literal

from crag_cli.errors import UsageError
from crag_cli.guard.gate import Effect
from crag_cli.language.statements import sentences_in, statements_of
from crag_cli.memory import confidences
from crag_cli.notes.note import Note
from crag_cli.workspace import Workspace
from crag_cli.writing.merge.incoming import Incoming
from crag_cli.writing.merge.verdict import Verdict
from crag_cli.writing.plan import Assertion, Plan
from crag_cli.writing.requests import Merge

_FOR_A_SOURCE = 0.05
_FOR_BEING_NEWER = 0.05
_FOR_A_HEDGE = -0.2
# An agent's own estimate counts up to this far above its authority.
_SELF_PRAISE = 0.1
# Within this much below the old confidence, neither statement is clearly surer.
_UNCLEAR = 0.1


def of_new(space: Workspace, request: Merge, new: Incoming) -> float:
    """From authority and specificity, unless it is given. The owner's approval lends the owner's authority."""
    rules = space.settings.merge.confidence
    if request.confidence is not None and not 0 <= request.confidence <= 1:
        raise UsageError(f"A confidence can't be {request.confidence}.", "Give a number from 0 to 1.")
    if _speaks_as_owner(space):
        return rules.owner if request.confidence is None else request.confidence
    authority = _authority(space)
    if request.confidence is not None:
        return min(request.confidence, authority + _SELF_PRAISE)
    return authority + _FOR_A_SOURCE * bool(request.source) + _FOR_A_HEDGE * new.is_hedged


def weigh(
    space: Workspace, request: Merge, path: str, verdict: Verdict, new: float
) -> tuple[Literal["updated", "kept", "asked"], str]:
    if (_speaks_as_owner(space) and request.confidence is None) or not verdict.old_value.strip():
        return "updated", verdict.reason
    old = _of_old(space, path, verdict)
    margin = round(new + _FOR_BEING_NEWER - old, 6)
    if margin >= _FOR_BEING_NEWER:
        return "updated", verdict.reason
    if margin < -_UNCLEAR + _FOR_BEING_NEWER:
        return "kept", f"the note's statement is surer ({old:.2f} against {new:.2f})"
    return "asked", f"neither statement is clearly surer ({old:.2f} against {new:.2f})"


def agents_assertions(space: Workspace, plan: Plan, effects: list[Effect]) -> Iterator[Assertion]:
    """Whatever command an agent writes with, its new statements are on record as the agent's."""
    if _speaks_as_owner(space):
        return
    for file, before, after in effects:
        if after and file.path in plan.stamp:
            had = _wordings(before.note) if before else set()
            yield from (Assertion(file.path, words, _authority(space)) for words in _wordings(after.note) - had)


def _wordings(note: Note) -> set[tuple[str, ...]]:
    return {part.clause.keys for whole in statements_of(note) for part in (whole, *sentences_in(note, whole))}


def _authority(space: Workspace) -> float:
    rules = space.settings.merge.confidence
    return (rules.new, rules.established, rules.trusted)[space.scope.clearance - 1]


def _speaks_as_owner(space: Workspace) -> bool:
    return space.actor.is_owner or space.approving is not None


def _of_old(space: Workspace, path: str, verdict: Verdict) -> float:
    """A merged statement's confidence fades with age towards that of any text. A doubtful one stays doubtful."""
    rules = space.settings.merge
    base = rules.confidence.unrecorded
    recorded = confidences.get(space.memory, path, verdict.old.clause.keys)
    if recorded is None or recorded.confidence <= base:
        return recorded.confidence if recorded else base
    if recorded.actor is not None and recorded.actor == space.actor.name:
        return min(recorded.confidence, base)  # an agent may correct itself
    days = max(0.0, space.clock() - recorded.at) // 86_400
    return float(base + (recorded.confidence - base) * 0.5 ** (days / rules.half_life_days))
