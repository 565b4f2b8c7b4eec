"""Qdrant as the vector engine: a server, or the client's local mode in a folder."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from crag_cli import settings
from crag_cli.engines.documents import Conditions, Document, facet
from crag_cli.engines.mirror import SEARCH_SECONDS, WRITE_SECONDS, Asked, Found, Mirror, MirrorError

if TYPE_CHECKING:
    from qdrant_client import QdrantClient, models

_POINTS_A_NOTE = 4
_POINTS_A_CALL = 500


class Qdrant(Mirror):
    title, stream, key_variable = "Qdrant", "semantic", "CRAG_QDRANT_KEY"

    def __init__(self, place: str | Path, name: str, answer_seconds: float, layout: settings.Qdrant) -> None:
        super().__init__(str(place), name, answer_seconds)
        self._folder = place if isinstance(place, Path) else None
        self._layout = layout
        if self._folder:
            self.remedy = "Delete that folder, then run `crag index`."
        self._clients: dict[int, QdrantClient] = {}
        self.form = f"{layout.shards} shards, {layout.replicas} replicas"

    def greet(self, patience: float = 1) -> None:
        if not self._folder:
            super().greet(patience)

    def count(self) -> int | None:
        with self.explained():
            client = self._client(SEARCH_SECONDS)
            return client.count(self.name).count if client.collection_exists(self.name) else None

    def prepare(self, vector_size: int, *, anew: bool) -> None:
        from qdrant_client import models

        with self.explained():
            client = self._client(WRITE_SECONDS)
            if client.collection_exists(self.name):
                if not anew and self._vector_size(client) == vector_size:
                    return
                client.delete_collection(self.name)
            client.create_collection(
                self.name,
                models.VectorParams(size=vector_size, distance=models.Distance.COSINE),
                shard_number=self._layout.shards,
                replication_factor=self._layout.replicas,
            )
            if self._folder:  # the local mode has no payload indexes
                return
            kinds = models.PayloadSchemaType
            indexed = {"facets": kinds.KEYWORD, "trust_level": kinds.INTEGER, "date": kinds.FLOAT}
            for name, kind in indexed.items():
                client.create_payload_index(self.name, name, kind)

    def replace(self, paths: Sequence[str], documents: Sequence[Document]) -> None:
        from qdrant_client import models

        of_notes = models.FieldCondition(key="facets", match=models.MatchAny(any=[facet("note", p) for p in paths]))
        with self.explained():
            client = self._client(WRITE_SECONDS)
            client.delete(self.name, models.Filter(must=[of_notes]), wait=True)
            for start in range(0, len(documents), _POINTS_A_CALL):
                points = [
                    models.PointStruct(
                        id=one.id, vector=[*map(float, memoryview(one.vector).cast("b"))], payload=one.payload()
                    )
                    for one in documents[start : start + _POINTS_A_CALL]
                ]
                client.upsert(self.name, points, wait=True)

    def remove(self, ids: Sequence[str | int]) -> None:
        with self.explained():
            self._client(WRITE_SECONDS).delete(self.name, [*ids], wait=True)

    def versions(self) -> dict[str | int, str]:
        found: dict[str | int, str] = {}
        offset = None
        with self.explained():
            while True:
                page, offset = self._client(WRITE_SECONDS).scroll(
                    self.name, None, 5000, offset=offset, with_payload=["version"]
                )
                found |= {
                    p.id if isinstance(p.id, int) else str(p.id): (p.payload or {}).get("version", "") for p in page
                }
                if offset is None:
                    return found

    def search(self, asked: Asked, conditions: Conditions, limit: int) -> list[Found]:
        with self.explained():
            reply = self._client(SEARCH_SECONDS).query_points(
                self.name,
                None if asked.vector is None else asked.vector.tolist(),
                query_filter=_filter(conditions),
                limit=limit * _POINTS_A_NOTE,
                with_payload=["path", "chunk", "version"],
            )
            return [Found(**(point.payload or {}), score=point.score) for point in reply.points]

    def close(self) -> None:
        while self._clients:
            self._clients.popitem()[1].close()

    def _vector_size(self, client: QdrantClient) -> int:
        return getattr(client.get_collection(self.name).config.params.vectors, "size", 0)

    def _client(self, timeout: int) -> QdrantClient:
        import warnings

        from qdrant_client import QdrantClient

        warnings.filterwarnings("ignore", "Local mode is not recommended|Api key is used with an insecure")
        timeout = 0 if self._folder else timeout
        if timeout not in self._clients:
            try:
                if self._folder:
                    client = QdrantClient(path=self.url, force_disable_check_same_thread=True)
                else:
                    client = QdrantClient(
                        url=self.url, port=None, api_key=self.key or None, timeout=timeout, check_compatibility=False
                    )
            except RuntimeError as error:
                hint = "A folder serves one process at a time. Give a server's address to share it."
                raise MirrorError(f"Qdrant's folder {self.address} is in use.", hint) from error
            self._clients[timeout] = client
        return self._clients[timeout]


def _filter(conditions: Conditions) -> models.Filter | None:
    from qdrant_client.models import Condition, FieldCondition, Filter, MatchValue, Range

    def having(facets: list[str]) -> list[Condition]:
        return [FieldCondition(key="facets", match=MatchValue(value=one)) for one in facets]

    must = having(conditions.facets)
    if conditions.clearance is not None:
        must.append(FieldCondition(key="trust_level", range=Range(lte=conditions.clearance)))
    if conditions.since is not None:
        must.append(FieldCondition(key="date", range=Range(gte=conditions.since)))
    return Filter(must=must, must_not=having(conditions.excluded)) if must or conditions.excluded else None
