"""The part of Vault that sleeps, runs unattended, and reads the Memory Graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from crag_cli.vault.base import Base, PathName, operation

if TYPE_CHECKING:
    from datetime import date
    from threading import Event

    from crag_cli.graph.about import About
    from crag_cli.graph.edges import Route
    from crag_cli.graph.export import Export
    from crag_cli.graph.patterns import Answers
    from crag_cli.graph.picture import Picture
    from crag_cli.graph.view import GraphView
    from crag_cli.sleep.report import SleepReport
    from crag_cli.unattended.cron import CronLine
    from crag_cli.unattended.watch import Happening


class Remembering(Base):
    @operation()
    def sleep(self, stage: str | None = None, *, budget: float | None = None, if_needed: bool = False) -> SleepReport:
        """Run one stage, "all", or what the energy and the backlog call for. `budget` is in seconds. Writes no note."""
        from crag_cli.sleep.cycle import sleep

        self._space.actor.require_owner("put the vault to sleep")
        return sleep(self._space, stage, budget, if_needed=if_needed)

    @operation()
    def last_sleep(self, *, everything: bool = False) -> SleepReport:
        """The last report, with any unread ones before it. `everything` adds each finding that still stands."""
        from crag_cli.sleep.morning import last

        self._space.actor.require_owner("read the report of a sleep")
        return last(self._space, everything=everything)

    @operation()
    def watch(self, tell: Callable[[Happening], None], stop: Event) -> None:
        """Keep the vault current until `stop` is set. It takes up this Vault, so open another for other calls."""
        from crag_cli.unattended.watch import watch

        self._space.actor.require_owner("watch the vault")
        watch(self._space, tell, stop)

    @operation()
    def schedule(self, minutes: int = 30, action: str = "print") -> CronLine:
        """The crontab line that sleeps this vault when it is due. `action` is print, install or remove."""
        from crag_cli.unattended.cron import schedule

        self._space.actor.require_owner("schedule sleep")
        return schedule(self._space, minutes, action)

    @operation("read")
    def graph_about(self, entity: str, *, history: bool = False, as_of: str | date | None = None) -> About:
        """An entity's facts with their evidence: now, on the day `as_of`, or with their whole `history`."""
        from crag_cli.graph.about import about

        return about(self._graph(as_of), entity, history=history)

    @operation("read")
    def graph_query(
        self, pattern: str | Sequence[str], limit: int = 50, *, history: bool = False, as_of: str | date | None = None
    ) -> Answers:
        """The facts that fit triple patterns, such as `? lives_in Oslo`."""
        from crag_cli.graph.patterns import query

        return query(self._graph(as_of), pattern, limit, history=history)

    @operation("read")
    def graph_path(self, start: str, end: str) -> Route:
        """The most telling chain of facts, links and mentions between two entities."""
        from crag_cli.graph.edges import route

        return route(self._graph(None), start, end)

    @operation("read")
    def graph_export(self) -> Export:
        """Every entity and current relation. The result's `graphml()` gives them as GraphML."""
        from crag_cli.graph.export import export

        return export(self._graph(None))

    @operation("read")
    def graph_view(self, entity: str | None = None, file: PathName = "crag-graph.html") -> Picture:
        """Write the graph, or what is around one entity, as a page that needs no network."""
        from crag_cli.graph.picture import picture

        return picture(self._graph(None), entity, Path(file).expanduser().absolute())

    def _graph(self, as_of: str | date | None) -> GraphView:
        from crag_cli.graph.view import GraphView
        from crag_cli.notes.fields import end_of_day

        self._catch_up()
        return GraphView(self._space, None if as_of is None else end_of_day(str(as_of)))
