"""`crag status`: what is indexed, how much energy is left, and what waits."""

from dataclasses import dataclass

from crag_cli.browsing.check import file_problems
from crag_cli.bundled import bundled
from crag_cli.catalog import chunks, links, notes, vectors
from crag_cli.indexing.mirrors import Engine, engines
from crag_cli.indexing.refresh import stale_warnings
from crag_cli.indexing.sync import Changes
from crag_cli.memory import journal, reviews
from crag_cli.sleep.schedule import Schedule, schedule
from crag_cli.unattended.presence import Watcher, running_watcher
from crag_cli.waking.energy import Gauges, gauges
from crag_cli.workspace import Workspace


@dataclass(frozen=True)
class Status:
    """`pending` chunks wait to be embedded. `problems` leaves out broken links, which `check` follows.

    `engines`, `watcher` and `sleep` are the owner's to know.
    """

    root: str
    state_dir: str
    defaults: str
    notes: int
    folders: int
    hemispheres: dict[str, int]
    chunks: int
    pending: int
    links: int
    model: str
    engines: list[Engine]
    watcher: Watcher | None
    problems: int
    actor: str
    trust_level: int | None
    reviews: int
    energy: Gauges
    sleep: Schedule | None
    warnings: list[str]


def status(space: Workspace, changes: Changes) -> Status:
    db, scope = space.db, space.scope
    folders = notes.folders(db, scope)
    return Status(
        root=str(space.root),
        state_dir=str(space.state_dir),
        defaults=str(bundled("configs/default.toml")),
        notes=folders[""],
        folders=len(folders) - 1,
        hemispheres=notes.hemispheres(db, scope),
        chunks=chunks.count(db, scope),
        pending=len(vectors.pending(db, space.embeddable(scope))),
        links=links.count(db, scope),
        model=space.settings.embedding.model,
        engines=engines(space) if space.actor.is_owner else [],
        watcher=running_watcher(space.state_dir) if space.actor.is_owner else None,
        problems=len(file_problems(space, changes)),
        actor=space.author(space.actor.name),
        trust_level=None if space.actor.is_owner else scope.clearance,
        reviews=sum(space.actor.name in (None, review.actor) for review in reviews.waiting(space.memory)),
        energy=gauges(space),
        sleep=schedule(space) if space.actor.is_owner else None,
        warnings=stale_warnings(space, changes) + space.model_warnings() + _interrupted(space),
    )


def _interrupted(space: Workspace) -> list[str]:
    pending = journal.pending(space.memory) if space.actor.is_owner else []
    return [
        f"Change {c.id} ({c.summary}) was interrupted. The next write finishes it; `crag undo` takes it back."
        for c in pending
    ]
