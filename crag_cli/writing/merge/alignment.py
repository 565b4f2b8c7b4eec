"""Lining up two wordings, and rewriting one into the other with the fewest changes to its text."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.tokens import Token, keys_of
from crag_cli.notes.splice import Splice, spliced

# Gives plain text the link that the note would have for it, if there is such a note.
Linker = Callable[[str], str]

_EMPHASIS = re.compile(r"\*+|(?<!\w)_+|_+(?!\w)|==|~~")


class Difference(NamedTuple):
    """Old words [old_start, old_end) became new words [new_start, new_end)."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class Alignment:
    def __init__(self, old: Clause, new: Clause, lent: int = 0) -> None:
        """`lent` words of the new wording were taken from the old, so their agreement shows nothing."""
        self.old, self.new = old, new
        blocks = SequenceMatcher(None, old.keys, new.keys, autojunk=False).get_matching_blocks()
        # One small word between two changes is a coincidence, not common ground.
        solid = [b for b in blocks if b.size > 1 or (b.size and (not b.a or old.keys[b.a] not in lexicon.ARTICLES))]
        pairs = _whole_links_only([(b.a + n, b.b + n) for b in solid for n in range(b.size)], old.tokens, new.tokens)
        self.shared = max(1, len(pairs) - lent) if pairs else 0
        self._lent = lent
        edges = [(-1, -1), *pairs, (len(old.keys), len(new.keys))]
        self.differences = [
            Difference(a + 1, c, b + 1, d) for (a, b), (c, d) in pairwise(edges) if (c - a, d - b) != (1, 1)
        ]
        self.removed = [token for d in self.differences for token in old.tokens[d.old_start : d.old_end]]
        self.inserted = [token for d in self.differences for token in new.tokens[d.new_start : d.new_end]]

    @property
    def closeness(self) -> float:
        return 2 * self.shared / (len(self.old.keys) + len(self.new.keys) - 2 * self._lent or 1)

    def rewritten(self, link: Linker) -> str:
        """The old text saying the new thing, with its own markup wherever the words stay."""
        text = spliced(self.old.text, [self._splice(difference, link) for difference in self.differences])
        sound = keys_of(text) == self.new.keys and text.count("(") - text.count(")") == self._open_brackets()
        return text if sound else self.new.text

    def changed(self) -> tuple[str, str]:
        """The old and the new words, from the first difference to the last."""
        if not self.differences:
            return "", ""
        first, last = self.differences[0], self.differences[-1]
        return _text(self.old, first.old_start, last.old_end), _text(self.new, first.new_start, last.new_end)

    def _open_brackets(self) -> int:
        return self.new.text.count("(") - self.new.text.count(")")

    def _splice(self, difference: Difference, link: Linker) -> Splice:
        old_start, old_end, new_start, new_end = difference
        (a, b), (c, d) = _gap(self.old, old_start, old_end), _gap(self.new, new_start, new_end)
        old_gap, new_gap = self.old.text[a:b], self.new.text[c:d]
        old_words, new_words = _text(self.old, old_start, old_end), _text(self.new, new_start, new_end)
        ends = old_end == len(self.old.keys)
        if old_words and new_words and _punctuation(old_gap, old_words, ends) == _punctuation(new_gap, new_words, ends):
            start = self.old.tokens[old_start].start
            styled = in_style_of(old_words, new_words, link) + _unpaired_emphasis(old_words)
            return Splice(start, start + len(old_words), styled)
        stop = "." if ends and old_gap.endswith(".") and not re.search(r"[.!?]\W*$", new_gap) else ""
        marks = _unpaired_emphasis(old_gap)
        closes = bool(marks) and old_gap.index(marks) < len(old_gap.rstrip(marks[0])) and not old_gap.endswith(marks)
        return Splice(a, b, marks + new_gap + stop if closes else new_gap + stop + marks)


def in_style_of(old: str, new: str, link: Linker) -> str:
    """A new value with the link, code or emphasis marks that the whole old one had."""
    wrapped = re.fullmatch(r"(\*{1,3}|_{1,2}|==|`|\")(.+)\1", old)
    if re.search(r"\[\[|\]\(|`|\*\*", new):
        return new
    if wrapped and wrapped[1] not in wrapped[2] + new:
        return wrapped[1] + in_style_of(wrapped[2], new, link) + wrapped[1]
    return link(new) if re.fullmatch(r"\[\[[^\[\]]+\]\]", old) else new


def _whole_links_only(pairs: list[tuple[int, int]], old: list[Token], new: list[Token]) -> list[tuple[int, int]]:
    """A link that changes in part is replaced as a whole."""
    while True:
        olds, news = {a for a, _ in pairs}, {b for _, b in pairs}
        torn_old = {token.start for n, token in enumerate(old) if token.in_link and n not in olds}
        torn_new = {token.start for n, token in enumerate(new) if token.in_link and n not in news}
        for (a, b), (c, d) in pairwise(pairs):
            if (c - a, d - b) != (1, 1):
                torn_old |= {old[a].start} & {old[c].start}
                torn_new |= {new[b].start} & {new[d].start}
        kept = [(a, b) for a, b in pairs if old[a].start not in torn_old and new[b].start not in torn_new]
        if len(kept) == len(pairs):
            return kept
        pairs = kept


def _text(clause: Clause, start: int, end: int) -> str:
    return clause.text[clause.tokens[start].start : clause.tokens[end - 1].end] if start < end else ""


def _gap(clause: Clause, start: int, end: int) -> tuple[int, int]:
    """From the word before to the word after."""
    tokens = clause.tokens
    return tokens[start - 1].end if start else 0, tokens[end].start if end < len(tokens) else len(clause.text)


def _punctuation(gap: str, words: str, at_end: bool) -> list[str]:
    before, _, after = (re.sub(r"\s+>?|" + _EMPHASIS.pattern, "", part) for part in gap.partition(words))
    return [before, after.rstrip(".") if at_end else after]


def _unpaired_emphasis(text: str) -> str:
    marks = _EMPHASIS.findall(re.sub(r"`[^`]*`|\[\[.*?\]\]|\]\(.*?\)|\s\*\s", "", text))
    return "".join(mark for mark in dict.fromkeys(marks) if marks.count(mark) % 2)
