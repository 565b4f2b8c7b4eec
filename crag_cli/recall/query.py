"""Reading a query: its terms and its quoted phrases. Nothing in it is ever syntax."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from crag_cli.catalog.fulltext import quoted
from crag_cli.errors import UsageError
from crag_cli.notes.words import STOP_WORDS, is_unspaced, words

MAX_CHARACTERS = 10_000
_MAX_TERMS = 64
_LONGEST_NAME = 24  # in words
_QUESTION_WORDS = frozenset({"who", "whom", "whose", "what", "which", "where", "when", "why", "how"})
_QUOTED = re.compile(r'(?<![^\s(])["“„]([^"“”„]+)["”“](?!\w)')
_PUNCTUATION = "\"'`“”‘’«»„()[]{},;:.!?¿¡…。，！？；：、（）"
# C++, C#, .NET, --force, $PATH, @ila: the symbols tell these from the bare word.
_SYMBOLIC = re.compile(r"\w+(?:\++|#)|(?:--?|[.$@])[A-Za-z][\w-]*")


class Term(NamedTuple):
    """Consecutive words, or `literal` text whose symbols the full-text index doesn't keep."""

    words: tuple[str, ...]
    literal: str = ""

    @property
    def match(self) -> str:
        return quoted(self.words) if self.words else ""


class Query(NamedTuple):
    text: str
    words: list[str]
    terms: list[Term]
    phrases: list[Term]

    @property
    def match(self) -> str:
        """Any of the terms, so that one absent word doesn't empty the result."""
        return " OR ".join(dict.fromkeys(term.match for term in self.terms if term.words))

    @property
    def asks(self) -> bool:
        return "?" in self.text or not _QUESTION_WORDS.isdisjoint(self.words)

    def runs(self) -> dict[str, range]:
        """Every run of its words that could be a name, and where it is."""
        said = self.words[:200]
        spans = (
            range(start, end)
            for start in range(len(said))
            for end in range(start + 1, min(len(said), start + _LONGEST_NAME) + 1)
        )
        return {" ".join(said[span.start : span.stop]): span for span in spans}


def read_query(text: str) -> Query:
    text = text.replace("\0", " ").encode(errors="replace").decode().strip()
    if not text:
        raise UsageError("The query is empty.", "Give some words to search for.")
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"The query is longer than {MAX_CHARACTERS:,} characters.", "Search for its main words.")
    every_word = words(text)
    phrases = [_phrase(typed.strip()) for typed in _QUOTED.findall(text) if typed.strip()]
    terms = [term for token in text.split() for term in _terms(token, shouting=text.isupper())]
    if not terms and every_word:  # nothing but stop words, as in "to be or not to be"
        terms = [Term((word,)) for word in every_word] + [Term(tuple(every_word[:_MAX_TERMS]))]
    elif not every_word:
        terms = phrases or [Term((), token) for token in [text, *text.split()]]
    return Query(text, every_word, list(dict.fromkeys([*phrases, *terms]))[:_MAX_TERMS], phrases)


def _phrase(typed: str) -> Term:
    has_symbols = not words(typed) or _SYMBOLIC.fullmatch(typed)
    return Term(tuple(words(typed)), typed if has_symbols else "")


def _terms(token: str, shouting: bool) -> Iterator[Term]:
    bare = re.sub(r"['’]s$", "", token.rstrip(_PUNCTUATION).lstrip(_PUNCTUATION.replace(".", "")))
    parts = words(bare)
    if _SYMBOLIC.fullmatch(bare):
        yield Term(tuple(parts), bare)
        return
    if not parts:
        operator = token.strip("`,")
        if re.fullmatch(r"[!-/:-@^|~]{2,4}", operator) and operator.strip(_PUNCTUATION + "-"):
            yield Term((), operator)
    yield from (Term((), emoji) for emoji in re.findall("[\u2600-\u27bf\U0001f300-\U0001faff]", bare))
    is_acronym = bare.isupper() and len(bare) > 1 and not shouting and bare not in ("AND", "OR")
    for unspaced, group in groupby(parts, key=is_unspaced):
        run = tuple(group)
        kept = [(word,) for word in run if word not in STOP_WORDS or is_acronym]
        yield from map(Term, pairwise(run) if unspaced and len(run) > 1 else kept)
        if 1 < len(run) <= 12 and kept:
            yield Term(run)
