"""`crag watch`: keeping everything current as notes are saved, and sleeping when the vault is idle."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Event

from crag_cli import db, disk
from crag_cli.catalog import chunks, files, notes
from crag_cli.errors import CragError
from crag_cli.indexing import embed, mirrors
from crag_cli.indexing.hints import Hints
from crag_cli.indexing.listings import write_listings
from crag_cli.indexing.refresh import catch_up, stale_warnings
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.notes.markers import is_listing
from crag_cli.sleep.cycle import sleep
from crag_cli.sleep.night import OutOfTime, interruptible
from crag_cli.sleep.report import SECTIONS
from crag_cli.unattended.cautions import cautions
from crag_cli.unattended.presence import the_only_watcher
from crag_cli.unattended.stamping import Stamper
from crag_cli.waking.energy import last_call
from crag_cli.workspace import Workspace, find_root
from crag_cli.writing.pipeline import write
from crag_cli.writing.requests import Pull

# How soon it notices that it is asked to stop.
_TICK = 0.25
# Where a scan takes more seconds than this, timed ones are further apart in proportion.
_QUICK_SCAN = 0.2
_DEAF_RESCAN_SECONDS = 3
_SLEEP_CHECK_SECONDS = 300
_MODEL_RETRY_SECONDS = 300
_LINES_A_PASS = 200


@dataclass(frozen=True)
class Happening:
    """`kind` is ready, added, changed, moved, removed, stamped, pulled, slept, warning or note."""

    at: str
    kind: str
    path: str | None
    detail: str


def watch(space: Workspace, tell: Callable[[Happening], None], stop: Event) -> None:
    space.require_writable()
    progress, space.progress = space.progress, lambda step, done, total: None  # it tells happenings instead
    try:
        with the_only_watcher(space) as scanned:
            _Watch(space, tell, stop, scanned).run()
    finally:
        space.progress = progress


class _Watch:
    def __init__(
        self, space: Workspace, tell: Callable[[Happening], None], stop: Event, scanned: Callable[[], None]
    ) -> None:
        self._space, self._stop = space, stop
        self._teller, self._scanned = tell, scanned
        self._hints, self._stamper = Hints(space), Stamper(space)
        self._hashes: dict[str, str] | None = None
        self._said: dict[str, set[str]] = {}
        self._next_scan = self._next_pull = self._next_sleep = self._next_embedding = 0.0
        self._has_chores = True

    def run(self) -> None:
        try:
            while not self._stop.is_set():
                self._hints.arrived.clear()
                find_root(self._space.root)  # a vault that has gone must not be made anew
                wait = self._step()
                if wait:
                    self._hints.arrived.wait(min(wait, _TICK))
        finally:
            self._hints.close()

    def _step(self) -> float:
        """Does the most urgent thing, or returns how long nothing is."""
        now, debouncing = time.monotonic(), self._hints.seconds_to_wait()
        if debouncing:
            return debouncing
        if (debouncing is not None and self._hints.take()) or now >= self._next_scan:
            self._attempt("scan", self._scan)
        elif self._stamper.seconds_to_wait() == 0:
            self._attempt("stamp", self._stamp)
        elif now >= self._next_pull:
            self._next_pull = now + self._space.settings.watch.rescan_seconds
            for vault in self._space.settings.team.pull:
                self._attempt(f"pulling {vault}", partial(self._pull, vault))
        elif self._has_chores:
            self._attempt("chores", self._chores, gives_way=True)
        elif now >= self._next_sleep:
            self._attempt("sleep", self._sleep, gives_way=True)
        else:
            return min(self._next_scan - now, self._stamper.seconds_to_wait() or _TICK)
        return 0

    def _attempt(self, topic: str, work: Callable[[], None], *, gives_way: bool = False) -> None:
        """Whatever fails is told once, and the watcher lives on."""
        space = self._space

        def should_stop() -> bool:
            return self._stop.is_set() or (gives_way and self._hints.seconds_to_wait() is not None)

        try:
            with (
                suppress(OutOfTime),
                interruptible(space, should_stop),
                disk.explained(),
                db.explained(space.state_dir),
            ):
                space.recovering(work)
            self._warn(f"{topic} failed", [])
        except Exception as error:
            cause = str(error) if isinstance(error, CragError) else f"{type(error).__name__}: {error}"
            self._warn(f"{topic} failed", [cause])
        finally:
            space.release_mirrors()  # Qdrant's local mode has room for one process

    def _scan(self) -> None:
        space, started = self._space, time.process_time()
        interval = space.settings.watch.rescan_seconds
        self._next_scan = time.monotonic() + interval
        try:
            self._hints.listen()
        except OSError as error:
            interval = min(interval, _DEAF_RESCAN_SECONDS)
            self._warn(
                "events", [f"The system gives no events ({disk.reason(error)}), so the vault is read on a timer."]
            )
        space.follow_disk()
        if self._hashes is None:
            self._begin()
            return
        changes = catch_up(space)
        self._hints.wrote(changes.listings)
        self._warn("unread", stale_warnings(space, changes))
        before, self._hashes = self._hashes, self._note_hashes()
        if before == self._hashes:
            interval *= max(1, (time.process_time() - started) / _QUICK_SCAN)
        else:
            self._take_in(before, self._hashes)
        self._next_scan = time.monotonic() + interval
        self._has_chores = True
        self._scanned()

    def _begin(self) -> None:
        """What changed while nobody watched is indexed, and not stamped."""
        space = self._space
        found = catch_up(space).scan
        listed = write_listings(space, found)
        self._hints.wrote(listed.written)
        self._warn("listings", list(map(str, listed.problems)))
        self._hashes = self._note_hashes()
        self._put_off_sleep()
        self._scanned()
        self._tell("ready", None, f"watching {len(self._hashes):,} notes in {space.root}")

    def _note_hashes(self) -> dict[str, str]:
        """The watcher keeps its own, since any other command may be the first to catch up with a change."""
        return {path: digest for path, digest in files.hashes(self._space.db).items() if not is_listing(path)}

    def _take_in(self, before: dict[str, str], after: dict[str, str]) -> None:
        gone = sorted(before.keys() - after.keys())
        sources = {before[path]: path for path in gone}
        changed = sorted(path for path, digest in after.items() if before.get(path) != digest)
        moved = {path: sources.pop(after[path]) for path in changed if path not in before and after[path] in sources}
        saved = {path: after[path] for path in changed if path not in moved}
        gone = sorted(set(gone) - set(moved.values()))
        is_bulk = self._stamper.notice(saved, saved.keys() - before.keys(), [*gone, *moved])
        self._put_off_sleep()
        lines = [("changed" if path in before else "added", path, "") for path in saved]
        lines += [("moved", path, f"from {source}") for path, source in moved.items()]
        lines += [("removed", path, "") for path in gone]
        for line in lines[:_LINES_A_PASS]:
            self._tell(*line)
        if len(lines) > _LINES_A_PASS:
            self._tell("note", None, f"and {len(lines) - _LINES_A_PASS:,} more changes")
        if not is_bulk:
            self._attempt("embedding", lambda: self._embed([*saved, *moved]))
            for path in saved:
                self._attempt(path, partial(self._caution, path))

    def _caution(self, path: str) -> None:
        self._warn(path, list(cautions(self._space, path)), path)

    def _embed(self, first: list[str] | None = None) -> None:
        """The notes that come `first`, or the whole backlog. A model that has failed is left alone for a while."""
        space = self._space
        if time.monotonic() < self._next_embedding:
            return
        try:
            if first is None:
                embed.finish(space)
            else:
                ids = set(notes.ids_at(space.db, space.scope, first))
                embed.embed(space, space.embedder(), [n for n in embed.backlog(space) if chunks.note_of(n) in ids])
            self._warn("model", [])
        except ModelUnavailableError as error:
            if first is None:
                self._next_embedding = time.monotonic() + _MODEL_RETRY_SECONDS
                self._warn("model", [f"{error.message} Search works by keyword meanwhile."])

    def _stamp(self) -> None:
        for path, obstacle in self._stamper.stamp_the_quiet():
            self._tell("warning" if obstacle else "stamped", path, obstacle and f"Not stamped: {obstacle}")
            if not obstacle and self._hashes is not None and (digest := files.hash_of(self._space.db, path)):
                self._hashes[path] = digest
                self._hints.wrote([path])
                self._has_chores = True

    def _pull(self, vault: str) -> None:
        written = write(self._space, Pull(vault))
        self._warn(f"pulled {vault}", written.warnings)
        if written.change_id or written.review_ids:
            asked = f"; {len(written.review_ids)} changed on both sides, in `crag review`" if written.review_ids else ""
            self._tell("pulled", None, written.summary.removeprefix("pulled ") + asked)

    def _chores(self) -> None:
        """What fails here is tried again after the next scan."""
        self._has_chores = False
        try:
            self._embed()
            self._fill_mirrors()
        except OutOfTime:
            self._has_chores = True

    def _fill_mirrors(self) -> None:
        """A mirror in a folder is costly to open, and can't drift while it is closed."""
        if any("://" in mirror.url for mirror in self._space.mirrors.values()) or mirrors.backlog(self._space):
            self._warn("mirrors", [str(error) for error in mirrors.fill_all(self._space, patient=False)[1]])

    def _put_off_sleep(self, seconds: float | None = None) -> None:
        if seconds is None:
            seconds = self._space.settings.watch.idle_minutes * 60
        self._next_sleep = time.monotonic() + seconds

    def _sleep(self) -> None:
        space, idle = self._space, self._space.settings.watch.idle_minutes * 60
        self._put_off_sleep(min(_SLEEP_CHECK_SECONDS, max(1, idle * 3)))
        if 0 <= (since := space.clock() - last_call(space)) < idle:
            self._put_off_sleep(idle - since)
        elif (report := sleep(space, None, None, if_needed=True)).stages:
            found = sum(len(getattr(report, name)) for name in SECTIONS)
            read = f"; `crag sleep --last` has {found} to tell" if found else ""
            self._tell("slept", None, f"{', '.join(report.stages)} in {report.seconds:.1f} s{read}")

    def _warn(self, topic: str, warnings: list[str], path: str | None = None) -> None:
        """Each once, until it has been mended."""
        for warning in warnings:
            if warning not in self._said.get(topic, ()):
                self._tell("warning", path, warning)
        self._said[topic] = set(warnings)
        if not warnings:
            del self._said[topic]

    def _tell(self, kind: str, path: str | None, detail: str) -> None:
        self._teller(Happening(self._space.time_stamp(), kind, path, detail))
