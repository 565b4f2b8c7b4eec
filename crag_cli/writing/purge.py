"""Erasing a note from everything that crag keeps."""

from crag_cli.catalog import fulltext, names, vectors
from crag_cli.catalog.scope import OWNER
from crag_cli.db import scrub, transaction
from crag_cli.disk import prune
from crag_cli.guard.gate import Notice
from crag_cli.indexing.mirrors import fill_all
from crag_cli.indexing.refresh import catch_up
from crag_cli.memory import (
    abstracts,
    associations,
    audit,
    confidences,
    conversations,
    copies,
    exchanged,
    experiences,
    facts,
    findings,
    journal,
    known,
    marks,
    mentions,
    reviews,
    topics,
)
from crag_cli.memory.journal import TRASH, Change, FileChange
from crag_cli.workspace import Workspace
from crag_cli.writing.plan import Plan


def purge(space: Workspace, plan: Plan) -> int:
    """The history goes last, since it says where the trash has copies: a purge that dies can be run again."""
    db, path = space.memory, plan.path
    places = journal.paths_of(db, path) | {path}
    for place in places:
        if place.startswith(TRASH) or (place == path and plan.files):
            (space.root / place).unlink(missing_ok=True)
            if place != path:
                prune((space.root / place).parent, space.root / TRASH)
    had_copies = copies.erase(space.state_dir)
    with transaction(db):
        events = []
        if space.approving is not None:
            reviews.decide(db, space.approving, "approved")
            events.append(audit.Event(None, "purge", "approved", path, detail=f"review {space.approving}"))
        for table in (journal, confidences, facts, mentions, topics):
            table.erase(db, path)
        for place in places:
            for usage in (experiences, associations, findings, conversations, abstracts, exchanged):
                usage.erase(db, place)
        marks.drop(db, "report")
        mentions.change_sought_titles(db, [], [naming.phrase for naming in names.of_note(space.db, path)])
        reviews.erase(db, places)
        change = Change(0, space.clock(), space.actor.name, "purge", plan.summary, "purged", None, space.approving)
        change_id = journal.begin(db, change, [(FileChange(path, path, None, None), OWNER)])
        events.append(
            audit.Event(change.actor, "purge", "written", path, known.hash_of(db, path), "", f"change {change_id}")
        )
        audit.append(db, space.time_stamp(), events)
        known.put(db, path, "")
    catch_up(space)
    for error in fill_all(space)[1]:
        plan.warnings.append(Notice(f"{error.message} It keeps the note until `crag index` reaches it."))
    vectors.remove_unused(space.db)
    fulltext.compact(space.db)
    scrub(space.db)
    scrub(db)
    if had_copies:
        copies.take(db, space.state_dir, space.clock(), space.settings.sleep.copies)
    for kept in space.state_dir.glob(copies.DAMAGED.format("*")):
        plan.warnings.append(Notice(f"{kept} can't be searched, and may still hold the note. Delete it if you can."))
    return change_id
