"""A note's sections, and finding one by its heading."""

from collections.abc import Callable
from typing import NamedTuple

from crag_cli.errors import CragError
from crag_cli.notes.blocks import Block
from crag_cli.notes.plain import plain
from crag_cli.notes.words import fold, phrase

PROGRESS_LOG = "Progress Log"


class Section(NamedTuple):
    """A heading and all under it. `trail` is the headings above it, then its own."""

    heading: str
    level: int
    line: int
    body_line: int
    end_line: int
    trail: tuple[str, ...]

    @property
    def is_history(self) -> bool:
        return any(phrase(heading) == phrase(PROGRESS_LOG) for heading in self.trail)


def read_outline(blocks: list[Block], line_count: int) -> list[Section]:
    sections: list[Section] = []
    open_ones: list[int] = []
    for block in blocks:
        if block.kind != "heading" or block.quoted:
            continue
        while open_ones and sections[open_ones[-1]].level >= block.level:
            closed = open_ones.pop()
            sections[closed] = sections[closed]._replace(end_line=block.line - 1)
        heading = plain(block.text)[:300]
        above = sections[open_ones[-1]].trail if open_ones else ()
        open_ones.append(len(sections))
        sections.append(Section(heading, block.level, block.line, block.end_line + 1, line_count, (*above, heading)))
    return sections


def find_sections(outline: list[Section], name: str) -> list[Section]:
    """The sections that `Care`, `Care#Shelves` or `Care > Shelves` names: as typed, else loosely."""
    name = name.strip().lstrip("#").strip()
    readings = [[name], name.split(" > "), name.split("#")]
    loosenings: list[Callable[[str], str]] = [str.strip, fold, phrase]
    for loosen in loosenings:
        for reading in readings:
            wanted = [loosen(part) for part in reading]
            if all(wanted) and (found := [s for s in outline if _ends_with(list(map(loosen, s.trail)), wanted)]):
                return found
    return []


def _ends_with(trail: list[str], wanted: list[str]) -> bool:
    above = iter(trail[:-1])
    return trail[-1] == wanted[-1] and all(heading in above for heading in wanted[:-1])


def no_such_heading(path: str, outline: list[Section], name: str) -> CragError:
    shown = "; ".join(section.heading for section in outline[:30]) + ("; …" if len(outline) > 30 else "")
    hint = f"Its headings are: {shown}." if outline else "It has no headings."
    return CragError("no_such_heading", f'{path} has no heading "{name}".', hint)
