"""`crag share` and `crag pull`."""

from typing import Annotated

import typer

from crag_cli.commands.browse import NoteName
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.written import DryRun, report

commands = Commands()


@commands("share")
def share(
    call: Call,
    note: NoteName,
    to: Annotated[str, typer.Option("--to", metavar="VAULT", help="Its folder, or its name in team.vaults.")],
    path: Annotated[str | None, typer.Option("--path", metavar="PATH", help="Its path there; else the same.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Put a note in another vault, or merge it into the one that is there.

    That vault's trust and review apply. Notes in life and kernel are never shared.

    Example: crag share sso-outage --to ~/git/ops-notes --dry-run
    """
    report(call, call.vault.share(call.located(note), to, path, dry_run=dry_run))


@commands("pull")
def pull(
    call: Call,
    vault: Annotated[
        str | None, typer.Argument(metavar="[VAULT]", help="Its folder or name; else the one in the settings.")
    ] = None,
    into: Annotated[str | None, typer.Option(metavar="FOLDER", help="Else the last one, or team/NAME.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Also offer what you removed, undid or rejected.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Bring another vault's changes into a local folder.

    A note that has changed on both sides goes to `crag review`.

    Example: crag pull ~/git/ops-notes
    """
    report(call, call.vault.pull(vault, into, again=again, dry_run=dry_run))
