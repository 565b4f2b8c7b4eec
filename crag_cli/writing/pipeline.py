"""The one write path. Every change to a note passes `write`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import filelock

from crag_cli.catalog import notes
from crag_cli.catalog.scope import OWNER
from crag_cli.db import transaction
from crag_cli.disk import digest_of
from crag_cli.errors import CragError, UsageError
from crag_cli.guard.flow import flows
from crag_cli.guard.gate import Effect, Notice, effect_of, reasons_to_review
from crag_cli.indexing.refresh import catch_up
from crag_cli.memory import audit, journal, reviews
from crag_cli.memory.journal import FileChange
from crag_cli.workspace import Workspace
from crag_cli.writing import advice, apply, requests
from crag_cli.writing.create import plan_new
from crag_cli.writing.diff import diff_of
from crag_cli.writing.edit import plan_edit, plan_set
from crag_cli.writing.link import plan_alias, plan_link
from crag_cli.writing.merge.confidence import agents_assertions
from crag_cli.writing.merge.merge import plan_merge
from crag_cli.writing.merge.remember import plan_remember
from crag_cli.writing.move import plan_move
from crag_cli.writing.plan import Plan, Written, touched
from crag_cli.writing.pull import plan_pull
from crag_cli.writing.purge import purge
from crag_cli.writing.remove import plan_remove
from crag_cli.writing.requests import Request, action_of, to_json
from crag_cli.writing.rewrite import plan_rewrite
from crag_cli.writing.share import plan_share
from crag_cli.writing.stamps import plan_fix, plan_stamp, stamp
from crag_cli.writing.trust import plan_grant
from crag_cli.writing.undo import plan_undo

_LOCK_SECONDS = 120
_PLANNERS: dict[type, Callable[[Workspace, Any], Plan]] = {
    requests.New: plan_new,
    requests.Merge: plan_merge,
    requests.Remember: plan_remember,
    requests.Set: plan_set,
    requests.Edit: plan_edit,
    requests.Move: plan_move,
    requests.Remove: plan_remove,
    requests.Undo: plan_undo,
    requests.Fix: plan_fix,
    requests.Grant: plan_grant,
    requests.Stamp: plan_stamp,
    requests.Rewrite: plan_rewrite,
    requests.Share: plan_share,
    requests.Pull: plan_pull,
    requests.LookUp: lambda space, request: Plan(request, request.name, f"the next sleep looks up {request.name}"),
    requests.Link: plan_link,
    requests.Alias: plan_alias,
}


def write(space: Workspace, request: Request, *, expect: str | None = None, dry_run: bool = False) -> Written:
    with write_lock(space):
        finished = [] if dry_run else apply.finish_interrupted(space)
        catch_up(space)
        notices = [Notice(said, OWNER) for _, said in finished]
        try:
            return write_locked(space, request, expect=expect, dry_run=dry_run, notices=notices)
        except CragError as error:
            # A command that was killed is run again, and finds its work just done.
            again = [c for c, _ in finished if (c.action, c.actor) == (action_of(request), space.actor.name)]
            if not again or error.code != "no_such_note":
                raise
            files = journal.files_of(space.memory, again[0].id, space.scope.clearance)
            plan = Plan(request, files[0].note if files else "", again[0].summary, files, warnings=notices)
            return _written(space, plan, files, "written", change_id=again[0].id)


def write_locked(
    space: Workspace,
    request: Request,
    *,
    expect: str | None = None,
    dry_run: bool = False,
    notices: Sequence[Notice] = (),
) -> Written:
    """While the owner approves a review, `space.approving` is its id, and the gate is open."""
    plan = planned(space, request)
    _require_hash(space, plan, expect)
    effects = [effect_of(file, space.settings) for file in plan.files]
    leaks = [] if plan.undoes else [*plan.leaks, *(flow for effect in effects for flow in flows(space.db, effect))]
    reasons = _reasons_to_review(space, plan, effects, leaks)
    plan.warnings += [*notices, *advice.warnings(space, plan, effects), *(n._replace(text=f"{n.text}.") for n in leaks)]
    plan.reminders = advice.reminders(space, plan, effects)
    shown = [effect.file for effect in effects if not effect.before or effect.before.trust_level <= _reader(space)]
    if plan.elsewhere and (dry_run or not reasons):
        there, own = plan.elsewhere(dry_run), _written(space, plan, [], "")
        return replace(there, warnings=own.warnings + there.warnings, needs_review=there.needs_review or bool(reasons))
    if dry_run:
        return replace(_written(space, plan, shown, "dry_run"), needs_review=bool(reasons or plan.questions))
    if reasons:
        return _written(space, plan, shown, "queued", [_queue(space, "write", plan.request, _paths(plan), reasons)])
    plan.assertions[:0] = agents_assertions(space, plan, effects)
    change_id = _commit(space, plan, effects)
    asked = [_queue(space, "question", one.request, [one.path], [Notice(one.reason)]) for one in plan.questions]
    if plan.afterwards:
        plan.afterwards()
    return _written(space, plan, shown, "unchanged" if change_id is None else "written", asked, change_id)


def _reasons_to_review(space: Workspace, plan: Plan, effects: list[Effect], leaks: list[Notice]) -> list[Notice]:
    if space.actor.is_owner or space.approving is not None or not (effects or plan.needs_review):
        return []
    if isinstance(plan.request, requests.Stamp):  # crag's own doing, after a write that has happened
        return []
    return reasons_to_review(effects, space.scope.clearance, space.settings) + plan.needs_review + leaks


def _reader(space: Workspace) -> int:
    """The clearance of whoever gets the result."""
    return space.scope.clearance if space.approving is None else OWNER


def _written(
    space: Workspace,
    plan: Plan,
    shown: list[FileChange],
    status: str,
    review_ids: Sequence[int] = (),
    change_id: int | None = None,
) -> Written:
    action = action_of(plan.request)
    return Written(
        status=status,
        action=action,
        summary=plan.summary,
        path=plan.path,
        hash=_hash(space, plan, written=status == "written"),
        change_id=change_id,
        review_ids=list(review_ids),
        needs_review=bool(review_ids),
        changes=plan.outcomes,
        files=list(map(touched, shown)),
        diff="" if action == "purge" and status == "written" else diff_of(shown),
        warnings=list(dict.fromkeys(notice.text for notice in plan.warnings if notice.clearance <= _reader(space))),
        reminders=plan.reminders,
    )


def planned(space: Workspace, request: Request) -> Plan:
    _require_within_limit(space, [given for given in vars(request).values() if isinstance(given, str)])
    plan = _PLANNERS[type(request)](space, request)
    stamp(space, plan)
    _require_within_limit(space, [file.after or b"" for file in plan.files])
    return plan


def _require_within_limit(space: Workspace, contents: Sequence[str | bytes]) -> None:
    limit = space.settings.notes.max_megabytes
    if any(len(content) > limit * 1_000_000 for content in contents):
        raise CragError("too_large", f"The note would be over {limit} MB.", "Split it, or raise notes.max_megabytes.")


@contextmanager
def write_lock(space: Workspace) -> Iterator[None]:
    """One writer at a time, across processes, from reading a note to replacing it."""
    space.require_writable()
    try:
        with filelock.FileLock(space.state_dir / "write.lock", timeout=_LOCK_SECONDS):
            yield
    except filelock.Timeout as error:
        raise CragError("busy", "Another crag process has been writing for too long.", "Try again later.") from error


def _commit(space: Workspace, plan: Plan, effects: list[Effect]) -> int | None:
    if action_of(plan.request) == "purge":
        return purge(space, plan)
    if not plan.files:
        return None
    change_id = apply.carry_out(space, plan, effects, space.approving)
    space.recovering(lambda: catch_up(space))
    return change_id


def _queue(space: Workspace, kind: str, request: Request, paths: list[str], reasons: list[Notice]) -> int:
    actor = space.actor.name
    review = reviews.Review(0, space.clock(), actor, kind, to_json(request), paths, [r.text for r in reasons], "open")
    with transaction(space.memory):
        review_id = reviews.add(space.memory, review)
        event = audit.Event(actor, action_of(request), "queued", paths[0], detail=f"review {review_id}")
        audit.append(space.memory, space.time_stamp(), [event])
    return review_id


def _paths(plan: Plan) -> list[str]:
    return list(dict.fromkeys([plan.path, *(path for file in plan.files for path in (file.source, file.path))]))


def _hash(space: Workspace, plan: Plan, *, written: bool) -> str | None:
    """Of the plan's note: as it was read, or as it has been written."""
    file = plan.files[0] if plan.files else None
    if file and plan.path in (file.source, file.path):
        if written:
            data = None if file.kind == "removed" else file.after
        else:
            data = None if file.kind == "created" else file.before
    else:
        data = (space.root / plan.path).read_bytes() if notes.at(space.db, space.scope, plan.path) else None
    return None if data is None else digest_of(data)


def _require_hash(space: Workspace, plan: Plan, expect: str | None) -> None:
    if expect is None:
        return
    if len(expect) < 8:
        raise UsageError(
            "The expected hash is too short.", "Give at least 8 characters of the hash that `show --json` has."
        )
    if not (_hash(space, plan, written=False) or "").startswith(expect.lower()):
        raise apply.ConflictError(plan.files[0].source if plan.files else plan.path)
