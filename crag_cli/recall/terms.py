"""Where each term of a query occurs, how rare it is, and what a misspelt one was meant to be."""

import math
from functools import cached_property
from sqlite3 import Connection

from crag_cli.catalog import chunks, fulltext, notes
from crag_cli.catalog.scope import Scope
from crag_cli.notes.words import STOP_WORDS
from crag_cli.recall.query import Query, Term

_MAX_CORRECTIONS = 6


class Terms:
    """Counted over every note that the actor may read, whatever the filters."""

    def __init__(self, db: Connection, scope: Scope, query: Query) -> None:
        self._db = db
        self._scope = scope.unfiltered
        self._holders: dict[Term, frozenset[int]] = {}
        self._total = notes.count(db, self._scope)
        self.corrections = self._correct(query)
        self.query = query._replace(
            words=[self.corrections.get(word, word) for word in query.words],
            terms=[self._corrected(term) for term in query.terms],
        )
        self._simple = self._simplest(self.query.terms)

    def holders(self, term: Term) -> frozenset[int]:
        """The notes that have the term."""
        if term not in self._holders:
            if term.literal:
                found = chunks.containing(self._db, self._scope, term.literal, term.match)
                self._holders[term] = frozenset(map(chunks.note_of, found))
            else:
                self._holders[term] = fulltext.notes_matching(self._db, self._scope, term.match)
        return self._holders[term]

    def rarity(self, term: Term) -> float:
        holders = len(self.holders(term)) or 1
        return math.log((max(self._total, holders) + 1) / (holders + 0.5))

    @cached_property
    def weights(self) -> dict[Term, float]:
        """Each term's share of the query, by rarity. A compound counts through its words."""
        total = sum(map(self.rarity, self._simple))
        return {term: self.rarity(term) / total for term in self._simple}

    def coverage(self, note_id: int) -> float:
        return sum(weight for term, weight in self.weights.items() if note_id in self.holders(term))

    @staticmethod
    def _simplest(terms: list[Term]) -> list[Term]:
        def has_part(term: Term) -> bool:
            return any(
                0 < len(other.words) < len(term.words) and set(other.words) <= set(term.words) for other in terms
            )

        return [term for term in dict.fromkeys(terms) if not has_part(term)]

    def _corrected(self, term: Term) -> Term:
        return term if term.literal else Term(tuple(self.corrections.get(word, word) for word in term.words))

    def _correct(self, query: Query) -> dict[str, str]:
        exact = {word for term in query.phrases for word in term.words}
        single = [term for term in query.terms if len(term.words) == 1 and not term.literal]
        unknown = [term.words[0] for term in single if not self.holders(term) and term.words[0] not in exact]
        spellable = [word for word in unknown if 4 <= len(word) <= 30 and word.isalpha()][:_MAX_CORRECTIONS]
        if not spellable:
            return {}
        known = fulltext.words_of_length(self._db, min(map(len, spellable)) - 2, max(map(len, spellable)) + 2)
        return {word: meant for word in spellable if (meant := self._meant(word, known))}

    def _meant(self, typed: str, known: list[str]) -> str:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        edits = 2 if len(typed) >= 9 else 1
        near = process.extract(typed, known, scorer=OSA.distance, score_cutoff=edits, limit=None)
        ranked = [
            (distance, -len(holders), word)
            for word, distance, _ in near
            if _is_likely_slip(typed, word, distance) and (holders := self.holders(Term((word,))))
        ]
        return min(ranked)[2] if ranked else ""


def _is_likely_slip(typed: str, word: str, distance: float) -> bool:
    """Short words, and words with another first letter, are too often just other words."""
    if word in STOP_WORDS:
        return False
    if sorted(typed) == sorted(word):
        return True
    if len(typed) == 4:
        return len(word) == 5 and typed[0] == word[0]
    return typed[0] == word[0] or (distance == 1 and len(typed) >= 7)
