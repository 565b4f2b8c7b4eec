"""Catching up for a server's searches: at once after an event, and otherwise once a second."""

import time
from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple

from crag_cli.indexing.hints import Hints
from crag_cli.indexing.refresh import catch_up, stale_warnings
from crag_cli.indexing.sync import Changes
from crag_cli.workspace import Workspace

_FRESH_SECONDS = 1.0


class _Pass(NamedTuple):
    fresh_until: float
    db: Connection
    changes: Changes


class Warm:
    def __init__(self, space: Workspace) -> None:
        self._space, self._hints = space, Hints(space)
        self._last: _Pass | None = None
        with suppress(OSError):
            self._hints.listen()

    def recent_warnings(self) -> list[str]:
        has_events = self._hints.take()
        last = self._last
        if has_events or not last or last.fresh_until < time.monotonic() or last.db is not self._space.db:
            self._last = None  # so that a catch-up that fails is tried again
            changes = catch_up(self._space)
            last = self._last = _Pass(time.monotonic() + _FRESH_SECONDS, self._space.db, changes)
        return stale_warnings(self._space, last.changes)

    def close(self) -> None:
        self._hints.close()
