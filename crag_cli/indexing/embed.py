"""Giving vectors to the chunks that have none."""

from crag_cli.catalog import meta, vectors
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.db import transaction
from crag_cli.models.embedder import Embedder, ModelUnavailableError
from crag_cli.workspace import Workspace

_BATCH = 64


def adopt(space: Workspace, embedder: Embedder) -> None:
    """Make this the catalog's model, dropping the vectors of any other."""
    if meta.get(space.db, "model") != embedder.fingerprint:
        with transaction(space.db):
            if meta.get(space.db, "model") != embedder.fingerprint:
                vectors.remove_all(space.db)
                meta.put(space.db, "model", embedder.fingerprint)
    if meta.get(space.db, "model_settings") != _naming(space):
        meta.put(space.db, "model_settings", _naming(space))


def require_same_model(space: Workspace, embedder: Embedder) -> None:
    if not meta.get(space.db, "model"):
        adopt(space, embedder)
    if meta.get(space.db, "model") != embedder.fingerprint:
        raise ModelUnavailableError("The vectors were made by another model.", "Run `crag index` to make them anew.")


def backlog(space: Workspace) -> list[int]:
    if (state := space.catalog_state()) == space.all_embedded_at:
        return []
    waiting = vectors.pending(space.db, space.embeddable(Scope(OWNER)))
    space.all_embedded_at = None if waiting else state
    return waiting


def is_another_model_named(space: Workspace) -> bool:
    """By the settings alone. Only loading the model can show that it really differs."""
    return meta.get(space.db, "model_settings") not in ("", _naming(space))


def _naming(space: Workspace) -> str:
    settings = space.settings.embedding
    return repr((settings.backend, settings.model, settings.file, settings.window, settings.passage_prefix))


def finish(space: Workspace) -> int:
    """The whole backlog, with the model that the settings name, downloaded if need be."""
    embedder = space.embedder(download=True)
    adopt(space, embedder)
    return embed(space, embedder, backlog(space))


def embed(space: Workspace, embedder: Embedder, chunk_ids: list[int]) -> int:
    """Returns how many texts were embedded. The model runs outside the transactions."""
    from crag_cli.catalog.matrix import pack

    embedded = 0
    for start in range(0, len(chunk_ids), _BATCH):
        space.progress("Embedding", start, len(chunk_ids))
        gists = vectors.gists(space.db, chunk_ids[start : start + _BATCH])
        made = zip(gists, embedder.passages(list(gists.values())), strict=True)
        with transaction(space.db):
            require_same_model(space, embedder)
            vectors.add(space.db, [(gist_hash, len(windows), pack(windows)) for gist_hash, windows in made])
        embedded += len(gists)
    space.progress("Embedding", len(chunk_ids), len(chunk_ids))
    return embedded
