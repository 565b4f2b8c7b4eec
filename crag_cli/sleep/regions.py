"""Reducing the chunks' vectors by PCA and clustering them, so that a chunk is compared only with its region."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from crag_cli.catalog import meta, regions
from crag_cli.db import transaction
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from crag_cli.models.embedder import Vectors

_DIMENSIONS = 48
_REGION = 300
_MOST_REGIONS = 2048
_SAMPLE = 12_000
_ROUNDS = 12
# A window near a border has its neighbours on both sides.
_PROBES = 2
_NEIGHBOURS = 6
_BLOCK = 2048


class Clusters:
    """They are fitted again when the model changes, or the vault has doubled or halved."""

    def __init__(self, space: Workspace) -> None:
        self._rows, self._notes = space.matrix().windows()
        stored, model = regions.get(space.db), meta.get(space.db, "model")
        if not (stored and stored.model == model and stored.fitted_on / 2 < len(self._rows) < stored.fitted_on * 2):
            stored = _fitted(self._rows, model)
            with transaction(space.db):
                regions.put(space.db, stored)
        basis = np.frombuffer(stored.basis, np.float32).reshape(stored.dimensions + 1, -1)
        centres = np.frombuffer(stored.centres, np.float32).reshape(-1, stored.dimensions)
        self.count = len(centres)
        self._nearest = _nearest(self._rows @ basis[1:].T - basis[0] @ basis[1:].T, centres, _PROBES)

    def alike(self, note_ids: list[int], least: float) -> Iterator[tuple[int, int, float]]:
        """Each of these notes with others that have a window as close as `least` to one of its own."""
        asked = np.flatnonzero(np.isin(self._notes, note_ids))
        for region in np.unique(self._nearest[asked]):
            members = np.flatnonzero(self._nearest[:, 0] == region)[: _REGION * 20]
            if not len(members):
                continue
            visitors = asked[(self._nearest[asked] == region).any(axis=1)]
            for block in np.array_split(visitors, len(visitors) // _BLOCK + 1):
                cosines = self._rows[block] @ self._rows[members].T
                cosines[self._notes[block, None] == self._notes[members]] = 0
                for row in np.flatnonzero(cosines.max(axis=1) >= least):
                    for column in np.argsort(-cosines[row])[:_NEIGHBOURS]:
                        if (cosine := float(cosines[row, column])) >= least:
                            yield int(self._notes[block[row]]), int(self._notes[members[column]]), cosine


def _fitted(rows: Vectors, model: str) -> regions.Regions:
    chance = np.random.default_rng(0)
    sample = rows[chance.permutation(len(rows))[:_SAMPLE]]
    mean = sample.mean(axis=0)
    sample = sample - mean
    components = np.linalg.eigh(sample.T @ sample)[1].T[::-1][:_DIMENSIONS]
    points = sample @ components.T
    centres = points[: min(len(rows) // _REGION + 1, _MOST_REGIONS)].copy()
    for _ in range(_ROUNDS):  # k-means
        home = _nearest(points, centres, 1)[:, 0]
        totals, sizes = np.zeros_like(centres), np.bincount(home, minlength=len(centres))
        np.add.at(totals, home, points)
        centres[sizes > 0] = totals[sizes > 0] / sizes[sizes > 0, None]
    basis = np.vstack([mean, components]).astype(np.float32)
    return regions.Regions(model, len(rows), len(components), basis.tobytes(), centres.astype(np.float32).tobytes())


def _nearest(points: Vectors, centres: Vectors, count: int) -> NDArray[np.intp]:
    lengths = (centres**2).sum(axis=1)
    blocks = (points[start : start + _BLOCK] for start in range(0, len(points), _BLOCK))
    return np.vstack([np.argsort(lengths - 2 * block @ centres.T, axis=1)[:, :count].copy() for block in blocks])
