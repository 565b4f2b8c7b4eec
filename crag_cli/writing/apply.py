"""Making a planned change on disk so that it can always be finished or taken back.

The journal has every file's old and new bytes before the first is touched, and each file is replaced
atomically. So whenever a process dies, each file is in one of the two states, and the journal says which.
"""

import os
from contextlib import suppress
from pathlib import Path

from crag_cli.db import transaction
from crag_cli.disk import TEMPORARY, create_file, prune, swap_file
from crag_cli.errors import CragError
from crag_cli.guard.gate import Effect
from crag_cli.guard.outside import audited_digest
from crag_cli.memory import (
    associations,
    audit,
    confidences,
    exchanged,
    experiences,
    facts,
    findings,
    journal,
    known,
    mentions,
    reviews,
)
from crag_cli.memory.journal import TRASH, Change, FileChange
from crag_cli.workspace import Workspace
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import action_of


class ConflictError(CragError):
    def __init__(self, path: str) -> None:
        super().__init__("conflict", f"{path} has changed since it was read.", "Nothing was written. Read it again.")


def carry_out(space: Workspace, plan: Plan, effects: list[Effect], review_id: int | None) -> int:
    """Returns the change's id."""
    for file in plan.files:
        _require_unchanged(space.root, file)
    action = action_of(plan.request)
    change = Change(0, space.clock(), space.actor.name, action, plan.summary, "pending", plan.undoes, review_id)
    with transaction(space.memory):
        change = change._replace(id=journal.begin(space.memory, change, [(e.file, e.trust_level) for e in effects]))
    try:
        for file in plan.files:
            _apply(space.root, file)
    except (OSError, ConflictError):
        _take_back(space, change, plan.files)
        raise
    with transaction(space.memory):
        _complete(space, change, plan.files)
        for path, words, confidence in plan.assertions:
            confidences.put(space.memory, path, words, confidences.Sureness(confidence, change.at, change.actor))
    return change.id


def finish_interrupted(space: Workspace) -> list[tuple[Change, str]]:
    """Finish each change that a dead process had begun to write, and say so. Call it under the write lock."""
    finished = []
    for change in journal.pending(space.memory):
        files = journal.files_of(space.memory, change.id)
        for folder in {(space.root / file.path).parent for file in files}:
            for leftover in folder.glob(TEMPORARY.format("*")):
                leftover.unlink(missing_ok=True)
        if not any(_has_begun(space.root, file) for file in files):
            journal.abandon(space.memory, change.id)
            continue
        skipped = [file for file in files if not _try(space.root, file)]
        with transaction(space.memory):
            for file in skipped:
                journal.drop_file(space.memory, change.id, file.path)
            _complete(space, change, [file for file in files if file not in skipped])
        left = f", but for {', '.join(file.path for file in skipped)}, edited since" if skipped else ""
        finished.append((change, f"Change {change.id} ({change.summary}) was interrupted, and is now finished{left}."))
    return finished


def _complete(space: Workspace, change: Change, files: list[FileChange]) -> None:
    db = space.memory
    journal.set_state(db, change.id, "done")
    if change.undoes is not None:
        journal.mark_undone(db, change.undoes)
    events = []
    for file in files:
        before = audited_digest(file.source, file.before if file.kind != "created" else None)
        after = audited_digest(file.path, file.after if file.kind != "removed" else None)
        known.put(db, file.source, "")
        known.put(db, file.path, after)
        if file.kind == "moved":
            for table in (journal, confidences, facts, mentions, experiences, associations, findings, exchanged):
                table.follow_move(db, file.source, file.path)
        detail = f"change {change.id}" + (f", from {file.source}" if file.kind == "moved" else "")
        events.append(audit.Event(change.actor, change.action, "written", file.note, before, after, detail))
    if change.review_id is not None:
        reviews.decide(db, change.review_id, "approved")
        path = files[0].note if files else ""
        events.insert(0, audit.Event(None, change.action, "approved", path, detail=f"review {change.review_id}"))
    audit.append(db, space.time_stamp(), events)


def _take_back(space: Workspace, change: Change, files: list[FileChange]) -> None:
    """If even this fails, the change stays pending, and the next write finishes it."""
    with suppress(OSError, ConflictError):
        for file in reversed(files):
            if file.source != file.path and _read(space.root / file.path) == file.before:
                _apply(space.root, file._replace(after=file.before).reversed())
            elif _has_begun(space.root, file):
                _apply(space.root, file.reversed())
        journal.abandon(space.memory, change.id)


def _require_unchanged(root: Path, file: FileChange) -> None:
    if _read(root / file.source) != file.before:
        raise ConflictError(file.source)
    if file.before is not None and file.after != file.before and not os.access(root / file.source, os.W_OK):
        raise CragError("read_only", f"{file.source} is read-only.", "Make it writable, then run the command again.")


def _has_begun(root: Path, file: FileChange) -> bool:
    if file.source != file.path:
        return _read(root / file.path) in (file.before, file.after) and not _is_apart(root, file)
    return _read(root / file.path) == file.after


def _is_apart(root: Path, file: FileChange) -> bool:
    """Whether the source is still there. On a disk that ignores case, only its spelling can tell."""
    source = root / file.source
    return source.exists() and source.name in os.listdir(source.parent)


def _try(root: Path, file: FileChange) -> bool:
    try:
        _apply(root, file)
    except ConflictError:
        return False
    return True


def _apply(root: Path, file: FileChange) -> None:
    """Does nothing where it has been done already."""
    source, target = root / file.source, root / file.path
    if file.after is not None:
        target.parent.mkdir(parents=True, exist_ok=True)
    if source != target and _is_apart(root, file):
        if _read(source) != file.before or (os.path.lexists(target) and not target.samefile(source)):
            raise ConflictError(file.source)
        source.rename(target)
        if file.source.startswith(TRASH):
            prune(source.parent, root / TRASH)
    current = _read(target)
    if current == file.after:
        return
    if current != file.before:
        raise ConflictError(file.path)
    if file.after is None:
        target.unlink()
    elif file.before is None:
        create_file(target, file.after)
    elif not swap_file(target, file.before, file.after):
        raise ConflictError(file.path)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
