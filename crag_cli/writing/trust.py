"""`crag trust`: each agent's level and record, and granting a level."""

from dataclasses import dataclass

from crag_cli.bundled import bundled
from crag_cli.errors import CragError, UsageError, closest
from crag_cli.guard.actor import TRUST_FILE, actor_named, granted_levels, levels_in, trust_rows
from crag_cli.guard.gate import Notice
from crag_cli.memory import journal, reviews
from crag_cli.notes.splice import Splice, block_after, lines_after, spliced
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import Draft, read_draft, require_writable
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import Grant


@dataclass(frozen=True)
class Agent:
    """`written` counts changes made without review. `suggested_level` is set where the record earns more."""

    name: str
    level: int
    approved: int
    rejected: int
    waiting: int
    written: int
    undone: int
    suggested_level: int | None


@dataclass(frozen=True)
class Trust:
    agents: list[Agent]


def trust(space: Workspace) -> Trust:
    """An agent sees its own record only."""
    levels, reviewed, made = granted_levels(space.root), reviews.records(space.memory), journal.records(space.memory)
    rules = space.settings.trust
    agents = []
    for name in [space.actor.name] if space.actor.name else sorted({*levels, *reviewed, *made}):
        level, states = levels.get(name, 1), reviewed.get(name, {})
        written, undone = made.get(name, (0, 0))
        approved, rejected = states.get("approved", 0), states.get("rejected", 0)
        good = approved + written - undone
        earned = level < 3 and good >= rules.promote_after * level**2 and rejected + undone <= good * rules.tolerance
        agents.append(
            Agent(
                name=name,
                level=level,
                approved=approved,
                rejected=rejected,
                waiting=states.get("open", 0),
                written=written,
                undone=undone,
                suggested_level=level + 1 if earned else None,
            )
        )
    return Trust(agents)


def trust_request(space: Workspace, reason: str, level: int | None) -> Grant:
    name, now = space.actor.name, space.scope.clearance
    if name is None:
        raise UsageError(
            "The owner needs no trust level.", "An agent asks with --as NAME. You can `crag trust grant` one."
        )
    if not reason.strip():
        raise UsageError("A request needs a reason.", "Say what you would do with more trust.")
    if now >= (level or 3):
        raise UsageError(f"{name} has level {now} already.", "The highest level is 3.")
    return Grant(name, level or now + 1, " ".join(reason.split())[:500])


def plan_grant(space: Workspace, request: Grant) -> Plan:
    name = actor_named(request.name).name or ""
    if request.level not in (1, 2, 3):
        raise UsageError(f"There is no trust level {request.level}.", "The levels are 1, 2 and 3.")
    require_writable(space, TRUST_FILE)
    exists = (space.root / TRUST_FILE).exists()
    draft = read_draft(space, TRUST_FILE) if exists else Draft(TRUST_FILE, None)
    if not exists:
        draft.become(bundled(f"vault_template/{TRUST_FILE}").read_text(encoding="utf-8"))
    draft.become(spliced(draft.text, _granting(draft, name, request.level)))
    if levels_in(draft.text).get(name) != request.level:
        raise CragError(
            "bad_trust_file", f"{TRUST_FILE} has no table that a level can be put in.", "Mend it in an editor."
        )
    plan = Plan(request, TRUST_FILE, f"gave {name} trust level {request.level}", draft.changes())
    known = {agent.name for agent in trust(space).agents}
    if name not in known and (near := closest(name, sorted(known), 80)):
        plan.warnings.append(Notice(f"No agent called {name} has been seen. Did you mean {near[0]}?"))
    if request.reason and plan.files:
        plan.needs_review.append(Notice(f"the agent says: {request.reason}"))
    return plan


def _granting(draft: Draft, name: str, level: int) -> list[Splice]:
    source = draft.note.source
    rows = trust_rows(draft.text)
    if own := [row for row in rows if fold(row[1]) == name and fold(row[2]) != "level"]:
        return [Splice(*row.span(2), str(level)) for row in own]
    row = f"| {name} | {level} |"
    first_line = source.line_at(rows[0].start()) if rows else None
    table = next((block for block in draft.note.blocks if block.kind == "table" and block.line == first_line), None)
    if table:
        return [lines_after(source, table.end_line, row)]
    return [block_after(source, source.line_count, f"| Agent | Level |\n|---|---|\n{row}")]
