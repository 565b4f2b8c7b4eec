"""`crag status` and `crag check`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from crag_cli import Vault
from crag_cli.browsing.check import Check
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import counted, hanging, say, styled, table, to_the_minute, wrapped
from crag_cli.commands.written import diff_lines, report
from crag_cli.health.doctor import Diagnosis
from crag_cli.health.status import Status

commands = Commands()

_HEADINGS = {
    "unreadable": "Files that can't be read",
    "too_large": "Files that are too large",
    "header": "Bad headers",
    "schema": "Departures from the schema",
    "memory": "Databases",
    "date": "Dates that can't be read",
    "conflict": "Conflict copies",
    "encoding": "Guessed encodings",
    "symlink": "Symbolic links",
    "blob": "Encoded data",
    "style": "Headers that Obsidian reads differently",
    "ambiguous_link": "Ambiguous links",
    "broken_link": "Broken links",
    "broken_anchor": "Links to missing headings",
    "missing_file": "Missing attachments",
}
_SHOWN_OF_A_KIND = 20


@commands("status")
def status(call: Call) -> None:
    """Show what is indexed, the vault's energy, and what waits for sleep.

    Example: crag status
    """
    found = call.vault.status()
    call.show(found, _status_lines, found.warnings)


@commands("doctor")
def doctor(call: Call) -> None:
    """Check the settings, model, databases, engines, watcher and schedule.

    Each fault comes with the command that mends it. It exits with 1 if there is one.

    Example: crag doctor
    """
    found = Vault.doctor(call.vault_path, call.actor)
    call.show(found, _doctor_lines)
    if not found.ok:
        raise typer.Exit(1)


def _doctor_lines(found: Diagnosis) -> Iterator[str]:
    for one in found.checks:
        mark = styled(one.state.ljust(6), {"ok": "green", "note": "yellow", "fault": "red"}[one.state])
        yield hanging(f"{mark} {one.name:11}  ", one.detail)
        yield from (styled(line, "bold") for line in wrapped(one.fix or "", " " * 20))


@commands("check")
def check(
    call: Call,
    everything: Annotated[bool, typer.Option("--all", help="List every problem, however many of a kind.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is any problem.")] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Stamp the headers that lack it, after a preview.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --fix, don't ask first.")] = False,
) -> None:
    """Find bad headers, broken links and sync-conflict copies.

    Example: crag check --strict
    """
    if fix:
        _fix(call, yes)
        return
    found = call.vault.check()
    call.show(found, lambda found: _check_lines(found, None if everything else _SHOWN_OF_A_KIND))
    if strict and found.problems:
        raise typer.Exit(1)


def _fix(call: Call, yes: bool) -> None:
    preview = call.vault.fix(dry_run=True)
    if not preview.files or (call.as_json and not yes):
        report(call, preview)
        return
    for line in [] if call.as_json else diff_lines(preview.diff):
        say(line)
    if yes or call.confirms(f"Change {counted(len(preview.files), 'note')}?"):
        report(call, call.vault.fix())
    else:
        say("Nothing changed. --yes applies this without asking.")


def _status_lines(found: Status) -> Iterator[str]:
    hemispheres = ", ".join(f"{name} {number:,}" for name, number in found.hemispheres.items())
    waiting = f"{found.pending:,} not embedded yet: run `crag index`" if found.pending else "all embedded"
    rows = {
        "Vault": found.root,
        "Notes": f"{found.notes:,} in {counted(found.folders + 1, 'folder')}"
        + (f" ({hemispheres})" if hemispheres else ""),
        "Chunks": f"{found.chunks:,}, {waiting}",
        "Links": f"{found.links:,}",
        "Problems": f"{found.problems:,} in files: run `crag check`" if found.problems else "none in files",
        "Reviews": f"{found.reviews:,} waiting: run `crag review`" if found.reviews else "none waiting",
        **_vitals(found),
        "Actor": found.actor + (f", at trust level {found.trust_level}" if found.trust_level else ""),
        "Model": found.model,
        **{e.name: f"{e.address}, {counted(e.behind, 'note')} behind" for e in found.engines},
        **({"Watcher": f"process {w.pid}, last scan {to_the_minute(w.last_scan)}"} if (w := found.watcher) else {}),
        "Databases": found.state_dir,
        "Defaults": found.defaults,
    }
    return table((styled(label, "bold"), text) for label, text in rows.items())


def _vitals(found: Status) -> dict[str, str]:
    gauges, sleep = found.energy, found.sleep
    state = styled(gauges.state, "green" if gauges.state == "optimal" else "yellow")
    rows = {"Energy": f"{_gauge(gauges.energy)}  {state}", "Entropy": _gauge(gauges.entropy)}
    if gauges.skipped or gauges.state != "optimal":
        rows["Search"] = f"leaves out {', '.join(gauges.skipped)}" if gauges.skipped else "your own is not held back"
    if gauges.throttled:
        rows["Throttled"] = ", ".join(f"{name}, for {wait // 60 + 1} min" for name, wait in gauges.throttled.items())
    if sleep:
        waiting = [f"{stage} {count:,}" for stage, count in sleep.backlog.items() if count]
        failed = [f"{counted(sleep.failures, 'failed task')} to retry"] if sleep.failures else []
        rows["Backlog"] = ", ".join(waiting + failed) or "none"
        due = "due: run `crag sleep`" if sleep.due else "not due"
        rows["Sleep"] = f"in {sleep.asleep} now" if sleep.asleep else f"{due}; the next stage is {sleep.next_stage}"
        rows["Last sleep"] = to_the_minute(sleep.last_slept) if sleep.last_slept else "never"
    return rows


def _gauge(points: float) -> str:
    filled = round(points / 5)
    return f"{'█' * filled}{styled('░' * (20 - filled), 'dim')} {points:5.1f}"


def _check_lines(found: Check, most: int | None) -> Iterator[str]:
    for kind, heading in _HEADINGS.items():
        if problems := [problem for problem in found.problems if problem.kind == kind]:
            yield styled(f"{heading} ({len(problems):,})", "bold")
            for problem in problems[:most]:
                yield "\n    ".join(wrapped(f"  {styled(problem.place, 'cyan')}: {problem.message}", "", spare=4))
            if most and len(problems) > most:
                yield styled(f"  and {len(problems) - most:,} more, which --all lists", "dim")
            yield ""
    total = counted(len(found.problems), "problem") if found.problems else "No problems"
    yield f"{total} in {counted(found.notes, 'note')}."
