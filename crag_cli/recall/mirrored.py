"""Asking a mirror for a stream. It only proposes: each hit is checked against the catalog, and shown from there."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crag_cli.catalog import chunks, notes
from crag_cli.catalog.scope import Scope
from crag_cli.engines.documents import conditions_of, version_of
from crag_cli.engines.mirror import Asked, MirrorError
from crag_cli.indexing import mirrors
from crag_cli.recall.results import FELL_BACK
from crag_cli.recall.terms import Terms
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    from crag_cli.models.embedder import Vectors


def keyword_pool(space: Workspace, scope: Scope, terms: Terms, limit: int, warnings: list[str]) -> Scope:
    """The scope narrowed to what Meilisearch finds, for the catalog's BM25 to score. It has no such score itself."""
    known = sorted((term for term in terms.weights if terms.holders(term)), key=terms.rarity, reverse=True)
    if not known or any(term.literal for term in known):  # symbols are beyond it
        return scope
    found = _ask(space, "keyword", scope, Asked([word for term in known for word in term.words]), limit, warnings)
    return scope._replace(among=frozenset(map(chunks.note_of, found))) if found else scope


def nearest(
    space: Workspace, scope: Scope, vector: Vectors, limit: int, warnings: list[str]
) -> list[tuple[int, float]] | None:
    """As Matrix.nearest, or None where the catalog must answer."""
    if (found := _ask(space, "semantic", scope, Asked(vector=vector), limit, warnings)) is None:
        return None
    for chunk_id in chunks.history_ids(space.db) & found.keys():
        found[chunk_id] *= space.settings.search.sink
    best: dict[int, tuple[int, float]] = {}
    for chunk_id, cosine in sorted(found.items(), key=lambda item: -item[1]):
        best.setdefault(chunks.note_of(chunk_id), (chunk_id, cosine))
    return list(best.values())[:limit]


def _ask(
    space: Workspace, stream: str, scope: Scope, asked: Asked, limit: int, warnings: list[str]
) -> dict[int, float] | None:
    """By chunk. Quoted phrases have narrowed the scope in the catalog already, which then goes on by itself."""
    mirror = space.mirrors[stream]
    if scope.among is not None:
        return None
    try:
        mirror.greet()
        mirrors.check(space, mirror)
        if lag := mirrors.behind(space, mirror):
            if lag > space.settings.engines.catch_up_notes or space.read_only:
                raise MirrorError(f"{mirror.title} is not up to date.", "Run `crag index`.")
            mirrors.fill(space, mirror, patient=False)
        found = mirror.search(asked, conditions_of(scope), limit)
    except MirrorError as error:
        warnings.append(f"{error.message} {FELL_BACK}. {error.hint}")
        return None
    rows = notes.with_ids(space.db, scope, notes.ids_at(space.db, scope, list({str(one.path) for one in found})))
    current = {(row.path, version_of(space.db, row)): note_id for note_id, row in rows.items()}
    scores: dict[int, float] = {}
    for one in found:
        if note_id := current.get((one.path, one.version)):
            scores.setdefault(chunks.id_range(note_id)[0] + one.chunk, one.score)
    return scores
