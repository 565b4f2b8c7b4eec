"""`crag history` and `crag undo`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from crag_cli.commands import completion
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import counted, styled, table, to_the_minute
from crag_cli.commands.written import DryRun, Expect, diff_lines, report
from crag_cli.writing.history import History, PastChange

commands = Commands()


@commands("history")
def history(
    call: Call,
    note: Annotated[
        str | None,
        typer.Argument(metavar="[NOTE]", help="Only this note, even a removed one.", autocompletion=completion.notes),
    ] = None,
    limit: Annotated[int, typer.Option("-n", "--limit", metavar="N", help="The most changes to show.")] = 20,
    diff: Annotated[bool, typer.Option("--diff", help="Show what each one changed.")] = False,
) -> None:
    """List the changes made through crag, newest first.

    Example: crag history Harbor --diff
    """
    call.show(call.vault.history(note and call.located(note), limit, diffs=diff), _lines)


@commands("undo")
def undo(
    call: Call,
    change: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="From `crag history`; else the last change.")
    ] = None,
    expect: Expect = None,
    dry_run: DryRun = False,
) -> None:
    """Take back a change, byte for byte.

    It refuses if one of the change's notes has changed since.

    Example: crag undo 12
    """
    report(call, call.vault.undo(change, expect=expect, dry_run=dry_run))


def _lines(found: History) -> Iterator[str]:
    rows = [(styled(str(c.id), "bold"), styled(to_the_minute(c.at), "dim"), c.by, _what(c)) for c in found.changes]
    for change, line in zip(found.changes, table(rows), strict=True):
        yield line
        yield from [*diff_lines(change.diff, "    "), ""] if change.diff else []
    if not found.changes:
        yield "No changes have been made through crag."


def _what(change: PastChange) -> str:
    path = change.files[0].path if change.files else ""
    about = "" if path in change.summary or change.action == "fix" else f"{styled(path, 'cyan')}: "
    count = f" ({counted(len(change.files), 'note')})" if len(change.files) > 1 else ""
    state = {"undone": " [undone]", "pending": " [interrupted]"}.get(change.state, "")
    return about + (change.summary or change.action) + count + styled(state, "yellow")
