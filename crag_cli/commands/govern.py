"""`crag trust`, `crag review` and `crag audit`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from crag_cli.browsing.audit_log import AuditLog
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import styled, table, to_the_minute, wrapped
from crag_cli.commands.written import DryRun, diff_lines, report
from crag_cli.writing.review import Reviews
from crag_cli.writing.trust import Trust

commands = Commands()

ReviewId = Annotated[int, typer.Argument(metavar="ID", help="From `crag review`.")]


@commands("trust")
def trust(call: Call) -> None:
    """Show each agent's trust level and record.

    Example: crag trust
    """
    call.show(call.vault.trust(), _trust_lines)


@commands("trust grant")
def grant(
    call: Call,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The agent.")],
    level: Annotated[int, typer.Argument(metavar="LEVEL", help="1 (new), 2 (established) or 3 (trusted).")],
    dry_run: DryRun = False,
) -> None:
    """Set an agent's level in kernel/trust.md.

    Example: crag trust grant scribe 2
    """
    report(call, call.vault.grant(name, level, dry_run=dry_run))


@commands("trust request")
def request(
    call: Call,
    reason: Annotated[str, typer.Argument(metavar="REASON", help="Why, for the owner to read.")],
    level: Annotated[int | None, typer.Option(metavar="N", help="The level; else the next one.")] = None,
) -> None:
    """Ask the owner for more trust.

    Example: crag trust request "I file the meeting notes every day" --as scribe
    """
    report(call, call.vault.request_trust(reason, level))


@commands("review")
def review(call: Call) -> None:
    """List the writes, questions and suggestions that wait for you.

    Example: crag review
    """
    call.show(call.vault.reviews(), lambda found: _review_lines(found, is_owner=call.actor is None))


@commands("review approve")
def approve(
    call: Call,
    review_id: ReviewId,
    both: Annotated[bool, typer.Option("--both", help="For a question: keep the old statement too.")] = False,
) -> None:
    """Make a waiting change, against the note as it is now.

    Example: crag review approve 3
    """
    report(call, call.vault.approve(review_id, both=both))


@commands("review reject")
def reject(call: Call, review_id: ReviewId) -> None:
    """Drop a waiting change.

    Example: crag review reject 3
    """
    call.show(call.vault.reject(review_id), lambda rejected: [f"Rejected review {rejected.id}. Nothing changed."])


@commands("audit")
def audit(
    call: Call,
    verify: Annotated[bool, typer.Option("--verify", help="Check that no entry was altered or removed.")] = False,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Only this actor, or `outside`.")] = None,
    action: Annotated[
        str | None, typer.Option(metavar="WORD", help="Only this action or outcome, such as refused.")
    ] = None,
    path: Annotated[str | None, typer.Option(metavar="TEXT", help="Only paths with this in them.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only since 2026-03-14, 7d, 2w, 3m.")] = None,
    limit: Annotated[int, typer.Option("-n", "--limit", metavar="N", help="The most entries to show.")] = 50,
) -> None:
    """List every write, refusal, approval and outside edit, newest first.

    Example: crag audit --by scribe --since 7d
    """
    if verify:
        call.show(
            call.vault.verify_audit(),
            lambda log: [f"The audit log is whole: {log.entries:,} entries, ending in", log.head],
        )
    else:
        call.show(call.vault.audit(limit, by=by, action=action, path=path, since=since), _audit_lines)


def _trust_lines(found: Trust) -> Iterator[str]:
    if not found.agents:
        yield "No agent has a record yet. Each starts at level 1, where its writes wait for review."
        return
    heads = [styled(name, "dim") for name in ("agent", "level", "approved", "rejected", "waiting", "written", "undone")]
    rows = [
        [a.name, *map(str, (a.level, a.approved, a.rejected, a.waiting, a.written, a.undone))] for a in found.agents
    ]
    yield from table([heads, *rows])
    for agent in found.agents:
        if level := agent.suggested_level:
            yield f"{agent.name} has earned level {level}: crag trust grant {agent.name} {level}"


def _review_lines(found: Reviews, is_owner: bool) -> Iterator[str]:
    for one in found.reviews:
        what = f"{'a question about' if one.kind == 'question' else f'{one.action} on'} {styled(one.path, 'cyan')}"
        yield f"{styled(str(one.id), 'bold')}  {what}, by {one.by}  {styled(to_the_minute(one.at), 'dim')}"
        for reason in one.reasons:
            yield from wrapped(f"Why: {reason}{'' if reason.endswith('?') else '.'}", "   ")
        yield from wrapped(f"It can't be done now: {one.obstacle}", "   ") if one.obstacle else []
        yield from diff_lines(one.diff, "   ")
        if is_owner and not (one.diff or one.obstacle or one.action in ("purge", "lookup")):
            yield "   It would change nothing now."
        yield ""
    if not found.reviews:
        yield "Nothing is waiting."
    elif is_owner:
        both = (
            " --both keeps both statements of a question."
            if any(one.kind == "question" and one.action == "merge" for one in found.reviews)
            else ""
        )
        yield from wrapped(f"Answer with `crag review approve ID` or `crag review reject ID`.{both}", "")


def _audit_lines(log: AuditLog) -> Iterator[str]:
    yield from table(
        (
            styled(f"{entry.number}  {to_the_minute(entry.at)}", "dim"),
            entry.by or "-",
            f"{entry.action} {styled(entry.outcome, 'red' if entry.outcome == 'refused' else 'bold')}",
            f"{styled(entry.path, 'cyan')} {entry.detail}".strip(),
        )
        for entry in log.entries
    )
    if not log.entries:
        yield "No entries."
