"""Changing a text at offsets, so that every other character stays as it is."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from crag_cli.notes.source import LINE_BREAK, Source


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """New text takes the line endings that the note has."""
    first_break = LINE_BREAK.search(text)
    newline = first_break.group() if first_break else "\n"
    parts, position = [], 0
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        if splice.start < position:
            raise ValueError("splices overlap")
        parts += [text[position : splice.start], newline.join(LINE_BREAK.split(splice.text))]
        position = splice.end
    return "".join(parts) + text[position:]


def lines_after(source: Source, line: int, text: str) -> Splice:
    """Lines straight after `line`. A note that ends without a line break still does."""
    return Splice(source.end(line), source.end(line), f"\n{text}") if line else Splice(0, 0, f"{text}\n")


def block_after(source: Source, line: int, text: str) -> Splice:
    """A block after `line`, with a blank line on each side, so that it changes the meaning of neither."""
    before = "\n" if line else ""
    after = "\n" if source.lines(line + 1, line + 1).strip() else ""
    return lines_after(source, line, before + text + after)


def last_written(source: Source, first: int, last: int) -> int:
    """The last of these lines that isn't blank, or the line before them."""
    return next((line for line in range(last, first - 1, -1) if source.lines(line, line).strip()), first - 1)


def trimmed(text: str) -> str:
    """Without blank lines around it, but with the indent of its first line."""
    return re.sub(r"\A\s*[\r\n]", "", text).rstrip()
