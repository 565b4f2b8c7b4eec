"""A note's text, addressed by line or by offset."""

import re
from bisect import bisect_right

# The line breaks of markdown. str.splitlines() also breaks at form feeds and U+2028, and miscounts.
LINE_BREAK = re.compile(r"\r\n|\r|\n")
_NOT_A_BREAK = re.compile(r"[^\r\n]+")


class Source:
    """Lines count from 1, and offsets are characters from the start of the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0, *(match.end() for match in LINE_BREAK.finditer(text))]
        self.line_count = len(self._starts) - (self._starts[-1] == len(text))

    @property
    def newline(self) -> str:
        """The line ending that new lines should have."""
        first = LINE_BREAK.search(self.text)
        return first.group() if first else "\n"

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def start(self, line: int) -> int:
        return self._starts[line - 1] if line <= len(self._starts) else len(self.text)

    def end(self, line: int) -> int:
        """Where a line's text ends, before its line break."""
        return self.start(line) + len(self.lines(line, line).rstrip("\r\n"))

    def lines(self, first: int, last: int) -> str:
        """These lines, with their line breaks."""
        return self.text[self.start(first) : self.start(last + 1)]


def blank(text: str) -> str:
    """Spaces in place of everything but line breaks, so that offsets and lines stay as they are."""
    return _NOT_A_BREAK.sub(lambda match: " " * len(match.group()), text)
