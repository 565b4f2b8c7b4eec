"""The outbox: the notes that each mirror has yet to be told of. Triggers fill it in the change's own transaction."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from crag_cli.catalog.chunks import ID_BITS

SCHEMA = (
    # `form` stands for all that shapes its documents. One that is `suspect` must be compared with the catalog.
    "CREATE TABLE mirrors (name TEXT PRIMARY KEY, form TEXT NOT NULL, suspect INTEGER NOT NULL) WITHOUT ROWID",
    """CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, mirror TEXT NOT NULL, path TEXT NOT NULL, UNIQUE (mirror, path)
    )""",
    *(
        f"""CREATE TRIGGER outbox_{event} AFTER {event} ON notes
        BEGIN INSERT OR REPLACE INTO outbox (mirror, path) SELECT name, {row}.path FROM mirrors; END"""
        for event, row in (("insert", "new"), ("delete", "old"))
    ),
    """CREATE TRIGGER outbox_touch AFTER UPDATE OF modified ON notes WHEN new.modified != old.modified
    BEGIN INSERT OR REPLACE INTO outbox (mirror, path) SELECT name, new.path FROM mirrors; END""",
    f"""CREATE TRIGGER outbox_vector AFTER INSERT ON vectors BEGIN
        INSERT OR REPLACE INTO outbox (mirror, path) SELECT name, path FROM mirrors CROSS JOIN chunks CROSS JOIN notes
        WHERE name LIKE 'semantic%' AND gist_hash = new.gist_hash AND notes.id = chunks.id >> {ID_BITS};
    END""",
)


class Standing(NamedTuple):
    form: str
    suspect: bool


def standing(db: Connection, mirror: str) -> Standing | None:
    row = db.execute("SELECT form, suspect FROM mirrors WHERE name = ?", [mirror]).fetchone()
    return Standing(*row) if row else None


def put_standing(db: Connection, mirror: str, now: Standing) -> None:
    db.execute("INSERT OR REPLACE INTO mirrors VALUES (?, ?, ?)", [mirror, *now])


def add(db: Connection, mirror: str, paths: Iterable[str]) -> None:
    db.executemany("INSERT OR REPLACE INTO outbox (mirror, path) VALUES (?, ?)", [(mirror, path) for path in paths])


def count(db: Connection, mirror: str) -> int:
    return int(db.execute("SELECT count(*) FROM outbox WHERE mirror = ?", [mirror]).fetchone()[0])


def waiting(db: Connection, mirror: str) -> list[tuple[int, str]]:
    """A note that changes again gets a new id, so `done` with the old one leaves it waiting."""
    return db.execute("SELECT id, path FROM outbox WHERE mirror = ? ORDER BY id", [mirror]).fetchall()


def done(db: Connection, ids: Iterable[int]) -> None:
    db.executemany("DELETE FROM outbox WHERE id = ?", [(number,) for number in ids])
