"""What a search returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crag_cli.browsing.folder_map import FolderMap
    from crag_cli.graph.view import Fact

NO_GOOD_MATCH = "There is no good match"
FELL_BACK = "index.db answered in its place"


@dataclass(frozen=True)
class Contribution:
    """What one stream gave one hit: it adds `score * weight`."""

    rank: int
    score: float
    weight: float


@dataclass(frozen=True)
class HitExplanation:
    """`graph` is what the hop added to the streams' weighted mean."""

    streams: dict[str, Contribution]
    rrf: float
    factor: float
    graph: float


@dataclass(frozen=True)
class Hit:
    """`line` to `end_line` are the lines that the snippet is from. `fields` and `outline` come at circle 2.

    A search of several vaults gives each hit its `vault`.
    """

    path: str
    title: str
    hemisphere: str | None
    category: str | None
    heading: str
    line: int
    end_line: int
    score: float
    snippet: str
    via: str | None = None
    explain: HitExplanation | None = field(default=None, metadata={"json": "unless-none"})
    vault: str | None = field(default=None, metadata={"json": "unless-none"})
    fields: dict[str, str] | None = field(default=None, metadata={"json": "unless-none"})
    outline: list[str] | None = field(default=None, metadata={"json": "unless-none"})
    highlights: list[tuple[int, int]] = field(default_factory=list, metadata={"json": "never"})


@dataclass(frozen=True)
class Answer:
    """The field that a lookup asked for."""

    path: str
    line: int
    title: str
    key: str
    value: str


@dataclass(frozen=True)
class Group:
    """A folder, or a cluster with the `path` of its most central note."""

    kind: str
    path: str
    label: str
    notes: int
    summary: str
    score: float


@dataclass(frozen=True)
class StreamExplanation:
    name: str
    stage: str
    weight: float
    notes: int
    milliseconds: float


@dataclass(frozen=True)
class SearchResult:
    """`mode` is what ran. Without a `good_match`, the hits are only the nearest notes.

    `intent` is how `auto` read the query. A lookup has an `answer`, navigating a `listing`, and a synthesis
    `summaries`. `folder` is the one that the query itself named.
    """

    query: str
    mode: str
    good_match: bool
    warnings: list[str]
    facts: list[Fact]
    hits: list[Hit]
    explain: list[StreamExplanation] | None = field(default=None, metadata={"json": "unless-none"})
    intent: str | None = None
    folder: str | None = field(default=None, metadata={"json": "unless-none"})
    answer: Answer | None = field(default=None, metadata={"json": "unless-none"})
    listing: FolderMap | None = field(default=None, metadata={"json": "unless-none"})
    summaries: list[Group] | None = field(default=None, metadata={"json": "unless-none"})
    strength: float = field(default=0.0, compare=False, metadata={"json": "never"})  # comparable between vaults
