"""Putting a sound copy in the place of a damaged memory.db. It is only ever done when recovery is asked for."""

import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from crag_cli.catalog import meta
from crag_cli.db import is_sound, is_sound_file, transaction
from crag_cli.errors import CragError
from crag_cli.memory import audit, copies, tokens
from crag_cli.memory.store import FILE
from crag_cli.workspace import Workspace
from crag_cli.writing.pipeline import write_lock


def rescue_memory(space: Workspace) -> list[str]:
    """Returns what the owner must be told: nothing, if it was sound."""
    if _is_sound(space):
        return []
    with write_lock(space):
        file, now = space.state_dir / FILE, space.clock()
        aside = _set_aside(space, file)
        copy = next(filter(is_sound_file, copies.newest_first(space.state_dir)), None)
        if copy:
            shutil.copyfile(copy, partial := file.with_suffix(".partial"))
            partial.replace(file)
        with transaction(space.memory):
            # One that was revoked after the copy was taken would work again.
            live = [token for token in tokens.every(space.memory) if not token.revoked_at]
            for token in live:
                tokens.revoke(space.memory, token.id, now)
            lost = _entries_in(aside) - audit.head(space.memory)[0]
            event = audit.Event(None, "recovery", "restored", detail=f"from {copy.name if copy else 'nothing'}")
            audit.append(space.memory, space.time_stamp(), [event])
        meta.put(space.db, "audited", "")  # so that what has changed since is audited
    entries = f"{lost:,} audit entries" if lost > 0 else "audit entries"
    since = f"since {space.time_stamp(copies.taken_at(copy))}" if copy else "up to now"
    instead = f"The copy {copy.name} is in its place." if copy else "There was no sound copy, so it begins anew."
    revoked = " Every token is revoked, so make them anew." if live else ""
    return [
        f"memory.db was damaged, and is kept as {aside}. {instead}",
        f"Lost: the history, reviews, searches and {entries} {since}. No note is affected.{revoked}",
    ]


def _is_sound(space: Workspace) -> bool:
    try:
        return is_sound(space.memory, thoroughly=True)
    except sqlite3.DatabaseError:
        return False
    except CragError as error:
        if error.code != "corrupt_memory":
            raise
        return False


def _set_aside(space: Workspace, file: Path) -> Path:
    space.close()
    moment = f"{datetime.fromtimestamp(space.clock()):%Y%m%d-%H%M%S}"
    names = (file.with_name(copies.DAMAGED.format(f"{moment}-{count}")) for count in range(1, 1_000_000))
    aside = next(name for name in names if not name.exists())
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{file}{suffix}").rename(f"{aside}{suffix}")
    return aside


def _entries_in(file: Path) -> int:
    """0 if the damage hides it."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as db:
        return audit.head(db)[0]
    return 0
