"""The links between notes. Each is resolved again when a name that it could mean comes or goes."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from crag_cli.catalog import meta, names, notes
from crag_cli.catalog.chunks import ID_BITS
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.notes.resolve import Resolution, name_key

if TYPE_CHECKING:
    from crag_cli.notes.links import Link

# How many links must resolve by their second side alone before a vault counts as label-first.
_LABEL_FIRST_EVIDENCE = 5

SCHEMA = (
    """CREATE TABLE links (
        id INTEGER PRIMARY KEY, source_id INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
        line INTEGER NOT NULL, form TEXT NOT NULL, side TEXT NOT NULL, target TEXT NOT NULL,
        anchor TEXT NOT NULL, key TEXT NOT NULL, target_id INTEGER, by_alias INTEGER NOT NULL DEFAULT 0,
        stale INTEGER NOT NULL DEFAULT 1
    )""",
    "CREATE INDEX links_source ON links (source_id)",
    "CREATE INDEX links_target ON links (target_id)",
    "CREATE INDEX links_key ON links (key)",
    "CREATE INDEX links_stale ON links (key) WHERE stale",
    # [[a|b]] has a row for each side, and this view keeps the side that the vault means.
    """CREATE VIEW meant_links AS SELECT * FROM links
    WHERE side IN ('only', (SELECT value FROM meta WHERE key = 'link_side'))""",
)


class LinkRow(NamedTuple):
    source: str
    line: int
    form: str
    side: str
    target: str
    anchor: str


def add(db: Connection, note_id: int, links: Iterable[LinkRow]) -> None:
    db.executemany(
        "INSERT INTO links (source_id, line, form, side, target, anchor, key) VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(note_id, *link[1:], name_key(link.target)) for link in links],
    )


def unsettle(db: Connection, note_id: int) -> None:
    """Mark the links that could mean this note."""
    keys = set(names.keys_of(db, note_id))
    db.executemany("UPDATE links SET stale = 1 WHERE key = ? AND NOT stale", [(key,) for key in keys])


def any_unsettled(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM links WHERE stale").fetchone() is not None


def settle(db: Connection, link_order: str) -> None:
    """Resolve the marked links, then decide which side of [[a|b]] is the target."""
    rows = db.execute(
        """SELECT key, links.id, target, form, path FROM links JOIN notes n ON n.id = source_id
        WHERE stale ORDER BY key"""
    ).fetchall()
    for key, links in groupby(rows, key=lambda row: row[0]):
        namesakes = names.namesakes(db, Scope(OWNER), key)
        for _, link_id, target, form, source in links:
            found = namesakes.resolve(target, source, relative_first=form != "wiki")
            target_id = notes.id_of(db, found.path) if found.path else None
            update = "UPDATE links SET target_id = ?, by_alias = ?, stale = 0 WHERE id = ?"
            db.execute(update, [target_id, found.by_alias, link_id])
    label_first = _looks_label_first(db) if link_order == "auto" else link_order == "label-first"
    meta.put(db, "link_side", "after" if label_first else "before")


def resolve(db: Connection, scope: Scope, target: str, source: str = "", form: str = "wiki") -> Resolution:
    """What a link means among the notes in scope."""
    return names.namesakes(db, scope, name_key(target)).resolve(target, source, relative_first=form != "wiki")


def is_label_first(db: Connection) -> bool:
    return meta.get(db, "link_side") == "after"


def meant(db: Connection, found: Iterable[Link]) -> list[Link]:
    """Of a parsed note's links, the readings that this vault means."""
    unmeant = "before" if is_label_first(db) else "after"
    return [link for link in found if link.side != unmeant]


def destinations(db: Connection, scope: Scope, source: str, found: Iterable[Link]) -> list[str]:
    """The notes that a parsed note's links lead to, each once."""
    targets = dict.fromkeys((link.target, link.form) for link in meant(db, found))
    paths = (resolve(db, scope, target, source, form).path for target, form in targets)
    return list(dict.fromkeys(filter(None, paths)))


def sources_with_keys(db: Connection, scope: Scope, keys: Iterable[str]) -> list[str]:
    """The notes with a link that could mean a note by one of these names."""
    where, values = scope.where()
    rows = db.execute(
        f"""SELECT DISTINCT path FROM meant_links JOIN notes n ON n.id = source_id
        WHERE key IN (SELECT value FROM json_each(?)) AND {where} ORDER BY path""",
        [json.dumps(list(keys)), *values],
    )
    return [path for (path,) in rows]


def out_of(db: Connection, scope: Scope, path: str) -> list[LinkRow]:
    return _select(db, scope, "n.path = ?", [path])


def unresolved(db: Connection, path: str) -> list[LinkRow]:
    return _select(db, Scope(OWNER), "n.path = ? AND +target_id IS NULL", [path])


def habits(db: Connection) -> Counter[str]:
    """How many of the links between notes are markdown, piped wikilinks, or wikilinks by a title or a file name."""
    rows = db.execute(
        """SELECT CASE WHEN form != 'wiki' THEN form WHEN side != 'only' THEN 'piped' WHEN by_alias THEN 'title'
        ELSE 'file' END, count(*) FROM meant_links WHERE target_id NOT NULL GROUP BY 1"""
    )
    return Counter(dict(rows))


def into(db: Connection, scope: Scope, path: str) -> list[LinkRow]:
    return _select(db, scope, "target_id = (SELECT id FROM notes WHERE path = ?) AND n.path != ?", [path, path])


def doubtful(db: Connection, scope: Scope) -> list[LinkRow]:
    """Links that lead to no note in scope, or to a part of one. A template's are examples, and left out."""
    visible, values = scope.over("target_id")
    return _select(db, scope, f"n.kind != 'template' AND (target_id IS NULL OR anchor != '' OR NOT {visible})", values)


def in_degrees(db: Connection, scope: Scope) -> dict[int, int]:
    """How many other notes link to each note."""
    where, values = scope.over("source_id")
    counted = "SELECT target_id, count(DISTINCT source_id) FROM meant_links WHERE target_id != source_id"
    return dict(db.execute(f"{counted} AND {where} GROUP BY 1", values))


def pairs(db: Connection) -> list[tuple[int, int]]:
    """Every note that links to another, with that other."""
    return db.execute("SELECT DISTINCT source_id, target_id FROM meant_links WHERE target_id != source_id").fetchall()


def around(db: Connection, scope: Scope, note_id: int) -> list[tuple[int, int, bool]]:
    """The other end of each link to or from a note, the link's line, and whether it goes out. No Progress Log's."""
    where, values = scope.over("other")
    rows = db.execute(
        f"""SELECT other, line, source_id = ?1 FROM (
            SELECT target_id AS other, * FROM meant_links WHERE source_id = ?1 AND target_id != ?1
            UNION ALL SELECT source_id, * FROM meant_links WHERE target_id = ?1 AND source_id != ?1
        ) AS link WHERE NOT EXISTS (
            SELECT 1 FROM chunks c WHERE part = 'history' AND link.line BETWEEN c.line AND c.end_line
            AND c.id BETWEEN source_id << {ID_BITS} AND (source_id + 1 << {ID_BITS}) - 1
        ) AND {where}""",
        [note_id, *values],
    )
    return rows.fetchall()


def in_degree(db: Connection, scope: Scope, note_id: int) -> int:
    where, values = scope.over("source_id")
    counted = f"SELECT count(DISTINCT source_id) FROM meant_links WHERE target_id = ? AND {where}"
    return int(db.execute(counted, [note_id, *values]).fetchone()[0])


def count(db: Connection, scope: Scope) -> int:
    where, values = scope.over("source_id")
    return int(db.execute(f"SELECT count(*) FROM meant_links WHERE {where}", values).fetchone()[0])


def _looks_label_first(db: Connection) -> bool:
    by_file = "SELECT side, count(*) FROM links WHERE target_id NOT NULL AND NOT by_alias GROUP BY side"
    resolved = dict(db.execute(by_file))
    return bool(resolved.get("after", 0) >= resolved.get("before", 0) * 2 + _LABEL_FIRST_EVIDENCE)


def _select(db: Connection, scope: Scope, condition: str, given: list[object]) -> list[LinkRow]:
    where, values = scope.where()
    rows = db.execute(
        f"""SELECT n.path, line, form, side, target, anchor FROM meant_links l JOIN notes n ON n.id = source_id
        WHERE {condition} AND {where} ORDER BY n.path, l.id""",
        [*given, *values],
    )
    return [LinkRow(*row) for row in rows]
