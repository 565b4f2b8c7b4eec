"""`crag pull`: another vault's notes into a local folder, as one change. No change of ours is overwritten."""

import os
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from crag_cli.catalog import names, notes
from crag_cli.db import transaction
from crag_cli.disk import digest_of
from crag_cli.errors import CragError, UsageError
from crag_cli.guard.gate import Notice
from crag_cli.guard.hemispheres import in_kernel_folder, place_of_folder
from crag_cli.indexing.refresh import catch_up
from crag_cli.memory import exchanged, pulled
from crag_cli.memory.journal import FileChange
from crag_cli.notes.markers import is_listing
from crag_cli.notes.resolve import name_key, stem
from crag_cli.visiting import visit
from crag_cli.workspace import Workspace
from crag_cli.writing.apply import ConflictError
from crag_cli.writing.draft import require_writable, vault_path
from crag_cli.writing.plan import Plan, Question
from crag_cli.writing.remove import to_trash
from crag_cli.writing.requests import Pull

_ASKED = {
    (True, True): "it has changed both here and in {}. Approving takes theirs, and the history keeps yours",
    (True, False): "it has changed here, and is gone from {}. Approving moves it to the trash",
    (False, True): "it was removed here, and has changed in {}. Approving brings it back",
}


class _Theirs(NamedTuple):
    """`hashes` is of what may be pulled, and `unknown` the notes that are there and couldn't be read."""

    name: str
    space: Workspace
    hashes: dict[str, str]
    unknown: set[str]


def plan_pull(space: Workspace, request: Pull) -> Plan:
    with visit(space, request.vault) as (name, guest):
        scan = guest.recovering(lambda: catch_up(guest)).scan
        offered = notes.knowledge(guest.db, guest.scope._replace(without="life"))
    hashes = {path: digest for path, digest in offered.items() if not in_kernel_folder(path)}
    key = str(guest.root)
    into = request.into or pulled.last_folder(space.memory, key) or f"{space.settings.team.folder}/{name}"
    folder = _folder(space, into)
    before = pulled.hashes(space.memory, key, folder)
    if before and all(map(is_listing, scan.notes)):
        raise CragError(
            "no_vault", f"{guest.root} has no notes now, so nothing was pulled.", "Check that its disk is mounted."
        )
    # One that is still there and can't be read, such as a file that is half synced, hasn't been removed.
    unknown = {path for path in before if not scan.is_gone(path) and notes.id_of(guest.db, path) is None}
    theirs = _Theirs(name, guest, hashes, unknown)
    plan = Plan(replace(request, vault=key, into=folder), folder, "")
    now = {}
    if request.take:
        plan.path = f"{folder}/{request.take}"
        if file := _change(space, theirs, request.take, plan.path)[1]:
            plan.files.append(file)
    else:
        now = _compare(space, theirs, plan, {p: h for p, h in before.items() if not (request.again and p in hashes)})
    plan.afterwards = lambda: _remember(space, key, folder, now, plan.files)
    plan.warnings += _namesakes(space, folder, plan.files)
    counts = Counter(file.kind for file in plan.files)
    tally = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    plan.summary = f"pulled from {name}: {tally or 'nothing new'}"
    return plan


def _folder(space: Workspace, typed: str) -> str:
    folder = vault_path(space, typed)
    require_writable(space, f"{folder}/note.md".lstrip("/"))
    if (
        not folder
        or in_kernel_folder(f"{folder}/")
        or place_of_folder(folder, space.settings.hemispheres).hemisphere == "kernel"
    ):
        raise UsageError("A pull goes into a folder of its own, outside the kernel.", "Give another --into.")
    return folder


def _compare(space: Workspace, theirs: _Theirs, plan: Plan, before: dict[str, str]) -> dict[str, str]:
    """Returns their hash of each note that is settled or asked about, which the next pull goes on from."""
    now, folder = {}, plan.path
    for path in sorted((theirs.hashes.keys() | before.keys()) - theirs.unknown):
        base, remote, local = before.get(path, ""), theirs.hashes.get(path, ""), f"{folder}/{path}"
        if remote == base:
            continue
        try:
            ours, file = _change(space, theirs, path, local)
        except (CragError, OSError) as error:
            plan.warnings.append(Notice(f"{path} is left for the next pull: {getattr(error, 'message', error)}"))
            continue
        now[path] = remote
        if file and ours == base:
            plan.files.append(file)
        elif file:
            reason = _ASKED[bool(ours), bool(remote)].format(theirs.name)
            plan.questions.append(Question(Pull(str(theirs.space.root), folder, path), local, reason))
    return now


def _namesakes(space: Workspace, folder: str, files: list[FileChange]) -> list[Notice]:
    shared = [
        stem(file.path)
        for file in files
        if file.kind == "created"
        and any(
            name.kind == "file" and not name.path.startswith(f"{folder}/")
            for name in names.with_key(space.db, space.scope, name_key(stem(file.path)))
        )
    ]
    if not shared:
        return []
    said = f"You have notes named {', '.join(shared[:3])}{' and more' if len(shared) > 3 else ''} too"
    return [Notice(f"{said}, so a link by that name alone may now mean either. `crag check` lists them.")]


def _change(space: Workspace, theirs: _Theirs, path: str, local: str) -> tuple[str, FileChange | None]:
    """The hash of our copy, and what would make it as theirs is."""
    require_writable(space, local)
    ours = (space.root / local).read_bytes() if os.path.lexists(space.root / local) else None
    data = (theirs.space.root / path).read_bytes() if path in theirs.hashes else None
    if data is not None and digest_of(data) != theirs.hashes[path]:
        raise ConflictError(path)
    digest = "" if ours is None else digest_of(ours)
    if ours == data:
        return digest, None
    return digest, to_trash(space, local, ours) if data is None else FileChange(local, local, ours, data)


def _remember(space: Workspace, vault: str, folder: str, now: dict[str, str], files: list[FileChange]) -> None:
    if now or files:
        with transaction(space.memory):
            pulled.put(space.memory, vault, folder, now)
            for file in files:
                exchanged.put(space.memory, vault, file.note, file.after or b"")
