"""What can be asked of the write path. A review stores one as JSON, so names and fields here only ever grow."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal, get_args


@dataclass(frozen=True)
class New:
    path: str
    body: str = ""
    type: str | None = None
    title: str | None = None
    tags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Merge:
    """`answer` settles a question: this text replaces the statement `old`, or both stand.

    With `evidence`, the note named as `source` must still say that.
    """

    note: str
    text: str
    source: str | None = None
    confidence: float | None = None
    section: str | None = None
    create: bool = False
    answer: Literal["replace", "both"] | None = None
    old: str | None = None
    evidence: str | None = None


@dataclass(frozen=True)
class Remember:
    """`notes` has the note of each statement, once they are found: "" for a statement that has none."""

    text: str
    source: str | None = None
    confidence: float | None = None
    notes: list[str] | None = None


@dataclass(frozen=True)
class Set:
    note: str
    key: str
    value: str | list[str] | None


@dataclass(frozen=True)
class Edit:
    """`section_hash` is of the section that a queued edit was to replace."""

    note: str
    new: str
    old: str | None = None
    section: str | None = None
    append: bool = False
    create: bool = False
    section_hash: str | None = None


@dataclass(frozen=True)
class Move:
    note: str
    to: str


@dataclass(frozen=True)
class Remove:
    """`note_hash` is of the note that a queued purge was to erase."""

    note: str
    purge: bool = False
    note_hash: str | None = None


@dataclass(frozen=True)
class Undo:
    change_id: int | None = None


@dataclass(frozen=True)
class Fix:
    pass


@dataclass(frozen=True)
class Grant:
    name: str
    level: int
    reason: str = ""


@dataclass(frozen=True)
class Link:
    """The first `words` in the note's prose become the link. Without any, it is added at the end."""

    note: str
    to: str
    words: str | None = None


@dataclass(frozen=True)
class Alias:
    note: str
    name: str


@dataclass(frozen=True)
class Stamp:
    """The frontmatter hooks, for a note that was written without crag."""

    note: str
    is_new: bool = False


@dataclass(frozen=True)
class Rewrite:
    """`note_hash` is of the bytes that `text` replaces, and None for a new note."""

    note: str
    text: str
    note_hash: str | None


@dataclass(frozen=True)
class Share:
    """`path` is the note's path in the vault `to`."""

    note: str
    to: str
    path: str | None = None


@dataclass(frozen=True)
class Pull:
    """With `take`, their side of just that note replaces ours. `again` forgets the earlier pulls."""

    vault: str
    into: str | None = None
    take: str | None = None
    again: bool = False


@dataclass(frozen=True)
class LookUp:
    """Leave for this name to be sent to this address."""

    name: str
    url: str


Request = (
    Share
    | Pull
    | LookUp
    | Rewrite
    | Stamp
    | Link
    | Alias
    | New
    | Merge
    | Remember
    | Set
    | Edit
    | Move
    | Remove
    | Undo
    | Fix
    | Grant
)


def action_of(request: Request) -> str:
    return "purge" if isinstance(request, Remove) and request.purge else type(request).__name__.lower()


def to_json(request: Request) -> str:
    return json.dumps({"request": type(request).__name__, **asdict(request)})


def from_json(text: str) -> Request:
    given = json.loads(text)
    name = given.pop("request")
    request: Request = next(kind for kind in get_args(Request) if kind.__name__ == name)(**given)
    return request
