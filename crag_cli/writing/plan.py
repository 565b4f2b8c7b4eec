"""A change that has been worked out and not yet made, and what the caller learns when it has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from crag_cli.guard.gate import Notice
from crag_cli.memory.journal import FileChange
from crag_cli.writing.requests import Request


@dataclass(frozen=True)
class Outcome:
    """What became of one statement: duplicate, added, updated, kept or asked."""

    outcome: str
    old: str | None
    new: str
    path: str | None
    line: int | None
    reason: str = ""


class Question(NamedTuple):
    """Approving it carries out `request`."""

    request: Request
    path: str
    reason: str


class Assertion(NamedTuple):
    """A statement that the change puts in a note, and how sure it is."""

    path: str
    words: tuple[str, ...]
    confidence: float


@dataclass
class Plan:
    """`request` has every name resolved, so that it means the same when it is approved. The first of
    `files` is the note that the plan is about, and the frontmatter hooks run on the paths in `stamp`."""

    request: Request
    path: str
    summary: str
    files: list[FileChange] = field(default_factory=list)
    stamp: set[str] = field(default_factory=set)
    outcomes: list[Outcome] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    assertions: list[Assertion] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    reminders: list[str] = field(default_factory=list)
    leaks: list[Notice] = field(default_factory=list)
    needs_review: list[Notice] = field(default_factory=list)
    undoes: int | None = None
    elsewhere: "Callable[[bool], Written] | None" = None  # in place of files: a write to another vault, or its dry run
    afterwards: Callable[[], None] | None = None  # once the files are written


@dataclass(frozen=True)
class Touched:
    """`kind` is created, changed, moved or removed."""

    kind: str
    path: str
    moved_from: str | None


@dataclass(frozen=True)
class Written:
    """`status` is written, unchanged, queued or dry_run. `hash` is that of the note as it now is.

    With a `vault`, all of this is about that one.
    """

    status: str
    action: str
    summary: str
    path: str
    hash: str | None
    change_id: int | None
    review_ids: list[int]
    needs_review: bool
    changes: list[Outcome]
    files: list[Touched]
    diff: str
    warnings: list[str]
    reminders: list[str]
    vault: str | None = field(default=None, metadata={"json": "unless-none"})


def touched(file: FileChange) -> Touched:
    return Touched(file.kind, file.note, file.source if file.kind == "moved" else None)
