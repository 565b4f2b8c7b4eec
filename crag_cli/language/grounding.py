"""Whether what a language model says is really in the text that it was given."""

import re
from collections.abc import Iterable

from crag_cli.language import lexicon
from crag_cli.language.statements import Statement
from crag_cli.notes.plain import plain
from crag_cli.notes.words import STOP_WORDS, phrase, words

_SHORTEST_QUOTE = 3  # words
_LONGEST_PREDICATE, _LONGEST_THING = 4, 10
_CONDITIONS = frozenset({"if", "unless", "whether", "would", "should", "could", "never", "no"})
# The share of a summary's telling words that its source must have.
_OWN_WORDS = 0.6


def quoted(sentences: Iterable[Statement], evidence: str) -> Statement | None:
    """The sentence that this is, or is a part of."""
    if len(words(evidence)) < _SHORTEST_QUOTE:
        return None
    return next((one for one in sentences if _has(plain(one.text), plain(evidence))), None)


def states(sentence: Statement, subject: str, predicate: str, object_: str, title: str) -> bool:
    """It asserts, and has the subject, the predicate and the object in order. A pronoun may stand for the title."""
    said, keys = f" {phrase(plain(sentence.text))} ", sentence.clause.keys
    is_doubted = any(map(lexicon.is_negation, keys)) or (lexicon.HEDGES | _CONDITIONS) & set(keys)
    sizes = [len(words(part)) for part in (subject, predicate, object_)]
    if is_doubted or "?" in sentence.text or sentence.box:
        return False
    if not all(sizes) or sizes[1] > _LONGEST_PREDICATE or max(sizes) > _LONGEST_THING:
        return False
    if set(words(subject)) <= STOP_WORDS or set(words(object_)) <= STOP_WORDS:
        return False
    if phrase(subject) == phrase(title) and keys[0] in lexicon.PRONOUNS:
        after = said[1:]
    else:
        _, _, after = said.partition(f" {phrase(subject)} ")
    between, has_object, _ = f" {after}".partition(f" {phrase(object_)} ")
    needed = set(map(lexicon.stem, words(predicate))) - {"a", "an"}
    return bool(has_object) and needed <= set(map(lexicon.stem, between.split()))


def is_supported(summary: str, quotes: list[str], source: str) -> bool:
    """Its quotes are the source's, and so are all its names and numbers and most of its words."""
    known, own = lexicon.content_stems(words(source)), lexicon.content_stems(words(summary))
    particulars = words(" ".join(re.findall(r"(?<=[a-z,] )[A-Z]\w+|\w*\d\w*", summary)))
    return (
        bool(own and quotes)
        and all(len(words(quote)) >= _SHORTEST_QUOTE and _has(source, quote) for quote in quotes)
        and lexicon.content_stems(particulars) <= known
        and len(own & known) >= len(own) * _OWN_WORDS
    )


def _has(text: str, part: str) -> bool:
    return f" {phrase(part)} " in f" {phrase(text)} "
