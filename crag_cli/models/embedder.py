"""What the rest of crag needs of an embedding model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from crag_cli.errors import CragError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors: TypeAlias = NDArray[np.float32]


class ModelUnavailableError(CragError):
    def __init__(self, message: str, hint: str) -> None:
        super().__init__("model_unavailable", message, hint)


class Embedder(Protocol):
    fingerprint: str
    """Differs between any two embedders whose vectors can't be compared."""

    def passages(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, one unit vector per window. A text's first line is its context in every window.

        A text that the model refuses has none.
        """

    def query(self, text: str) -> Vectors:
        """One unit vector."""
