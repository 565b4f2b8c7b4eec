"""How alike a query is to remembered searches: by meaning where both have a vector, and by their words."""

from collections.abc import Sequence

from crag_cli.language.lexicon import content_stems
from crag_cli.memory.experiences import Experience


class Searches:
    def __init__(self, searches: Sequence[Experience]) -> None:
        self._searches = searches
        self._stems = [content_stems(search.key.split()) for search in searches]

    def likeness(self, key: str, vector: bytes | None, model: str) -> list[float]:
        """From 0 to 1, for each search in order."""
        own = content_stems(key.split())
        found = [
            1.0 if search.key == key else len(own & stems) / ((len(own) * len(stems)) ** 0.5 or 1)
            for search, stems in zip(self._searches, self._stems, strict=True)
        ]
        comparable = [n for n, search in enumerate(self._searches) if search.vector and search.model == model]
        if vector and comparable:
            from crag_cli.catalog.matrix import unpacked

            rows = unpacked(b"".join(self._searches[n].vector or b"" for n in comparable), len(comparable))
            for n, cosine in zip(comparable, (rows @ unpacked(vector, 1)[0]).tolist(), strict=True):
                found[n] = max(found[n], cosine)
        return found
