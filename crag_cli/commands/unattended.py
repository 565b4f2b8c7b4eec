"""`crag watch` and `crag schedule`."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from threading import Event, Timer
from typing import TYPE_CHECKING, Annotated

import typer

from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import hanging, styled
from crag_cli.errors import UsageError

if TYPE_CHECKING:
    from crag_cli.unattended.cron import CronLine
    from crag_cli.unattended.watch import Happening

commands = Commands()

_GRACE_SECONDS = 4


@commands("watch")
def watch(call: Call) -> None:
    """Keep the index, the listings and the mirrors current as notes are saved.

    It prints a line for each change, or with --json an object on each line. It warns of near-duplicates and
    contradictions, and sleeps when that is due and the vault is idle. Ctrl-C stops it.

    Example: crag watch
    """
    stop = Event()

    def tell(happening: Happening) -> None:
        try:
            call.show(happening, _happening_lines)
            sys.stdout.flush()
        except BrokenPipeError:
            stop.set()

    def ask_to_stop(*_: object) -> None:
        # Everything is committed in whole steps, so a watcher that hangs on a server can just be left.
        if not stop.is_set():
            stop.set()
            last_resort.start()

    last_resort = Timer(_GRACE_SECONDS, os._exit, [0])
    before = {number: signal.signal(number, ask_to_stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        call.vault.watch(tell, stop)
    finally:
        last_resort.cancel()
        for number, handler in before.items():
            signal.signal(number, handler)


def _happening_lines(one: Happening) -> Iterator[str]:
    kind = styled(one.kind.ljust(7), {"warning": "yellow", "removed": "red"}.get(one.kind, "green"))
    path = styled(one.path, "cyan") if one.path and (one.kind != "warning" or one.path not in one.detail) else ""
    said = " ".join(filter(None, [path, one.detail])).replace("\n", " ")
    yield hanging(f"{styled(one.at[11:19], 'dim')} {kind} ", said)


@commands("schedule")
def schedule(
    call: Call,
    every: Annotated[int, typer.Option(metavar="MINUTES", help="How often cron asks whether sleep is due.")] = 30,
    install: Annotated[bool, typer.Option("--install", help="Put the line in your crontab.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take this vault's line out of it.")] = False,
) -> None:
    """Print the crontab line that sleeps this vault when it is due.

    No other line of your crontab is ever changed.

    Example: crag schedule --install
    """
    if install and remove:
        raise UsageError("--install and --remove contradict each other.", "Give one of them.")
    found = call.vault.schedule(every, "install" if install else "remove" if remove else "print")
    call.show(found, lambda found: _schedule_lines(found, remove), found.warnings)


def _schedule_lines(found: CronLine, removing: bool) -> Iterator[str]:
    if removing:
        yield "Removed this vault's line." if found.outcome == "removed" else "Your crontab has no line for this vault."
        return
    if found.outcome != "printed":
        yield "Installed in your crontab:" if found.outcome == "installed" else "Your crontab has it already:"
    yield found.line
