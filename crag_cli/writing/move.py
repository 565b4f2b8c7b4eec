"""`crag mv`: moving a note, with every link that points at it or out of it."""

from crag_cli.catalog import links, notes
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.errors import CragError
from crag_cli.guard.gate import Notice
from crag_cli.indexing.record import names_of
from crag_cli.memory.journal import FileChange
from crag_cli.notes.note import parse
from crag_cli.notes.splice import spliced
from crag_cli.workspace import Workspace
from crag_cli.writing.create import claim_path
from crag_cli.writing.draft import new_path, occupant, open_draft, read_draft, vault_path
from crag_cli.writing.plan import Plan
from crag_cli.writing.relink import Relinker
from crag_cli.writing.requests import Move


def plan_move(space: Workspace, request: Move) -> Plan:
    old = open_draft(space, request.note).path
    new = _destination(space, old, request.to)
    plan = Plan(Move(old, new), new, f"moved {old} to {new}", stamp={new})
    if new == old:
        return plan
    if occupant(space, new) != old:
        plan.needs_review += claim_path(space, new)
    if space.actor.is_owner or space.approving is not None:
        plan.files, plan.warnings = _changes(space, Scope(OWNER), old, new)
        return plan
    # The agent is shown the move as its own view has it. If hidden notes make it another, the owner decides.
    plan.files, plan.warnings = _changes(space, space.scope, old, new)
    try:
        is_all = _changes(space, Scope(OWNER), old, new)[0] == plan.files
    except (CragError, OSError):
        is_all = False
    if not is_all:
        plan.needs_review.append(Notice("it affects links in or to notes that are hidden from the agent", OWNER))
    return plan


def _changes(space: Workspace, scope: Scope, old: str, new: str) -> tuple[list[FileChange], list[Notice]]:
    moving = read_draft(space, old)
    new_names = names_of(parse(new, moving.text))
    # Links to a namesake count too: the move can make their short form ambiguous.
    keys = {name.key for name in names_of(moving.note) + new_names}
    others = [read_draft(space, path) for path in links.sources_with_keys(space.db, scope, keys) if path != old]
    relinker = Relinker(space, scope, old, new, new_names)
    for draft in (moving, *others):
        if splices := relinker.splices(draft.note):
            draft.become(spliced(draft.text, splices))
    files = [FileChange(old, new, moving.before, moving.encoded()), *(f for draft in others for f in draft.changes())]
    unsure = "a link there could mean this note or another, so it is left as it is."
    return files, [Notice(f"{path}:{line}: {unsure}") for path, line in relinker.ambiguous]


def _destination(space: Workspace, old: str, typed: str) -> str:
    """A folder takes the note under the name that it has."""
    path = vault_path(space, typed)
    is_folder = path in notes.folders(space.db, space.scope) or (space.actor.is_owner and (space.root / path).is_dir())
    if typed.endswith("/") or is_folder:
        return new_path(space, f"{path}/{old.rpartition('/')[2]}".lstrip("/"))
    return new_path(space, typed)
