"""`crag backup` and `crag restore`."""

import shlex
from typing import Annotated

import typer

from crag_cli import Vault
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import counted, styled, to_the_minute
from crag_cli.errors import RefusedError

commands = Commands()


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
