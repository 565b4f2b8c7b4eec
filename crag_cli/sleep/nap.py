"""The nap: checking what was added, letting activations fade, and bringing the figures up to date."""

import re
from collections.abc import Iterator

from crag_cli.browsing.note_links import Broken, Follower
from crag_cli.catalog import files, links, names
from crag_cli.db import transaction
from crag_cli.errors import CragError, closest
from crag_cli.indexing.listings import write_listings
from crag_cli.memory import associations, experiences, findings, marks
from crag_cli.memory.findings import Finding, Source
from crag_cli.notes.resolve import stem
from crag_cli.sleep.night import Night, Task, batches, did, unexamined
from crag_cli.waking.experience import faded
from crag_cli.workspace import Workspace

# How much each kind of fault in a file is worth the owner's time. `crag check` has the others.
_WEIGHTS = {"header": 3.0, "conflict": 3.0, "date": 1.0, "schema": 1.0, "encoding": 1.0}
_SLIP = 2.0
_NEARLY = 90
# Looking for what a broken link meant reads every name, so a batch does it only so often.
_GUESSES = 40
_FORGOTTEN = 0.05


def validate(night: Night) -> str:
    """A link that leads nowhere is often meant to, so only one that nearly names a note is a finding."""
    space = night.space
    stale, hashes = unexamined(space, "validate")
    problems: dict[str, list[Finding]] = {}
    for path, line, kind, message in files.problems(space.db, space.scope):
        if kind in _WEIGHTS and path in hashes:
            found = Finding("problem", path, "", message, _WEIGHTS[kind], message, [Source(path, line)])
            problems.setdefault(path, []).append(found)
    follower = Follower(space, night.changes.scan)
    known = sorted(names.all_names(space.db, space.scope))
    for batch in batches(space, "Checking notes", stale, 200):
        slips = list(_slips(space, follower, known, [path for path in batch if path in hashes]))
        with transaction(space.memory):
            findings.replace(space.memory, "problem", [*(f for p in batch for f in problems.get(p, [])), *slips], batch)
            findings.mark_examined(space.memory, "validate", batch, hashes)
    return did(notes_checked=len(hashes.keys() & stale))


def _slips(space: Workspace, follower: Follower, known: list[str], paths: list[str]) -> Iterator[Finding]:
    guesses: dict[str, str] = {}
    for link in (link for path in paths for link in links.unresolved(space.db, path)):
        name = stem(link.target)
        if (name in guesses or len(guesses) < _GUESSES) and isinstance(broken := follower.follow(link), Broken):
            if name not in guesses:
                guesses[name] = "" if broken.candidates else _meant(name, known)
            if guesses[name]:
                text = f'the link to "{link.target}" leads nowhere. Did it mean "{guesses[name]}"?'
                yield Finding("problem", link.source, "", link.target, _SLIP, text, [Source(link.source, link.line)])


def _meant(typed: str, known: list[str]) -> str:
    """The name that is one slip away, or the only one that is close. Batch 11 is not Batch 12, nor June January."""
    from rapidfuzz.distance import OSA

    close = [] if re.search(r"\d", typed) else closest(typed, known, _NEARLY - 10)
    if not close or close[0].casefold() == typed.casefold():
        return ""
    is_slip = len(typed) > 5 and OSA.distance(typed.casefold(), close[0].casefold()) == 1
    is_the_only = len(close) == 1 and closest(typed, close, _NEARLY) == close
    return close[0] if is_slip or is_the_only else ""


def decay(night: Night) -> str:
    space, now = night.space, night.space.clock()
    with transaction(space.memory):
        active = []
        for before in experiences.activations(space.memory):
            left = faded(space, before.activation, before.at)
            active.append(before._replace(activation=left if left >= _FORGOTTEN else 0, at=now))
        experiences.fade(space.memory, active)
        ties = [
            one._replace(strength=faded(space, one.strength, one.at), at=now)
            for one in associations.every(space.memory)
        ]
        kept = [one for one in ties if one.strength >= _FORGOTTEN]
        associations.replace(space.memory, kept)
    return did(
        activations_forgotten=sum(not one.activation for one in active), associations_forgotten=len(ties) - len(kept)
    )


def statistics(night: Night) -> str:
    """The use of the vault since the last nap, by all actors."""
    with transaction(night.space.memory):
        usage = marks.get(night.space.memory, "usage", {})
        marks.drop(night.space.memory, "usage")
    return did(queries_answered=usage.get("searches", 0), notes_opened=usage.get("opened", 0))


def read_files(night: Night) -> str:
    """Every sleep begins by reading what changed. This keeps count of what it couldn't."""
    if missed := night.changes.missed:
        more = f" So it is with {len(missed) - 1} more." if len(missed) > 1 else ""
        raise CragError("unreadable", f"{missed[0]}{more}", "`crag check` lists them.")
    return ""


def listings(night: Night) -> str:
    listed = write_listings(night.space, night.changes.scan)
    if listed.problems:
        raise CragError("listing", str(listed.problems[0]), "Mend that, then run `crag index`.")
    return did(listings_written=len(listed.written))


TASKS = [
    Task("read", read_files),
    Task("validate", validate, lambda space: len(unexamined(space, "validate")[0])),
    Task("decay", decay),
    Task("statistics", statistics),
    Task("listings", listings, lambda space: 0),  # never due, so it runs only as a retry
]
