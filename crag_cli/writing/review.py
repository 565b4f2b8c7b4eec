"""`crag review`: what waits for the owner, and their answer."""

from dataclasses import dataclass, replace

from crag_cli.db import transaction
from crag_cli.errors import CragError, UsageError
from crag_cli.guard.actor import Actor
from crag_cli.indexing.refresh import catch_up
from crag_cli.memory import audit, reviews
from crag_cli.memory.reviews import Review, State
from crag_cli.workspace import Workspace
from crag_cli.writing.apply import finish_interrupted
from crag_cli.writing.diff import diff_of
from crag_cli.writing.pipeline import planned, write_lock, write_locked
from crag_cli.writing.plan import Written
from crag_cli.writing.requests import Merge, action_of, from_json


@dataclass(frozen=True)
class Waiting:
    """`diff` is what approving would do now. `obstacle` says why it can't be done as things stand."""

    id: int
    at: str
    by: str
    kind: str
    action: str
    path: str
    summary: str
    reasons: list[str]
    diff: str
    obstacle: str | None


@dataclass(frozen=True)
class Reviews:
    reviews: list[Waiting]


@dataclass(frozen=True)
class Rejected:
    id: int
    status: str = "rejected"


def waiting(space: Workspace) -> Reviews:
    """An agent learns which of its own requests still wait, and no more."""
    found = sorted(reviews.waiting(space.memory), key=lambda review: review.kind == "suggestion")
    if space.actor.is_owner:
        return Reviews([_previewed(space, review) for review in found])
    return Reviews([_described(space, review) for review in found if review.actor == space.actor.name])


def approve(space: Workspace, review_id: int, *, keep_both: bool) -> Written:
    """The request is planned afresh against the notes as they are now, in the name of whoever made it."""
    space.actor.require_owner("approve a review")
    with write_lock(space):
        finish_interrupted(space)
        catch_up(space)
        review = _open_review(space, review_id)
        request = from_json(review.request)
        if keep_both:
            if not (isinstance(request, Merge) and request.answer):
                raise UsageError(f"Review {review_id} is not a choice between two statements.", "Leave out --both.")
            request = replace(request, answer="both")
        with space.acting_for(Actor(review.actor), review.id):
            written = write_locked(space, request)
        if written.change_id is None or written.vault:
            _decide(space, review, "approved")
        return written


def reject(space: Workspace, review_id: int) -> Rejected:
    space.actor.require_owner("reject a review")
    with write_lock(space):
        _decide(space, _open_review(space, review_id), "rejected")
    return Rejected(review_id)


def _open_review(space: Workspace, review_id: int) -> Review:
    review = reviews.get(space.memory, review_id) if abs(review_id) < 2**62 else None
    if review is None or review.state != "open":
        message = f"Review {review_id} is {review.state} already." if review else f"There is no review {review_id}."
        raise CragError("no_such_review", message, "`crag review` lists the open ones.")
    return review


def _decide(space: Workspace, review: Review, state: State) -> None:
    event = audit.Event(
        None, action_of(from_json(review.request)), state, review.paths[0], detail=f"review {review.id}"
    )
    with transaction(space.memory):
        reviews.decide(space.memory, review.id, state)
        audit.append(space.memory, space.time_stamp(), [event])


def _described(space: Workspace, review: Review) -> Waiting:
    action = action_of(from_json(review.request))
    is_sleeps = review.kind == "suggestion" or action == "lookup"
    return Waiting(
        id=review.id,
        at=space.time_stamp(review.at),
        by="sleep" if is_sleeps else space.author(review.actor),
        kind=review.kind,
        action=action,
        path=review.paths[0],
        summary="",
        reasons=[],
        diff="",
        obstacle=None,
    )


def _previewed(space: Workspace, review: Review) -> Waiting:
    shown = replace(_described(space, review), reasons=review.reasons)
    try:
        with space.acting_for(Actor(review.actor), review.id):
            plan = planned(space, from_json(review.request))
            diff = plan.elsewhere(True).diff if plan.elsewhere else diff_of(plan.files)
    except CragError as error:
        return replace(shown, obstacle=error.message)
    return replace(shown, summary=plan.summary, diff=diff)
