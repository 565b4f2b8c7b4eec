"""Vault: the one way into crag, for its own front ends and for other programs.

Each method imports its use case when it is called, so that a command pays only for what it uses.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from crag_cli import db, disk
from crag_cli.workspace import Progress, Workspace, find_root, folder_named

if TYPE_CHECKING:
    from datetime import date

    from crag_cli.browsing.folder_map import FolderMap
    from crag_cli.browsing.health import Check, Status
    from crag_cli.browsing.note_links import NoteLinks
    from crag_cli.browsing.show import Shown
    from crag_cli.indexing.refresh import IndexReport
    from crag_cli.indexing.scaffold import InitReport
    from crag_cli.indexing.sync import Changes
    from crag_cli.recall.evaluate import Evaluation
    from crag_cli.recall.results import SearchResult

P = ParamSpec("P")
R = TypeVar("R")
PathName = str | os.PathLike[str]


def _operation(method: Callable[Concatenate[Vault, P], R]) -> Callable[Concatenate[Vault, P], R]:
    """One call at a time, with the system's failures explained, and a corrupt catalog made anew."""

    @wraps(method)
    def run(vault: Vault, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with vault._lock, disk.explained(), db.explained(vault._space.state_dir):
            try:
                return method(vault, *args, **kwargs)
            except sqlite3.DatabaseError as error:
                if not db.is_corrupt(error):
                    raise
                vault._space.discard_catalog()
                return method(vault, *args, **kwargs)

    return run


class Vault:
    """A folder of notes. Every read catches up with the disk first, and every failure is a CragError."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._lock = RLock()

    @classmethod
    def open(cls, path: PathName | None = None, actor: str | None = None, *, progress: Progress | None = None) -> Self:
        """Open the vault at `path`, else at CRAG_VAULT, else around the working folder.

        `actor` names an agent; None is the owner. `progress(step, done, total)` hears of long work.
        """
        with disk.explained():
            return cls(Workspace(find_root(path), actor, progress))

    @staticmethod
    def init(path: PathName, *, example: bool = False) -> InitReport:
        """Scaffold an empty folder, or adopt one that has files."""
        from crag_cli.indexing.scaffold import init

        with disk.explained():
            return init(folder_named(path), example=example)

    @property
    def root(self) -> Path:
        return self._space.root

    def close(self) -> None:
        with self._lock:
            self._space.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @_operation
    def index(self, *, embed: bool = True, rebuild: bool = False) -> IndexReport:
        """Read what changed, write the listings, then embed what has no vector."""
        from crag_cli.indexing.refresh import index

        return index(self._space, with_vectors=embed, rebuild=rebuild)

    @_operation
    def search(
        self,
        query: str,
        limit: int = 10,
        mode: str = "auto",
        within: str | None = None,
        record: bool = True,
        *,
        hemisphere: str | None = None,
        tags: Sequence[str] = (),
        type: str | None = None,
        status: str | None = None,
        where: Mapping[str, str] | Sequence[tuple[str, str]] = (),
        since: str | date | None = None,
        explain: bool = False,
    ) -> SearchResult:
        """The best notes for `query`. Only the owner may pass `record=False`."""
        from crag_cli.recall.filters import Filters
        from crag_cli.recall.search import Request, search

        if not record:
            self._space.actor.require_owner("search off the record")
        filters = Filters(within, hemisphere, tags, type, status, where, since)
        return search(self._space, Request(query, limit, mode, filters, explain))

    @_operation
    def evaluate(self, questions: PathName, mode: str = "auto") -> Evaluation:
        """Score search against a JSON Lines file of questions."""
        from crag_cli.recall.evaluate import evaluate

        self._space.actor.require_owner("run an evaluation")
        return evaluate(self._space, Path(questions), mode)

    @_operation
    def map(self, folder: str = "", *, everything: bool = False) -> FolderMap:
        """A folder's subfolders and notes; of a large one the main notes, unless `everything`."""
        from crag_cli.browsing.folder_map import folder_map

        self._catch_up()
        return folder_map(self._space, folder, everything=everything)

    @_operation
    def show(self, note: str, *, outline: bool = False) -> Shown:
        """A note, or the part of it named as `Note#Heading`, `Note#^block` or `Note:LINE`."""
        from crag_cli.browsing.show import show

        self._catch_up()
        return show(self._space, note, outline_only=outline)

    @_operation
    def links(self, note: str) -> NoteLinks:
        """A note's outgoing, incoming and broken links."""
        from crag_cli.browsing.note_links import note_links

        return note_links(self._space, note, self._catch_up().scan)

    @_operation
    def status(self) -> Status:
        """Counts, and what is missing."""
        from crag_cli.browsing.health import status

        return status(self._space, self._catch_up())

    @_operation
    def check(self) -> Check:
        """Bad headers, broken links, conflict copies and unreadable files."""
        from crag_cli.browsing.health import check

        return check(self._space, self._catch_up())

    def _catch_up(self) -> Changes:
        from crag_cli.indexing.refresh import catch_up

        return catch_up(self._space)
