"""Bringing the mirrors up to date from the outbox, and finding where one has drifted from the catalog."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from crag_cli.catalog import chunks, meta, notes, outbox, vectors
from crag_cli.catalog.outbox import Standing
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.db import snapshot, transaction
from crag_cli.engines.documents import Document, documents_of
from crag_cli.engines.mirror import MirrorError
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    from crag_cli.engines.mirror import Mirror

_BATCH = 2000  # documents
_LOCK_SECONDS = 600
# Nobody is waiting for an answer, so a slow server gets this many times as long to show life.
_PATIENCE = 10


@dataclass(frozen=True)
class Engine:
    """`behind` counts the notes that it has yet to be sent."""

    name: str
    address: str
    behind: int


def engines(space: Workspace) -> list[Engine]:
    return [Engine(mirror.title, mirror.address, behind(space, mirror)) for mirror in space.mirrors.values()]


def backlog(space: Workspace) -> int:
    return sum(engine.behind for engine in engines(space))


def behind(space: Workspace, mirror: Mirror) -> int:
    if _has_nothing_to_hold(space, mirror):
        return 0
    if outbox.standing(space.db, mirror.identity) != (_form(space, mirror), False):
        return max(1, notes.count(space.db, Scope(OWNER)))
    return outbox.count(space.db, mirror.identity)


def expected_count(space: Workspace, mirror: Mirror) -> int:
    return vectors.count_windows(space.db) if mirror.stream == "semantic" else chunks.count(space.db, Scope(OWNER))


def fill_all(space: Workspace, *, thoroughly: bool = False, patient: bool = True) -> tuple[int, list[MirrorError]]:
    """Returns how many notes were sent, and the failure of each mirror that failed."""
    sent, errors = 0, []
    for mirror in space.mirrors.values() if not space.read_only else []:
        try:
            mirror.greet(_PATIENCE if patient else 1)
            check(space, mirror)
            sent += fill(space, mirror, thoroughly=thoroughly, patient=patient)
        except MirrorError as error:
            errors.append(error)
    return sent, errors


def check(space: Workspace, mirror: Mirror) -> None:
    """A mirror that has been sent everything, and holds another number of documents, becomes suspect."""
    held = mirror.count()
    with snapshot(space.db):
        has_drifted = held is None or (not behind(space, mirror) and held != expected_count(space, mirror))
    if has_drifted and (standing := outbox.standing(space.db, mirror.identity)) and not standing.suspect:
        outbox.put_standing(space.db, mirror.identity, standing._replace(suspect=True))


def fill(space: Workspace, mirror: Mirror, *, thoroughly: bool = False, patient: bool = True) -> int:
    """An entry leaves the outbox only when the mirror has confirmed it. `thoroughly` compares every document."""
    import filelock

    if _has_nothing_to_hold(space, mirror) or not (thoroughly or behind(space, mirror)):
        return 0
    try:
        with filelock.FileLock(space.state_dir / f"{mirror.stream}.lock", timeout=_LOCK_SECONDS if patient else 0.5):
            standing, form = outbox.standing(space.db, mirror.identity), _form(space, mirror)
            if thoroughly or standing != (form, False):
                mirror.prepare(vectors.size(space.db), anew=standing is not None and standing.form != form)
                outbox.put_standing(space.db, mirror.identity, Standing(form, suspect=True))
                _compare(space, mirror, form)
            return _drain(space, mirror)
    except filelock.Timeout:
        raise MirrorError(f"Another process is filling {mirror.title}.", "It is used again when that ends.") from None


def _has_nothing_to_hold(space: Workspace, mirror: Mirror) -> bool:
    return mirror.stream == "semantic" and not vectors.any_stored(space.db)


def _form(space: Workspace, mirror: Mirror) -> str:
    return f"1 {mirror.form} {meta.get(space.db, 'model') if mirror.stream == 'semantic' else ''}"


def _documents(space: Workspace, mirror: Mirror, path: str) -> list[Document]:
    with snapshot(space.db):
        return documents_of(space.db, path, with_vectors=mirror.stream == "semantic")


def _compare(space: Workspace, mirror: Mirror, form: str) -> None:
    held, differing = mirror.versions(), []
    for path in notes.paths(space.db, Scope(OWNER)).values():
        # A list, since every document must be taken out of `held`: what is left there is removed.
        matches = [held.pop(one.id, None) == one.version for one in _documents(space, mirror, path)]
        if not all(matches):
            differing.append(path)
    if held:
        mirror.remove(list(held))
    with transaction(space.db):
        outbox.add(space.db, mirror.identity, differing)
        outbox.put_standing(space.db, mirror.identity, Standing(form, suspect=False))


def _drain(space: Workspace, mirror: Mirror) -> int:
    waiting, step = outbox.waiting(space.db, mirror.identity), f"Filling {mirror.title}"
    documents: list[Document] = []
    start = 0
    for end, (_, path) in enumerate(waiting, 1):
        documents += _documents(space, mirror, path)
        if len(documents) >= _BATCH or end - start >= _BATCH or end == len(waiting):
            space.progress(step, start, len(waiting))
            mirror.replace([path for _, path in waiting[start:end]], documents)
            with transaction(space.db):
                outbox.done(space.db, [number for number, _ in waiting[start:end]])
            documents, start = [], end
    space.progress(step, len(waiting), len(waiting))
    return len(waiting)
