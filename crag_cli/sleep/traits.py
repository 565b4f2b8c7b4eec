"""What sleep makes of a note from its path and its header."""

import re

from crag_cli.catalog.notes import NoteRow
from crag_cli.notes.words import fold


def is_a_record(path: str) -> bool:
    """Whether a note is named after a day."""
    return bool(re.search(r"(?<!\d)(?:19|20)\d\d[-_./]?[01]\d[-_./]?[0-3]\d(?!\d)", path))


def is_a_person(note: NoteRow) -> bool:
    return "person" in fold(note.type) or "people" in fold(note.path)


def is_deprecated(note: NoteRow) -> bool:
    return fold(note.status) == "deprecated"


def may_name(note: NoteRow, other: NoteRow) -> bool:
    """Whether `note` can link to the other, or quote it, and give nothing away."""
    return other.trust_level <= note.trust_level and (note.hemisphere == "life" or other.hemisphere != "life")
