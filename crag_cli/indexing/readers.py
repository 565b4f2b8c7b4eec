"""Parsing many notes on every core.

The helpers are plain subprocesses that end when their input does. Those of multiprocessing outlive a killed
parent, and either inherit its locks or run the host's script again.
"""

import os
import pickle
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from typing import TypeVar

from crag_cli.catalog.store import Record
from crag_cli.settings import Settings

Tag = TypeVar("Tag")
# A note's path, bytes and time.
Job = tuple[str, bytes, float]

# Storing is done by one process, which more helpers than this would only wait for.
_MOST_HELPERS = 3
_PIECES_AHEAD = 12
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from crag_cli.indexing.readers import serve; serve()"


def read_here(jobs: list[Job], settings: Settings) -> list[Record]:
    if not jobs:
        return []
    from crag_cli.indexing.record import read_record  # the parser is slow to import, and seldom needed

    return [read_record(*job, settings) for job in jobs]


def read_beside(pieces: Iterable[tuple[Tag, list[Job]]], settings: Settings) -> Iterator[tuple[Tag, list[Record]]]:
    """In order. What a helper fails to read is read here."""
    count = min(_MOST_HELPERS, os.cpu_count() or 1)
    idle: SimpleQueue[Popen[bytes] | None] = SimpleQueue()

    def read(jobs: list[Job]) -> list[Record]:
        helper = idle.get()
        try:
            return _ask(helper, jobs, settings) or read_here(jobs, settings)
        finally:
            idle.put(helper)

    with ThreadPoolExecutor(count) as threads, ExitStack() as helpers:
        for _ in range(count):
            idle.put(_start(helpers))
        helpers.callback(threads.shutdown, wait=False, cancel_futures=True)
        ahead: deque[tuple[Tag, Future[list[Record]]]] = deque()
        for tag, jobs in pieces:
            ahead.append((tag, threads.submit(read, jobs)))
            if len(ahead) > _PIECES_AHEAD:
                yield ahead[0][0], ahead.popleft()[1].result()
        yield from ((tag, future.result()) for tag, future in ahead)


def _start(helpers: ExitStack) -> Popen[bytes] | None:
    try:
        helper = Popen([sys.executable or "", "-c", _PROGRAM, *sys.path], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    except OSError:
        return None
    helpers.callback(_stop, helper)
    return helper


def _stop(helper: Popen[bytes]) -> None:
    helper.kill()
    with suppress(OSError), helper:
        pass


def _ask(helper: Popen[bytes] | None, jobs: list[Job], settings: Settings) -> list[Record]:
    if not (jobs and helper and helper.stdin and helper.stdout):
        return []
    try:
        pickle.dump((jobs, settings), helper.stdin)
        helper.stdin.flush()
        records: list[Record] = pickle.load(helper.stdout)
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        helper.kill()
        return []
    return records


def serve() -> None:
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        pickle.dump(read_here(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
