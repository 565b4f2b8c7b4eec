"""Cutting a text into windows for a model that takes text, and putting its vectors back together."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from crag_cli.models.embedder import Vectors


def windows(text: str, room: int, token_starts: Callable[[str], list[int]]) -> list[str]:
    """Even windows of `room` tokens that leave nothing out, each led by the text's first line."""
    starts = token_starts(text)
    if len(starts) <= room:
        return [text]
    first_line = len(text.partition("\n")[0])
    lead = min(sum(start < first_line for start in starts), room // 4)
    count = math.ceil((len(starts) - lead) / (room - lead))
    cuts = [*starts[lead :: math.ceil((len(starts) - lead) / count)], len(text)]
    return [f"{text[: cuts[0]]} {text[start:end]}".strip() for start, end in pairwise(cuts)]


def by_text(pieces: Sequence[Sequence[str]], encode: Callable[[list[str]], Vectors]) -> list[Vectors]:
    if not pieces:
        return []
    rows = encode([window for own in pieces for window in own])
    return np.split(rows, np.cumsum([len(own) for own in pieces])[:-1])
