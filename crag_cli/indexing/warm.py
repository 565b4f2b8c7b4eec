"""Catching up for a server's searches: at once after an event, and otherwise once a second."""

import time
from contextlib import suppress

from crag_cli.indexing.hints import Hints
from crag_cli.indexing.refresh import catch_up, stale_warnings
from crag_cli.indexing.sync import Changes
from crag_cli.workspace import Workspace

_FRESH_SECONDS = 1.0


class Warm:
    def __init__(self, space: Workspace) -> None:
        self._space, self._hints = space, Hints(space)
        self._last: tuple[float, object, Changes] | None = None
        with suppress(OSError):
            self._hints.listen()

    def recent_warnings(self) -> list[str]:
        has_events = self._hints.take()
        if has_events or not self._last or self._last[0] < time.monotonic() or self._last[1] is not self._space.db:
            self._last = None
            changes = catch_up(self._space)
            self._last = time.monotonic() + _FRESH_SECONDS, self._space.db, changes
        return stale_warnings(self._space, self._last[2])

    def close(self) -> None:
        self._hints.close()
