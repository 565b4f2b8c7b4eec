"""The Memory Graph within an actor's scope: names resolved to entities, and claims resolved to facts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache

from crag_cli.catalog import files, names, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.graph.conflicts import DAY, winner
from crag_cli.memory import associations, facts, mentions
from crag_cli.memory.facts import Claim, note_key
from crag_cli.memory.mentions import Mention
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.words import entity_key, phrase
from crag_cli.workspace import Workspace


@dataclass(frozen=True)
class Entity:
    """A note, with all the names that only it goes by, or a name that no one note has."""

    id: str
    name: str = field(compare=False)
    keys: frozenset[str] = field(compare=False)
    row: NoteRow | None = field(compare=False, default=None)


@dataclass(frozen=True)
class Fact:
    """`state` is current, outranked (by another value) or retired (its evidence is gone)."""

    subject: str
    predicate: str
    object: str
    confidence: float
    path: str
    line: int
    evidence: str
    kind: str
    state: str = "current"
    valid_from: str | None = None
    valid_to: str | None = None
    subject_entity: Entity | None = field(default=None, metadata={"json": "never"})
    object_entity: Entity | None = field(default=None, metadata={"json": "never"})


class GraphView:
    """With `as_of`, the facts are those that held at that moment."""

    def __init__(self, space: Workspace, as_of: float | None = None) -> None:
        self.space = space
        self.scope = space.scope
        self._as_of = as_of if as_of is not None and as_of < space.clock() else None  # today is the present
        self._horizon = max(as_of or 0, space.clock() + DAY) if self._as_of is None else self._as_of
        self.row = cache(self._row)
        self.notes_named = cache(self._notes_named)
        self.of_note = cache(self._of_note)
        self.facts_of = cache(self._facts_of)
        self.recurs = cache(self._recurs)
        self._text = cache(self._text_now)

    def entity(self, key: str, shown: str) -> Entity:
        paths = [key[1:]] if key.startswith("@") else self.notes_named(key)
        found = self.of_note(paths[0]) if len(paths) == 1 else None
        return found or Entity(key, shown, frozenset([key]))

    def facts_naming(self, entity: Entity) -> list[Fact]:
        """The facts, in every state, that have the entity as their object."""
        claims = self.readable(facts.with_object(self.space.memory, entity.keys))
        return [fact for fact in self.facts_from(claims) if fact.object_entity == entity]

    def facts_from(self, claims: Iterable[Claim]) -> list[Fact]:
        """All the facts of these claims' subjects."""
        subjects = dict.fromkeys(self.entity(claim.subject_key, claim.subject) for claim in claims)
        return [fact for subject in subjects for fact in self.facts_of(subject)]

    def readable(self, claims: Iterable[Claim]) -> list[Claim]:
        """A claim keeps its note's trust level after the note is gone."""
        db, clearance = self.space.db, self.scope.clearance
        return [
            claim
            for claim in claims
            if claim.trust_level <= clearance
            and (clearance >= OWNER or self.row(claim.note) or not notes.at(db, Scope(OWNER), claim.note))
        ]

    def seen(self, found: Iterable[Mention]) -> list[Mention]:
        """Words that were noticed only as some note's title count only if that note may be seen."""
        return [m for m in found if self.row(m.note) and (m.is_name or self.notes_named(m.key))]

    def still_mentions(self, mention: Mention) -> bool:
        now = self._text(mention.note)
        return now is None or f" {mention.key} " in f" {phrase(now)} "

    def used_with(self, path: str) -> list[str]:
        """The notes that are opened together with this one: by anyone for the owner, and by itself for an agent."""
        found = associations.of_note(self.space.memory, path)
        own = (one.besides(path) for one in found if self.space.actor.key in ("", one.actor))
        return [other for other in dict.fromkeys(own) if self.row(other)]

    def warnings(self) -> list[str]:
        if self.space.has_slept():
            return []
        return ["The vault hasn't slept, so the graph has only links. Run `crag sleep`."]

    def _recurs(self, key: str) -> bool:
        return len(self.seen(mentions.with_keys(self.space.memory, [key], limit=20))) > 1

    def _row(self, path: str) -> NoteRow | None:
        return notes.at(self.space.db, self.scope, path)

    def _notes_named(self, key: str) -> list[str]:
        """By whole names if any fit, else by titles without their (qualifier)."""
        alike = names.matching(self.space.db, self.scope, [phrase(key)])
        found = [naming for naming in alike if naming.kind != "tag" and entity_key(naming.name) == key]
        ids = {naming.note_id for naming in found if naming.kind != "short"} or {naming.note_id for naming in found}
        return sorted(row.path for row in notes.with_ids(self.space.db, self.scope, ids).values() if row.is_knowledge)

    def _of_note(self, path: str) -> Entity | None:
        if not (row := self.row(path)):
            return None
        keys = (entity_key(naming.name) for naming in names.of_note(self.space.db, path))
        own = [key for key in keys if self.notes_named(key) == [path]]
        return Entity(note_key(path), row.title, frozenset([note_key(path), *own]), row)

    def _text_now(self, note: str) -> str | None:
        """None if the note is as the last sleep read it."""
        if not self.row(note):
            return ""
        if files.hash_of(self.space.db, note) == mentions.hash_of(self.space.memory, note):
            return None
        try:
            return " ".join(decode((self.space.root / note).read_bytes()).text.casefold().split())
        except (OSError, NotTextError):
            return ""

    def _facts_of(self, subject: Entity) -> list[Fact]:
        claims = [
            self._refreshed(claim) for claim in self.readable(facts.with_subject(self.space.memory, subject.keys))
        ]
        claims = [c for c in claims if c.valid_from <= self._horizon or (self._as_of is None and not c.dated)]
        standing = [claim for claim in claims if claim.retired_at is None or claim.retired_at > (self._as_of or 1e18)]
        found = []
        for claim in claims:
            state, until = "current", claim.retired_at
            if claim not in standing:
                state = "retired"
            elif claim.is_single:
                rivals = [other for other in standing if other.predicate == claim.predicate and other.is_single]
                best = winner(rivals, self.space.settings.graph, self._stated)
                if not self.agree(claim, best):
                    state, until = "outranked", max(best.valid_from, claim.valid_from)
            found.append(self._fact(subject, claim, state, until))
        return found

    def _refreshed(self, claim: Claim) -> Claim:
        if claim.retired_at is not None or self._is_still_said(claim):
            return claim
        row = self.row(claim.note)
        return claim._replace(retired_at=max(claim.valid_from, row.modified if row else self.space.clock()))

    def _is_still_said(self, claim: Claim) -> bool:
        """A note may have changed since the last sleep, and what it no longer says isn't served."""
        if claim.kind == facts.WEB or (now := self._text(claim.note)) is None:
            return True
        if claim.kind == "header":  # YAML may have spread its values over lines
            holding = self.scope._replace(own_fields=((claim.evidence.partition(": ")[0], claim.object),))
            return notes.at(self.space.db, holding, claim.note) is not None
        return f" {' '.join(claim.evidence.rstrip('…').casefold().split())} " in f" {now} "

    def _stated(self, claim: Claim) -> float:
        """For the present, only what the notes say now counts, so that a graph built afresh would agree."""
        row = self.row(claim.note)
        return claim.valid_from if self._as_of is not None or not row else claim.dated or row.date

    def agree(self, claim: Claim, other: Claim) -> bool:
        """`Bergen` agrees with `Bergen, Norway`, and a sentence that gives two values with itself."""
        ours, theirs = claim.object_key.split(), other.object_key.split()
        is_same = self.entity(claim.object_key, "") == self.entity(other.object_key, "")
        together = (claim.note, claim.evidence) == (other.note, other.evidence)
        return (
            is_same
            or together
            or ours[: len(theirs)] == theirs[: len(ours)]
            or (claim.object_is_name != other.object_is_name and claim.kind == "sentence")
        )

    def _fact(self, subject: Entity, claim: Claim, state: str, until: float | None) -> Fact:
        named = self.entity(claim.object_key, claim.object) if claim.object_is_name else None
        return Fact(
            subject=subject.name or claim.subject,
            predicate=claim.predicate,
            object=named.name if named else claim.object,
            confidence=claim.confidence,
            path=claim.note,
            line=claim.line,
            evidence=claim.evidence,
            kind=claim.kind,
            state=state,
            valid_from=_day(claim.valid_from),
            valid_to=_day(until) if until is not None else None,
            subject_entity=subject,
            object_entity=named,
        )


def current(found: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in found if fact.state == "current"]


def _day(moment: float) -> str:
    return f"{datetime.fromtimestamp(0, UTC) + timedelta(seconds=moment):%Y-%m-%d}"
