"""What a new statement is to an old one."""

from typing import Literal, NamedTuple

from crag_cli.language.statements import Statement
from crag_cli.notes.splice import Splice

# same: the note says it. replaces: both can't hold. extends: a further value, written into the old
# statement. beside: a further value, written after it. doubt: only a person can tell.
Bearing = Literal["same", "replaces", "extends", "beside", "doubt"]


class Verdict(NamedTuple):
    """`splices`, or for a header key `header_value`, make the old statement say the new one."""

    bearing: Bearing
    old: Statement
    closeness: float = 1.0
    reason: str = ""
    splices: tuple[Splice, ...] = ()
    header_value: str | list[str] | None = None
    topic: str = ""
    old_value: str = ""
    new_value: str = ""
