"""The Experience Graph: each actor's searches and errors, the notes that they led to, and what ties them.

Every read names one actor, "" for the owner, so that nobody is served another's queries.
"""

import json
from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import Literal, NamedTuple

Kind = Literal["search", "error", "abstraction"]

SCHEMA = (
    # `turn` orders an actor's experiences when the clock can't. `parent` is the abstraction that one belongs to.
    """CREATE TABLE experiences (
        id INTEGER PRIMARY KEY, actor TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, text TEXT NOT NULL,
        vector BLOB, model TEXT NOT NULL, episode INTEGER NOT NULL, at REAL NOT NULL, missed INTEGER NOT NULL,
        times INTEGER NOT NULL, turn INTEGER NOT NULL, parent INTEGER REFERENCES experiences ON DELETE SET NULL,
        is_new INTEGER NOT NULL, UNIQUE (actor, kind, key)
    )""",
    "CREATE INDEX experiences_turn ON experiences (actor, turn)",
    "CREATE INDEX experiences_parent ON experiences (parent)",
    # A note that was only returned has no activation. `at` is when the activation had this value.
    """CREATE TABLE experience_notes (
        experience INTEGER NOT NULL REFERENCES experiences ON DELETE CASCADE, note TEXT NOT NULL,
        returned INTEGER NOT NULL, activation REAL NOT NULL, at REAL NOT NULL, PRIMARY KEY (experience, note)
    ) WITHOUT ROWID""",
    "CREATE INDEX experience_notes_note ON experience_notes (note)",
    """CREATE TABLE experience_entities (
        experience INTEGER NOT NULL REFERENCES experiences ON DELETE CASCADE, entity TEXT NOT NULL,
        PRIMARY KEY (experience, entity)
    ) WITHOUT ROWID""",
    "CREATE INDEX experience_entities_entity ON experience_entities (entity)",
)

_COLUMNS = "actor, kind, key, text, vector, model, episode, at, missed, times, turn, parent, id"
_LED_SOMEWHERE = "EXISTS (SELECT 1 FROM experience_notes WHERE experience = id AND activation > 0)"


class Experience(NamedTuple):
    """`key` is the same for a repeat. A search `missed` if it had no good match, and no note was opened."""

    actor: str
    kind: Kind
    key: str
    text: str
    vector: bytes | None
    model: str
    episode: int
    at: float
    missed: bool = False
    times: int = 1
    turn: int = 0
    parent: int | None = None
    id: int = 0


class Activation(NamedTuple):
    experience: int
    note: str
    activation: float
    at: float


def put(db: Connection, new: Experience, returned: Iterable[str] = ()) -> int:
    """A repeat is counted, and takes the place of the one before."""
    (turn,) = db.execute("SELECT coalesce(max(turn), 0) + 1 FROM experiences WHERE actor = ?", [new.actor]).fetchone()
    db.execute(
        f"""INSERT INTO experiences ({_COLUMNS}, is_new) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, 1)
        ON CONFLICT (actor, kind, key) DO UPDATE SET text = excluded.text, episode = excluded.episode, at = excluded.at,
        model = iif(excluded.vector IS NULL, model, excluded.model), vector = coalesce(excluded.vector, vector),
        missed = excluded.missed, times = times + 1, turn = excluded.turn, is_new = 1""",
        [*new[:10], turn],
    )
    (number,) = db.execute("SELECT id FROM experiences WHERE actor = ? AND turn = ?", [new.actor, turn]).fetchone()
    db.execute("DELETE FROM experience_notes WHERE experience = ? AND activation = 0", [number])
    db.executemany(
        "INSERT INTO experience_notes VALUES (?, ?, 1, 0, 0) ON CONFLICT DO UPDATE SET returned = 1",
        [(number, note) for note in returned],
    )
    return int(number)


def latest_searches(db: Connection, actor: str, limit: int) -> list[Experience]:
    return _select(db, "actor = ? AND +kind = 'search' ORDER BY turn DESC LIMIT ?", actor, limit)


def of_kind(db: Connection, actor: str, kind: Kind) -> list[Experience]:
    return _select(db, "actor = ? AND kind = ? ORDER BY turn", actor, kind)


def fruitful(db: Connection, actor: str) -> list[Experience]:
    """The searches after which a note was opened."""
    return _select(db, f"actor = ? AND {_LED_SOMEWHERE}", actor)


def any_fruitful(db: Connection, actor: str) -> bool:
    return db.execute(f"SELECT 1 FROM experiences WHERE actor = ? AND {_LED_SOMEWHERE}", [actor]).fetchone() is not None


def unbridged(db: Connection, actor: str) -> list[Experience]:
    return _select(db, "actor = ? AND is_new AND kind = 'search' ORDER BY turn", actor)


def count_unbridged(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT actor, count(*) FROM experiences WHERE is_new AND kind = 'search' GROUP BY 1"))


def errors_by_actor(db: Connection, episode: int) -> list[tuple[str, str, int]]:
    """The agents' errors that came again in this episode, as actor, "operation code" and count. No text."""
    rows = db.execute(
        "SELECT actor, key, times FROM experiences WHERE kind = 'error' AND actor != '' AND episode >= ?", [episode]
    )
    return [(actor, key.partition(":")[0], times) for actor, key, times in rows]


def was_returned(db: Connection, experience: int, note: str) -> bool:
    wanted = "SELECT 1 FROM experience_notes WHERE experience = ? AND note = ? AND returned"
    return db.execute(wanted, [experience, note]).fetchone() is not None


def activations(db: Connection, numbers: Collection[int] | None = None) -> list[Activation]:
    among = "" if numbers is None else "AND experience IN (SELECT value FROM json_each(?))"
    wanted = f"SELECT experience, note, activation, at FROM experience_notes WHERE activation > 0 {among}"
    return [Activation(*row) for row in db.execute(wanted, [] if numbers is None else [json.dumps(list(numbers))])]


def activate(db: Connection, changed: Activation) -> None:
    db.execute(
        """INSERT INTO experience_notes VALUES (?, ?, 0, ?, ?)
        ON CONFLICT DO UPDATE SET activation = excluded.activation, at = excluded.at""",
        changed,
    )
    db.execute("UPDATE experiences SET missed = 0 WHERE id = ?", [changed.experience])


def fade(db: Connection, changed: Iterable[Activation]) -> None:
    db.executemany("UPDATE experience_notes SET activation = ?3, at = ?4 WHERE experience = ?1 AND note = ?2", changed)
    db.execute("DELETE FROM experience_notes WHERE activation = 0 AND NOT returned")


def bridge(db: Connection, experience: int, entities: Iterable[str]) -> None:
    db.execute("DELETE FROM experience_entities WHERE experience = ?", [experience])
    db.executemany(
        "INSERT OR IGNORE INTO experience_entities SELECT id, ? FROM experiences WHERE id = ?",
        [(entity, experience) for entity in entities],
    )
    db.execute("UPDATE experiences SET is_new = 0 WHERE id = ?", [experience])


def gather(db: Connection, abstraction: int, members: Iterable[int]) -> None:
    db.executemany("UPDATE experiences SET parent = ? WHERE id = ?", [(abstraction, member) for member in members])


def tied_to(db: Connection, experience: int, limit: int) -> list[int]:
    """The same actor's searches that share an abstraction or an entity with this one, the latest first."""
    rows = db.execute(
        f"""SELECT id FROM experiences WHERE id IN (
            SELECT id FROM experiences WHERE parent = (SELECT parent FROM experiences WHERE id = ?1)
            UNION SELECT theirs.experience FROM experience_entities ours
            JOIN experience_entities theirs USING (entity) WHERE ours.experience = ?1
        ) AND id != ?1 AND +actor = (SELECT actor FROM experiences WHERE id = ?1) AND {_LED_SOMEWHERE}
        ORDER BY turn DESC LIMIT ?2""",
        [experience, limit],
    )
    return [number for (number,) in rows]


def trim(db: Connection, actor: str, most: int, most_of_agents: int) -> None:
    """Forget the oldest, and those that led to no note before those that did. The newest few always stay."""
    for condition, limit in (("actor = ?1", most), ("actor != '' AND ?1 != ''", most_of_agents)):
        (held,) = db.execute(f"SELECT count(*) FROM experiences WHERE {condition}", [actor]).fetchone()
        if held > limit:
            db.execute(
                f"""DELETE FROM experiences WHERE id IN (
                    SELECT id FROM experiences WHERE {condition} ORDER BY
                    actor = ?1 AND turn > (SELECT max(turn) - ?3 FROM experiences WHERE actor = ?1),
                    {_LED_SOMEWHERE}, at, turn LIMIT ?2
                )""",
                [actor, held - limit + limit // 20, limit // 10 + 1],
            )


def noted_paths(db: Connection) -> set[str]:
    return {note for (note,) in db.execute("SELECT DISTINCT note FROM experience_notes")}


def drop_note(db: Connection, note: str) -> None:
    db.execute("DELETE FROM experience_notes WHERE note = ?", [note])


def follow_move(db: Connection, source: str, path: str) -> None:
    db.execute("UPDATE OR REPLACE experience_notes SET note = ? WHERE note = ?", [path, source])


def erase(db: Connection, note: str) -> None:
    """A query that found the note may quote it, and so may its abstraction, or any error."""
    found = "SELECT experience FROM experience_notes WHERE note = ?1"
    above = f"SELECT parent FROM experiences WHERE id IN ({found})"
    db.execute(f"DELETE FROM experiences WHERE id IN ({found}) OR id IN ({above}) OR kind = 'error'", [note])


def _select(db: Connection, condition: str, *values: object) -> list[Experience]:
    return [Experience(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM experiences WHERE {condition}", values)]
