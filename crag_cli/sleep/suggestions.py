"""Putting the best few findings that an edit would settle in `crag review`."""

from crag_cli.db import transaction
from crag_cli.errors import CragError
from crag_cli.memory import findings, reviews
from crag_cli.memory.findings import Finding, Kind
from crag_cli.memory.reviews import Review
from crag_cli.workspace import Workspace

_KINDS: tuple[Kind, ...] = ("contradiction", "link", "alias")


def room(space: Workspace) -> int:
    return max(0, space.settings.sleep.suggestions - len(_waiting(space)))


def answered(space: Workspace) -> int:
    return len(set(findings.suggested(space.memory).values()) - {review.id for review in _waiting(space)})


def suggest(space: Workspace) -> list[tuple[Finding, int]]:
    """Returns the new ones with their reviews. One that the notes have overtaken is withdrawn first."""
    db = space.memory
    found = [one for kind in _KINDS for one in findings.of_kind(db, kind) if one.request]
    standing = {one.key for one in found}
    settled = {n for key, n in findings.suggested(db).items() if key[0] == "contradiction" and key not in standing}
    for review in _waiting(space):
        if review.id in settled or not _would_change(space, review.request):
            with transaction(db):
                reviews.withdraw(db, review.id)
                findings.withdraw(db, review.id)
    made: list[tuple[Finding, int]] = []
    before = findings.suggested(db)
    for one in sorted(found, key=lambda one: (_KINDS.index(one.kind), -one.strength)):
        # A contradiction is worth a look however many links wait.
        is_urgent = one.kind == "contradiction" and len(made) < space.settings.sleep.suggestions
        if one.key not in before and (room(space) or is_urgent) and _would_change(space, one.request):
            paths, reason = list(filter(None, [one.note, one.other])), one.text.rstrip(".")
            review = Review(0, space.clock(), None, "suggestion", one.request, paths, [reason], "open")
            with transaction(db):
                review_id = reviews.add(db, review)
                findings.suggest(db, one, review_id)
            made.append((one, review_id))
    return made


def _waiting(space: Workspace) -> list[Review]:
    return [review for review in reviews.waiting(space.memory) if review.kind == "suggestion"]


def _would_change(space: Workspace, request: str) -> bool:
    from crag_cli.writing.pipeline import planned
    from crag_cli.writing.requests import from_json

    try:
        plan = planned(space, from_json(request))
    except (CragError, OSError):
        return False
    return bool(plan.files) and all(outcome.outcome == "updated" for outcome in plan.outcomes)
