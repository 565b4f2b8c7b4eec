"""The quick and the deep stage of one search, each on the engine that serves it."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import TYPE_CHECKING

from crag_cli.catalog import chunks, notes
from crag_cli.catalog.scope import Scope
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.recall import streams
from crag_cli.recall.map_stream import mapped
from crag_cli.recall.meaning import Meaning
from crag_cli.recall.query import Query
from crag_cli.recall.results import StreamExplanation
from crag_cli.recall.streams import Stream
from crag_cli.recall.terms import Terms
from crag_cli.settings import Search
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    from crag_cli.models.embedder import Vectors
    from crag_cli.recall.hop import Likeness


class Run:
    """The streams of one search, and how long each took."""

    def __init__(self, settings: Search, has_slept: bool, skipped: list[str]) -> None:
        self.skipped = skipped
        self.warnings: list[str] = []
        self.vector: bytes | None = None
        self.model = ""
        self.settings = settings
        self.has_slept = has_slept
        self.likeness: Likeness | None = None
        self.streams: dict[str, Stream] = {}
        self.timings: list[StreamExplanation] = []

    def add(self, name: str, stage: str, stream: Callable[[], Stream]) -> None:
        if name in self.skipped:
            return
        started = time.perf_counter()
        self.streams[name] = found = stream()
        took = round((time.perf_counter() - started) * 1000, 1)
        self.timings.append(StreamExplanation(name, stage, getattr(self.settings.weights, name), len(found), took))


def quick_stage(space: Workspace, scope: Scope, terms: Terms, run: Run) -> None:
    def keyword() -> Stream:
        pool = scope
        if "keyword" in space.mirrors:
            from crag_cli.recall.mirrored import keyword_pool

            pool = keyword_pool(space, scope, terms, run.settings.candidates, run.warnings)
        return streams.keyword(space.db, pool, terms, run.settings)

    run.add("keyword", "quick", keyword)
    run.add("names", "quick", lambda: streams.named(space.db, scope, terms))
    run.add("map", "quick", lambda: mapped(space, scope, terms, has_slept=run.has_slept))


def deep_stage(space: Workspace, scope: Scope, query: Query, meaning: Meaning, run: Run) -> None:
    embedder = meaning.embedder()
    run.warnings += meaning.warnings
    if not embedder:
        return

    def semantic() -> Stream:
        from crag_cli.catalog.matrix import pack

        vector = embedder.query(query.text)
        run.vector, run.model = pack(vector[None]), embedder.fingerprint
        found = streams.semantic(_nearest(space, scope, vector, run), run.settings)
        # A note that waits for its vectors must not lose to those that have theirs.
        waiting = set(map(chunks.note_of, meaning.unembedded)) - found.keys()
        return found | {n: m._replace(raw=0) for n, m in run.streams.get("keyword", {}).items() if n in waiting}

    rest_of = cache(embedder.query)

    def likeness(text: str, note_ids: Collection[int]) -> Mapping[int, float]:
        try:
            return space.matrix().cosines(rest_of(text), note_ids)
        except ModelUnavailableError:
            return {}

    try:
        run.add("semantic", "deep", semantic)
        run.likeness = likeness
    except ModelUnavailableError as error:
        run.warnings.append(f"Searching by keyword only. {error}")


def _nearest(space: Workspace, scope: Scope, vector: Vectors, run: Run) -> list[tuple[int, float]]:
    limit = run.settings.candidates + 1
    if "semantic" in space.mirrors:
        from crag_cli.recall.mirrored import nearest

        if (found := nearest(space, scope, vector, limit, run.warnings)) is not None:
            return found
    return space.matrix().nearest(vector, notes.allowed_ids(space.db, scope), limit, run.settings.sink)
