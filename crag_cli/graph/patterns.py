"""`crag graph query`: facts that fit triple patterns, joined on their variables."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from crag_cli.errors import CragError, UsageError, did_you_mean
from crag_cli.graph.about import with_history
from crag_cli.graph.finding import find_entity
from crag_cli.graph.view import Entity, Fact, GraphView, current
from crag_cli.language.relations import Relations
from crag_cli.memory import facts
from crag_cli.notes.words import phrase, words

Bound = dict[str, Entity | str]

_FORM = (
    'A pattern is SUBJECT PREDICATE OBJECT, with ? or ?name for what is sought: "Harbor led_by ?who . ?who lives_in ?"'
)


@dataclass(frozen=True)
class Answer:
    """One fact for each pattern, and what each ?name stands for."""

    bindings: dict[str, str]
    facts: list[Fact]


@dataclass(frozen=True)
class Answers:
    answers: list[Answer]
    more: bool
    warnings: list[str]


def query(view: GraphView, typed: str | Sequence[str], limit: int, *, history: bool) -> Answers:
    found = list(islice(_Matcher(view, history).solve(_patterns(typed), {}, []), min(max(limit, 0), 10**9) + 1))
    return Answers(found[:limit], len(found) > limit, view.warnings())


def _patterns(typed: str | Sequence[str]) -> list[tuple[str, ...]]:
    if isinstance(typed, str) or len(typed) == 1:
        lexer = shlex.shlex(typed if isinstance(typed, str) else typed[0], posix=True)
        lexer.whitespace_split = True
        lexer.commenters, lexer.quotes = "", '"'
        try:
            typed = list(lexer)
        except ValueError as error:
            raise UsageError("The pattern has an unclosed quote.", _FORM) from error
    patterns = [
        _three_terms(list(terms)) for is_dot, terms in groupby(typed, key=lambda term: term in (".", ";")) if not is_dot
    ]
    if not patterns or any(len(pattern) != 3 for pattern in patterns):
        raise UsageError("Each pattern needs three terms. Quote a name that has spaces.", _FORM)
    return patterns


def _three_terms(terms: list[str]) -> tuple[str, ...]:
    """Names need no quotes where the predicate stands out, as in `Ila Varga lives_in ?`."""
    marked = [n for n in range(1, len(terms) - 1) if "_" in terms[n] or _is_variable(terms[n])]
    marked = marked or [n for n in range(1, len(terms) - 1) if terms[n].islower()]
    if len(terms) <= 3 or len(marked) != 1:
        return tuple(terms)
    return " ".join(terms[: marked[0]]), terms[marked[0]], " ".join(terms[marked[0] + 1 :])


class _Matcher:
    def __init__(self, view: GraphView, history: bool) -> None:
        self._view = view
        self._history = history
        self._relations = Relations(view.space.settings.relations)

    def solve(self, patterns: list[tuple[str, ...]], bound: Bound, so_far: list[Fact]) -> Iterator[Answer]:
        if not patterns:
            yield Answer({name: v.name if isinstance(v, Entity) else v for name, v in bound.items()}, so_far)
            return
        subject, predicate, object_ = patterns[0]
        for fact in self._facts(subject, predicate, object_, bound):
            values = (fact.subject_entity or fact.subject, fact.predicate, fact.object_entity or fact.object)
            named = [
                (term[1:], value)
                for term, value in zip(patterns[0], values, strict=True)
                if _is_variable(term) and term[1:]
            ]
            extended = dict(bound)
            if all(extended.setdefault(name, value) == value for name, value in named):
                yield from self.solve(patterns[1:], extended, [*so_far, fact])

    def _facts(self, subject: str, predicate: str, object_: str, bound: Bound) -> list[Fact]:
        view, memory = self._view, self._view.space.memory
        wanted = None if _is_variable(predicate) else self._predicate(predicate)
        about = bound.get(subject[1:]) if _is_variable(subject) else find_entity(view, subject)
        if isinstance(about, str):  # a plain value is the subject of nothing
            return []
        target = bound.get(object_[1:]) if _is_variable(object_) else self._object(object_)
        if isinstance(about, Entity):
            found = view.facts_of(about)
        elif target:
            keys = target.keys if isinstance(target, Entity) else [phrase(target)]
            found = view.facts_from(view.readable(facts.with_object(memory, keys)))
        else:
            claims = facts.every(memory) if wanted is None else facts.with_predicate(memory, wanted)
            found = view.facts_from(view.readable(claims))
        found = [
            fact for fact in found if wanted in (None, fact.predicate) and (not target or _has_object(fact, target))
        ]
        return with_history(found) if self._history else current(found)

    def _predicate(self, typed: str) -> str:
        """By any of its wordings."""
        view = self._view
        said = words(view.space.settings.graph.same_as.get(phrase(typed), typed))
        relation = self._relations.within(said, int(said[:1] == ["is"]), len(said))
        readings = ["_".join(said), *(found.name.replace(" ", "_") for found in relation[:1])]
        for reading in readings:
            if view.readable(facts.with_predicate(view.space.memory, reading)):
                return reading
        if relation:
            return readings[-1]
        known = sorted({claim.predicate for claim in view.readable(facts.every(view.space.memory))})
        hint = did_you_mean(readings[0], known) or 'To see what there is: crag graph query "? ? ?"'
        raise CragError("no_such_predicate", f'No fact has the predicate "{typed}".', hint)

    def _object(self, typed: str) -> Entity | str:
        """An entity, or a plain value that some fact has."""
        claims = self._view.readable(facts.with_object(self._view.space.memory, [phrase(typed)]))
        is_value = any(not claim.object_is_name for claim in claims)
        return typed if is_value else find_entity(self._view, typed)


def _has_object(fact: Fact, target: Entity | str) -> bool:
    return fact.object_entity == target or (isinstance(target, str) and phrase(fact.object) == phrase(target))


def _is_variable(term: str) -> bool:
    return bool(re.fullmatch(r"\?\w*|\*|_", term))
