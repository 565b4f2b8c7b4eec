"""What a sleep reports, and that report as it is stored."""

from dataclasses import dataclass, field, fields
from typing import Any

from crag_cli.memory.findings import Kind, Source
from crag_cli.settings import Stage


@dataclass(frozen=True)
class Cluster:
    label: str
    notes: int
    summary: str


@dataclass(frozen=True)
class TaskResult:
    """`outcome` is done, stopped (by the budget) or failed."""

    stage: Stage
    task: str
    outcome: str
    detail: str


@dataclass(frozen=True)
class Item:
    """One line of the report. With a `review_id`, an edit that settles it waits in `crag review`."""

    text: str
    sources: list[Source] = field(default_factory=list)
    review_id: int | None = None


@dataclass
class SleepReport:
    """`skipped` says why a sleep that was asked for only if needed didn't happen.

    The lists of items are the best few, and `more` counts the rest. `related` pairs notes that don't link.
    """

    stages: list[str] = field(default_factory=list)
    skipped: str | None = None
    finished: bool = True
    at: str = ""
    seconds: float = 0.0
    state_before: str = ""
    state: str = ""
    energy: float = 0.0
    entropy: float = 0.0
    notes_read: int = 0
    facts_added: int = 0
    facts_retired: int = 0
    facts: int = 0
    clusters: int = 0
    summaries: int = 0
    largest_clusters: list[Cluster] = field(default_factory=list)
    related: list[tuple[str, str]] = field(default_factory=list)
    tasks: list[TaskResult] = field(default_factory=list)
    new_facts: list[Item] = field(default_factory=list)
    contradictions: list[Item] = field(default_factory=list)
    near_duplicates: list[Item] = field(default_factory=list)
    suggested_links: list[Item] = field(default_factory=list)
    missed_searches: list[Item] = field(default_factory=list)
    problems: list[Item] = field(default_factory=list)
    failures: list[Item] = field(default_factory=list)
    more: dict[str, int] = field(default_factory=dict)
    reviews: int = 0
    warnings: list[str] = field(default_factory=list)


SECTIONS = [entry.name for entry in fields(SleepReport) if entry.type == list[Item]]
SECTION_OF: dict[Kind, str] = {
    "contradiction": "contradictions",
    "cycle": "contradictions",
    "duplicate": "near_duplicates",
    "alias": "near_duplicates",
    "problem": "problems",
}
# Items in a section.
SHOWN = 5


def from_stored(stored: dict[str, Any]) -> SleepReport:
    report = SleepReport(**stored)
    report.largest_clusters = [Cluster(**cluster) for cluster in stored["largest_clusters"]]
    report.related = [(one, other) for one, other in stored["related"]]
    report.tasks = [TaskResult(**task) for task in stored["tasks"]]
    for name in SECTIONS:
        items = [Item(item["text"], [Source(*s) for s in item["sources"]], item["review_id"]) for item in stored[name]]
        setattr(report, name, items)
    return report
