"""`crag audit`: reading and verifying the audit log."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from crag_cli.db import snapshot
from crag_cli.errors import CragError
from crag_cli.memory import audit
from crag_cli.notes.fields import moment_since, timestamp
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace


class AuditFilters(NamedTuple):
    """`path` is any part of a path, and `action` an action or an outcome."""

    by: str | None = None
    action: str | None = None
    path: str | None = None
    since: str | None = None


@dataclass(frozen=True)
class AuditEntry:
    """`by` is None for an edit from outside. `before` and `after` are hashes of the file."""

    number: int
    at: str
    by: str | None
    action: str
    outcome: str
    path: str
    before: str
    after: str
    detail: str
    hash: str


@dataclass(frozen=True)
class AuditLog:
    entries: list[AuditEntry]


@dataclass(frozen=True)
class Verified:
    """Whoever can write memory.db could forge a whole new chain. A `head` noted elsewhere would show that."""

    entries: int
    head: str
    ok: bool = True


def audit_log(space: Workspace, filters: AuditFilters, limit: int) -> AuditLog:
    since = moment_since(filters.since) if filters.since else 0
    entries = (
        AuditEntry(
            entry.number, entry.at, None if entry.outcome == "outside" else space.author(entry.actor), *entry[3:]
        )
        for entry in audit.newest_first(space.memory)
    )
    wanted = (
        entry
        for entry in entries
        if (not filters.by or fold(filters.by) == fold(entry.by or "outside"))
        and (not filters.action or filters.action in (entry.action, entry.outcome))
        and fold(filters.path or "") in fold(entry.path)
        and (timestamp(entry.at) or 0) >= since
    )
    return AuditLog(list(islice(wanted, min(max(limit, 0), 10**9))))


def verify(space: Workspace) -> Verified:
    with snapshot(space.memory):
        if fault := audit.first_fault(space.memory):
            hint = "Something other than crag has changed memory.db. Compare it with a backup."
            raise CragError("audit_broken", f"The audit log is not whole: {fault}.", hint)
        return Verified(*audit.head(space.memory))
