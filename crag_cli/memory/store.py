"""Opening memory.db."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from crag_cli.db import connect, is_corrupt
from crag_cli.errors import CragError
from crag_cli.memory import (
    abstracts,
    associations,
    audit,
    confidences,
    conversations,
    copies,
    exchanged,
    experiences,
    facts,
    failures,
    findings,
    journal,
    known,
    marks,
    mentions,
    pulled,
    reviews,
    spending,
    tokens,
    topics,
)

FILE = "memory.db"

_MIGRATIONS = [
    [
        *journal.SCHEMA,
        *reviews.SCHEMA,
        *audit.SCHEMA,
        *known.SCHEMA,
        *confidences.SCHEMA,
        *facts.SCHEMA,
        *mentions.SCHEMA,
        *topics.SCHEMA,
    ],
    [
        *marks.SCHEMA,
        *spending.SCHEMA,
        *experiences.SCHEMA,
        *associations.SCHEMA,
        *failures.SCHEMA,
        *findings.SCHEMA,
        *conversations.SCHEMA,
        *tokens.SCHEMA,
        *pulled.SCHEMA,
        *exchanged.SCHEMA,
        *abstracts.SCHEMA,
    ],
]


def open_memory(folder: Path, *, in_memory: bool) -> sqlite3.Connection:
    # SQLite would take an emptied file for a new database. A vault that has copies has had one with something in it.
    with suppress(FileNotFoundError):
        if not (folder / FILE).stat().st_size and copies.newest_first(folder):
            raise damaged(folder)
    try:
        db = connect(folder / FILE, _MIGRATIONS, in_memory=in_memory)
    except sqlite3.DatabaseError as error:
        if not is_corrupt(error):
            raise
        raise damaged(folder) from error
    db.execute("PRAGMA synchronous = FULL")  # a note's old bytes are on disk before the note is replaced
    return db


def damaged(folder: Path) -> CragError:
    hint = "`crag sleep --stage recovery` keeps it aside, and goes back to the newest sound copy."
    return CragError("corrupt_memory", f"{folder / FILE}, which has the history and the audit log, is damaged.", hint)
