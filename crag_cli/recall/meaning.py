"""Getting the model and the vectors ready for a search, or saying why they aren't."""

from __future__ import annotations

from threading import Thread
from typing import TYPE_CHECKING

from crag_cli.catalog import vectors
from crag_cli.indexing import embed
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    from crag_cli.models.embedder import Embedder


class Meaning:
    """The model loads in the background from the moment that this is made."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self.warnings: list[str] = []
        self.unembedded: list[int] = []
        self._failure: ModelUnavailableError | None = None
        self._loading = Thread(target=self._load)
        self._loading.start()

    def embedder(self) -> Embedder | None:
        """Embeds a short backlog first, and never waits on a long one."""
        space = self._space
        if "semantic" not in space.mirrors and not embed.backlog(space):
            space.matrix()  # in the time that the model still needs
        self._loading.join()
        try:
            if self._failure:
                raise self._failure
            embedder = space.embedder()
            embed.require_same_model(space, embedder)
            backlog = embed.backlog(space)
            if len(backlog) <= space.settings.embedding.catch_up_chunks:
                embed.embed(space, embedder, backlog)
                if not space.withholds_life:
                    return embedder
        except ModelUnavailableError as error:
            self.warnings.append(f"Searching by keyword only. {error}")
            return None
        self.unembedded = vectors.pending(space.db, space.scope)
        if pending := vectors.pending(space.db, space.embeddable(space.scope)):
            waiting = f"{len(pending):,} chunks aren't embedded yet, and are found by keyword only."
            self.warnings.append(f"{waiting} Run `crag index`.")
        return embedder if vectors.any_stored(space.db) else None

    def _load(self) -> None:
        try:
            self._space.embedder()
        except ModelUnavailableError as error:
            self._failure = error
        except OSError:
            pass  # raised again when the embedder is asked for
