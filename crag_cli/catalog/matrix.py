"""The catalog's vectors in memory, scored with numpy."""

from __future__ import annotations

from collections.abc import Collection
from sqlite3 import Connection
from typing import TYPE_CHECKING

import numpy as np

from crag_cli.catalog import chunks, vectors

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from crag_cli.models.embedder import Vectors


def pack(windows: Vectors) -> bytes:
    scale = 127 / np.abs(windows).max(axis=1, keepdims=True)
    return bytes(np.rint(windows * scale).astype(np.int8).tobytes())


def unpacked(data: bytes, count: int) -> Vectors:
    """`count` unit vectors."""
    rows = np.frombuffer(data, dtype=np.int8).reshape(count, -1 if count else 0).astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


class Matrix:
    """One row per window, grouped by note."""

    def __init__(self, db: Connection) -> None:
        stored = vectors.of_chunks(db)
        self._chunk_ids = np.repeat([row[0] for row in stored], [row[1] for row in stored]).astype(np.int64)
        self._rows = unpacked(b"".join(row[2] for row in stored), len(self._chunk_ids))
        self._is_history = np.isin(self._chunk_ids, list(chunks.history_ids(db)))
        owners = self._chunk_ids >> chunks.ID_BITS
        self._starts = np.flatnonzero(np.diff(owners, prepend=-1))
        self._note_ids = owners[self._starts]

    def nearest(
        self, query: Vectors, allowed: Collection[int] | None, limit: int, history_factor: float
    ) -> list[tuple[int, float]]:
        """The best chunk of each of the nearest notes, with its cosine."""
        if not len(self._starts):
            return []
        scores = self._rows @ query
        scores[self._is_history] *= history_factor
        best = np.maximum.reduceat(scores, self._starts)
        places = np.arange(len(best)) if allowed is None else np.flatnonzero(np.isin(self._note_ids, list(allowed)))
        if len(places) > limit:
            places = places[best[places] >= np.partition(best[places], -limit)[-limit]]
        order = places[np.argsort(-best[places], kind="stable")]
        ends = np.append(self._starts[1:], len(scores))
        rows = [
            start + (scores[start:end].argmax() if end - start > 1 else 0)
            for start, end in zip(self._starts[order[:limit]].tolist(), ends[order[:limit]].tolist(), strict=True)
        ]
        return [(int(self._chunk_ids[row]), float(scores[row])) for row in rows]

    def cosines(self, query: Vectors, note_ids: Collection[int]) -> dict[int, float]:
        """Of the nearest window of each of these notes that has any."""
        ends = np.append(self._starts[1:], len(self._rows))
        places = np.flatnonzero(np.isin(self._note_ids, list(note_ids)))
        return {int(self._note_ids[n]): float((self._rows[self._starts[n] : ends[n]] @ query).max()) for n in places}

    def windows(self) -> tuple[Vectors, NDArray[np.int64]]:
        """Every row, and the id of its note."""
        return self._rows, self._chunk_ids >> chunks.ID_BITS

    def centre(self, note_id: int) -> Vectors | None:
        """The mean direction of a note's windows."""
        first, last = np.searchsorted(self._chunk_ids, [chunks.id_range(note_id)[0], chunks.id_range(note_id + 1)[0]])
        total = self._rows[first:last].sum(axis=0)
        return total / np.linalg.norm(total) if last > first else None
