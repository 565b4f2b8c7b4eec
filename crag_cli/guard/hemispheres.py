"""A note's hemisphere and category, and the trust level that it takes to read it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from crag_cli.catalog.scope import OWNER
from crag_cli.notes.fields import unlinked, values_of
from crag_cli.notes.resolve import folder_of
from crag_cli.notes.words import fold
from crag_cli.settings import HEMISPHERES

if TYPE_CHECKING:
    from crag_cli.notes.note import Note


class Place(NamedTuple):
    hemisphere: str | None
    category: str | None

    @property
    def trust_level(self) -> int:
        """The level of a note here that names none."""
        return 2 if self.hemisphere == "life" else 1


def place_of_folder(folder: str, mapped: Mapping[str, str]) -> Place:
    """The deepest folder that is mapped to a hemisphere, or named after one, decides."""
    roots = {name: name for name in HEMISPHERES}
    roots |= {fold(name.replace("\\", "/").removeprefix("./").strip("/")): to for name, to in mapped.items()}
    parts = folder.split("/") if folder else []
    for depth in range(len(parts), -1, -1):
        if hemisphere := roots.get(fold("/".join(parts[:depth])) or "."):
            return Place(hemisphere, parts[depth] if depth < len(parts) else None)
    return Place(None, None)


def place_of_path(path: str, mapped: Mapping[str, str]) -> Place:
    return place_of_folder(folder_of(path), mapped)


def in_kernel_folder(path: str) -> bool:
    """Whatever the settings map that folder to."""
    return fold(path).startswith("kernel/")


def place_of(note: Note, mapped: Mapping[str, str]) -> Place:
    """The path decides, then the header. `hemisphere: life` always holds."""
    by_path = place_of_path(note.path, mapped)
    claimed = [fold(unlinked(value)) for value in values_of(note.fields, "hemisphere")]
    if "life" in claimed or re.search(r"hemisphere\W+life\b", _broken_header(note), re.IGNORECASE):
        hemisphere: str | None = "life"
    else:
        hemisphere = by_path.hemisphere or next((name for name in claimed if name in HEMISPHERES), None)
    return Place(hemisphere, by_path.category or unlinked(note.value("category")) or None)


def trust_level_of(note: Note, place: Place) -> int:
    """A level that can't be read hides the note from every agent."""
    if "trust_level" in _broken_header(note).lower():
        return OWNER
    given = [field.value for field in note.fields if field.of_note and fold(field.key) == "trust_level"]
    return max((int(str(v)) if v in ("1", "2", "3") else OWNER for v in given), default=place.trust_level)


def _broken_header(note: Note) -> str:
    header = note.header
    return note.source.text[header.start : header.end] if header and header.broken else ""
