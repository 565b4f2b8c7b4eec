"""`crag merge` and `crag remember`."""

from typing import Annotated

import typer

from crag_cli.commands.browse import NoteName
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.write import Create
from crag_cli.commands.written import DryRun, Expect, report

commands = Commands()

Text = Annotated[str, typer.Argument(metavar="TEXT", help="Sentences, fields, list items or table rows; - reads them.")]
Source = Annotated[str | None, typer.Option(metavar="TEXT", help="Where it comes from, for the Progress Log.")]
Confidence = Annotated[float | None, typer.Option(metavar="0-1", help="How sure it is; else by who says it.")]


@commands("merge")
def merge(
    call: Call,
    note: NoteName,
    text: Text,
    source: Source = None,
    confidence: Confidence = None,
    section: Annotated[str | None, typer.Option(metavar="HEADING", help="Merge into this section only.")] = None,
    create: Create = False,
    expect: Expect = None,
    dry_run: DryRun = False,
) -> None:
    """Merge statements into a note, changing facts where they stand.

    Each statement is a duplicate, is added, updates the old one, loses to a surer one, or becomes a
    question in `crag review`.

    Example: crag merge Harbor "The deadline is now 2027-05-03." --source "steering group"
    """
    written = call.vault.merge(
        call.located(note),
        call.text(text),
        source,
        confidence,
        section=section,
        create=create,
        expect=expect,
        dry_run=dry_run,
    )
    report(call, written)


@commands("remember")
def remember(
    call: Call,
    text: Text,
    source: Source = None,
    confidence: Confidence = None,
    expect: Expect = None,
    dry_run: DryRun = False,
) -> None:
    """Merge statements into the notes that they are about.

    Where no note is clearly the one, a new note is proposed in `crag review`.

    Example: crag remember "Mara Lind lives in Oslo."
    """
    report(call, call.vault.remember(call.text(text), source, confidence, expect=expect, dry_run=dry_run))
