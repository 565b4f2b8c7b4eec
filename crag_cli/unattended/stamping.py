"""Stamping the notes that a person saved, once their editor has gone quiet."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from crag_cli.disk import is_open_for_writing
from crag_cli.errors import CragError
from crag_cli.memory import audit
from crag_cli.workspace import Workspace
from crag_cli.writing.pipeline import write
from crag_cli.writing.requests import Stamp

# A file that comes with an older time than this was copied or synced, and not saved here.
_JUST_SAVED = 600
_GIT_STATUS = ("git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "status", "--porcelain", "--ignored", "--")


class _Save(NamedTuple):
    digest: str
    at: float
    is_new: bool


class Stamper:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._waiting: dict[str, _Save] = {}
        self._recent: dict[str, float] = {}

    def notice(self, saved: Mapping[str, str], new: set[str], others: list[str]) -> bool:
        """`saved` has each note's hash, and `others` went or moved. Returns whether this is part of a bulk change."""
        now, settings = time.monotonic(), self._space.settings.watch
        self._recent = {path: at for path, at in self._recent.items() if now - at <= settings.quiet_seconds}
        self._recent |= dict.fromkeys([*saved, *others], now)
        if len(self._recent) >= settings.bulk:
            # A bulk change that trickles in stays one until it has paused.
            self._recent, self._waiting = dict.fromkeys(self._recent, now), {}
            return True
        if self._space.settings.writing.stamp:
            for path, digest in saved.items():
                was_new = path in self._waiting and self._waiting[path].is_new
                self._waiting[path] = _Save(digest, now, path in new or was_new)
        return False

    def seconds_to_wait(self) -> float | None:
        quiet = self._space.settings.watch.quiet_seconds
        return min((max(0.0, save.at + quiet - time.monotonic()) for save in self._waiting.values()), default=None)

    def stamp_the_quiet(self) -> Iterator[tuple[str, str]]:
        """Each note that was stamped, or that couldn't be, with the reason."""
        for path, (digest, at, is_new) in list(self._waiting.items()):
            if time.monotonic() - at < self._space.settings.watch.quiet_seconds:
                continue
            if is_open_for_writing(self._space.root / path):
                self._waiting[path] = _Save(digest, time.monotonic() + 1, is_new)
                continue
            del self._waiting[path]
            try:
                if self._was_saved_by_hand(path):
                    written = write(self._space, Stamp(path, is_new), expect=digest)
                    if written.change_id:
                        yield path, ""
            except CragError as error:
                if error.code not in ("conflict", "no_such_note"):
                    yield path, error.message

    def _was_saved_by_hand(self, path: str) -> bool:
        try:
            status = (self._space.root / path).stat()
        except OSError:
            return False
        age = time.time() - status.st_mtime
        if not status.st_size or age >= _JUST_SAVED + self._space.settings.watch.quiet_seconds:
            return False
        return audit.last_outcome(self._space.memory, path) == "outside" and not self._is_as_in_git(path)

    def _is_as_in_git(self, path: str) -> bool:
        """A checkout of one note is no more a save than a checkout of many."""
        root = self._space.root
        if not any((folder / ".git").exists() for folder in (root, *root.parents)):
            return False
        environment = os.environ | {"GIT_OPTIONAL_LOCKS": "0"}
        try:
            done = subprocess.run([*_GIT_STATUS, path], cwd=root, capture_output=True, timeout=10, env=environment)
        except (OSError, subprocess.TimeoutExpired):
            return False
        # The second letter compares the file with git's index, and U is a merge conflict.
        return done.returncode == 0 and (done.stdout[1:2] in (b"", b" ") or b"U" in done.stdout[:2])
