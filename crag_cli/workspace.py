"""What every use case works with: one vault's folder, settings, databases and model."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from crag_cli.catalog import store
from crag_cli.catalog.scope import Scope
from crag_cli.config import CONFIG_FILE, load_settings
from crag_cli.db import is_corrupt, is_out_of_room, is_read_only, is_sound
from crag_cli.engines.choice import chosen_mirrors
from crag_cli.errors import CragError
from crag_cli.guard.actor import Actor, actor_named, level_of
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.models.files import model_files
from crag_cli.settings import Embedding
from crag_cli.state_dir import state_dir_of

if TYPE_CHECKING:
    from crag_cli.catalog.matrix import Matrix
    from crag_cli.engines.mirror import Mirror
    from crag_cli.models.embedder import Embedder

Result = TypeVar("Result")

# Called with the name of a step, how much of it is done, and its total.
Progress = Callable[[str, int, int], None]
# Gives the time in seconds since the epoch.
Clock = Callable[[], float]


class Warmth(Protocol):
    """What lets a long-running server search without walking the vault each time."""

    def recent_warnings(self) -> list[str]: ...

    def close(self) -> None: ...


def _quietly(step: str, done: int, total: int) -> None:
    """The Progress that shows nothing."""


def find_root(given: str | os.PathLike[str] | None) -> Path:
    """The vault that is named, else the one in CRAG_VAULT, else the nearest around the working folder."""
    named = given if given is not None else os.environ.get("CRAG_VAULT")
    if named is None:
        here = Path.cwd()
        for folder in (here, *here.parents):
            if (folder / ".crag").is_dir():
                return folder
        hint = "Run `crag init` in your notes folder, or name a vault with --vault or CRAG_VAULT."
        raise CragError("no_vault", f"{here} is not in a vault.", hint)
    root = folder_named(named)
    if not (root / ".crag").is_dir():
        if around := next((folder for folder in root.parents if (folder / ".crag").is_dir() and root.is_dir()), None):
            raise CragError("no_vault", f"{root} is a folder inside the vault {around}.", "Name the vault itself.")
        cause = "is not a vault: it has no .crag folder" if root.is_dir() else "is not a folder"
        raise CragError("no_vault", f"{root} {cause}.", "Check the path, or run `crag init` on it.")
    return root


def folder_named(name: str | os.PathLike[str]) -> Path:
    if not os.fspath(name).strip():
        raise CragError("config", "The vault's path is empty.", "Give a folder in --vault or CRAG_VAULT.")
    return Path(os.path.expanduser(name)).resolve()


def _model_files(settings: Embedding, root: Path, *, download: bool) -> list[Path]:
    return model_files(settings.model, [settings.file, "tokenizer.json"], root, download=download)


def load_embedder(settings: Embedding, root: Path, *, download: bool) -> Embedder:
    if settings.backend == "openai":
        from crag_cli.models.served import ServedEmbedder

        return ServedEmbedder(settings, patient=download)
    if settings.backend == "sentence-transformers":
        from crag_cli.models.transformer import TransformerEmbedder

        return TransformerEmbedder(settings, root, download=download)
    weights, tokenizer = _model_files(settings, root, download=download)
    from crag_cli.models.onnx import OnnxEmbedder

    return OnnxEmbedder(weights, tokenizer, settings, for_passages=download)


def _identity(path: Path, *, with_time: bool = False) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if with_time else status.st_ino


class memory_optional:
    """Around what a read can do without, when memory.db is damaged, full or busy."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        return isinstance(error, sqlite3.DatabaseError) or getattr(error, "code", "") == "corrupt_memory"


class Workspace:
    def __init__(
        self, root: Path, actor: str | None = None, progress: Progress | None = None, clock: Clock | None = None
    ) -> None:
        self.progress = progress or _quietly
        self.root = root
        self._config_stamp = _identity(root / CONFIG_FILE, with_time=True)
        self.settings = load_settings(root)
        self.state_dir = state_dir_of(root, self.settings.state_dir, visiting=False)
        self.actor = actor_named(actor)
        self.conversation = ""
        self.approving: int | None = None
        self.warmth: Warmth | None = None
        self.clock = clock or time.time
        self.read_only = False
        self.all_embedded_at: tuple[int, int] | None = None
        self._memory: sqlite3.Connection | None = None
        self._db: sqlite3.Connection | None = None
        self._files: dict[str, object] = {}
        self.guests: dict[Path, Workspace] = {}
        self._embedder: Embedder | None = None
        self._mirrors: dict[str, Mirror] | None = None
        self._matrix: tuple[tuple[int, int], Matrix] | None = None

    @property
    def scope(self) -> Scope:
        """The visibility rule: every read goes through this. A change of trust holds at once."""
        return Scope(level_of(self.root, self.actor))

    @property
    def db(self) -> sqlite3.Connection:
        """The catalog. Where it can't be written, a copy in memory keeps answers fresh."""
        if self._db is None:
            try:
                self._db = store.open_catalog(self.state_dir)
                self._files[store.FILE] = _identity(self.state_dir / store.FILE)
            except (OSError, sqlite3.OperationalError) as error:
                if isinstance(error, sqlite3.Error) and not is_read_only(error):
                    raise
                self._db, self.read_only = store.open_in_memory(self.state_dir), True
        return self._db

    @property
    def memory(self) -> sqlite3.Connection:
        if self._memory is None:
            from crag_cli.memory.store import FILE, open_memory

            self._memory = open_memory(self.state_dir, in_memory=self._is_read_only())
            self._files[FILE] = _identity(self.state_dir / FILE)
        return self._memory

    def has_slept(self) -> bool:
        """Whether there is a graph to read. Search goes on without one if memory.db is damaged."""
        from crag_cli.memory import mentions

        with memory_optional():
            return mentions.any_extracted(self.memory)
        return False

    def require_writable(self) -> None:
        if self._is_read_only():
            message = f"{self.state_dir} can't be written, so a change couldn't be recorded or undone."
            raise CragError("read_only", message, "Check its permissions, or set state_dir.")

    def author(self, name: str | None) -> str:
        """An actor's name as it is shown. No agent can pass for the owner."""
        owner = self.settings.writing.owner
        return owner if name is None else f"{name} (agent)" if name == owner.casefold() else name

    def time_stamp(self, moment: float | None = None) -> str:
        return datetime.fromtimestamp(moment or self.clock()).astimezone().isoformat(timespec="seconds")

    @contextmanager
    def acting_for(self, actor: Actor, review_id: int) -> Iterator[None]:
        """Carry out what `actor` asked for in a review, with the owner's approval."""
        own = self.actor
        self.actor, self.approving = actor, review_id
        try:
            yield
        finally:
            self.actor, self.approving = own, None

    @contextmanager
    def speaking_for(self, actor: str, conversation: str) -> Iterator[None]:
        """A server's one workspace takes each caller's name in turn, and no more than that caller's trust."""
        own = self.actor, self.conversation
        self.actor, self.conversation = actor_named(actor), conversation
        try:
            yield
        finally:
            self.actor, self.conversation = own

    def embedder(self, *, download: bool = False) -> Embedder:
        if self._embedder is None:
            self._embedder = load_embedder(self.settings.embedding, self.root, download=download)
        return self._embedder

    @property
    def withholds_life(self) -> bool:
        """Whether the embedder is on another machine, and may not have `life` notes."""
        settings = self.settings.embedding
        if settings.backend != "openai" or settings.send_life:
            return False
        from crag_cli.models.addresses import is_local

        return not is_local(settings.url)

    def embeddable(self, scope: Scope) -> Scope:
        return scope._replace(without="life") if self.withholds_life else scope

    @property
    def mirrors(self) -> dict[str, Mirror]:
        """The engines that are chosen, by the stream that each serves. None is called until it is used."""
        if self._mirrors is None:
            self._mirrors = chosen_mirrors(self.settings.engines, self.root, self.state_dir)
        return self._mirrors

    def as_a_guest_of(self, host: Workspace) -> None:
        """Another vault's settings never choose a server that this person's text or keys would go to."""
        self.state_dir = state_dir_of(self.root, self.settings.state_dir, visiting=True)
        embedding = host.settings.embedding if self.settings.embedding.backend == "openai" else self.settings.embedding
        engines = self.settings.engines._replace(enabled=False)
        self.settings = self.settings._replace(embedding=embedding, engines=engines)
        self._embedder = host._embedder if embedding == host.settings.embedding else None

    def release_mirrors(self) -> None:
        for mirror in (self._mirrors or {}).values():
            mirror.close()
        self._mirrors = None

    def follow_disk(self) -> None:
        """A process that lives long takes up changed settings, and a database that was deleted or made anew."""
        find_root(self.root)
        if (stamp := _identity(self.root / CONFIG_FILE, with_time=True)) != self._config_stamp:
            settings = load_settings(self.root)
            self.close()
            self._embedder = self._embedder if settings.embedding == self.settings.embedding else None
            self.settings, self._config_stamp = settings, stamp
            self.state_dir = state_dir_of(self.root, settings.state_dir, visiting=False)
        elif any(_identity(self.state_dir / name) != opened for name, opened in self._files.items()):
            self.close()

    def model_warnings(self) -> list[str]:
        """Whether the model's files are there, found without loading it."""
        try:
            if self.settings.embedding.backend == "onnx":
                _model_files(self.settings.embedding, self.root, download=False)
        except ModelUnavailableError as error:
            return [f"Search is by keyword only. {error}"]
        return []

    def catalog_state(self) -> tuple[int, int]:
        """Differs once this process or another has changed the catalog."""
        return self.db.execute("PRAGMA data_version").fetchone()[0], self.db.total_changes

    def matrix(self) -> Matrix:
        """The vectors, loaded again only when this process or another has changed the catalog."""
        from crag_cli.catalog.matrix import Matrix

        state = self.catalog_state()
        if self._matrix is None or self._matrix[0] != state:
            self._matrix = (state, Matrix(self.db))
        return self._matrix[1]

    def recovering(self, work: Callable[[], Result]) -> Result:
        """Do `work`. If the catalog turns out corrupt, make it anew and do it again."""
        try:
            return work()
        except sqlite3.DatabaseError as error:
            if not is_corrupt(error):
                raise
            if self._memory is not None and not is_sound(self._memory, thoroughly=True):
                from crag_cli.memory.store import damaged

                raise damaged(self.state_dir) from error
        self.close()
        store.discard(self.state_dir)
        return work()

    def reading(self, work: Callable[[], Result]) -> Result:
        """As `recovering`. If the disk is full, copies of the databases in memory answer."""
        try:
            return self.recovering(work)
        except sqlite3.OperationalError as error:
            if not is_out_of_room(error):
                raise
        self.close()
        try:
            self._db, self.read_only = store.open_in_memory(self.state_dir), True
            return work()
        finally:
            self.close()
            self.read_only = False

    def close(self) -> None:
        self.release_mirrors()
        self._files.clear()
        while self.guests:
            self.guests.popitem()[1].close()
        for db in filter(None, (self._db, self._memory)):
            db.close()
        self._db = self._memory = self._matrix = self.all_embedded_at = None

    def _is_read_only(self) -> bool:
        return self.db is not None and self.read_only
