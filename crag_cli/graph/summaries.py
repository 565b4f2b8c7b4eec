"""A topic's summary: the opening words of its most central notes, or what a language model made of those."""

from dataclasses import dataclass, replace

from crag_cli.catalog.notes import NoteRow
from crag_cli.memory import abstracts
from crag_cli.workspace import Workspace, memory_optional

_NAMED = 3
QUOTED = 6


@dataclass(frozen=True)
class Summary:
    label: str
    notes: int
    text: str


def summary_of(members: list[NoteRow]) -> Summary:
    """Made when it is shown, from the notes as they are, so it never quotes one that is gone or hidden."""
    label = ", ".join(list(dict.fromkeys(row.title for row in members))[:_NAMED])
    extracts = (f"{row.title}: {row.summary}" if row.summary else row.title for row in members[:QUOTED])
    return Summary(label, len(members), " ".join(said if said[-1:] in ".!?…。" else f"{said}." for said in extracts))


def best_summary(space: Workspace, members: list[NoteRow]) -> Summary:
    summary = summary_of(members)
    with memory_optional():
        return replace(summary, text=abstracts.get(space.memory, summary.text) or summary.text)
    return summary
