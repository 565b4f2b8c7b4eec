"""The file system's events, as hints that the vault is worth reading again. None is taken at its word."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from threading import Event

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from crag_cli.config import CONFIG_FILE
from crag_cli.indexing.scan import Ignore, stamp_of
from crag_cli.notes.resolve import is_note
from crag_cli.workspace import Workspace

_OF_FILES = [events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent]
_OF_FOLDERS = [events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent]
# Events that never pause are acted on after this many debounces.
_LONGEST_WAIT = 10
_ANYWHERE = ""


class Hints(events.FileSystemEventHandler):
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._observer: BaseObserver | None = None
        self._paths: set[str] = set()
        self._own: dict[str, object] = {}
        self._first = self._last = 0.0
        self._ignore = Ignore(space.settings.notes.ignore)
        self.arrived = Event()

    def listen(self) -> None:
        """Also where listening has died. Raises OSError where the system has no events to give."""
        self._ignore = Ignore(self._space.settings.notes.ignore)
        if self._observer and self._observer.is_alive() and all(one.is_alive() for one in self._observer.emitters):
            return
        self.close()
        observer = Observer()
        wanted = [*_OF_FILES, *_OF_FOLDERS, events.FileAttribEvent, events.EventsLostEvent]
        observer.schedule(self, str(self._space.root), recursive=True, event_filter=wanted)
        observer.start()
        self._observer = observer

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join(2)
        self._observer = None

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._add(_ANYWHERE)
            return
        for named in filter(None, (event.src_path, event.dest_path)):
            path = Path(os.path.relpath(os.fsdecode(named), self._space.root)).as_posix()
            is_ignored = self._ignore.covers(f"{path}/" if event.is_directory else path)
            is_read = (event.is_directory or is_note(path)) and not is_ignored
            if is_read or path == CONFIG_FILE:
                self._add(path)

    def wrote(self, paths: Iterable[str]) -> None:
        """The watcher's own writes are no reason to wake."""
        self._own |= {path: self._state(path) for path in paths}

    def seconds_to_wait(self) -> float | None:
        """Until the events have paused, or None if there are none."""
        debounce = self._space.settings.watch.debounce_seconds
        due = min(self._last + debounce, self._first + debounce * _LONGEST_WAIT)
        return max(0.0, due - time.monotonic()) if self._paths else None

    def take(self) -> bool:
        """Whether any was of someone else's doing."""
        paths, self._paths = self._paths, set()
        return any(self._own.get(path, "unknown") != self._state(path) for path in list(paths))

    def _add(self, path: str) -> None:
        self._last = time.monotonic()
        if not self._paths:
            self._first = self._last
        self._paths.add(path)
        self.arrived.set()

    def _state(self, path: str) -> object:
        try:
            return stamp_of((self._space.root / path).stat())
        except OSError:
            return None
