"""The rotating copies of memory.db, each named by its number and the time that it was taken."""

from pathlib import Path
from sqlite3 import Connection

from crag_cli.db import copy_to

FOLDER = "copies"
DAMAGED = "memory.damaged-{}.db"


def newest_first(state_dir: Path) -> list[Path]:
    return sorted((state_dir / FOLDER).glob("memory-[0-9]*-[0-9]*.db"), reverse=True)


def taken_at(copy: Path) -> float:
    return float(copy.stem.rpartition("-")[2])


def take(db: Connection, state_dir: Path, now: float, keep: int) -> None:
    before = newest_first(state_dir)
    if keep:
        (state_dir / FOLDER).mkdir(exist_ok=True)
        number = int(before[0].stem.split("-")[1]) + 1 if before else 1
        partial = state_dir / FOLDER / "partial"
        try:
            partial.unlink(missing_ok=True)
            copy_to(db, partial)
            partial.replace(partial.with_name(f"memory-{number:06}-{int(now)}.db"))
        finally:
            partial.unlink(missing_ok=True)
    for old in newest_first(state_dir)[keep:]:
        old.unlink()


def erase(state_dir: Path) -> bool:
    """All of them, since each may hold what is being purged. Returns whether there were any."""
    found = list((state_dir / FOLDER).glob("*"))
    for copy in found:
        copy.unlink()
    return bool(found)
