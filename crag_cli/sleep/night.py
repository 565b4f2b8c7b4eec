"""One sleep as its tasks see it, and what a task is."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from crag_cli.catalog import notes
from crag_cli.indexing.scan import Scan
from crag_cli.indexing.sync import Changes
from crag_cli.memory import findings
from crag_cli.workspace import Workspace

_Item = TypeVar("_Item")


class OutOfTime(BaseException):
    """Raised between two batches. It is no Exception, so that nothing takes it for a failure."""


@dataclass
class Extraction:
    notes_read: int = 0
    facts_added: int = 0
    facts_retired: int = 0


@dataclass
class Night:
    space: Workspace
    changes: Changes = field(default_factory=lambda: Changes(Scan()))
    extraction: Extraction = field(default_factory=Extraction)
    unattended: bool = False
    deadline: float = float("inf")

    @property
    def is_over(self) -> bool:
        return time.monotonic() > self.deadline


class Task(NamedTuple):
    """`run` says what it did, or "". With a `backlog` it runs only when that isn't 0, and without one every time.

    A `patient` backlog makes sleep due only once it has waited a while.
    """

    name: str
    run: Callable[[Night], str]
    backlog: Callable[[Workspace], int] | None = None
    patient: bool = False


@contextmanager
def interruptible(space: Workspace, should_stop: Callable[[], bool]) -> Iterator[None]:
    """Long work reports between its commits, which is where it can stop. Its first batch always runs."""
    progress = space.progress

    def report(step: str, done: int, total: int) -> None:
        progress(step, done, total)
        if 0 < done < total and should_stop():
            raise OutOfTime

    space.progress = report
    try:
        yield
    finally:
        space.progress = progress


def unexamined(space: Workspace, task: str) -> tuple[list[str], dict[str, str]]:
    """The notes that have come, changed or gone since the task saw them, and every note's hash."""
    hashes = notes.knowledge(space.db, space.scope)
    return findings.unexamined(space.memory, task, hashes), hashes


def batches(space: Workspace, step: str, items: Sequence[_Item], size: int) -> Iterator[Sequence[_Item]]:
    for start in range(0, len(items), size):
        space.progress(step, start, len(items))
        yield items[start : start + size]
    space.progress(step, len(items), len(items))


def did(**counts: int) -> str:
    """`did(notes_checked=2, faded=0)` is "2 notes checked"."""
    said = [(count, what.replace("_", " ")) for what, count in counts.items() if count]
    return ", ".join(f"{count:,} {_singular(what) if count == 1 else what}" for count, what in said)


def joined(*said: str) -> str:
    return ", ".join(filter(None, said))


def _singular(what: str) -> str:
    return re.sub(r"(ie)?s\b", lambda plural: "y" if plural[1] else "", what, count=1)
