"""`crag sleep`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import counted, styled, table
from crag_cli.sleep.rem import SleepReport

commands = Commands()


@commands("sleep")
def sleep(
    call: Call, stage: Annotated[str, typer.Option("--stage", metavar="STAGE", help="rem, or all there are.")] = "all"
) -> None:
    """Build the Memory Graph from what has changed.

    REM reads facts from the notes, finds clusters and related notes, and builds the summary tree. Search
    works meanwhile, and better afterwards. You can stop it at any time. No note is changed.

    Example: crag sleep --stage rem
    """
    report = call.vault.sleep(stage)
    call.show(report, _lines, report.warnings)


def _lines(report: SleepReport) -> Iterator[str]:
    changed = f"{report.facts_added:,} new, {report.facts_retired:,} retired"
    yield f"REM read {counted(report.notes_read, 'note')} in {report.seconds:.1f} s."
    yield f"The graph has {counted(report.facts, 'fact')} ({changed}) and {counted(report.clusters, 'cluster')}."
    if report.notes_read and report.largest_clusters:
        yield styled("\nLargest clusters", "bold")
        yield from table(
            ((counted(cluster.notes, "note"), cluster.label) for cluster in report.largest_clusters), "  ", clip=True
        )
    if report.notes_read and report.related:
        yield styled("\nRelated, and not linked", "bold")
        yield from (f"  {styled(one, 'cyan')} and {styled(other, 'cyan')}" for one, other in report.related)
