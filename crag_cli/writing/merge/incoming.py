"""Incoming text as statements, with the words that only announce a change taken off."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from crag_cli.errors import UsageError
from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.names import name_spans, text_of
from crag_cli.language.statements import LINE_PREFIX, Statement, statements_of
from crag_cli.notes.note import Note, parse
from crag_cli.notes.splice import trimmed
from crag_cli.notes.words import fold

MAX_STATEMENTS = 300

_LABEL = re.compile(
    r"(?m)^([ \t]*(?:[-*+] )?)\**(?:update|correction|fyi|edit)"
    r"(?: ?\([^()\n]*\)| [\d-]+)?\**(?::| [-–—])\**[ \t]+(?=\S)([\w'’-]*)",
    re.IGNORECASE,
)
_WHEN = "|".join(sorted(lexicon.MONTHS | lexicon.DAYS | {"now", "this", "last", "next", "week", "month", "year"}))
_AS_OF = rf"(?:as of|as from|effective|starting)(?:,? (?:(?:{_WHEN})\b|Q?\d[\w/-]*))+"
_OPENING = re.compile(rf"(?:{_AS_OF}|actually|from now on|now(?=,))[,:]?\s+", re.IGNORECASE)
_CLOSING = re.compile(rf",? (?:{_AS_OF}|now|instead|from now on)(?=[.!]?$)", re.IGNORECASE)
REFERRING = frozenset(lexicon.PRONOUNS | {"its", "his", "her", "their"})
_ALSO = re.compile(r"\b(?:also|another|as well|in addition)\b|\btoo[.!]?$", re.IGNORECASE)


@dataclass(frozen=True)
class Incoming:
    """`said` is the statement without "as of March" and "now". `prefix` is its list marker, if it has one."""

    statement: Statement
    said: Clause
    announces_change: bool
    announces_more: bool
    prefix: str
    named_before: tuple[str, ...] = ()  # whom its pronoun could mean

    @property
    def is_hedged(self) -> bool:
        return bool(lexicon.HEDGES.intersection(self.said.keys))


def read_incoming(text: str) -> tuple[Note, list[Incoming]]:
    text = trimmed(text)
    labelled_lines = {text.count("\n", 0, label.start()) + 1 for label in _LABEL.finditer(text)}
    given = parse("", _LABEL.sub(_without_label, text) + "\n")
    statements = [statement for statement in statements_of(given) if statement.kind == "block" or statement.clause.keys]
    if not statements:
        raise UsageError("The text has no statement to merge.", "Give a sentence, a list item or `Key: value`.")
    if len(statements) > MAX_STATEMENTS:
        raise UsageError(f"The text has over {MAX_STATEMENTS} statements.", "Merge it in parts, or use `crag new`.")
    keys = Counter(fold(statement.key) for statement in statements if statement.key)
    incoming, named = [], list[str]()
    for statement in statements:
        new = _incoming(given, statement, statement.line in labelled_lines)
        refers_back = statement.kind == "sentence" and not REFERRING.isdisjoint(new.said.keys[:1])
        more = new.announces_more or keys[fold(statement.key)] > 1
        incoming.append(replace(new, announces_more=more, named_before=tuple(named) if refers_back else ()))
        if statement.kind == "sentence":
            named += _referents(new.said)
    return given, incoming


def _without_label(found: re.Match[str]) -> str:
    """A word that is surely no name takes the capital that the label had."""
    return found[1] + (
        found[2].capitalize() if found[2] in lexicon.DETERMINERS | lexicon.PERSONAL_PRONOUNS else found[2]
    )


def _referents(clause: Clause) -> list[str]:
    """Its subject, and its names other than places."""
    spans = [
        span
        for span in name_spans(clause)
        if span.start and clause.keys[span.start - 1] not in ("in", "at", "on", "from")
    ]
    subject = [] if set(clause.subject) <= lexicon.PERSONAL_PRONOUNS else [" ".join(clause.subject)]
    return subject + [text_of(clause, span) for span in spans]


def _incoming(given: Note, statement: Statement, labelled: bool) -> Incoming:
    typed = text = " ".join(statement.text.split())
    if statement.kind == "sentence":
        text = _CLOSING.sub("", text[opening.end() :] if (opening := _OPENING.match(text)) else text)
        clause = Clause(text)
        near_verb = clause.tokens[clause.verb : clause.verb + 2] if clause.verb else []
        for token in reversed(near_verb):
            if token.key == "now":
                text = text[: token.start] + text[token.end :].lstrip()
    block = statement.block
    marker = LINE_PREFIX.match(given.source.lines(block.line, block.line)) if block and block.kind == "item" else None
    more = bool(_ALSO.search(typed))
    return Incoming(statement, Clause(text), labelled or text != typed, more, marker.group() if marker else "")
