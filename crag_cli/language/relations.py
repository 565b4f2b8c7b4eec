"""Which relations hold one value at a time, and which hold several."""

from collections.abc import Sequence
from typing import NamedTuple

from crag_cli import settings
from crag_cli.language import lexicon
from crag_cli.language.tokens import keys_of

_SKIPPED = lexicon.ARTICLES | lexicon.ADVERBS | lexicon.POSSESSIVES


class Relation(NamedTuple):
    """A relation's wording at words [start, end). `name` is its first wording in the settings."""

    name: str
    single: bool
    start: int
    end: int


class Relations:
    """Each entry is one relation's wordings, as `lives in|resides in`. Plurals and articles don't matter, but
    tense does: someone works at one place, and has worked at several."""

    def __init__(self, known: settings.Relations) -> None:
        self._known = _table(known.many_valued, known.single_valued)
        self._fields = self._known | _table(known.many_fields, known.single_fields)
        self._longest = max(map(len, self._known), default=0)

    def named(self, keys: Sequence[str]) -> Relation | None:
        """The relation that a field with this key holds: by the whole key, else by its last word."""
        known = self._fields.get(_stems(keys)) or self._fields.get(_stems(keys[-1:]))
        return Relation(*known, 0, len(keys)) if known else None

    def within(self, keys: Sequence[str], start: int, end: int) -> list[Relation]:
        """The relations among keys[start:end], in order, each by its longest wording."""
        found: list[Relation] = []
        while start < end:
            spans = range(min(end, start + self._longest + 2), start, -1) if keys[start] not in _SKIPPED else ()
            stop = next((n for n in spans if keys[n - 1] not in _SKIPPED and _stems(keys[start:n]) in self._known), 0)
            is_noun = start and keys[start - 1] in lexicon.DETERMINERS and "of" not in keys[start:stop]
            if stop and not is_noun:
                found.append(Relation(*self._known[_stems(keys[start:stop])], start, stop))
            start = stop or start + 1
        return found


def _table(many: Sequence[str], single: Sequence[str]) -> dict[tuple[str, ...], tuple[str, bool]]:
    return {
        _stems(keys_of(wording)): (entry.split("|")[0].strip(), is_single)
        for entries, is_single in ((many, False), (single, True))
        for entry in entries
        for wording in entry.split("|")
    }


def _stems(keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        key if key.endswith(("ed", "ing")) or key in lexicon.IRREGULAR_PAST else lexicon.stem(key)
        for key in keys
        if key not in _SKIPPED
    )
