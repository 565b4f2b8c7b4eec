"""Putting background work that failed in the retry table."""

from crag_cli.db import light_transaction
from crag_cli.memory import failures
from crag_cli.memory.failures import Failure
from crag_cli.workspace import Workspace, memory_optional

_LONGEST_WAIT = 86_400


def record_failure(space: Workspace, task: str, cause: str, hint: str, depth: int = 0) -> None:
    """A stage of `depth` or deeper retries it. Each failure doubles the wait."""
    with memory_optional(), light_transaction(space.memory):
        now, before = space.clock(), failures.every(space.memory).get(task)
        times = before.times + 1 if before else 1
        wait = min(_LONGEST_WAIT, space.settings.sleep.retry_minutes * 60 * 2 ** min(times - 1, 20))
        first_at = before.first_at if before else now
        depth = max(depth, before.depth if before else 0)
        failures.put(space.memory, Failure(task, cause, hint, times, first_at, now + wait, depth))


def record_success(space: Workspace, task: str) -> None:
    with memory_optional():
        if task in failures.every(space.memory):
            failures.resolve(space.memory, task)
