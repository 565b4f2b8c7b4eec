"""What every command that writes shares: its options, and how its result is shown."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from crag_cli.commands.call import Call
from crag_cli.commands.terminal import counted, hanging, styled, wrapped

if TYPE_CHECKING:
    from crag_cli.writing.plan import Outcome, Written

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the diff, and write nothing.")]
Expect = Annotated[str | None, typer.Option(metavar="HASH", help="Refuse unless the note still has this hash.")]

_WAITING = 3
_LISTED_FILES = 10
_WOULD = {"updated": "would update", "added": "would add", "kept": "would keep", "asked": "would ask"}
_COLOURS = {"updated": "green", "added": "green", "duplicate": "dim", "kept": "yellow", "asked": "yellow"}


def report(call: Call, written: Written) -> None:
    call.show(written, _lines, written.warnings)
    if written.review_ids:
        raise typer.Exit(_WAITING)


def diff_lines(diff: str, indent: str = "") -> Iterator[str]:
    for line in diff.split("\n") if diff else []:
        style = "bold" if line.startswith(("--- ", "+++ ")) else {"+": "green", "-": "red", "@": "cyan"}.get(line[:1])
        for part in hanging(indent + line[:1], line[1:]).split("\n"):
            yield styled(part, style) if style else part


def _lines(written: Written) -> Iterator[str]:
    for outcome in written.changes:
        yield from _outcome_lines(outcome, is_done=written.status not in ("queued", "dry_run"))
    if written.status == "dry_run":
        yield from _dry_run(written)
    elif written.status == "written":
        yield from _confirmation(written)
    elif written.status == "unchanged" and not written.review_ids:
        yield f"Approved: {written.summary}." if written.action == "lookup" else "Nothing changed."
    if written.review_ids:
        numbers = ", ".join(map(str, written.review_ids))
        held = "Nothing is written yet. " if written.status == "queued" else ""
        waiting = f"Waiting for the owner in `crag review{_there(written)}`: number {numbers}."
        yield hanging("", f"{styled(waiting, 'yellow')} {held}".rstrip())


def _dry_run(written: Written) -> Iterator[str]:
    yield from diff_lines(written.diff)
    said = styled("Dry run: nothing was written.", "yellow")
    if written.needs_review:
        yield f"{said} It would wait for review."
    else:
        yield said if written.files else f"{said} Nothing would change."
    if written.hash and written.files and not written.vault:
        yield styled(f"With --expect {written.hash[:12]}, it writes only if the note is still the same.", "dim")


def _there(written: Written) -> str:
    return f" --vault {shlex.quote(written.vault)}" if written.vault else ""


def _confirmation(written: Written) -> Iterator[str]:
    summary = written.summary if written.path in written.summary else f"{written.path}: {written.summary}"
    begins_with_the_path = written.path and summary.startswith(written.path)
    yield hanging("", f"{summary}." if begins_with_the_path else f"{summary[0].upper()}{summary[1:]}.")
    others = [file.path for file in written.files if file.path != written.path]
    if others:
        more = f" and {len(others) - _LISTED_FILES} more" if len(others) > _LISTED_FILES else ""
        what = "Rewrote links in" if written.action == "move" else "Changed"
        yield from wrapped(f"{what} {counted(len(others), 'note')}: {', '.join(others[:_LISTED_FILES])}{more}", "")
    for reminder in written.reminders:
        yield from wrapped(f"Reminder: {reminder}", "")
    if written.action != "purge":
        yield styled(f"`crag undo {written.change_id}{_there(written)}` takes it back.", "dim")


def _outcome_lines(outcome: Outcome, is_done: bool) -> Iterator[str]:
    place = (outcome.path or "") + (f":{outcome.line}" if outcome.line else "")
    label = outcome.outcome if is_done else _WOULD.get(outcome.outcome, outcome.outcome)
    yield f"{styled(label.ljust(9), _COLOURS[outcome.outcome])} {styled(place, 'cyan')}"
    old, new = (" ".join((text or "").split()) for text in (outcome.old, outcome.new))
    if outcome.outcome == "duplicate":
        yield from wrapped(old, "    ")
        return
    marks = ("note: ", "new:  ") if outcome.outcome in ("kept", "asked") else ("- ", "+ ")
    for mark, text in zip(marks, (old, new), strict=True):
        if text:
            yield hanging(f"  {mark}", text)
    if outcome.outcome in ("kept", "asked"):
        yield from (styled(line, "dim") for line in wrapped(f"({outcome.reason})", "  "))
