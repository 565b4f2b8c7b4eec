"""Opening another vault, under the name and the trust that it gives this caller."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from crag_cli import db
from crag_cli.catalog import files
from crag_cli.errors import CragError, UsageError, did_you_mean
from crag_cli.guard.actor import Actor, actor_named, granted_levels
from crag_cli.workspace import Workspace


class Visit(NamedTuple):
    name: str
    space: Workspace


def locate(home: Workspace, typed: str) -> tuple[str, Path]:
    """By its name in the settings, or by its path. An agent can't make a vault of just any folder."""
    named = {name: (home.root / os.path.expanduser(path)).resolve() for name, path in home.settings.team.vaults.items()}
    root = named.get(typed) or Path(os.path.realpath(os.path.expanduser(typed.replace("\0", ""))))
    is_vault = (root / ".crag").is_dir() or (root.is_dir() and (home.actor.is_owner or root in named.values()))
    if not typed.strip() or not is_vault:
        hint = did_you_mean(typed, named.keys() - {typed}) or "Check its path, and that its disk is mounted."
        raise CragError("no_vault", f'There is no vault "{typed}".', hint)
    if root.is_relative_to(home.root) or home.root.is_relative_to(root):
        raise UsageError(f"{root} is this vault, or a folder in it or around it.", "Name another vault.")
    return next((name for name, path in named.items() if path == root), root.name), root


@contextmanager
def visit(home: Workspace, typed: str) -> Iterator[Visit]:
    """It stays open with the home vault, so that a server keeps it warm."""
    name, root = locate(home, typed)
    try:
        if root not in home.guests:
            guest = Workspace(root, None, home.progress, home.clock)
            guest.as_a_guest_of(home)
            home.guests[root] = guest
        space = home.guests[root]
        space.actor = _visitor(home, root)
        with db.explained(space.state_dir):
            if not any(root.iterdir()) and space.recovering(lambda: files.stamps(space.db)):
                raise CragError("no_vault", f"{root} has no notes now.", "Check that its disk is mounted.")
            yield Visit(name, space)
    except CragError as error:
        error.message = f"In {name}: {error.message}"
        raise


def _visitor(home: Workspace, root: Path) -> Actor:
    """An agent is itself everywhere. The owner owns a vault that lists nobody, and is a member of any other."""
    if not home.actor.is_owner or not granted_levels(root):
        return home.actor
    import getpass

    name = home.settings.writing.owner
    return actor_named(getpass.getuser() if name == "owner" else "-".join(name.split()))
