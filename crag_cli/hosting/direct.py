"""An agent's own file tools, held to the rules of crag's: before a read, before a write, and after it."""

from collections.abc import Sequence
from dataclasses import dataclass

from crag_cli.catalog import files, notes
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.db import transaction
from crag_cli.disk import digest_of
from crag_cli.errors import CragError, RefusedError
from crag_cli.guard.gate import effect_of
from crag_cli.guard.hemispheres import place_of_folder
from crag_cli.indexing.refresh import catch_up
from crag_cli.indexing.scan import Ignore
from crag_cli.memory import audit, conversations, journal, known
from crag_cli.memory.journal import Change, FileChange
from crag_cli.notes.markers import is_listing
from crag_cli.notes.resolve import folder_of, is_note
from crag_cli.notes.words import fold
from crag_cli.waking.circles import DEEP, MAP, track
from crag_cli.waking.experience import record_opening
from crag_cli.workspace import Workspace

# The text to replace, or None for all; what replaces it; and whether it may occur more than once.
Replacement = tuple[str | None, str, bool]
# Among them, the settings that hold these hooks and the agent's name.
_OWNERS_OWN = ("kernel/", ".claude/settings", ".mcp.json")


@dataclass(frozen=True)
class Ruling:
    """With a `refusal`, the tool mustn't run. `remarks` are for the agent to read."""

    refusal: str | None = None
    remarks: Sequence[str] = ()


def before_read(space: Workspace, path: str, *, below: bool) -> Ruling:
    """`below` is for a tool that reads all the notes under a folder."""
    _require_visible(space, path)
    everything = Scope(OWNER, folder="" if path == "." else path)
    readable = everything._replace(clearance=space.scope.clearance)
    if below and notes.count(space.db, everything) > notes.count(space.db, readable):
        return Ruling(
            "This would read notes beyond the agent's trust level. Use crag's search, or a narrower path or glob."
        )
    if is_listing(path):
        track(space, MAP)
    elif notes.at(space.db, space.scope, path):
        record_opening(space, path)
        return Ruling(remarks=track(space, DEEP, path))
    return Ruling()


def before_write(space: Workspace, path: str, replacements: Sequence[Replacement]) -> Ruling:
    """A write that needs review is queued, as it would be through crag, and so refused here."""
    _require_visible(space, path)
    if not _is_a_note(space, path):
        if fold(path).startswith(_OWNERS_OWN) or is_listing(fold(path)):
            raise RefusedError(f"{path} is kept by crag and the owner.", "Ask them. A listing follows its notes.")
        return Ruling()
    from crag_cli.writing.pipeline import write
    from crag_cli.writing.rewrite import rewrite_of

    before = _bytes(space, path)
    request = rewrite_of(path, before, replacements)
    preview = write(space, request, dry_run=True)
    if preview.needs_review:
        queued = ", ".join(map(str, write(space, request).review_ids))
        return Ruling(
            f"This write needs the owner's approval, and waits in `crag review` as number {queued}. Don't repeat it."
        )
    conversations.intend(space.memory, space.actor.key, path, space.clock(), before)
    return Ruling(remarks=preview.warnings)


def after_write(space: Workspace, path: str) -> Ruling:
    """It is put in the history and the audit log under the agent's name, then stamped and indexed."""
    if not _is_a_note(space, path):
        return Ruling()
    from crag_cli.writing.pipeline import write, write_lock
    from crag_cli.writing.requests import Stamp

    with write_lock(space), transaction(space.memory):
        intent, after = conversations.take_intent(space.memory, space.actor.key, path), _bytes(space, path)
        was = _hash(intent[0]) if intent else known.hash_of(space.memory, path)
        if after is None or was == digest_of(after):
            return Ruling()
        known.put(space.memory, path, digest_of(after))
        detail = "by its own tools" if intent else "by its own tools, unchecked"
        event = audit.Event(space.actor.name, "rewrite", "written", path, was, digest_of(after), detail)
        audit.append(space.memory, space.time_stamp(), [event])
        change_id = _journal(space, FileChange(path, path, intent[0], after)) if intent else None
    try:
        stamped = write(space, Stamp(path, is_new=not was), expect=digest_of(after))
    except CragError as error:
        return Ruling(remarks=[f"{path} is not stamped: {error.message}"] if error.code != "no_such_note" else [])
    if change_id and stamped.change_id:
        with transaction(space.memory):
            journal.join(space.memory, change_id, stamped.change_id)
    problems = [str(problem) for problem in files.problems(space.db, space.scope) if problem.path == path]
    done = [f"crag stamped the header of {path}. Read it again before the next edit."] if stamped.change_id else []
    return Ruling(remarks=[*done, *problems])


def _journal(space: Workspace, file: FileChange) -> int:
    change = Change(0, space.clock(), space.actor.name, "rewrite", "wrote it directly", "done", None, None)
    return journal.begin(space.memory, change, [(file, effect_of(file, space.settings).trust_level)])


def _is_a_note(space: Workspace, path: str) -> bool:
    return is_note(path) and not is_listing(fold(path)) and not Ignore(space.settings.notes.ignore).covers(path)


def _require_visible(space: Workspace, path: str) -> None:
    """A note goes by its own level, and anything else by its folder's."""
    catch_up(space)
    file = space.root / path
    folder = path if file.is_dir() else folder_of(path)
    if row := notes.at(space.db, Scope(OWNER), path):
        level = row.trust_level
    elif (
        fold(path).partition("/")[0] == ".crag"
        or file.is_relative_to(space.state_dir)
        or (_is_a_note(space, path) and file.exists())
    ):
        level = OWNER  # a note that crag couldn't read has no known level
    else:
        level = place_of_folder(folder, space.settings.hemispheres).trust_level
    if level > space.scope.clearance:
        raise RefusedError(f"{path} is beyond this agent's trust level.", "Ask the owner if you need it.")


def _hash(data: bytes | None) -> str:
    return "" if data is None else digest_of(data)


def _bytes(space: Workspace, path: str) -> bytes | None:
    try:
        return (space.root / path).read_bytes()
    except FileNotFoundError:
        return None
