"""Vault: the one way into crag, for its own front ends and for other programs.

Each method imports its use case when it is called, so that a command pays only for what it uses.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from crag_cli import db, disk
from crag_cli.errors import RefusedError
from crag_cli.workspace import Progress, Workspace, find_root, folder_named

if TYPE_CHECKING:
    from datetime import date

    from crag_cli.browsing.audit_log import AuditLog, Verified
    from crag_cli.browsing.folder_map import FolderMap
    from crag_cli.browsing.health import Check, Status
    from crag_cli.browsing.note_links import NoteLinks
    from crag_cli.browsing.show import Shown
    from crag_cli.graph.about import About
    from crag_cli.graph.edges import Route
    from crag_cli.graph.export import Export
    from crag_cli.graph.patterns import Answers
    from crag_cli.graph.view import GraphView
    from crag_cli.indexing.refresh import IndexReport
    from crag_cli.indexing.scaffold import InitReport
    from crag_cli.indexing.sync import Changes
    from crag_cli.recall.evaluate import Evaluation
    from crag_cli.recall.results import SearchResult
    from crag_cli.sleep.rem import SleepReport
    from crag_cli.writing.history import History
    from crag_cli.writing.plan import Written
    from crag_cli.writing.requests import Request
    from crag_cli.writing.review import Rejected, Reviews
    from crag_cli.writing.trust import Trust

P = ParamSpec("P")
R = TypeVar("R")
PathName = str | os.PathLike[str]


def _operation(method: Callable[Concatenate[Vault, P], R]) -> Callable[Concatenate[Vault, P], R]:
    """One call at a time, with the system's failures explained and refusals audited."""

    @wraps(method)
    def run(vault: Vault, /, *args: P.args, **kwargs: P.kwargs) -> R:
        space = vault._space
        with vault._lock, disk.explained(), db.explained(space.state_dir):
            try:
                return space.recovering(lambda: method(vault, *args, **kwargs))
            except RefusedError as refusal:
                from crag_cli.memory import audit

                event = audit.Event(space.actor.name, method.__name__, "refused", detail=refusal.message[:300])
                audit.append(space.memory, space.time_stamp(), [event])
                raise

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
        from crag_cli.recall.search import Request as Search
        from crag_cli.recall.search import search

        if not record:
            self._space.actor.require_owner("search off the record")
        filters = Filters(within, hemisphere, tags, type, status, where, since)
        return search(self._space, Search(query, limit, mode, filters, explain))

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

    @_operation
    def new(
        self,
        path: str,
        body: str = "",
        *,
        type: str | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
        expect: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Create a note from its type's template. Never overwrites."""
        from crag_cli.writing.requests import New

        return self._write(
            New(path, body, type, title, [tags] if isinstance(tags, str) else list(tags)), expect, dry_run
        )

    @_operation
    def merge(
        self,
        note: str,
        text: str,
        source: str | None = None,
        confidence: float | None = None,
        *,
        section: str | None = None,
        create: bool = False,
        expect: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Give each statement of `text` one outcome in a note: duplicate, added, updated, kept or asked."""
        from crag_cli.writing.requests import Merge

        return self._write(Merge(note, text, source, confidence, section, create), expect, dry_run)

    @_operation
    def remember(
        self,
        text: str,
        source: str | None = None,
        confidence: float | None = None,
        *,
        expect: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Merge `text` into the note that it is about, or propose a new one."""
        from crag_cli.writing.requests import Remember

        return self._write(Remember(text, source, confidence), expect, dry_run)

    @_operation
    def set(
        self, note: str, key: str, value: str | list[str] | None, *, expect: str | None = None, dry_run: bool = False
    ) -> Written:
        """Set one header key, or remove it for None."""
        from crag_cli.writing.requests import Set

        return self._write(Set(note, key, value), expect, dry_run)

    @_operation
    def edit(
        self,
        note: str,
        new: str,
        *,
        old: str | None = None,
        section: str | None = None,
        append: bool = False,
        create: bool = False,
        expect: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Replace the exact text `old` or a whole `section` with `new`, or `append` it."""
        from crag_cli.writing.requests import Edit

        return self._write(Edit(note, new, old, section, append, create), expect, dry_run)

    @_operation
    def move(self, note: str, to: str, *, expect: str | None = None, dry_run: bool = False) -> Written:
        """Move or rename a note, and rewrite the links to it and out of it."""
        from crag_cli.writing.requests import Move

        return self._write(Move(note, to), expect, dry_run)

    @_operation
    def remove(self, note: str, *, purge: bool = False, expect: str | None = None, dry_run: bool = False) -> Written:
        """Move a note to the trash, or `purge` it from everything that crag keeps."""
        from crag_cli.writing.requests import Remove

        return self._write(Remove(note, purge), expect, dry_run)

    @_operation
    def undo(self, change_id: int | None = None, *, expect: str | None = None, dry_run: bool = False) -> Written:
        """Take back the last change, or a given one, unless its notes have changed since."""
        from crag_cli.writing.requests import Undo

        return self._write(Undo(change_id), expect, dry_run)

    @_operation
    def fix(self, *, dry_run: bool = False) -> Written:
        """Apply the frontmatter hooks to every note."""
        from crag_cli.writing.requests import Fix

        return self._write(Fix(), None, dry_run)

    @_operation
    def grant(self, name: str, level: int, *, dry_run: bool = False) -> Written:
        """Set an agent's trust level."""
        from crag_cli.writing.requests import Grant

        return self._write(Grant(name, level), None, dry_run)

    @_operation
    def request_trust(self, reason: str, level: int | None = None) -> Written:
        """Ask the owner for the next trust level, or a given one."""
        from crag_cli.writing.trust import trust_request

        return self._write(trust_request(self._space, reason, level), None, False)

    @_operation
    def history(self, note: str | None = None, limit: int = 20, *, diffs: bool = False) -> History:
        """The changes made through crag, newest first."""
        from crag_cli.writing.history import history

        self._catch_up()
        return history(self._space, note, limit, diffs)

    @_operation
    def trust(self) -> Trust:
        """Each agent's level and record."""
        from crag_cli.writing.trust import trust

        return trust(self._space)

    @_operation
    def reviews(self) -> Reviews:
        """The writes and questions that wait for the owner."""
        from crag_cli.writing.review import waiting

        self._catch_up()
        return waiting(self._space)

    @_operation
    def approve(self, review_id: int, *, both: bool = False) -> Written:
        """Carry out a review. For a merge question, `both` keeps the old statement beside the new one."""
        from crag_cli.writing.review import approve

        return approve(self._space, review_id, keep_both=both)

    @_operation
    def reject(self, review_id: int) -> Rejected:
        """Close a review and change nothing."""
        from crag_cli.writing.review import reject

        return reject(self._space, review_id)

    @_operation
    def audit(
        self,
        limit: int = 50,
        *,
        by: str | None = None,
        action: str | None = None,
        path: str | None = None,
        since: str | None = None,
    ) -> AuditLog:
        """The audit log, newest first."""
        from crag_cli.browsing.audit_log import AuditFilters, audit_log

        self._space.actor.require_owner("read the audit log")
        self._catch_up()
        return audit_log(self._space, AuditFilters(by, action, path, since), limit)

    @_operation
    def verify_audit(self) -> Verified:
        """Fails if an entry of the audit log was altered or removed."""
        from crag_cli.browsing.audit_log import verify

        self._space.actor.require_owner("read the audit log")
        return verify(self._space)

    @_operation
    def sleep(self, stage: str = "all") -> SleepReport:
        """Build the Memory Graph and the summary tree from what has changed. Writes no note."""
        from crag_cli.sleep.rem import sleep

        self._space.actor.require_owner("put the vault to sleep")
        return sleep(self._space, stage)

    @_operation
    def graph_about(self, entity: str, *, history: bool = False, as_of: str | date | None = None) -> About:
        """An entity's facts with their evidence: now, on the day `as_of`, or with their whole `history`."""
        from crag_cli.graph.about import about

        return about(self._graph(as_of), entity, history=history)

    @_operation
    def graph_query(
        self, pattern: str | Sequence[str], limit: int = 50, *, history: bool = False, as_of: str | date | None = None
    ) -> Answers:
        """The facts that fit triple patterns, such as `? lives_in Oslo`."""
        from crag_cli.graph.patterns import query

        return query(self._graph(as_of), pattern, limit, history=history)

    @_operation
    def graph_path(self, start: str, end: str) -> Route:
        """The most telling chain of facts, links and mentions between two entities."""
        from crag_cli.graph.edges import route

        return route(self._graph(None), start, end)

    @_operation
    def graph_export(self) -> Export:
        """Every entity and current relation. The result's `graphml()` gives them as GraphML."""
        from crag_cli.graph.export import export

        return export(self._graph(None))

    def _graph(self, as_of: str | date | None) -> GraphView:
        from crag_cli.graph.view import GraphView
        from crag_cli.notes.fields import end_of_day

        self._catch_up()
        return GraphView(self._space, None if as_of is None else end_of_day(str(as_of)))

    def _write(self, request: Request, expect: str | None, dry_run: bool) -> Written:
        from crag_cli.writing.pipeline import write

        return write(self._space, request, expect=expect, dry_run=dry_run)

    def _catch_up(self) -> Changes:
        from crag_cli.indexing.refresh import catch_up

        return catch_up(self._space)
