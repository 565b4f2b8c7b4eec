"""A model behind an OpenAI-compatible endpoint."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from crag_cli.models.addresses import key_in
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.models.endpoint import Endpoint, EndpointError
from crag_cli.models.windows import by_text, windows
from crag_cli.settings import Embedding

if TYPE_CHECKING:
    from crag_cli.models.embedder import Vectors

KEY = "CRAG_EMBEDDING_KEY"
# Someone is waiting for a search, and keywords will do.
_QUERY_SECONDS = 10
# The server's tokenizer is unknown, so this guesses on the short side.
_TOKEN = re.compile(r"[A-Za-z]{1,5}|\d{1,2}|\S")


class _RefusedError(ModelUnavailableError):
    """The endpoint works, and won't take what it was sent."""


class ServedEmbedder:
    def __init__(self, settings: Embedding, *, patient: bool) -> None:
        self._settings, key = settings, key_in(KEY)
        self._patient = Endpoint(settings.url, key, settings.timeout_seconds, settings.retries)
        self._quick = Endpoint(settings.url, key, min(settings.timeout_seconds, _QUERY_SECONDS), 0)
        self._size = 0  # any, for the first answer
        self._size = self._encode(["size"], self._patient if patient else self._quick).shape[1]
        self.fingerprint = f"served:{settings.model}:{self._size}:{settings.window}:{settings.passage_prefix}"

    def passages(self, texts: Sequence[str]) -> list[Vectors]:
        settings = self._settings

        def in_batches(pieces: list[str]) -> Vectors:
            starts = range(0, len(pieces), settings.batch)
            return np.vstack([self._encode(pieces[n : n + settings.batch], self._patient) for n in starts])

        try:
            return by_text([[settings.passage_prefix + w for w in self._windows(text)] for text in texts], in_batches)
        except _RefusedError:
            self._encode(["size"], self._patient)  # or it is not these texts that it refuses
            if len(texts) > 1:
                return [self.passages([text])[0] for text in texts]
            return [np.zeros((0, self._size), np.float32)]

    def query(self, text: str) -> Vectors:
        vector: Vectors = self._encode([self._settings.query_prefix + self._windows(text)[0]], self._quick)[0]
        return vector

    def _windows(self, text: str) -> list[str]:
        return windows(text, self._settings.window, lambda text: [token.start() for token in _TOKEN.finditer(text)])

    def _encode(self, texts: list[str], endpoint: Endpoint) -> Vectors:
        hint = "Check embedding.url and embedding.model, then run `crag index`."
        try:
            reply = endpoint.post("/embeddings", {"model": self._settings.model, "input": texts})
            items = sorted(reply["data"], key=lambda item: item.get("index", 0))
            rows = np.array([item["embedding"] for item in items], dtype=np.float32)
            lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        except EndpointError as error:
            hint = f"Put its key in {KEY}." if error.refuses_the_key else hint
            kind = _RefusedError if error.refuses_the_text else ModelUnavailableError
            raise kind(f"The embedding endpoint {error}.", hint) from None
        except (TypeError, KeyError, ValueError, AttributeError):
            raise ModelUnavailableError("The embedding endpoint's answer has no vectors.", hint) from None
        if rows.shape != (len(texts), self._size or rows.shape[1]) or not (np.isfinite(lengths) & (lengths > 0)).all():
            raise ModelUnavailableError("The embedding endpoint didn't give one sound vector for each text.", hint)
        return np.asarray(rows / lengths, dtype=np.float32)
