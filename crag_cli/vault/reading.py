"""The part of Vault that indexes, searches and browses."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from crag_cli.vault.base import Base, PathName, operation

if TYPE_CHECKING:
    from datetime import date

    from crag_cli.browsing.check import Check
    from crag_cli.browsing.folder_map import FolderMap
    from crag_cli.browsing.note_links import NoteLinks
    from crag_cli.browsing.show import Shown
    from crag_cli.health.status import Status
    from crag_cli.indexing.refresh import IndexReport
    from crag_cli.recall.context import Context
    from crag_cli.recall.evaluate import Evaluation
    from crag_cli.recall.results import SearchResult


class Reading(Base):
    @operation("write")
    def index(self, *, embed: bool = True, rebuild: bool = False) -> IndexReport:
        """Read what changed, write the listings, then embed what has no vector."""
        from crag_cli.indexing.refresh import index

        return index(self._space, with_vectors=embed, rebuild=rebuild)

    @operation(only_reads=True)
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
        circle: int | None = None,
        with_vaults: Sequence[PathName] | None = None,
    ) -> SearchResult:
        """The best notes for `query`. `record=False`, the owner's alone, leaves energy and experience untouched.

        `with_vaults` are searched too; for None, those in team.search.
        """
        from crag_cli.recall.filters import Filters
        from crag_cli.recall.search import Request, search

        if record:
            self._spend("search")
        else:
            self._space.actor.require_owner("search off the record")
        filters = Filters(within, hemisphere, tags, type, status, where, since)
        request = Request(query, limit, mode, filters, explain, record, circle)
        given = [with_vaults] if isinstance(with_vaults, str | os.PathLike) else with_vaults
        if not (others := self._space.settings.team.search if given is None else [os.fspath(path) for path in given]):
            return search(self._space, request)
        from crag_cli.recall.federated import search_with

        return search_with(self._space, request, others, named=given is not None)

    @operation("search")
    def context(
        self, query: str | None = None, budget: int | None = None, within: str | None = None, *, with_life: bool = False
    ) -> Context:
        """What an agent that works in the folder or on the note `within` needs, in at most `budget` tokens."""
        from crag_cli.recall.context import context

        self._catch_up()
        return context(self._space, query, budget, within, with_life=with_life)

    @operation()
    def place_of(self, folder: PathName) -> str:
        """The nearest folder with notes at or above a working folder, for `context`; "" outside the vault."""
        from crag_cli.browsing.lookup import folder_around

        self._catch_up()
        return folder_around(self._space, folder)

    @operation()
    def evaluate(self, questions: PathName, mode: str = "auto") -> Evaluation:
        """Score search against a JSON Lines file of questions."""
        from crag_cli.recall.evaluate import evaluate

        self._space.actor.require_owner("run an evaluation")
        return evaluate(self._space, Path(questions), mode)

    @operation("read")
    def map(self, folder: str = "", *, everything: bool = False) -> FolderMap:
        """A folder's subfolders and notes; of a large one the main notes, unless `everything`."""
        from crag_cli.browsing.folder_map import folder_map

        self._catch_up()
        return folder_map(self._space, folder, everything=everything)

    @operation("read")
    def show(self, note: str, *, outline: bool = False, vault: PathName | None = None) -> Shown:
        """A note here or in another `vault`, or its part named as `Note#Heading`, `Note#^block` or `Note:LINE`."""
        from crag_cli.browsing.show import show
        from crag_cli.waking.experience import record_opening

        if vault is not None and vault != ".":
            from crag_cli.indexing.refresh import catch_up
            from crag_cli.visiting import visit

            with visit(self._space, os.fspath(vault)) as (_, guest):
                catch_up(guest)
                return replace(show(guest, note, outline_only=outline), warnings=[])
        self._catch_up()
        shown = show(self._space, note, outline_only=outline)
        record_opening(self._space, shown.path)
        return shown

    @operation("read")
    def links(self, note: str) -> NoteLinks:
        """A note's outgoing, incoming and broken links."""
        from crag_cli.browsing.note_links import note_links

        return note_links(self._space, note, self._catch_up().scan)

    @operation(only_reads=True)
    def status(self) -> Status:
        """Counts, and what is missing."""
        from crag_cli.health.status import status

        return status(self._space, self._catch_up())

    @operation("read")
    def check(self) -> Check:
        """Bad headers, broken links, conflict copies and unreadable files."""
        from crag_cli.browsing.check import check

        return check(self._space, self._catch_up())
