"""What the shell offers for a note or a folder."""

import os
import re
from contextlib import suppress

import typer

from crag_cli import CragError
from crag_cli.commands.call import Call


def notes(ctx: typer.Context, incomplete: str) -> list[str]:
    return _entries(ctx, incomplete, with_notes=True)


def folders(ctx: typer.Context, incomplete: str) -> list[str]:
    return _entries(ctx, incomplete, with_notes=False)


def _entries(ctx: typer.Context, incomplete: str, with_notes: bool) -> list[str]:
    with suppress(CragError), Call(ctx.params.get("vault_path"), ctx.params.get("actor_name"), False) as call:
        found = call.vault.map(incomplete.rpartition("/")[0], everything=True)
        paths = [f"{folder.path}/" for folder in found.folders] + [note.path for note in found.notes if with_notes]
        return [_escaped(path) for path in paths if path.startswith(incomplete)]
    return []


def _escaped(path: str) -> str:
    """bash inserts a completion as it is; the other shells quote it themselves."""
    return re.sub(r"[^\w./+-]", r"\\\g<0>", path) if os.environ.get("_CRAG_COMPLETE") == "complete_bash" else path
