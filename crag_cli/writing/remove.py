"""`crag rm`: planning a move to the trash, or a purge."""

import os
from datetime import datetime

from crag_cli.catalog import links
from crag_cli.disk import digest_of
from crag_cli.errors import CragError
from crag_cli.guard.gate import Notice
from crag_cli.memory.journal import TRASH, FileChange
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import open_draft
from crag_cli.writing.history import past_note
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import Remove


def plan_remove(space: Workspace, request: Remove) -> Plan:
    try:
        draft = open_draft(space, request.note)
    except CragError as error:
        gone = past_note(space, request.note) if request.purge and error.code == "no_such_note" else None
        if not gone or os.path.lexists(space.root / gone):
            raise
        return Plan(Remove(gone, True), gone, f"purged {gone}", needs_review=[Notice("only the owner purges")])
    path, digest = draft.path, digest_of(draft.before or b"")
    if request.purge:
        if request.note_hash not in (None, digest):
            raise CragError(
                "conflict", f"{path} has changed since its purge was asked for.", "Reject it, or purge it yourself."
            )
        plan = Plan(Remove(path, True, digest), path, f"purged {path}", [FileChange(path, path, draft.before, None)])
        plan.needs_review.append(Notice("only the owner purges"))
    else:
        plan = Plan(Remove(path), path, f"moved {path} to the trash", [to_trash(space, path, draft.before)])
    if sources := sorted({link.source for link in links.into(space.db, space.scope, path)}):
        more = f" and {len(sources) - 5} more" if len(sources) > 5 else ""
        plan.warnings.append(Notice(f"Links to it break in {', '.join(sources[:5])}{more}."))
    return plan


def to_trash(space: Workspace, path: str, data: bytes | None) -> FileChange:
    moment = f"{TRASH}{datetime.fromtimestamp(space.clock()):%Y%m%d-%H%M%S}"
    places = (f"{moment}{f'-{count}' if count else ''}/{path}" for count in range(1_000_000))
    return FileChange(path, next(place for place in places if not (space.root / place).exists()), data, data)
