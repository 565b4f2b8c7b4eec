"""Where the object of a verb ends: a name, an amount or a short noun phrase."""

import re
from collections.abc import Iterator

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.names import Span, as_typed, name_end, text_of

# Nouns that say nothing without the words after them.
_LIGHT_NOUNS = frozenset(
    """way ways lot bit thing things one ones part kind sort type number couple few set list following variety
    range ability same example use support access you us them it me this that these those everything something
    option options place time approach topic concept functionality case feature latter former here there""".split()  # noqa: SIM905
)
_NOT_IN_A_NAME = lexicon.FUNCTION_WORDS.union("like than how what why such including not up out".split())  # noqa: SIM905
_LONGEST_OBJECT, _LONGEST_WITH_COMMAS = 7, 11


def objects_at(clause: Clause, start: int, *, any_words: bool) -> Iterator[tuple[str, bool]]:
    """Names joined by `and`; else a date or an amount; else, with `any_words`, a short noun phrase."""
    keys = clause.keys
    if start < len(keys) and keys[start] in lexicon.ARTICLES:
        start += 1
    if start >= len(keys):
        return
    end = name_end(clause, start)
    if (
        end > start
        and _is_whole(clause, end)
        and (clause.tokens[start].is_capitalised or "[[" in as_typed(clause, Span(start, end)))
    ):
        yield as_typed(clause, Span(start, end)), True
        if keys[end : end + 1] == ("and",) and end + 1 < len(keys):
            more = name_end(clause, end + 1)
            if end + 1 < more == len(keys):
                yield as_typed(clause, Span(end + 1, more)), True
    elif lexicon.is_quantity(keys[start].lstrip("$€£") or "0"):
        end = next((n for n in range(start, len(keys)) if keys[n] in _NOT_IN_A_NAME), len(keys))
        if end - start <= 4 and "(" not in text_of(clause, Span(start, end)):
            yield text_of(clause, Span(start, end)), False
    elif any_words and (end := phrase_end(clause, start, with_commas=False)) > start:
        yield text_of(clause, Span(start, end)), False


def _is_whole(clause: Clause, end: int) -> bool:
    """`Rust` in `uses Rust macros` and in `Rust's` is only part of the object."""
    if clause.keys[end - 1].endswith("'s"):
        return False
    return end == len(clause.keys) or clause.keys[end] in _NOT_IN_A_NAME - {"of"} or is_break(clause, end)


def phrase_end(clause: Clause, start: int, *, with_commas: bool) -> int:
    """Where a noun phrase ends; at `start` if it is too long or too vague to stand alone."""
    keys = clause.keys
    end = segment = start
    while end < len(keys):
        if end > start and is_break(clause, end):
            # `a free, easy-to-use tool`: the comma is between adjectives.
            is_adjective = with_commas and len(as_typed(clause, Span(segment, end)).split()) <= 2
            if not is_adjective or keys[end] in _NOT_IN_A_NAME or lexicon.is_participle(keys[end]):
                break
            segment = end
        elif _ends_a_phrase(clause, start, end):
            break
        end += 1
    if end == start:
        return start
    is_vague = (
        keys[end - 1] in _LIGHT_NOUNS | _NOT_IN_A_NAME
        or keys[start] in ("both", "same", "bunch")
        or (end == start + 1 and keys[start].endswith("ing") and end < len(keys))
    )
    # In `a fast and simple tool`, the noun is still to come.
    is_cut = (
        end < len(keys)
        and keys[end] in ("and", "or")
        and len(as_typed(clause, Span(segment, max(end, segment + 1))).split()) < 2
    )
    longest = _LONGEST_WITH_COMMAS if with_commas else _LONGEST_OBJECT
    return start if is_vague or is_cut or end - start > longest else end


def _ends_a_phrase(clause: Clause, start: int, index: int) -> bool:
    keys, token = clause.keys, clause.tokens[index]
    if token.in_link or clause.text[token.start - 1] == "-" or clause.text[token.end : token.end + 1] == "-":
        return False
    word = keys[index]
    after = keys[index + 1] if index + 1 < len(keys) else ""
    if word == "of" or (word in lexicon.ARTICLES and keys[index - 1] == "of"):
        return index == start
    opens_more = (word.endswith(("ing", "ly")) or lexicon.is_participle(word)) and (
        not after or after in _NOT_IN_A_NAME
    )
    return (
        word in _NOT_IN_A_NAME
        or word == "too"
        or (index > start and after != "of" and opens_more and token.text.islower())
    )


def is_break(clause: Clause, index: int) -> bool:
    return bool(re.search(r"[,;:()—–]|\s-\s", clause.text[clause.tokens[index - 1].end : clause.tokens[index].start]))
