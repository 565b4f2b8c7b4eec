"""Keeping the morning report until it is read, and for `--last`."""

from dataclasses import asdict, replace

from crag_cli.catalog import notes
from crag_cli.db import transaction
from crag_cli.errors import CragError
from crag_cli.memory import facts, findings, marks, reviews
from crag_cli.memory.findings import Source
from crag_cli.sleep.report import SECTION_OF, SECTIONS, SHOWN, Item, SleepReport, from_stored
from crag_cli.workspace import Workspace


def keep(space: Workspace, report: SleepReport, *, is_read: bool) -> None:
    """What unattended sleeps have found piles up until someone has read it."""
    if not is_read:
        report = replace(report)  # an unattended sleep's caller is told only what that sleep found
    with transaction(space.memory):
        stored = marks.get(space.memory, "report")
        if stored and not stored["is_read"]:
            _add_unread(space, from_stored(stored["report"]), report)
        if report.facts_added:
            marks.put(space.memory, "news_after", marks.get(space.memory, "reported_up_to")[0])
        marks.drop(space.memory, "reported_up_to")
        marks.put(space.memory, "report", {"report": asdict(report), "is_read": is_read})


def last(space: Workspace, *, everything: bool) -> SleepReport:
    if not (stored := marks.get(space.memory, "report")):
        raise CragError("no_report", "There is no report of a sleep yet.", "Run `crag sleep`.")
    if not stored["is_read"]:
        marks.put(space.memory, "report", stored | {"is_read": True})
    report = from_stored(stored["report"])
    if everything:
        for name in SECTION_OF.values():
            setattr(report, name, [])
            report.more.pop(name, None)
        for kind, name in SECTION_OF.items():
            getattr(report, name).extend(Item(one.text, one.sources) for one in findings.of_kind(space.memory, kind))
    return report


def _add_unread(space: Workspace, earlier: SleepReport, report: SleepReport) -> None:
    for name in SECTIONS:
        if name != "failures":
            items = [*getattr(report, name), *_still_true(space, getattr(earlier, name))]
            setattr(report, name, list({item.text: item for item in items}.values())[: SHOWN * 2])


def _still_true(space: Workspace, items: list[Item]) -> list[Item]:
    waiting = {None, *(review.id for review in reviews.waiting(space.memory))}
    return [item for item in items if item.review_id in waiting and all(_still_says(space, s) for s in item.sources)]


def _still_says(space: Workspace, source: Source) -> bool:
    if not source.text:
        return notes.id_of(space.db, source.path) is not None
    return any(claim.evidence == source.text for claim in facts.standing_in(space.memory, [source.path]))
