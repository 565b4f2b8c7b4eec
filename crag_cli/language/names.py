"""The names in a sentence: runs of capitalised words, and the vault's own titles and aliases."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.tokens import Token
from crag_cli.notes.plain import plain
from crag_cli.notes.words import STOP_WORDS, phrase, words

_JOINERS = frozenset({"of", "the", "de", "del", "della", "di", "da", "du", "la", "le", "van", "von", "der", "al", "&"})
_LONGEST_NAME = 10

# For the first word of each title or alias, the names that begin with it, by their number of words and longest first.
Titles = Mapping[str, Mapping[int, set[tuple[str, ...]]]]


class Span(NamedTuple):
    """Tokens [start, end) of a clause."""

    start: int
    end: int


def as_typed(clause: Clause, span: Span) -> str:
    return clause.text[clause.tokens[span.start].start : clause.tokens[span.end - 1].end]


def text_of(clause: Clause, span: Span) -> str:
    typed = as_typed(clause, span)
    return re.sub(r"['’]s$", "", " ".join(re.sub(r"[*\"“”]|(?<!\w)_|_(?!\w)", "", plain(typed)).split()))


def name_spans(clause: Clause) -> list[Span]:
    """The longest runs of capitalised words. A link is a name by itself."""
    spans, start = [], 0
    while start < len(clause.tokens):
        end = name_end(clause, start)
        if end > start:
            spans.append(Span(start, end))
        start = max(end, start + 1)
    return spans


def name_end(clause: Clause, start: int) -> int:
    """Where the name that begins at `start` ends; at `start` if none begins there."""
    tokens = clause.tokens
    first = tokens[start]
    if first.in_link:
        if clause.text[first.start] in "`!":  # code, or an embed
            return start
        return next((n for n in range(start, len(tokens)) if tokens[n].start != first.start), len(tokens))
    is_word = first.key in lexicon.FUNCTION_WORDS or first.key in STOP_WORDS or "'" in first.key.removesuffix("'s")
    is_acronym = first.text.isupper() and len(first.key) > 1
    if not first.is_capitalised or (is_word and not is_acronym) or lexicon.is_quantity(first.key):
        return start
    end = start + 1
    for index in range(start + 1, min(len(tokens), start + _LONGEST_NAME)):
        token, previous = tokens[index], tokens[index - 1]
        gap = clause.text[previous.end : token.start]
        after_initial = len(previous.key) <= 2 and previous.is_capitalised and gap.strip() == "."
        if gap == "." and token.text.islower() and not token.in_link:  # Node.js
            end = index + 1
            continue
        if token.in_link or previous.key.endswith("'s") or not (after_initial or gap.strip() in ("", "-", "'", "’")):
            break
        if token.is_capitalised and token.key != "i":
            end = index + 1
        elif token.key not in _JOINERS:
            break
    return end


def names_in(clause: Clause, known: set[str]) -> Iterator[str]:
    """With the parts of `University of Oslo`. A lone first word is a name only if it is among `known`."""
    for span in name_spans(clause):
        if clause.tokens[span.start].in_link:
            continue
        if span != Span(0, 1) or clause.keys[0] in known or not clause.tokens[0].text[1:].islower():
            yield text_of(clause, span)
        cuts = [n for n in range(span.start, span.end) if clause.keys[n] in ("of", "the", "&")]
        for start, end in zip([span.start, *(cut + 1 for cut in cuts)], [*cuts, span.end], strict=True):
            if cuts and end > start and (start > span.start or end - start > 1):
                yield text_of(clause, Span(start, end))
        if span.start == 0 and span.end > 2 and not cuts:  # `Director Ila Varga`
            yield text_of(clause, Span(1, span.end))


def titles_in(clause: Clause, titles: Titles) -> Iterator[str]:
    """The longest titles that the sentence has, as phrases. One of a single word must be capitalised."""
    said = [(word, token.is_capitalised) for token in clause.tokens for word in _words_of(token)]
    plain_words = tuple(word for word, _ in said)
    start = 0
    while start < len(said):
        sizes = titles.get(plain_words[start], {}).items()
        title = next((run for size, known in sizes if (run := plain_words[start : start + size]) in known), ())
        if not title:
            start += 1
            continue
        content = sum(word not in STOP_WORDS for word in title)
        is_capitalised = any(capital for word, capital in said[start : start + len(title)] if word not in STOP_WORDS)
        if content > 1 or is_capitalised:
            yield " ".join(title)
            start += len(title)
        else:
            start += 1


def _words_of(token: Token) -> list[str]:
    if token.in_link:
        return ["\0"]  # in no title
    return [token.key] if token.key.isascii() and token.key.isalnum() else words(token.text)


def titles_from(phrases: set[str]) -> Titles:
    titles: dict[str, dict[int, set[tuple[str, ...]]]] = {}
    for title in sorted((name.split() for name in phrases if name == phrase(name) != ""), key=len, reverse=True):
        if len(title) > 1 or (len(title[0]) > 1 and not title[0].isdigit()):
            titles.setdefault(title[0], {}).setdefault(len(title), set()).add(tuple(title))
    return titles
