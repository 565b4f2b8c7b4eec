"""`crag share`, `pull`, `backup` and `restore`."""

import shlex
from typing import Annotated

import typer

from crag_cli import Vault
from crag_cli.commands.browse import NoteName
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import counted, styled, to_the_minute
from crag_cli.commands.written import DryRun, report
from crag_cli.errors import RefusedError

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


@commands("backup")
def backup(
    call: Call,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The zip file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace a zip file that is there.")] = False,
) -> None:
    """Pack the notes, attachments, settings, history and graphs.

    Example: crag backup ~/backups/notes.zip
    """
    made = call.vault.backup(file, replace=force)
    packed = f"{counted(made.notes, 'note')}, {counted(made.other_files, 'other file')} and memory.db"
    call.show(
        made, lambda made: [f"Wrote {styled(made.file, 'cyan')} ({made.bytes / 1e6:.1f} MB): {packed}."], made.warnings
    )


@commands("restore")
def restore(
    call: Call,
    file: Annotated[str, typer.Argument(metavar="FILE", help="From `crag backup`.")],
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Verify a backup, and make a vault of it.

    Example: crag restore ~/backups/notes.zip ~/notes-restored
    """
    if call.actor:
        raise RefusedError("Only the owner may restore a vault.", "Ask them to.")
    done = Vault.restore(file, folder)
    lines = [
        f"Restored {styled(done.root, 'cyan')} as it was at {to_the_minute(done.made)}.",
        f"Next: crag index --vault {shlex.quote(done.root)}",
    ]
    call.show(done, lambda _: lines, done.warnings)
