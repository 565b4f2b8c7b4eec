"""`crag doctor`: each part that can go wrong, and the command that mends it."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from crag_cli import db, disk
from crag_cli.catalog import meta, store
from crag_cli.errors import CragError
from crag_cli.guard.actor import actor_named
from crag_cli.indexing import embed, mirrors
from crag_cli.indexing.refresh import catch_up
from crag_cli.memory import audit, failures
from crag_cli.state_dir import is_on_a_shared_disk
from crag_cli.unattended import cron
from crag_cli.unattended.presence import running_watcher
from crag_cli.workspace import Workspace

_SYNCED = re.compile(
    r"/(?:Dropbox|OneDrive|Google ?Drive|My Drive|Mobile Documents|CloudStorage|Nextcloud)[^/]*/", re.I
)
_SYNC_MARKS = (".stfolder", ".dropbox", ".dropbox.cache", ".sync")
# A watcher that has missed this many scans is stuck. A large vault's are further apart, and a sleep pauses them.
_MISSED_SCANS = 60


@dataclass(frozen=True)
class Result:
    """`state` is ok, note or fault."""

    name: str
    state: str
    detail: str
    fix: str | None = None


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    checks: list[Result]


Told = Iterator[tuple[str, str] | tuple[str, str, str]]


def doctor(root: Path, actor: str | None) -> Diagnosis:
    actor_named(actor).require_owner("run the doctor")
    try:
        space = Workspace(root)
    except CragError as error:
        fix = f"{error.hint} `$EDITOR {shlex.quote(str(root / '.crag/config.toml'))}`"
        return Diagnosis(False, [Result("config", "fault", error.message, fix)])
    checks = [Result("config", "ok", "every setting is known and in range")]
    parts = {
        "index.db": _catalog,
        "memory.db": _memory,
        "model": _model,
        "engines": _engines,
        "watcher": _watcher,
        "schedule": _schedule,
    }
    try:
        for name, check in parts.items():
            checks += _examined(space, name, check)
    finally:
        space.close()
    return Diagnosis(all(check.state != "fault" for check in checks), checks)


def _examined(space: Workspace, name: str, check: Callable[[Workspace], Told]) -> Iterator[Result]:
    try:
        with disk.explained(), db.explained(space.state_dir):
            yield from (Result(name, *told) for told in check(space))
    except CragError as error:
        yield Result(name, "fault", error.message, error.hint)


def _catalog(space: Workspace) -> Told:
    missed = space.recovering(lambda: catch_up(space)).missed
    if not db.is_sound(space.db, thoroughly=True):
        yield "fault", "it is damaged", "crag sleep --stage recovery"
    elif space.read_only:
        yield "fault", f"{space.state_dir} can't be written", "Set state_dir in .crag/config.toml to a folder that can."
    else:
        yield "ok", f"sound, {(space.state_dir / store.FILE).stat().st_size / 1e6:.1f} MB"
    if missed:
        yield "fault", str(missed[0]), f"chmod u+rX {shlex.quote(str(space.root / missed[0].path))}"
    if _is_synced(Path(os.path.realpath(space.state_dir))):
        elsewhere = f"~/.local/state/crag/{space.root.name}"
        fix = f'Set state_dir = "{elsewhere}" in .crag/config.toml, and move .crag/*.db* there.'
        yield "fault", "the databases are in a synced or shared folder, where two machines can corrupt them", fix


def _is_synced(folder: Path) -> bool:
    if is_on_a_shared_disk(folder) or _SYNCED.search(f"{folder.as_posix()}/"):
        return True
    return any((up / mark).exists() for up in folder.parents[:-1] if up != Path.home() for mark in _SYNC_MARKS)


def _memory(space: Workspace) -> Told:
    if not db.is_sound(space.memory, thoroughly=True):
        yield "fault", "it is damaged", "crag sleep --stage recovery"
        return
    with db.snapshot(space.memory):
        fault = audit.first_fault(space.memory)
    if fault:
        yield "fault", f"in the audit log, {fault}", "Compare it with a backup."
    else:
        yield "ok", "sound, and the audit log is whole"
    for failure in failures.every(space.memory).values():
        yield "note", f"{failure.task} waits for a retry: {failure.cause}", "crag sleep"


def _model(space: Workspace) -> Told:
    embedder = space.embedder()
    size = len(embedder.query("Is it working?"))
    if meta.get(space.db, "model") not in ("", embedder.fingerprint):
        yield "fault", "the vectors were made by another model", "crag index"
    elif waiting := len(embed.backlog(space)):
        yield "note", f"{waiting:,} chunks aren't embedded yet", "crag index"
    else:
        yield "ok", f"{space.settings.embedding.model}, {size} dimensions"
    if space.withholds_life:
        yield "note", "`life` notes aren't sent to the endpoint, so they are found by keyword only"


def _engines(space: Workspace) -> Told:
    if not space.mirrors:
        yield "ok", "index.db serves keywords and vectors"
    for mirror in space.mirrors.values():
        try:
            mirror.greet(patience=4)
            mirrors.check(space, mirror)
        except CragError as error:
            yield "fault", error.message, error.hint
            continue
        named = f"{mirror.title} at {mirror.address}"
        if (behind := mirrors.behind(space, mirror)) > space.settings.engines.catch_up_notes or not mirror.count():
            yield "fault" if behind else "note", f"{named} doesn't hold the vault's notes", "crag index"
        else:
            yield "ok", f"{named} has {mirror.name}, {behind} notes behind"


def _watcher(space: Workspace) -> Told:
    longest_pause = max(3600, space.settings.watch.rescan_seconds * _MISSED_SCANS)
    if not (watcher := running_watcher(space.state_dir)):
        yield "ok", "not running; each command catches up by itself"
    elif space.clock() - datetime.fromisoformat(watcher.last_scan).timestamp() > longest_pause:
        fix = f"kill {watcher.pid}; crag watch"
        yield "fault", f"process {watcher.pid} hasn't scanned since {watcher.last_scan}", fix
    else:
        yield "ok", f"process {watcher.pid}, last scan {watcher.last_scan}"


def _schedule(space: Workspace) -> Told:
    try:
        line = cron.installed_line(space)
    except CragError as error:
        yield "note", error.message, error.hint
        return
    for vault in cron.vaults_gone():
        yield "fault", f"cron still sleeps {vault}, which is no vault now", "Delete that line with `crontab -e`."
    if line is None and running_watcher(space.state_dir):
        yield "ok", "the watcher sleeps the vault"
    elif line is None:
        yield "note", "nothing sleeps this vault by itself", "crag schedule --install"
    elif not os.access(program := cron.program_of(line), os.X_OK):
        yield "fault", f"cron runs {program}, which is gone", "crag schedule --install"
    else:
        yield "ok", f"cron has it at {' '.join(line.split()[:5])}"
