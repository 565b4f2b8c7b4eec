"""A topic's summary: the opening words of its most central notes."""

from dataclasses import dataclass

from crag_cli.catalog.notes import NoteRow

_NAMED = 3
_QUOTED = 6


@dataclass(frozen=True)
class Summary:
    label: str
    notes: int
    text: str


def summary_of(members: list[NoteRow]) -> Summary:
    """Made when it is shown, from the notes as they are, so it never quotes one that is gone or hidden."""
    label = ", ".join(list(dict.fromkeys(row.title for row in members))[:_NAMED])
    extracts = (f"{row.title}: {row.summary}" if row.summary else f"{row.title}." for row in members[:_QUOTED])
    return Summary(label, len(members), " ".join(extracts))
