"""Statements read as "the KEY of OWNER is VALUE", whichever form they are written in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.statements import Statement
from crag_cli.language.tokens import keys_of

Words = tuple[str, ...]

_LINKING = re.compile(
    r"""\s+(?:(?P<changed>(?:(?:has|was|is)\s+)?(?:been\s+)?
        (?:changed|moved|set|updated|raised|lowered|increased|reduced|cut|pushed|postponed|extended|slipped)
        (?:\s+(?:back|up))?(?:\s+from\s.+?)?\s+to)|is|are|will\s+be)\s+(?:(?:now|currently)\s+)?""",
    re.VERBOSE | re.DOTALL,
)
_OWNED = [
    re.compile(r"(?:the\s+)?(?P<owner>.+?)['’]s?\s+(?P<key>.+)", re.IGNORECASE | re.DOTALL),
    re.compile(r"(?:the\s+)?(?P<key>.+?)\s+(?:of|for)\s+(?:the\s+)?(?P<owner>.+)", re.IGNORECASE | re.DOTALL),
    re.compile(r"(?P<owner>my|our)\s+(?P<key>.+)", re.IGNORECASE | re.DOTALL),
    re.compile(r"(?:(?:the|its|his|her|their)\s+)?(?P<owner>)(?P<key>.+)", re.IGNORECASE | re.DOTALL),
]
_IDLE = {"the", "current", "new"}


class Slot(NamedTuple):
    """The value is at [start, end) of the text that it was read from. No owner means the note's own subject."""

    owner: Words
    key: Words
    label: str
    value: str
    start: int
    end: int
    announces_change: bool = False


def key_words(text: str) -> Words:
    return tuple(word for word in keys_of(text.replace("_", " ")) if word not in _IDLE)


def slots_of(statement: Statement) -> Iterator[Slot]:
    if statement.kind in ("header", "field"):
        value = statement.value
        if statement.kind == "field":
            value = re.sub(r"\s+(?:\^[\w-]+|<!--.*-->|%%.*%%)$|\\$", "", value)
        start = statement.value_start
        yield Slot((), key_words(statement.key), statement.key, value, start, start + len(value))
    elif statement.kind == "row" and len(statement.cells) > 1:
        name = statement.cell(0)
        for number, column in list(enumerate(statement.columns[: len(statement.cells)]))[1:]:
            yield Slot(
                key_words(name), key_words(column), f"{name} {column}", statement.cell(number), *statement.cells[number]
            )
        if len(statement.cells) == 2:
            yield Slot((), key_words(name), name, statement.cell(1), *statement.cells[1])
    elif statement.kind == "sentence" and (slot := sentence_slot(statement.clause)):
        yield slot._replace(start=statement.start + slot.start, end=statement.start + slot.end)


def sentence_slot(clause: Clause) -> Slot | None:
    """For `The status is done`, `Ila's email is …` and `The deadline moved to May`."""
    if labelled := re.fullmatch(r"([A-Z]\w*(?: \w+){0,2}): (.+?)\.?", clause.text):  # within a paragraph
        return Slot((), key_words(labelled[1]), labelled[1], labelled[2], *labelled.span(2))
    linking = _LINKING.search(clause.text)
    if not linking or not (subject := clause.text[: linking.start()]):
        return None
    named = Clause(subject)
    if (clause.verb is not None and clause.verb < len(named.keys)) or not 0 < len(named.keys) <= 14:
        return None
    value = re.sub(r"(?<![.])[.!]$", "", clause.text[linking.end() :])
    words = keys_of(value)
    if named.keys[0] in lexicon.PERSONAL_PRONOUNS | {"a", "an", "this", "that", "there", "one"} or not words:
        return None
    if words[0] == "also" or clause.parts():
        return None
    owned = next(found for pattern in _OWNED if (found := pattern.fullmatch(subject)))
    end = linking.end() + len(value)
    return Slot(
        key_words(owned["owner"]), key_words(owned["key"]), subject, value, linking.end(), end, bool(linking["changed"])
    )
