"""The ways from one note to others: its links, the titles that it mentions, and the rare names that it shares."""

from collections.abc import Iterator
from functools import cache
from math import log
from typing import Literal, NamedTuple

from crag_cli.catalog import fulltext, links, names, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.catalog.scope import Scope
from crag_cli.language.lexicon import content_stems
from crag_cli.memory import facts, mentions
from crag_cli.notes.words import words
from crag_cli.workspace import Workspace

Kind = Literal["links", "linked", "mentions", "mentioned", "shares"]

# How sure each kind of bridge is to lead on. Going against a link or a mention is a guess.
_CERTAINTY: dict[Kind, float] = {"links": 1.0, "mentions": 1.0, "shares": 0.7, "linked": 0.5, "mentioned": 0.6}
# A note with more links than this is a list of contents, whatever its name.
_USUAL_DEGREE = 12


class Bridge(NamedTuple):
    """`name` is what the two notes have in common, and `line` where the first has it."""

    to: int
    kind: Kind
    key: str
    name: str
    line: int
    strength: float

    def describe(self, start: str, end: str) -> str:
        return {
            "links": f"{start} links to {end}",
            "linked": f"{end} links to {start}",
            "mentions": f"{start} mentions {end}",
            "mentioned": f"{end} mentions {start}",
            "shares": f"{start} and {end} both mention {self.name}",
        }[self.kind]


class Bridges:
    """Only what the actor may read leads anywhere, or counts towards how rare a name is."""

    def __init__(self, space: Workspace, *, has_slept: bool) -> None:
        self._space = space
        self._scope: Scope = space.scope
        self._rare = space.settings.search.hop.rare
        self._has_slept = has_slept
        self._holders = cache(self._holders_of)

    def out_of(self, note_id: int, row: NoteRow) -> Iterator[Bridge]:
        yield from self._by_links(note_id)
        if self._has_slept:
            yield from (bridge for bridge in self._by_names(row) if bridge.to != note_id)

    def objects_asked_for(self, row: NoteRow, query_words: list[str]) -> set[int]:
        """The notes that this one's facts lead to, by a predicate that the query has: `lead` asks for led_by."""
        asked = content_stems(query_words)
        claims = facts.in_notes(self._space.memory, [row.path]) if self._has_slept else []
        keys = [
            c.object_key
            for c in claims
            if c.object_is_name and not c.retired_at and asked & content_stems(words(c.predicate))
        ]
        return {naming.note_id for naming in names.called(self._space.db, self._scope, keys)}

    def still_stands(self, bridge: Bridge, start: int) -> bool:
        """Mentions are as old as the last sleep, and either note may have dropped the name since."""
        ends = {"mentions": {start}, "mentioned": {bridge.to}, "shares": {start, bridge.to}}.get(bridge.kind, set())
        scope = self._scope._replace(among=frozenset(ends))
        return not ends or fulltext.notes_matching(self._space.db, scope, fulltext.quoted([bridge.key])) == ends

    def _by_links(self, note_id: int) -> Iterator[Bridge]:
        db = self._space.db
        found = links.around(db, self._scope, note_id)
        if len(found) > 50 * _USUAL_DEGREE:
            return
        degrees = {out: len({other for other, _, goes_out in found if goes_out == out}) for out in (True, False)}
        for other, line, goes_out in found:
            kind: Kind = "links" if goes_out else "linked"
            popularity = links.in_degree(db, self._scope, other) if goes_out else degrees[False]
            spread = min(1, _USUAL_DEGREE / degrees[bool(goes_out)]) ** 0.5
            strength = _CERTAINTY[kind] * spread * self._rarity(popularity)
            yield Bridge(other, kind, key="", name="", line=line if goes_out else 0, strength=strength)

    def _by_names(self, row: NoteRow) -> Iterator[Bridge]:
        db = self._space.db
        own = {naming.phrase for naming in names.of_note(db, row.path)}
        said = {m.key: m for m in mentions.in_note(self._space.memory, row.path) if m.key not in own}
        titled: dict[str, set[int]] = {}
        for naming in names.called(db, self._scope, said):
            titled.setdefault(naming.phrase, set()).add(naming.note_id)
        for key, mention in said.items():
            holders = self._holders(key)
            for other in titled.get(key, ()):
                strength = self._rarity(len(holders)) / len(titled[key]) ** 0.25
                yield Bridge(other, "mentions", key, mention.name, mention.line, _CERTAINTY["mentions"] * strength)
            if mention.is_name and len(holders) <= self._rare:
                strength = _CERTAINTY["shares"] * self._rarity(len(holders))
                yield from (Bridge(other, "shares", key, mention.name, mention.line, strength) for other in holders)
        for key in sorted(own):
            if len(holders := self._holders(key)) <= self._rare:
                strength = _CERTAINTY["mentioned"] * self._rarity(len(holders))
                yield from (Bridge(other, "mentioned", key, row.title, 0, strength) for other in holders)

    def _holders_of(self, key: str) -> list[int]:
        """Past a few times `rare`, it no longer matters how many."""
        return notes.ids_at(self._space.db, self._scope, mentions.holders(self._space.memory, key, 8 * self._rare))

    def _rarity(self, holders: int) -> float:
        """1 for a name that just two notes have, and a half at `rare`."""
        return 1 / (1 + log(max(holders, 2) / 2) / log(max(self._rare, 3) / 2))
