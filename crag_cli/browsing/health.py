"""`crag status` and `crag check`: how the vault stands, and what in it wants mending."""

import re
from dataclasses import dataclass

from crag_cli.browsing.note_links import Broken, Follower
from crag_cli.bundled import bundled
from crag_cli.catalog import chunks, files, links, notes, vectors
from crag_cli.indexing.refresh import stale_warnings, visible
from crag_cli.indexing.sync import Changes
from crag_cli.memory import journal, reviews
from crag_cli.notes.problems import Problem
from crag_cli.workspace import Workspace

_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|pdf|mp[34]|m4a|mov|webm|wav|canvas|base)$", re.IGNORECASE)


@dataclass(frozen=True)
class Status:
    """`pending` chunks wait to be embedded. `problems` leaves out broken links, which `check` follows."""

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
    problems: int
    actor: str
    trust_level: int | None
    reviews: int
    warnings: list[str]


@dataclass(frozen=True)
class Check:
    notes: int
    problems: list[Problem]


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
        pending=len(vectors.pending(db, scope)),
        links=links.count(db, scope),
        model=space.settings.embedding.model,
        problems=len(_file_problems(space, changes)),
        actor=space.author(space.actor.name),
        trust_level=None if space.actor.is_owner else scope.clearance,
        reviews=sum(space.actor.name in (None, review.actor) for review in reviews.waiting(space.memory)),
        warnings=stale_warnings(space, changes) + space.model_warnings() + _interrupted(space),
    )


def check(space: Workspace, changes: Changes) -> Check:
    problems = _file_problems(space, changes)
    follower = Follower(space, changes.scan)
    for link in links.doubtful(space.db, space.scope):
        if isinstance(broken := follower.follow(link), Broken):
            problems.add(_link_problem(link.source, broken))
    return Check(notes.folders(space.db, space.scope)[""], sorted(problems))


def _interrupted(space: Workspace) -> list[str]:
    pending = journal.pending(space.memory) if space.actor.is_owner else []
    return [
        f"Change {c.id} ({c.summary}) was interrupted. The next write finishes it; `crag undo` takes it back."
        for c in pending
    ]


def _file_problems(space: Workspace, changes: Changes) -> set[Problem]:
    return {*files.problems(space.db, space.scope), *visible(space, changes.problems)}


def _link_problem(source: str, link: Broken) -> Problem:
    if link.anchor:
        return Problem(source, link.line, "broken_anchor", f'"{link.target}" has no heading or block "{link.anchor}".')
    if not link.candidates:
        kind = "missing_file" if _ATTACHMENT.search(link.target) else "broken_link"
        return Problem(source, link.line, kind, f'"{link.target}" is not in the vault.')
    some = " or ".join(link.candidates[:3]) + (" or others" if len(link.candidates) > 3 else "")
    return Problem(source, link.line, "ambiguous_link", f'"{link.target}" could be {some}. Add its folder.')
