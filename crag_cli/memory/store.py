"""Opening memory.db."""

import sqlite3
from pathlib import Path

from crag_cli.db import connect, is_corrupt
from crag_cli.errors import CragError
from crag_cli.memory import (
    associations,
    audit,
    confidences,
    conversations,
    experiences,
    facts,
    failures,
    findings,
    journal,
    known,
    marks,
    mentions,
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
    ],
]


def open_memory(folder: Path, *, in_memory: bool) -> sqlite3.Connection:
    try:
        db = connect(folder / FILE, _MIGRATIONS, in_memory=in_memory)
    except sqlite3.DatabaseError as error:
        if not is_corrupt(error):
            raise
        hint = "It holds the history, the reviews and the audit log. Run `crag sleep --stage recovery`."
        raise CragError("corrupt_memory", f"{folder / FILE} is damaged.", hint) from error
    db.execute("PRAGMA synchronous = FULL")  # a note's old bytes are on disk before the note is replaced
    return db
