"""The two ways to catch up with the disk: quickly before a read, and in full for `crag index`."""

import time
from dataclasses import dataclass

from crag_cli.catalog import chunks, fulltext, meta, notes, store, vectors
from crag_cli.indexing import embed
from crag_cli.indexing.sync import Changes, sync
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.notes.markers import is_listing
from crag_cli.notes.problems import Problem
from crag_cli.waking.retries import record_failure, record_success
from crag_cli.workspace import Workspace

# After this many changes, merging the full-text index's segments pays for itself in later searches.
_COMPACT_AFTER = 1000


@dataclass(frozen=True)
class IndexReport:
    notes: int
    chunks: int
    added: int
    updated: int
    removed: int
    embedded: int
    pending: int
    listings_written: int
    seconds: float
    problems: list[Problem]
    warnings: list[str]


def catch_up(space: Workspace) -> Changes:
    """Listings follow too, once `crag index` has written them."""
    changes = sync(space)
    if changes.paths and meta.get(space.db, "listed"):
        from crag_cli.indexing.listings import write_listings

        listed = write_listings(space, changes.scan, changes.paths)
        changes.listings = listed.written
        _retry_later(space, "listings", listed.problems)
    return changes


def stale_warnings(space: Workspace, changes: Changes) -> list[str]:
    """What a reader should know about the files that the catch-up couldn't read."""
    missed = [p for p in visible(space, changes.problems) if p.kind in ("unreadable", "too_large", "memory")]
    more = [f"{len(missed) - 3} more files can't be read. `crag check` lists them."] if len(missed) > 3 else []
    return [str(problem) for problem in missed[:3]] + more


def visible(space: Workspace, problems: list[Problem]) -> list[Problem]:
    if space.actor.is_owner:
        return problems
    return [problem for problem in problems if notes.at(space.db, space.scope, problem.path)]


def index(space: Workspace, *, with_vectors: bool, rebuild: bool) -> IndexReport:
    from crag_cli.indexing.listings import write_listings

    started = time.monotonic()
    changes = sync(space, everything=rebuild)
    if rebuild:
        store.sweep(space.db)
        changes.added, changes.updated = changes.added + changes.updated, []
    listed = write_listings(space, changes.scan)
    for task, problems in (("read", changes.missed), ("listings", listed.problems)):
        _retry_later(space, task, problems)
        if not problems:
            record_success(space, task)
    if listed.written:
        sync(space)
    if len(changes.paths) > _COMPACT_AFTER:
        fulltext.compact(space.db)
    if rebuild:
        vectors.remove_unused(space.db)
    embedded, warnings = _embed_all(space) if with_vectors else (0, [])
    warnings += _fill_mirrors(space)
    if space.read_only:
        warnings.append(f"{space.state_dir} can't be written, so this index isn't kept. Set state_dir.")
    seen = set(notes.paths(space.db, space.scope).values())

    def tally(paths: list[str]) -> int:
        return sum(not is_listing(path) and (space.actor.is_owner or path in seen) for path in paths)

    return IndexReport(
        notes=tally(list(seen)),
        chunks=chunks.count(space.db, space.scope),
        added=tally(changes.added),
        updated=tally(changes.updated),
        removed=tally(changes.removed),
        embedded=embedded,
        pending=len(vectors.pending(space.db, space.embeddable(space.scope))),
        listings_written=len(listed.written),
        seconds=round(time.monotonic() - started, 2),
        problems=visible(space, [p for p in changes.problems if p.kind not in ("style", "schema")] + listed.problems),
        warnings=warnings,
    )


def _embed_all(space: Workspace) -> tuple[int, list[str]]:
    if not chunks.count(space.db, space.scope):
        return 0, []
    try:
        vectors.forget_refusals(space.db)
        embedded = embed.finish(space)
    except ModelUnavailableError as error:
        record_failure(space, "embed", error.message, error.hint)
        return 0, [f"{error.message} Search works by keyword meanwhile. {error.hint}"]
    record_success(space, "embed")
    step = "so that part is found by keyword only. A lower embedding.window may help."
    return embedded, [
        f"The model refuses part of {path}, {step}" for path in vectors.refused(space.db, space.scope)[:10]
    ]


def _fill_mirrors(space: Workspace) -> list[str]:
    if not space.mirrors:
        return []
    from crag_cli.indexing.mirrors import fill_all

    if errors := fill_all(space, thoroughly=True)[1]:
        record_failure(space, "mirrors", errors[0].message, errors[0].hint)
    else:
        record_success(space, "mirrors")
    return [f"{error.message} Search uses index.db meanwhile. {error.hint}" for error in errors]


def _retry_later(space: Workspace, task: str, problems: list[Problem]) -> None:
    if problems:
        record_failure(space, task, str(problems[0]), "Mend that, then run `crag index`.")
