"""Any sentence-transformers model. It needs the [models] extra."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.models.windows import by_text, windows
from crag_cli.settings import Embedding

if TYPE_CHECKING:
    from crag_cli.models.embedder import Vectors

# For the special tokens, and for words that split differently at a cut.
_SPARE = 6


class TransformerEmbedder:
    def __init__(self, settings: Embedding, root: Path, *, download: bool) -> None:
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging
        except ImportError as error:
            hint = "Install it with `pip install '.[models]'` in crag's checkout."
            raise ModelUnavailableError("sentence-transformers is not installed.", hint) from error
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        folder = root / os.path.expanduser(settings.model)
        self._settings = settings
        try:
            self._model = SentenceTransformer(
                str(folder) if folder.is_dir() else settings.model,
                device=None if settings.device == "auto" else settings.device,
                local_files_only=not download,
            )
        except Exception as error:  # torch, the hub client and transformers each have their own
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            hint = "Check embedding.model and embedding.device, and run `crag index` online."
            raise ModelUnavailableError(
                f"The embedding model {settings.model} can't be loaded: {cause}.", hint
            ) from error
        length = min(settings.window, self._model.max_seq_length or settings.window)
        self._room = max(8, length - _SPARE - len(self._token_starts(settings.passage_prefix)))
        sample = b"".join(p.detach().flatten()[:64].float().cpu().numpy().tobytes() for p in self._model.parameters())
        self.fingerprint = f"torch:{hashlib.sha256(sample).hexdigest()[:16]}:{length}:{settings.passage_prefix}"

    def passages(self, texts: Sequence[str]) -> list[Vectors]:
        prefix = self._settings.passage_prefix
        return by_text(
            [[prefix + w for w in windows(text, self._room, self._token_starts)] for text in texts], self._encode
        )

    def query(self, text: str) -> Vectors:
        vector: Vectors = self._encode([self._settings.query_prefix + text])[0]
        return vector

    def _token_starts(self, text: str) -> list[int]:
        try:
            tokens = self._model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
            return [start for start, _ in tokens["offset_mapping"]]
        except (TypeError, KeyError, NotImplementedError):  # not every model's tokenizer gives offsets
            return list(range(0, len(text), 3))

    def _encode(self, texts: list[str]) -> Vectors:
        try:
            rows = self._model.encode(
                texts, batch_size=self._settings.batch, normalize_embeddings=True, show_progress_bar=False
            )
        except RuntimeError as error:
            hint = "Lower embedding.batch, or set embedding.device."
            raise ModelUnavailableError(f"The embedding model failed: {str(error)[:200]}", hint) from error
        return np.asarray(rows, dtype=np.float32)
