"""Showing long work on stderr: a bar in a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_AFTER_SECONDS = 0.3
_LINE_EVERY_SECONDS = 15


class ProgressBar:
    def __init__(self) -> None:
        self.is_quiet = False
        self._last_shown = time.monotonic()
        self._bar: Progress | None = None
        self._step = ""

    def __call__(self, step: str, done: int, total: int) -> None:
        waited = time.monotonic() - self._last_shown
        if not sys.stderr.isatty():
            if waited > _LINE_EVERY_SECONDS and not self.is_quiet:
                sys.stderr.write(f"{step}: {done:,} of {total:,}\n")
                self._last_shown = time.monotonic()
        elif self._bar or (waited > _BAR_AFTER_SECONDS and done < total):
            bar = self._bar = self._bar or _start()
            if step != self._step:
                bar.reset(bar.task_ids[0], description=step, total=total)
                self._step = step
            bar.update(bar.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar, self._step = None, ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _start() -> Progress:
    from rich import progress
    from rich.console import Console

    columns = [progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()]
    bar = progress.Progress("{task.description}", *columns, console=Console(stderr=True), transient=True)
    bar.add_task("")
    bar.start()
    return bar
