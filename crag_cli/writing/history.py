"""`crag history`: the changes that crag has made."""

from dataclasses import dataclass
from itertools import islice

from crag_cli.browsing.lookup import find_note, inside
from crag_cli.errors import CragError
from crag_cli.memory import journal
from crag_cli.notes.resolve import Name, Namesakes, stem
from crag_cli.workspace import Workspace
from crag_cli.writing.diff import diff_of
from crag_cli.writing.plan import Touched, touched


@dataclass(frozen=True)
class PastChange:
    """`state` is done, undone, purged, or pending if it was interrupted."""

    id: int
    at: str
    by: str
    action: str
    summary: str
    state: str
    files: list[Touched]
    diff: str | None


@dataclass(frozen=True)
class History:
    changes: list[PastChange]


def history(space: Workspace, note: str | None, limit: int, with_diffs: bool) -> History:
    clearance = space.scope.clearance
    path = None if note is None else _note_with_history(space, note)
    changes = []
    for change in list(islice(journal.changes(space.memory, clearance, note=path), min(max(limit, 0), 10**9))):
        files = journal.files_of(space.memory, change.id, clearance)
        changes.append(
            PastChange(
                id=change.id,
                at=space.time_stamp(change.at),
                by=space.author(change.actor),
                action=change.action,
                summary=change.summary,
                state=change.state,
                files=list(map(touched, files)),
                diff=diff_of(files) if with_diffs else None,
            )
        )
    return History(changes)


def past_note(space: Workspace, typed: str) -> str | None:
    """The path of a note that is gone and has a history, by its path or its file name."""
    names = [Name(path, "file", stem(path)) for path in journal.notes(space.memory, space.scope.clearance)]
    return Namesakes(names).resolve(inside(space, typed), "", relative_first=False).path


def _note_with_history(space: Workspace, typed: str) -> str:
    try:
        return find_note(space, typed).path
    except CragError as error:
        if error.code == "no_such_note" and (path := past_note(space, typed)):
            return path
        raise
