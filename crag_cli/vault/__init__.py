"""Vault: the one way into crag, for its own front ends and for other programs.

Each method imports its use case when it is called, so that a command pays only for what it uses.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Self

from crag_cli import disk
from crag_cli.vault.base import PathName, operation
from crag_cli.vault.hosting import Hosting
from crag_cli.vault.reading import Reading
from crag_cli.vault.remembering import Remembering
from crag_cli.vault.writing import Writing
from crag_cli.workspace import Clock, Progress, Workspace, find_root, folder_named

if TYPE_CHECKING:
    from crag_cli.backup.make import Backup
    from crag_cli.backup.restore import Restored
    from crag_cli.health.doctor import Diagnosis
    from crag_cli.indexing.scaffold import InitReport


class Vault(Reading, Writing, Remembering, Hosting):
    """A folder of notes. Every read catches up with the disk first, and every failure is a CragError."""

    @classmethod
    def open(
        cls,
        path: PathName | None = None,
        actor: str | None = None,
        *,
        progress: Progress | None = None,
        clock: Clock | None = None,
        conversation: str = "",
    ) -> Self:
        """Open the vault at `path`, else at CRAG_VAULT, else around the working folder.

        `actor` names an agent; None is the owner. `progress(step, done, total)` hears of long work.
        `clock()` gives the time in seconds since the epoch, in place of the system's. An agent's reads are
        tracked for each `conversation`.
        """
        with disk.explained():
            space = Workspace(find_root(path), actor, progress, clock)
        space.conversation = conversation
        return cls(space)

    @staticmethod
    def init(path: PathName, *, example: bool = False) -> InitReport:
        """Scaffold an empty folder, or adopt one that has files."""
        from crag_cli.indexing.scaffold import init

        with disk.explained():
            return init(folder_named(path), example=example)

    @staticmethod
    def doctor(path: PathName | None = None, actor: str | None = None) -> Diagnosis:
        """Check every part, also of a vault whose settings keep it from opening."""
        from crag_cli.health.doctor import doctor

        with disk.explained():
            return doctor(find_root(path), actor)

    @staticmethod
    def restore(file: PathName, folder: PathName) -> Restored:
        """Verify a backup, and unpack it into a new or empty folder."""
        from crag_cli.backup.restore import restore

        with disk.explained():
            return restore(Path(file).expanduser(), folder_named(folder))

    @operation()
    def backup(self, file: PathName, *, replace: bool = False) -> Backup:
        """Write the notes, attachments, settings, trash and memory.db to a zip file."""
        from crag_cli.backup.make import backup

        self._space.actor.require_owner("make a backup")
        return backup(self._space, Path(file).expanduser().resolve(), replace=replace)

    @property
    def root(self) -> Path:
        return self._space.root

    def close(self) -> None:
        with self._lock:
            if self._space.warmth:
                self._space.warmth.close()
            self._space.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
