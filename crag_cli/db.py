"""Opening SQLite databases that several processes share, and moving their format forward."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from crag_cli.errors import CragError

_BUSY_SECONDS = 30
_CACHE_KILOBYTES = 32_000
_LIGHT_MILLISECONDS = 500
_HINTS = {
    sqlite3.SQLITE_BUSY: "Another crag process is writing. Run the command again when it has finished.",
    sqlite3.SQLITE_IOERR: "Check that the disk has free space, and is sound.",
    sqlite3.SQLITE_FULL: "Free some disk space, then run the command again.",
}

Migration = Sequence[str]


def connect(path: Path, migrations: Sequence[Migration], *, in_memory: bool = False) -> sqlite3.Connection:
    """Open a database in WAL mode. Its format version is the number of migrations that it has had."""
    place = ":memory:" if in_memory else path
    db = sqlite3.connect(place, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        if in_memory:
            _copy(path, db)
        _refuse_newer(db, path, len(migrations))
        _switch_to_wal(db)
        db.execute("PRAGMA foreign_keys = ON")
        db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        _migrate(db, migrations)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Write atomically. The lock is taken first: a read that turns into a write fails without waiting."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise


@contextmanager
def snapshot(db: sqlite3.Connection) -> Iterator[None]:
    """Read one consistent state, whatever other processes commit meanwhile."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN")
    try:
        yield
    finally:
        db.rollback()


@contextmanager
def light_transaction(db: sqlite3.Connection) -> Iterator[None]:
    """For bookkeeping that a reader mustn't wait on: it isn't flushed, and soon gives way to another writer."""
    (synchronous,) = db.execute("PRAGMA synchronous").fetchone()
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute(f"PRAGMA busy_timeout = {_LIGHT_MILLISECONDS}")
    try:
        with transaction(db):
            yield
    finally:
        db.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        db.execute(f"PRAGMA synchronous = {synchronous}")


def shrink(db: sqlite3.Connection) -> int:
    """Give the disk back the free pages, once they are a quarter of the file. Returns the bytes freed."""
    free, pages, size = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("freelist_count", "page_count", "page_size"))
    if free * 4 < pages:
        return 0
    db.execute("VACUUM")
    return int(free * size)


def scrub(db: sqlite3.Connection) -> None:
    """Rewrite the database and empty its log, so that deleted rows leave no trace in either file."""
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_sound(db: sqlite3.Connection, *, thoroughly: bool = False) -> bool:
    """`thoroughly` also compares each index with its table."""
    try:
        return bool(db.execute(f"PRAGMA {'integrity' if thoroughly else 'quick'}_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False


def is_corrupt(error: sqlite3.Error) -> bool:
    return _primary_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_out_of_room(error: sqlite3.Error) -> bool:
    """SQLite reports a full disk as an I/O error when it is the log's index that can't grow."""
    return _primary_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def is_read_only(error: sqlite3.Error) -> bool:
    return _primary_code(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


@contextmanager
def explained(folder: Path, *, corruption: bool = True) -> Iterator[None]:
    """Turn the failure of a database in `folder` into a CragError. Its `corruption` can be left to the caller."""
    try:
        yield
    except sqlite3.Error as error:
        if is_corrupt(error) and not corruption:
            raise
        hint = _HINTS.get(_primary_code(error), "Check the folder and its disk, or set state_dir to another.")
        raise CragError("database", f"A database in {folder} failed: {error}.", hint) from error


def _copy(path: Path, into: sqlite3.Connection) -> None:
    # Reading a WAL database takes a file beside it, unless it is declared immutable.
    for how in ("mode=ro", "immutable=1"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?{how}", uri=True)) as source:
            source.backup(into)
            return


def _primary_code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _refuse_newer(db: sqlite3.Connection, path: Path, known: int) -> None:
    if (found := _version(db)) > known:
        raise CragError(
            "newer_format",
            f"{path} has format {found}, and this crag reads formats up to {known}.",
            "Upgrade crag.",
        )


def _switch_to_wal(db: sqlite3.Connection) -> None:
    # The switch ignores the busy timeout, so processes that open a new database together must retry.
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _migrate(db: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    if _version(db) == len(migrations):
        return
    with transaction(db):
        for migration in migrations[_version(db) :]:
            for statement in migration:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(migrations)}")


def copy_to(db: sqlite3.Connection, file: Path) -> None:
    """One consistent state, whatever other processes write meanwhile, in one file that only its owner reads."""
    file.touch(0o600)
    with closing(sqlite3.connect(file)) as copy:
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def is_sound_file(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as db:
            return _version(db) > 0 and is_sound(db, thoroughly=True)
    except sqlite3.DatabaseError:
        return False
