"""`crag undo`: a change reversed, if its files are as it left them."""

from crag_cli.catalog.scope import OWNER
from crag_cli.errors import CragError
from crag_cli.guard.gate import Notice
from crag_cli.guard.outside import audited_digest
from crag_cli.memory import journal
from crag_cli.memory.journal import Change, FileChange
from crag_cli.notes.markers import is_listing
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import occupant, require_writable
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import Undo


def plan_undo(space: Workspace, request: Undo) -> Plan:
    change = _change_to_undo(space, request.change_id)
    if change.state != "done":
        why = {"undone": "is undone already", "purged": "can't be undone: its note was purged"}
        raise CragError(
            "cannot_undo", f"Change {change.id} {why.get(change.state, 'was interrupted')}.", "See `crag history`."
        )
    files = [file.reversed() for file in journal.files_of(space.memory, change.id)]
    readable = {file.reversed() for file in journal.files_of(space.memory, change.id, space.scope.clearance)}
    plan = Plan(Undo(change.id), files[0].note, f"undid change {change.id} ({change.summary})", undoes=change.id)
    for file in files:
        if file not in readable and space.approving is None:
            plan.needs_review.append(Notice(f"it touches {file.note}, which is hidden from the agent", OWNER))
        else:
            plan.files.append(_as_left(space, change, file))
    return plan


def _change_to_undo(space: Workspace, change_id: int | None) -> Change:
    """The owner's `undo` takes back anyone's last change, and an agent's its own. Repeated, it goes further back."""
    wanted = change_id if change_id is None or abs(change_id) < 2**62 else -1
    for change in journal.changes(space.memory, space.scope.clearance, change_id=wanted):
        is_theirs = (space.actor.is_owner or change.actor == space.actor.name) and change.action != "stamp"
        if change_id is not None or (is_theirs and change.undoes is None and change.state != "undone"):
            return change
    message = "There is nothing to undo." if change_id is None else f"There is no change {change_id}."
    raise CragError("no_such_change", message, "`crag history` lists the changes.")


def _as_left(space: Workspace, change: Change, file: FileChange) -> FileChange:
    """Refuses a file that has changed since. In a listing, only what a person wrote counts."""
    for path in {file.source, file.path}:
        if not path.startswith(journal.TRASH) and not is_listing(path):
            require_writable(space, path)
    source = space.root / file.source
    current = source.read_bytes() if source.is_file() else None
    is_blocked = file.source != file.path and occupant(space, file.path) not in (None, file.source)
    if audited_digest(file.source, current) != audited_digest(file.source, file.before) or is_blocked:
        path = file.path if is_blocked else file.source
        hint = "Undo the later changes first, or mend it by hand from `crag history --diff`."
        raise CragError("conflict", f"{path} has changed since change {change.id}.", hint)
    return file._replace(before=current)
