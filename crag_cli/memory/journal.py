"""Every change that crag made to the notes, with their bytes before and after."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Literal, NamedTuple

# pending: its files are being written, or were when the process died.
State = Literal["pending", "done", "undone", "purged"]

SCHEMA = (
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, actor TEXT, action TEXT NOT NULL,
        summary TEXT NOT NULL, state TEXT NOT NULL, undoes INTEGER, review_id INTEGER
    )""",
    "CREATE INDEX changes_pending ON changes (id) WHERE state = 'pending'",
    # `note` follows the note through its moves, and `trust_level` is the highest that it has had since.
    """CREATE TABLE change_files (
        change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE, position INTEGER NOT NULL,
        note TEXT NOT NULL, trust_level INTEGER NOT NULL, source TEXT NOT NULL, path TEXT NOT NULL,
        before BLOB, after BLOB, UNIQUE (change_id, position)
    )""",
    "CREATE INDEX change_files_note ON change_files (note)",
)

TRASH = ".crag/trash/"


class FileChange(NamedTuple):
    """The file at `source` held `before`; afterwards the one at `path` holds `after`. None is no file."""

    source: str
    path: str
    before: bytes | None
    after: bytes | None

    @property
    def note(self) -> str:
        """Its path in the vault proper."""
        return self.source if self.path.startswith(TRASH) else self.path

    @property
    def kind(self) -> str:
        if self.after is None or self.path.startswith(TRASH):
            return "removed"
        if self.before is None or self.source.startswith(TRASH):
            return "created"
        return "changed" if self.source == self.path else "moved"

    def reversed(self) -> "FileChange":
        return FileChange(self.path, self.source, self.after, self.before)


class Change(NamedTuple):
    id: int
    at: float
    actor: str | None
    action: str
    summary: str
    state: State
    undoes: int | None
    review_id: int | None


def begin(db: Connection, change: Change, files: Iterable[tuple[FileChange, int]]) -> int:
    change_id = int(db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", change[1:]).lastrowid or 0)
    rows = [(change_id, position, file.note, level, *file) for position, (file, level) in enumerate(files)]
    db.executemany("INSERT INTO change_files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return change_id


def set_state(db: Connection, change_id: int, state: State) -> None:
    db.execute("UPDATE changes SET state = ? WHERE id = ?", [state, change_id])


def mark_undone(db: Connection, change_id: int) -> None:
    """Undoing an undo brings back the change that it undid, and so on down the line."""
    state: State = "undone"
    while change_id is not None:
        set_state(db, change_id, state)
        (change_id,) = db.execute("SELECT undoes FROM changes WHERE id = ?", [change_id]).fetchone()
        state = "done" if state == "undone" else "undone"


def abandon(db: Connection, change_id: int) -> None:
    db.execute("DELETE FROM changes WHERE id = ?", [change_id])


def join(db: Connection, first: int, second: int) -> None:
    """Make two changes of one file one, under the second's id, so that one undo takes both back."""
    db.execute(
        "UPDATE change_files SET before = (SELECT before FROM change_files WHERE change_id = ?) WHERE change_id = ?",
        [first, second],
    )
    db.execute(
        "UPDATE changes SET (action, summary) = (SELECT action, summary FROM changes WHERE id = ?) WHERE id = ?",
        [first, second],
    )
    abandon(db, first)


def drop_file(db: Connection, change_id: int, path: str) -> None:
    db.execute("DELETE FROM change_files WHERE change_id = ? AND path = ?", [change_id, path])


def follow_move(db: Connection, source: str, path: str) -> None:
    db.execute("UPDATE change_files SET note = ? WHERE note = ?", [path, source])


def raise_level(db: Connection, note: str, level: int) -> None:
    db.execute("UPDATE change_files SET trust_level = ? WHERE note = ? AND trust_level < ?", [level, note, level])


def pending(db: Connection) -> list[Change]:
    return [Change(*row) for row in db.execute("SELECT * FROM changes WHERE state = 'pending'")]


def pending_paths(db: Connection) -> set[str]:
    return {path for change in pending(db) for file in files_of(db, change.id) for path in file[:2]}


def files_of(db: Connection, change_id: int, clearance: float = float("inf")) -> list[FileChange]:
    rows = db.execute(
        "SELECT source, path, before, after FROM change_files "
        "WHERE change_id = ? AND trust_level <= ? ORDER BY position",
        [change_id, clearance],
    )
    return [FileChange(*row) for row in rows]


def changes(
    db: Connection, clearance: int, *, note: str | None = None, change_id: int | None = None
) -> Iterable[Change]:
    """Newest first. A change is known to whoever may read its first file, which is the note that it is about."""
    rows = db.execute(
        """SELECT c.* FROM changes c
        WHERE (?1 IS NULL OR id IN (SELECT change_id FROM change_files WHERE note = ?1)) AND (?2 IS NULL OR id = ?2)
        AND (SELECT trust_level FROM change_files WHERE change_id = c.id ORDER BY position LIMIT 1) <= ?3
        ORDER BY id DESC""",
        [note, change_id, clearance],
    )
    return (Change(*row) for row in rows)


def notes(db: Connection, clearance: int) -> list[str]:
    """Every note with a history, also those that are gone."""
    rows = db.execute("SELECT note FROM change_files GROUP BY note HAVING max(trust_level) <= ?", [clearance])
    return [note for (note,) in rows]


def paths_of(db: Connection, note: str) -> set[str]:
    """Everywhere that a note has been, the trash included."""
    return {path for row in db.execute("SELECT source, path FROM change_files WHERE note = ?", [note]) for path in row}


def erase(db: Connection, note: str) -> None:
    """Forget a note's text. The changes that were about it stay on record, and can't be undone."""
    about = "SELECT change_id FROM change_files WHERE note = ? AND position = 0"
    db.execute(f"UPDATE changes SET state = 'purged', summary = '' WHERE id IN ({about}) AND action != 'fix'", [note])
    db.execute("DELETE FROM change_files WHERE note = ?", [note])
    db.execute("UPDATE changes SET summary = '' WHERE id NOT IN (SELECT change_id FROM change_files)")


def records(db: Connection) -> dict[str, tuple[int, int]]:
    """For each agent: the changes that it made without review, and those of its changes that another undid."""
    rows = db.execute(
        """SELECT actor, sum(review_id IS NULL AND undoes IS NULL), sum(state = 'undone' AND NOT EXISTS (
            SELECT 1 FROM changes u WHERE u.undoes = c.id AND u.actor = c.actor
        )) FROM changes c WHERE actor NOT NULL GROUP BY actor"""
    )
    return {actor: (written, undone) for actor, written, undone in rows}
