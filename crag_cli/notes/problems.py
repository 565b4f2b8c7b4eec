"""Something wrong with a file, worded for the person who can mend it."""

from typing import NamedTuple


class Flaw(NamedTuple):
    """What the parser finds in a text, which has no path yet."""

    line: int
    kind: str
    message: str


class Problem(NamedTuple):
    path: str
    line: int  # 0 for the file as a whole
    kind: str
    message: str

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"
