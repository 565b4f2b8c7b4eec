"""When sleep is due, and which stage it begins with."""

import os
from dataclasses import dataclass

import filelock

from crag_cli.memory import failures, marks
from crag_cli.settings import Stage
from crag_cli.sleep import nap, recovery, rem, slow_wave
from crag_cli.sleep.night import Task
from crag_cli.waking.energy import Gauges, gauges
from crag_cli.workspace import Workspace

# From light to deep. REM comes before slow-wave, which checks the facts that it reads.
STAGES: dict[Stage, list[Task]] = {
    "nap": nap.TASKS,
    "rem": rem.TASKS,
    "slow-wave": slow_wave.TASKS,
    "recovery": recovery.TASKS,
}
DEPTHS = {stage: depth for depth, stage in enumerate(STAGES)}
TASKS = {task.name: task for tasks in STAGES.values() for task in tasks}
LOCK = "sleep.lock"
# A backlog up to this size is a moment's work, which doesn't wait for a quiet machine.
_LIGHT_WORK = 100


@dataclass(frozen=True)
class Schedule:
    """`backlog` counts what waits for each stage. `asleep` is the stage that is running, if one is."""

    due: bool
    next_stage: str
    backlog: dict[str, int]
    failures: int
    asleep: str | None
    last_slept: str | None


def schedule(space: Workspace) -> Schedule:
    now, state, settings = space.clock(), gauges(space), space.settings.sleep
    slept_at = marks.get(space.memory, "slept_at")
    failed = failures.every(space.memory)
    has_waited = slept_at is None or abs(now - slept_at) >= settings.patience_hours * 3600
    counts = {
        n: pending(space, task, patiently=True) if has_waited or not task.patient else 0 for n, task in TASKS.items()
    }
    backlog = {stage: max(counts[task.name] for task in tasks) for stage, tasks in STAGES.items()}
    retries = [list(STAGES)[failure.depth] for failure in failed.values() if failure.retry_at <= now]
    for stage in retries:
        backlog[stage] = backlog[stage] or 1
    is_tired = state.state in settings.due_in or _is_disordered(space, state)
    return Schedule(
        due=is_tired or any(backlog.values()),
        next_stage=chosen_stage(space, state),
        backlog={str(stage): count for stage, count in backlog.items()},
        failures=len(failed),
        asleep=_asleep(space),
        last_slept=slept_at and space.time_stamp(slept_at),
    )


def pending(space: Workspace, task: Task, *, patiently: bool) -> int:
    """`patiently`, a task that has failed has no backlog until the time of its retry."""
    failure = failures.every(space.memory).get(task.name) if patiently else None
    if not task.backlog or (failure and failure.retry_at > space.clock()):
        return 0
    return task.backlog(space)


def chosen_stage(space: Workspace, state: Gauges) -> Stage:
    stage: Stage = getattr(space.settings.sleep.stages, "disordered" if _is_disordered(space, state) else state.state)
    return stage


def should_wait(space: Workspace, due: Schedule) -> bool:
    """Large work waits for a quiet machine, though not for ever, and not while the vault is drained."""
    settings = space.settings.sleep
    is_busy = hasattr(os, "getloadavg") and os.getloadavg()[0] / (os.cpu_count() or 1) > settings.busy_load
    if not is_busy or max(due.backlog.values()) <= _LIGHT_WORK or gauges(space).state in settings.due_in:
        return False
    if (since := marks.get(space.memory, "put_off_since")) is None:
        marks.put(space.memory, "put_off_since", since := space.clock())
    return bool(abs(space.clock() - since) < settings.patience_hours * 3600)


def _is_disordered(space: Workspace, state: Gauges) -> bool:
    return state.state == "overtired" and state.entropy > space.settings.sleep.high_entropy


def _asleep(space: Workspace) -> str | None:
    """A process that was killed leaves its mark, but not its lock."""
    if (stage := marks.get(space.memory, "asleep")) and not space.read_only:
        try:
            with filelock.FileLock(space.state_dir / LOCK, timeout=0):
                return None
        except filelock.Timeout:
            return str(stage)
    return None
