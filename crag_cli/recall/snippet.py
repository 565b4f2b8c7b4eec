"""The few lines of a chunk that best show why it was found."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from crag_cli.notes.plain import OPAQUE, plain
from crag_cli.notes.words import identifier_parts, is_unspaced, words

_TOKEN = re.compile(r"[A-Za-z0-9\u00c0-\u024f\u0300-\u036f]+|[^\x00-\u024f\s]+")
_LENGTH = 220
_LEAD = 50
_HEADING = re.compile(r"\s*(?:- )?#{1,6} ")
_FIELD = re.compile(r"\s*(?:- )?[\w-]+::\s")
_TORN_TAG = re.compile(r'^[^<>]{0,300}["/]>|<[a-z]+ [^<>]*="[^<>]*$')  # where a chunk was cut inside HTML
_NEW_BLOCK = re.compile(r"\s*(?:[-*+|]|\d+[.)]|[\w-]+::?)\s")


class Snippet(NamedTuple):
    """`first` and `last` count lines from the start of the chunk."""

    text: str
    highlights: list[tuple[int, int]]
    first: int
    last: int
    is_markup: bool = False


class _Line(NamedTuple):
    number: int
    text: str
    found: set[str]
    is_prose: bool
    runs_on: bool  # from the line above, in one paragraph
    is_markup: bool = False


def snippet(text: str, matched: frozenset[str], literals: tuple[str, ...]) -> Snippet:
    """`matched` are the chunk's words that the query matched, as the full-text index has them."""
    typed = text.split("\n")
    # A hit shows its headings above the snippet, so they are the snippet only when there is no other text.
    body = [n for n, line in enumerate(typed) if line.strip() and not _HEADING.match(line)] or range(len(typed))
    lines = [line for number in body if (line := _line(typed, number, matched, literals)).text]
    if not lines:
        return Snippet("", [], 0, 0)
    start = max(range(len(lines)), key=lambda n: (_merit(lines[n : n + 2]), lines[n].is_prose, -n))
    if start and lines[start].runs_on and len(lines[start - 1].text) + len(lines[start].text) < _LENGTH:
        start -= 1
    first = last = lines[start]
    opening = _opening(first.text, _spans(first.text, matched, literals))
    joined = ("…" if opening or (first.runs_on and first.text[0].islower()) else "") + first.text[opening:]
    for line in lines[start + 1 :]:
        adds = line.is_prose or line.found - first.found or not first.is_prose
        if len(joined) < _LENGTH - 30 and adds and not line.is_markup:
            joined += (" " if line.runs_on or joined[-1] in ".!?:;,。" else " · ") + line.text
            last = line
    if len(joined) > _LENGTH:
        cut = joined.rfind(" ", _LENGTH - 30, _LENGTH)
        joined = joined[: cut if cut > 0 else _LENGTH] + "…"
    return Snippet(joined, _spans(joined, matched, literals), first.number, last.number, first.is_markup)


def _line(typed: list[str], number: int, matched: frozenset[str], literals: tuple[str, ...]) -> _Line:
    def found_in(text: str) -> set[str]:
        return {text[start:end].lower() for start, end in _spans(text, matched, literals)}

    line, above = typed[number], typed[number - 1] if number else ""
    text = plain(_TORN_TAG.sub("", line) if "<" in line or ">" in line else line)
    found = found_in(text)
    if not found and text != line and (hidden := found_in(line)):  # the match is in the markup, such as an address
        return _Line(number, " ".join(line.split()), hidden, is_prose=False, runs_on=False, is_markup=True)
    runs_on = bool(above.strip()) and not (_HEADING.match(above) or _FIELD.match(above) or _NEW_BLOCK.match(line))
    return _Line(number, text, found, not (_FIELD.match(line) or OPAQUE.fullmatch(text)), runs_on)


def _merit(lines: list[_Line]) -> float:
    """How many of the words a line has, and the next one if there is room to show that too."""
    first = lines[0]
    following = lines[-1].found - first.found if first.found and len(first.text) < _LENGTH / 2 else set()
    merit = len(first.found) + 0.6 * len(following)
    if first.is_prose:
        return merit
    return merit * (0.3 if first.is_markup else 0.6)


def _opening(text: str, spans: list[tuple[int, int]]) -> int:
    """Where to begin a long line so that most of its matches show."""

    def seen_from(start: int) -> int:
        return len({text[a:b].lower() for a, b in spans if start <= a and b <= start + _LENGTH - 20})

    start = max([0, *(max(0, a - _LEAD) for a, _ in spans)], key=seen_from)
    space = text.find(" ", start, start + _LEAD)
    return space + 1 if start and space >= 0 else start


def _spans(text: str, matched: frozenset[str], literals: tuple[str, ...]) -> list[tuple[int, int]]:
    single, exact = _sought(matched, literals)
    spans = [found.span() for pattern in exact for found in pattern.finditer(text)]
    if single and (not text.isascii() or any(map(text.lower().__contains__, single))):
        spans += [token.span() for token in _TOKEN.finditer(text) if not single.isdisjoint(_readings(token[0]))]
    return _merged(spans)


@lru_cache(16)
def _sought(matched: frozenset[str], literals: tuple[str, ...]) -> tuple[set[str], list[re.Pattern[str]]]:
    """The words to find as tokens, and the texts to find wherever they stand."""
    runs = [run.split() for run in matched]
    exact = [*literals, *("".join(filter(is_unspaced, run)) for run in runs)]
    patterns = [re.compile(re.escape(typed), re.IGNORECASE) for typed in exact if typed]
    return {word for run in runs for word in run if not is_unspaced(word)}, patterns


@lru_cache(20_000)
def _readings(token: str) -> list[str]:
    return words(token) + [part.lower() for part in identifier_parts(token)]


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
