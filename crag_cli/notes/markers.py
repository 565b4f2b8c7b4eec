"""The region of a folder's _index.md that crag generates, between two marker comments."""

import re

from crag_cli.notes.source import blank

LISTING = "_index.md"
BEGIN = "<!-- crag:index:begin -->"
END = "<!-- crag:index:end -->"

_MARKER = re.compile(rf"(?<![^\r\n])({BEGIN}|{END})[ \t]*(?![^\r\n])")


class DamagedMarkersError(ValueError):
    """The markers are not one pair in order, so it is unknown which text is the person's."""


def is_listing(path: str) -> bool:
    return path.rpartition("/")[2] == LISTING


def listing_of(folder: str) -> str:
    return f"{folder}/{LISTING}".lstrip("/")


def generated_region(text: str) -> tuple[int, int] | None:
    """Where the markers and all between them are."""
    found = list(_MARKER.finditer(text))
    if not found:
        return None
    if [marker[1] for marker in found] != [BEGIN, END]:
        raise DamagedMarkersError
    return found[0].start(), found[1].end(1)


def hand_written(text: str) -> str:
    """The text with its generated region blanked out."""
    found = list(_MARKER.finditer(text))
    if not found:
        return text
    start = found[0].start() if found[0][1] == BEGIN else 0
    end = found[-1].end() if found[-1][1] == END else len(text)
    return text[:start] + blank(text[start:end]) + text[end:]
