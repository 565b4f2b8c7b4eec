"""Recovery: checking both databases, and making what is derived anew."""

from crag_cli.catalog import fulltext, meta, store, vectors
from crag_cli.db import is_sound, snapshot
from crag_cli.errors import CragError
from crag_cli.indexing.refresh import catch_up
from crag_cli.indexing.sync import read_again
from crag_cli.memory import audit, marks
from crag_cli.memory.store import damaged
from crag_cli.sleep import nap
from crag_cli.sleep.night import Night, Task, batches, did, joined


def check_catalog(night: Night) -> str:
    space = night.space
    if not is_sound(space.db, thoroughly=True):
        space.close()
        store.discard(space.state_dir)
        night.changes = catch_up(space)
        return "index.db was damaged, and is made anew"
    mended = "the word index was damaged, and is made anew" if fulltext.mend(space.db) else ""
    dropped = did(vectors_damaged_and_dropped=vectors.remove_misshapen(space.db))
    return joined(mended, dropped) or "index.db is sound"


def check_memory(night: Night) -> str:
    space = night.space
    if not is_sound(space.memory, thoroughly=True):
        raise damaged(space.state_dir)
    with snapshot(space.memory):
        if fault := audit.first_fault(space.memory):
            hint = "Something other than crag has changed memory.db. Compare it with a backup."
            raise CragError("audit_broken", f"The audit log is not whole: {fault}.", hint)
    return "memory.db is sound, and the audit log whole"


def rebuild(night: Night) -> str:
    """Note by note and in place, so that search has all of them throughout. Vectors are kept."""
    space = night.space
    reached = marks.get(space.memory, "reread_up_to", "")
    paths = sorted(path for path in night.changes.scan.notes if path > reached)
    for batch in batches(space, "Reading notes again", paths, 200):
        read_again(space, batch, night.changes)
        marks.put(space.memory, "reread_up_to", batch[-1])
    marks.drop(space.memory, "reread_up_to")
    listed = nap.listings(night) if meta.get(space.db, "listed") else ""
    return joined(did(files_read_again=len(paths)), listed)


TASKS = [Task("catalog", check_catalog), Task("memory", check_memory), Task("rebuild", rebuild)]
