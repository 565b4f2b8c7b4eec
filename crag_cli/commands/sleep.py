"""`crag sleep`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import counted, styled, to_the_minute, wrapped
from crag_cli.errors import UsageError

if TYPE_CHECKING:
    from crag_cli.sleep.report import Item, SleepReport

commands = Commands()

_HEADINGS = {
    "failures": "Failures",
    "contradictions": "Contradictions",
    "near_duplicates": "Near-duplicates",
    "problems": "To mend",
    "suggested_links": "Suggested links",
    "missed_searches": "Searches that found nothing",
    "new_facts": "New facts",
}
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


@commands("sleep")
def sleep(
    call: Call,
    stage: Annotated[
        str | None, typer.Option("--stage", metavar="STAGE", help="Just nap, slow-wave, rem or recovery; or all.")
    ] = None,
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop after about this long: 90 (seconds), 5m or 1h.")
    ] = None,
    if_needed: Annotated[
        bool, typer.Option("--if-needed", help="For cron: do and say nothing unless it is due.")
    ] = False,
    last: Annotated[bool, typer.Option("--last", help="Show the last report again.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="With --last, every finding that still stands.")] = False,
) -> None:
    """Consolidate what has changed, and report what is worth a look.

    It runs the stage that the vault's energy calls for, then any with a backlog. Search works meanwhile,
    and better afterwards. You can stop it at any time. No note is changed.

    Example: crag sleep --budget 5m
    """
    if (stage or budget or if_needed) if last else everything:
        raise UsageError("--last only shows a report, and --all goes with it.", "For every stage, use --stage all.")
    if if_needed:
        call.keep_quiet()
    report = (
        call.vault.last_sleep(everything=everything)
        if last
        else call.vault.sleep(stage, budget=_seconds(budget), if_needed=if_needed)
    )
    call.show(report, report_lines, report.warnings)


def _seconds(typed: str | None) -> float | None:
    if typed is None:
        return None
    if not (time := re.fullmatch(r"(\d+\.?\d*|\.\d+) *(?:([smh])[a-z]*)?", typed.strip().lower())):
        raise UsageError(f'"{typed}" is not a budget.', "Give seconds, or a time such as 90s, 5m or 1h.")
    return float(time[1]) * _SECONDS[time[2] or ""]


def report_lines(report: SleepReport) -> Iterator[str]:
    if not report.stages:
        return
    woke = f"Woke {report.state}" + (f", from {report.state_before}." if report.state != report.state_before else ".")
    yield f"Slept for {report.seconds:.1f} s at {to_the_minute(report.at)}. {woke}"
    for stage in report.stages:
        done = [r.detail for r in report.tasks if r.stage == stage and r.outcome == "done" and r.detail]
        stopped = [r.task for r in report.tasks if r.stage == stage and r.outcome == "stopped"]
        said = "; ".join(done + ([f"no time left for {', '.join(stopped)}"] if stopped else [])) or "nothing to do"
        for number, line in enumerate(wrapped(said, "", spare=13)):
            yield styled(f"  {'' if number else stage:9}  {line}", "dim")
    sections = {name: items for name in _HEADINGS if (items := getattr(report, name))}
    for name, items in sections.items():
        more = report.more.get(name)
        yield "\n" + styled(_HEADINGS[name], "bold") + (styled(f" ({more:,} more)", "dim") if more else "")
        yield from (line for item in items for line in _item_lines(name, item))
    yield ""
    if not report.finished:
        yield "The time ran out. The next sleep goes on from here."
    elif not sections:
        yield "Nothing new to report."
    if report.reviews:
        yield f"{counted(report.reviews, 'change')} to approve or reject: `crag review`"


def _item_lines(section: str, item: Item) -> Iterator[str]:
    places = [styled(f"{source.path}:{source.line}" if source.line else source.path, "cyan") for source in item.sources]
    review = styled(f" (review {item.review_id})", "dim") if item.review_id else ""
    text = {"problems": f"{''.join(places[:1])}: {item.text}", "new_facts": f"{item.text}  {''.join(places[:1])}"}
    yield "  " + "\n    ".join(wrapped(text.get(section, item.text) + review, "", spare=4))
    for place, source in zip(places, item.sources, strict=True):
        if source.text:
            yield f"    {place}"
            yield from (styled(line, "dim") for line in wrapped(source.text, "      "))
        elif section not in text and source.path not in item.text:
            yield f"    {place}"
