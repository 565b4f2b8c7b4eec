"""What every method of Vault shares."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar, cast

from crag_cli import db, disk
from crag_cli.errors import CragError, RefusedError
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    from crag_cli.indexing.sync import Changes
    from crag_cli.waking.energy import Cost

Method = TypeVar("Method", bound=Callable[..., Any])
PathName = str | os.PathLike[str]


class Base:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._lock = RLock()

    def _catch_up(self) -> Changes:
        from crag_cli.indexing.refresh import catch_up

        return catch_up(self._space)

    def _spend(self, cost: Cost) -> None:
        from crag_cli.waking.energy import spend

        spend(self._space, cost)


def operation(cost: Cost | None = None, *, only_reads: bool = False) -> Callable[[Method], Method]:
    """One call at a time, paid for in energy, with failures explained and remembered, and refusals audited."""

    def wrap(method: Method) -> Method:
        @wraps(method)
        def run(vault: Base, /, *args: Any, **kwargs: Any) -> Any:
            space = vault._space
            with vault._lock, disk.explained(), db.explained(space.state_dir):
                space.follow_disk()
                guarded = space.reading if only_reads or cost in ("search", "read") else space.recovering
                if cost:
                    guarded(lambda: vault._spend(cost))
                try:
                    return guarded(lambda: method(vault, *args, **kwargs))
                except RefusedError as refusal:
                    _audit_refusal(space, method.__name__, refusal)
                    raise
                except CragError as error:
                    if cost:
                        from crag_cli.waking.experience import record_error

                        record_error(space, method.__name__, error)
                    raise

        return cast("Method", run)

    return wrap


def _audit_refusal(space: Workspace, action: str, refusal: RefusedError) -> None:
    from crag_cli.memory import audit

    event = audit.Event(space.actor.name, action, "refused", detail=refusal.message[:300])
    audit.append(space.memory, space.time_stamp(), [event])
