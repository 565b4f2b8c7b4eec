"""The REM stage: facts, clusters, related notes and the summary tree."""

import time
from dataclasses import dataclass

import filelock

from crag_cli.errors import CragError, UsageError
from crag_cli.graph.summaries import summary_of
from crag_cli.indexing.refresh import catch_up, stale_warnings
from crag_cli.memory import facts, topics
from crag_cli.sleep.extraction import extract, graph_notes
from crag_cli.sleep.tree import Forest
from crag_cli.workspace import Workspace

STAGES = ("rem", "all")
_SHOWN = 5


@dataclass(frozen=True)
class Cluster:
    label: str
    notes: int
    summary: str


@dataclass(frozen=True)
class SleepReport:
    """`largest_clusters` and `related` are the first few. `related` pairs notes that don't link."""

    stages: list[str]
    notes_read: int
    facts_added: int
    facts_retired: int
    facts: int
    clusters: int
    summaries: int
    largest_clusters: list[Cluster]
    related: list[tuple[str, str]]
    seconds: float
    warnings: list[str]


def sleep(space: Workspace, stage: str) -> SleepReport:
    if stage not in STAGES:
        raise UsageError(f'"{stage}" is not a stage of sleep.', f"Use {' or '.join(STAGES)}.")
    space.require_writable()
    try:
        with filelock.FileLock(space.state_dir / "sleep.lock", timeout=0):
            return _rem(space)
    except filelock.Timeout as error:
        raise CragError("busy", "Another crag process is sleeping in this vault.", "Let it finish.") from error


def _rem(space: Workspace) -> SleepReport:
    started = time.monotonic()
    warnings = stale_warnings(space, catch_up(space))
    rows = graph_notes(space)
    extraction = extract(space, rows)
    Forest(space, rows).update()

    tree = topics.every(space.memory).values()
    tops = {topic.id for topic in tree if topic.parent is None}
    main = [topic for topic in tree if topic.parent in tops or (topic.id in tops and topic.height == 1)]
    # A large cluster with none below it is the notes that fit nowhere.
    largest = sorted(main, key=lambda topic: (topic.height == 1 and len(topic.members) > 30, -len(topic.members)))
    summaries = [summary_of([rows[path][1] for path in topic.members if path in rows]) for topic in largest[:_SHOWN]]
    return SleepReport(
        stages=["rem"],
        notes_read=extraction.notes_read,
        facts_added=extraction.facts_added,
        facts_retired=extraction.facts_retired,
        facts=facts.count(space.memory),
        clusters=sum(topic.height == 1 for topic in tree),
        summaries=len(tree),
        largest_clusters=[Cluster(summary.label, summary.notes, summary.text) for summary in summaries],
        related=topics.related_pairs(space.memory)[:_SHOWN],
        seconds=round(time.monotonic() - started, 2),
        warnings=warnings,
    )
