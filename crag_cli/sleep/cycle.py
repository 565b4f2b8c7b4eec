"""A sleep from start to waking: the lock, the stages in order, their budgets, and what happens when a task fails."""

import sqlite3
import time
from collections.abc import Iterator

import filelock

from crag_cli import db, disk
from crag_cli.errors import CragError, UsageError
from crag_cli.indexing.refresh import catch_up, stale_warnings
from crag_cli.memory import failures, marks
from crag_cli.settings import Stage
from crag_cli.sleep import morning, news, schedule
from crag_cli.sleep.night import Night, OutOfTime, Task, interruptible
from crag_cli.sleep.report import SleepReport, TaskResult
from crag_cli.sleep.schedule import DEPTHS, STAGES, TASKS
from crag_cli.waking import energy
from crag_cli.waking.retries import record_failure, record_success
from crag_cli.workspace import Workspace

# Long enough for `crag status` to have finished trying the lock.
_LOCK_SECONDS = 0.1
# A task that keeps failing mustn't call for a whole recovery each time.
_DEEPEST_RETRY = DEPTHS["slow-wave"]


def sleep(space: Workspace, stage: str | None, budget: float | None, *, if_needed: bool) -> SleepReport:
    if stage not in (None, "all", *STAGES):
        raise UsageError(f'"{stage}" is not a stage of sleep.', f"Use one of {', '.join(STAGES)} or all.")
    if budget is not None and not budget > 0:
        raise UsageError(f"A sleep can't have a budget of {budget:g} seconds.", "Give it some time.")
    space.require_writable()
    lock = filelock.FileLock(space.state_dir / schedule.LOCK, timeout=_LOCK_SECONDS)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        if if_needed:
            return SleepReport(skipped="another process is sleeping")
        raise CragError("busy", "Another crag process is sleeping in this vault.", "Let it finish.") from error
    try:
        return _Cycle(space, budget, unattended=if_needed).run(stage)
    finally:
        lock.release()


class _Cycle:
    def __init__(self, space: Workspace, budget: float | None, *, unattended: bool) -> None:
        self._space, self._unattended = space, unattended
        self._started = time.monotonic()
        self._has_budget = budget is not None
        self._night = Night(space, unattended=unattended, deadline=self._started + (budget or float("inf")))
        self._report = SleepReport()
        self._has_worked = False

    def run(self, asked: str | None) -> SleepReport:
        space, report = self._space, self._report
        if asked in ("recovery", "all"):
            from crag_cli.sleep.rescue import rescue_memory

            report.warnings = rescue_memory(space)
        with interruptible(space, lambda: self._night.is_over):
            try:
                self._night.changes = catch_up(space)
            except OutOfTime:
                return SleepReport(
                    finished=False, warnings=[*report.warnings, "The budget ran out while the notes were being read."]
                )
            if self._unattended and (reason := self._reason_to_stay_awake()):
                return SleepReport(skipped=reason)
            report.warnings += stale_warnings(space, self._night.changes)
            evening = news.evening(space)
            try:
                for stage in self._stages(asked, evening.gauges):
                    self._run_stage(stage)
            finally:
                self._wake()
        news.write_report(self._night, evening, report)
        report.seconds = round(time.monotonic() - self._started, 2)
        morning.keep(space, report, is_read=not self._unattended)
        return report

    def _reason_to_stay_awake(self) -> str:
        due = schedule.schedule(self._space)
        if not due.due:
            return "nothing is due"
        return "the machine is busy" if schedule.should_wait(self._space, due) else ""

    def _stages(self, asked: str | None, state: energy.Gauges) -> Iterator[Stage]:
        """Each backlog is looked at when its turn comes, since one stage makes work for the next."""
        if asked:
            yield from (stage for stage in STAGES if asked in (stage, "all"))
            return
        yield (first := schedule.chosen_stage(self._space, state))
        for stage, tasks in STAGES.items():
            has_retry = stage != first and any(f.depth == DEPTHS[stage] for f in self._retries(stage))
            untried = (task for task in tasks if not self._has_failed(task.name))
            if has_retry or any(schedule.pending(self._space, task, patiently=self._unattended) for task in untried):
                yield stage

    def _run_stage(self, stage: Stage) -> None:
        space, night = self._space, self._night
        if not self._has_budget:
            night.deadline = time.monotonic() + space.settings.sleep.minutes.of(stage) * 60
        elif night.is_over and self._has_worked:
            self._report.finished = False
            return
        if stage not in self._report.stages:
            self._report.stages.append(stage)
        marks.put(space.memory, "asleep", stage)
        energy.restore(space, space.settings.sleep.restores.of(stage))
        retried = [TASKS[failure.task] for failure in self._retries(stage) if failure.task in TASKS]
        for task in dict.fromkeys([*STAGES[stage], *retried]):
            if task in retried or not task.backlog or schedule.pending(space, task, patiently=self._unattended):
                self._run_task(stage, task)

    def _retries(self, stage: Stage) -> list[failures.Failure]:
        """Unattended, a failure waits for its time. Within one sleep, only a deeper stage tries again."""
        depth, now = DEPTHS[stage], self._space.clock()
        tried = {result.task for result in self._report.tasks if DEPTHS[result.stage] >= depth}
        return [
            failure
            for failure in failures.every(self._space.memory).values()
            if failure.depth <= depth
            and failure.task not in tried
            and not (self._unattended and failure.retry_at > now)
        ]

    def _has_failed(self, name: str) -> bool:
        return any(result.task == name and result.outcome == "failed" for result in self._report.tasks)

    def _run_task(self, stage: Stage, task: Task) -> None:
        """However small the budget, one task with a backlog gets a step further."""
        space = self._space
        try:
            if self._night.is_over and self._has_worked:
                raise OutOfTime
            self._has_worked |= bool(task.backlog)
            with db.explained(space.state_dir, corruption=False), disk.explained():
                outcome, detail = "done", task.run(self._night)
            record_success(space, task.name)
        except OutOfTime:
            outcome, detail = "stopped", ""
            self._report.finished = False
            self._has_worked = True
        except sqlite3.Error:
            raise  # a corrupt catalog is made anew, and the sleep begins again
        except Exception as error:
            known = error if isinstance(error, CragError) else _unexpected(error)
            record_failure(space, task.name, known.message, known.hint, min(DEPTHS[stage] + 1, _DEEPEST_RETRY))
            outcome, detail = "failed", known.message
        self._report.tasks.append(TaskResult(stage, task.name, outcome, detail))

    def _wake(self) -> None:
        memory = self._space.memory
        with db.transaction(memory):
            marks.drop(memory, "asleep")
            marks.drop(memory, "put_off_since")
            marks.put(memory, "slept_at", self._space.clock())
            marks.put(memory, "episode", marks.get(memory, "episode", 0) + 1)


def _unexpected(error: Exception) -> CragError:
    hint = "This is probably a fault in crag. Please report it."
    if isinstance(error, MemoryError):
        hint = "Free some memory."
    return CragError("unexpected", f"{type(error).__name__}: {error}"[:300], hint)
