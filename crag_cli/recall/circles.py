"""Hits at each circle: the map's folders and clusters, a note's territory, or its passage."""

from collections import defaultdict
from dataclasses import replace

from crag_cli.catalog import chunks, notes
from crag_cli.catalog.scope import Scope
from crag_cli.graph.summaries import best_summary, summary_of
from crag_cli.memory import topics
from crag_cli.notes.markers import listing_of
from crag_cli.notes.plain import shorten
from crag_cli.notes.resolve import folder_of
from crag_cli.recall.results import Group, Hit
from crag_cli.workspace import Workspace

_MEMBERS_READ = 40
_LISTED = 12
_SUMMARY = 300


def groups(space: Workspace, scope: Scope, hits: list[Hit], *, has_slept: bool, widest: bool) -> list[Group]:
    """The folders and clusters that hold these hits, best first. `widest` takes the top of the summary tree."""
    scores: dict[str | int, list[float]] = defaultdict(list)
    for hit in hits:
        scores[folder_of(hit.path)].append(hit.score)
        if has_slept and (topic := _topic(space, hit.path, widest)):
            scores[topic.id].append(hit.score)
    # A group's best note counts most, so that a large one doesn't win by size.
    ranked = {key: sum(score / 2**rank for rank, score in enumerate(own, 1)) for key, own in scores.items()}
    found = (
        _folder(space, scope, key, score) if isinstance(key, str) else _cluster(space, scope, key, score)
        for key, score in sorted(ranked.items(), key=lambda item: -item[1])
    )
    return [group for group in found if group]


def as_map(space: Workspace, scope: Scope, found: list[Group]) -> list[Hit]:
    hits: dict[str, Hit] = {}
    for group in found:
        path = listing_of(group.path) if group.kind == "folder" else group.path
        row = notes.at(space.db, scope, path)
        hit = Hit(
            path=path,
            title=group.label,
            hemisphere=row.hemisphere if row else None,
            category=row.category if row else None,
            heading=f"{group.kind} of {group.notes:,} notes",
            line=1,
            end_line=1,
            score=group.score,
            snippet=group.summary,
        )
        hits.setdefault(path, hit)
    return list(hits.values())


def as_territory(space: Workspace, scope: Scope, hit: Hit) -> Hit:
    row, own = notes.at(space.db, scope, hit.path), chunks.of_note(space.db, notes.id_of(space.db, hit.path) or 0)
    header = (line.partition(": ") for chunk in own if chunk.part == "header" for line in chunk.text.split("\n"))
    summary = row.summary if row else ""
    fields = [(key, shorten(value, 100)) for key, _, value in header if value not in ("", summary, hit.title)]
    return replace(
        hit,
        heading="",
        line=1,
        end_line=own[-1].end_line if own else 1,
        snippet=summary,
        highlights=[],
        fields=dict(fields[:_LISTED]),
        outline=list(dict.fromkeys(chunk.heading for chunk in own if chunk.heading))[:_LISTED],
    )


def _topic(space: Workspace, path: str, widest: bool) -> topics.Topic | None:
    topic = topics.of_note(space.memory, path)
    while widest and topic and topic.parent and (above := topics.get(space.memory, topic.parent)) and above.parent:
        topic = above
    return topic


def _folder(space: Workspace, scope: Scope, folder: str, score: float) -> Group | None:
    rows = [row for row in notes.in_folder(space.db, scope, folder).values() if row.kind != "listing"]
    narrative = notes.at(space.db, scope, listing_of(folder))
    if not folder and not narrative:  # the whole of a flat vault says nothing
        return None
    summary = narrative.summary if narrative else shorten(summary_of(rows).text, _SUMMARY)
    total = notes.folders(space.db, scope._replace(folder=folder)).get(folder, 0)
    return Group("folder", folder, f"{folder or '.'}/", total, summary, round(score, 4))


def _cluster(space: Workspace, scope: Scope, topic_id: int, score: float) -> Group | None:
    topic = topics.get(space.memory, topic_id)
    members = topic.members if topic else []
    ids = notes.ids_at(space.db, scope, members)
    rows = [row for path in members[:_MEMBERS_READ] if (row := notes.at(space.db, scope, path))]
    if len(rows) < 2:
        return None
    summary = best_summary(space, rows)
    return Group("cluster", rows[0].path, summary.label, len(ids), shorten(summary.text, _SUMMARY), round(score, 4))
