"""Meilisearch as the keyword engine. It uses only what versions from 1.5 on have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from crag_cli.engines.documents import Conditions, Document, facet
from crag_cli.engines.mirror import SEARCH_SECONDS, WRITE_SECONDS, Asked, Found, Mirror
from crag_cli.language.lexicon import stem
from crag_cli.notes.words import identifier_parts, words

if TYPE_CHECKING:
    from meilisearch import Client
    from meilisearch.index import Index

_SETTINGS = {
    "searchableAttributes": ["title", "stems", "text"],
    "filterableAttributes": ["date", "facets", "trust_level"],
}
# It reads ten words, and drops them from the end but never the first. So it is asked several times.
_WORDS, _QUERIES = 10, 4
_MOST_HITS = 1000
_TASK_MINUTES = 10


class Meili(Mirror):
    title, stream, key_variable = "Meilisearch", "keyword", "CRAG_MEILISEARCH_KEY"

    def count(self) -> int | None:
        with self.explained():
            try:
                stats = self._client(SEARCH_SECONDS).http.get(f"indexes/{self.name}/stats")
            except Exception as error:
                if getattr(error, "code", "") == "index_not_found":
                    return None
                raise
            return int(stats["numberOfDocuments"])

    def prepare(self, vector_size: int, *, anew: bool) -> None:
        is_there = self.count() is not None
        with self.explained():
            client, index = self._client(WRITE_SECONDS), self._index(WRITE_SECONDS)
            if not is_there:
                self._wait(client.create_index(self.name, {"primaryKey": "id"}), tolerated="index_already_exists")
            elif anew:
                self._wait(index.delete_all_documents())
            held = client.http.get(f"indexes/{self.name}/settings")
            if any(sorted(map(str, held[name])) != sorted(wanted) for name, wanted in _SETTINGS.items()):
                self._wait(index.update_settings(dict(_SETTINGS)))

    def replace(self, paths: Sequence[str], documents: Sequence[Document]) -> None:
        with self.explained():
            index = self._index(WRITE_SECONDS)
            tasks = [index.delete_documents(filter=f"facets IN {[facet('note', path) for path in paths]}")]
            if documents:
                tasks.append(index.add_documents([_held(one) for one in documents], "id"))
            for task in tasks:
                self._wait(task)

    def remove(self, ids: Sequence[str | int]) -> None:
        with self.explained():
            http = self._client(WRITE_SECONDS).http
            self._wait_for(http.post(f"indexes/{self.name}/documents/delete-batch", list(map(str, ids)))["taskUid"])

    def versions(self) -> dict[str | int, str]:
        found: dict[str | int, str] = {}
        with self.explained():
            index = self._index(WRITE_SECONDS)
            while page := index.get_documents(
                {"fields": ["id", "version"], "offset": len(found), "limit": 5000}
            ).results:
                found |= {one.id: getattr(one, "version", "") for one in page}
        return found

    def search(self, asked: Asked, conditions: Conditions, limit: int) -> list[Found]:
        stems = list(dict.fromkeys(map(stem, asked.words)))
        options = {
            "limit": min(limit * 2, _MOST_HITS),
            "filter": _filter(conditions),
            "attributesToRetrieve": ["path", "chunk", "version"],
        }
        with self.explained():
            index = self._index(SEARCH_SECONDS)
            queries = [" ".join(stems[start : start + _WORDS]) + " " for start in range(min(_QUERIES, len(stems)))]
            hits = [hit for query in queries for hit in index.search(query, options)["hits"]]
            return [Found(hit["path"], hit["chunk"], hit["version"], 0) for hit in hits]

    def close(self) -> None:
        """Its client keeps no connection."""

    def _client(self, timeout: int) -> Client:
        from meilisearch import Client

        return Client(self.url, self.key or None, timeout)

    def _index(self, timeout: int) -> Index:
        return self._client(timeout).index(self.name)

    def _wait(self, task: Any, tolerated: str = "") -> None:
        self._wait_for(task.task_uid, tolerated)

    def _wait_for(self, uid: int, tolerated: str = "") -> None:
        """The client doesn't raise for a task that failed."""
        task = self._client(WRITE_SECONDS).wait_for_task(uid, _TASK_MINUTES * 60_000, 20)
        error = task.error or {}
        if task.status != "succeeded" and error.get("code") != tolerated:
            raise RuntimeError(error.get("message", task.status))


def _held(document: Document) -> dict[str, object]:
    """It has no stemmer, so it gets the stems too."""
    text = document.row.text
    said = words(" ".join([document.title, document.row.heading, text, *identifier_parts(text), document.names]))
    stems = " ".join(map(stem, said))
    return {"id": document.id, "title": document.title, "text": text, "stems": stems, **document.payload()}


def _filter(conditions: Conditions) -> list[str]:
    clauses = [f"facets = '{one}'" for one in conditions.facets]
    clauses += [f"NOT facets = '{one}'" for one in conditions.excluded]
    if conditions.clearance is not None:
        clauses.append(f"trust_level <= {conditions.clearance}")
    if conditions.since is not None:
        clauses.append(f"date >= {conditions.since:f}")
    return clauses
