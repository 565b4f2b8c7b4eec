"""The default embedder: a sentence encoder in ONNX, mean-pooled."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime

from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.settings import Embedding

if TYPE_CHECKING:
    from crag_cli.models.embedder import Vectors


class OnnxEmbedder:
    """Runs one window at a time on each core. A quantised model's output depends on the rest of its
    batch, so this keeps a text's vector the same on every run, and it is no slower."""

    def __init__(self, weights: Path, tokenizer: Path, settings: Embedding, *, for_passages: bool = False) -> None:
        self._weights = weights
        self._sessions: dict[bool, onnxruntime.InferenceSession] = {}
        # onnxruntime lets other threads run while it loads.
        beside = Thread(target=self._preload, args=[for_passages])
        beside.start()
        from tokenizers import Tokenizer

        with _loading(weights):
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        model = f"{_digest(weights)}:{_digest(tokenizer)}"
        beside.join()
        self._inputs = [given.name for given in self._session(for_passages).get_inputs()]
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._opening, self._closing = self._special_tokens()
        self._query_prefix = settings.query_prefix
        self._prefix = self._tokens(settings.passage_prefix)[: settings.window // 4]
        self._room = settings.window - len(self._prefix) - len(self._opening) - len(self._closing)
        self.fingerprint = f"onnx:{model}:{settings.window}{settings.passage_prefix}"

    def passages(self, texts: Sequence[str]) -> list[Vectors]:
        from concurrent.futures import ThreadPoolExecutor

        self._session(for_passages=True)  # before the workers could each load it
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        with ThreadPoolExecutor(min(cores or 1, 8)) as workers:
            return list(workers.map(self._passage, texts))

    def query(self, text: str) -> Vectors:
        return self._run(self._tokens(self._query_prefix + text)[: self._room], for_passages=False)

    def windows(self, text: str) -> list[list[int]]:
        """Token ids in even windows that leave nothing out, each led by the text's first line."""
        first_line, _, rest = text.partition("\n")
        tokens = self._tokens(first_line)
        context, body = tokens[: self._room // 4], tokens[self._room // 4 :] + self._tokens(rest)
        count = max(1, math.ceil(len(body) / (self._room - len(context))))
        size = math.ceil(len(body) / count)
        return [context + body[n * size : (n + 1) * size] for n in range(count)]

    def _passage(self, text: str) -> Vectors:
        return np.stack([self._run(self._prefix + window, for_passages=True) for window in self.windows(text)])

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        sample = self._tokenizer.encode("a")
        ordinary = [n for n, special in enumerate(sample.special_tokens_mask) if not special]
        return sample.ids[: ordinary[0]], sample.ids[ordinary[-1] + 1 :]

    def _preload(self, for_passages: bool) -> None:
        with suppress(ModelUnavailableError):  # raised again when the session is asked for
            self._session(for_passages)

    def _session(self, for_passages: bool) -> onnxruntime.InferenceSession:
        """Optimising the model takes longer than a query would gain from it."""
        if for_passages not in self._sessions:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.log_severity_level = 4
            if not for_passages:
                options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            with _loading(self._weights):
                session = onnxruntime.InferenceSession(str(self._weights), options, ["CPUExecutionProvider"])
            self._sessions[for_passages] = session
        return self._sessions[for_passages]

    def _run(self, tokens: list[int], *, for_passages: bool) -> Vectors:
        session = self._session(for_passages)
        ids = np.array([self._opening + tokens + self._closing], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        try:
            output = session.run(None, {name: given[name] for name in self._inputs})[0][0]
        except Exception as error:
            hint = "Check that embedding.model is a sentence encoder, and that it reads embedding.window tokens."
            raise ModelUnavailableError(f"The embedding model failed: {error}", hint) from error
        pooled = output.mean(axis=0) if output.ndim == 2 else output
        return np.asarray(pooled / np.linalg.norm(pooled), dtype=np.float32)


@contextmanager
def _loading(weights: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # both libraries raise bare Exceptions
        hint = "Delete it and tokenizer.json, then run `crag index` to download them again."
        raise ModelUnavailableError(f"The embedding model {weights} can't be loaded: {error}", hint) from error


def _digest(path: Path) -> str:
    """A hash of the size and of 16 spread samples: hashing a whole model would slow every search."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for part in range(16):
            file.seek(size * part // 16)
            digest.update(file.read(65536))
    return digest.hexdigest()[:16]
