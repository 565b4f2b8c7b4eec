"""That a watcher is running: the lock that it holds, and what it says of itself."""

import json
import os
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import filelock

from crag_cli.disk import replace_file
from crag_cli.errors import CragError
from crag_cli.workspace import Workspace

_LOCK, _CARD = "watch.lock", "watch.json"


@dataclass(frozen=True)
class Watcher:
    pid: int
    host: str
    since: str
    last_scan: str


def running_watcher(state_dir: Path) -> Watcher | None:
    """One that was killed leaves its card, but not its lock."""
    with suppress(OSError, ValueError, TypeError):
        card = Watcher(**json.loads((state_dir / _CARD).read_bytes()))
        try:
            with filelock.FileLock(state_dir / _LOCK, timeout=0):
                return None
        except filelock.Timeout:
            return card
    return None


@contextmanager
def the_only_watcher(space: Workspace) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each scan."""
    folder, since = space.state_dir, space.time_stamp()
    lock = filelock.FileLock(folder / _LOCK, timeout=0.5)
    try:
        lock.acquire()
    except filelock.Timeout:
        message, hint = "Another process has been watching this vault.", "Stop it first."
        if other := running_watcher(folder):
            message = f"Process {other.pid} on {other.host} has been watching this vault since {other.since}."
            hint = f"Leave it running, or stop it with `kill {other.pid}`."
        raise CragError("busy", message, hint) from None

    def scanned() -> None:
        card = Watcher(os.getpid(), platform.node(), since, space.time_stamp())
        with suppress(OSError):
            replace_file(folder / _CARD, json.dumps(asdict(card)).encode())

    try:
        scanned()
        yield scanned
    finally:
        (folder / _CARD).unlink(missing_ok=True)
        lock.release()
