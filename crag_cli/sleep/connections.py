"""Links that are missing: a note names another that it is close to, or the two are used together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from math import log2

from crag_cli.catalog import fulltext, links, names, vectors
from crag_cli.catalog.notes import NoteRow
from crag_cli.errors import CragError
from crag_cli.memory import associations, findings, mentions
from crag_cli.memory.findings import Finding, Source
from crag_cli.notes.words import STOP_WORDS
from crag_cli.sleep.extraction import graph_notes
from crag_cli.sleep.traits import is_a_record, is_deprecated, may_name
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import read_draft
from crag_cli.writing.link import linkable
from crag_cli.writing.requests import Link, to_json

_KEPT = 15
_READ = 300
# The cosine of two notes under which the name that one uses probably means something else.
_ON_TOPIC = 0.3
_OFTEN_TOGETHER = 2.5


class Connections:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._notes: Mapping[str, tuple[int, NoteRow]] = graph_notes(space)
        self._linked = set(links.pairs(space.db))
        self._matrix = space.matrix() if vectors.any_stored(space.db) else None
        self._decided = {frozenset(key[1:3]) for key in findings.suggested(space.memory) if key[0] == "link"}

    def best(self) -> list[Finding]:
        """No two are from the same note, or to the same one."""
        kept: list[Finding] = []
        candidates = sorted([*self._named(), *self._used_together()], key=lambda one: (-one.strength, one.key))
        for found in candidates[:_READ]:
            is_apart = all(
                found.note != k.note and found.other != k.other and (k.note, k.other) != (found.other, found.note)
                for k in kept
            )
            if len(kept) < _KEPT and is_apart and (placed := self._placed(found)):
                kept.append(placed)
        return kept

    def _placed(self, found: Finding) -> Finding | None:
        """With the line that would get the link, if the name stands in prose."""
        if not found.value:
            return found._replace(request=to_json(Link(found.note, found.other)))
        try:
            note = read_draft(self._space, found.note).note
        except (OSError, ValueError, CragError):
            return None
        if not (span := linkable(note, found.value)):
            return None
        said, line = note.source.text[span[0] : span[1]], note.source.line_at(span[0])
        if said.islower() and " " not in found.value:
            return None
        return found._replace(
            value="",
            text=f'{found.note}:{line} names "{said}", and could link to {found.other}.',
            sources=[Source(found.note, line), Source(found.other)],
            request=to_json(Link(found.note, found.other, said)),
        )

    def _named(self) -> Iterator[Finding]:
        db, scope = self._space.db, self._space.scope
        paths = {note_id: path for path, (note_id, _) in self._notes.items()}
        titled: dict[str, set[str]] = defaultdict(set)
        for naming in names.every(self._space.db):
            if naming.note_id in paths and naming.kind != "short":
                titled[naming.phrase].add(paths[naming.note_id])
        unique = {key: min(found) for key, found in titled.items() if len(found) == 1}
        said = [m for m in mentions.with_keys(self._space.memory, unique) if m.note in self._notes]
        holders, as_names = Counter(m.key for m in said), Counter(m.key for m in said if m.is_name)
        has_word = cache(lambda word: len(fulltext.notes_matching(db, scope, fulltext.quoted([word]))))
        inbound = Counter(target for _, target in self._linked)
        for mention in said:
            target, length = unique[mention.key], len(set(mention.key.split()) - STOP_WORDS)
            # One word is a reference only where the vault nearly always writes it as a name.
            is_specific = length > 1 or (mention.is_name and as_names[mention.key] + 1 >= has_word(mention.key) * 0.7)
            if is_specific and self._is_missing(mention.note, target):
                cosine = self._cosine(mention.note, target)
                strength = cosine * (1 if mention.is_name else 0.7) * min(length + 1, 4) / 4
                # The fewer ways lead to a note, the more one more is worth.
                strength /= log2(4 + inbound[self._notes[target][0]] + holders[mention.key]) ** 0.5
                if cosine >= _ON_TOPIC:
                    strength *= 0.5 if is_a_record(mention.note) else 1
                    yield Finding("link", mention.note, target, mention.key, strength, text="", sources=[])

    def _used_together(self) -> Iterator[Finding]:
        for one in associations.every(self._space.memory):
            ways = [(one.note, one.other), (one.other, one.note)]
            if one.strength >= _OFTEN_TOGETHER and one.note in self._notes and one.other in self._notes:
                is_linked = any((self._notes[a][0], self._notes[b][0]) in self._linked for a, b in ways)
                if not is_linked and (missing := [way for way in ways if self._is_missing(*way)]):
                    note, other = missing[0]
                    text = f"{note} and {other} are often opened together, and neither links to the other."
                    yield Finding("link", note, other, "", 0.9, text, [Source(note), Source(other)])

    def _is_missing(self, path: str, target: str) -> bool:
        (source_id, source), (target_id, other) = self._notes[path], self._notes[target]
        return (
            path != target
            and (source_id, target_id) not in self._linked
            and frozenset((path, target)) not in self._decided
            and may_name(source, other)
            and not (is_deprecated(source) or is_deprecated(other))
        )

    def _cosine(self, path: str, other: str) -> float:
        """Without vectors, every note counts as just on topic."""
        ours, theirs = (self._matrix.centre(self._notes[p][0]) if self._matrix else None for p in (path, other))
        return _ON_TOPIC if ours is None or theirs is None else float(ours @ theirs)
