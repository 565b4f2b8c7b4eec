"""Near-duplicates: two notes with passages close in meaning, one of which the other mostly repeats."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise

from crag_cli.catalog import chunks, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.memory.findings import Finding, Source
from crag_cli.notes.resolve import stem
from crag_cli.notes.words import STOP_WORDS, words
from crag_cli.sleep.traits import is_deprecated
from crag_cli.workspace import Workspace

# The share of the shorter note's word pairs that the other has. Two short notes are soon alike by their form alone.
_REPEATED, _REPEATED_IF_SHORT, _SHORT = 0.75, 0.9, 60
_FEWEST_PAIRS = 10
# Text that more notes than this repeat is a template's, or a series'.
_MOST_COPIES = 2
_COMPARED = 6


class Twins:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._pairs = lru_cache(2000)(self._word_pairs)

    def of(self, note_id: int, near: Mapping[int, float]) -> Iterator[Finding]:
        """Among the `near` notes, each with the cosine of its closest passage."""
        closest = [other for other, _ in Counter(near).most_common(_COMPARED)]
        rows = notes.with_ids(self._space.db, self._space.scope, [note_id, *closest])
        shares = {n: self._repeated(note_id, n) for n in closest if n in rows and rows[n].is_knowledge}
        copies = [other for other, share in shares.items() if share >= _REPEATED]
        if len(copies) > _MOST_COPIES or note_id not in rows:
            return
        for other in copies:
            small, large = sorted((note_id, other), key=lambda n: (len(self._pairs(n)), rows[n].path))
            is_enough = shares[other] >= _REPEATED_IF_SHORT or len(self._pairs(small)) >= _SHORT
            if is_enough and not _are_kept_apart(rows[note_id], rows[other]):
                text = f"{shares[other]:.0%} of {rows[small].path} is also in {rows[large].path}."
                first, second = sorted((rows[small].path, rows[large].path))
                strength = shares[other] * min(1, len(self._pairs(small)) / 100) ** 0.25
                sources = [Source(rows[small].path), Source(rows[large].path)]
                yield Finding("duplicate", first, second, "", strength, text, sources)

    def _repeated(self, one: int, other: int) -> float:
        ours, theirs = self._pairs(one), self._pairs(other)
        shared = len(ours & theirs)
        return shared / min(len(ours), len(theirs)) if shared >= _FEWEST_PAIRS else 0

    def _word_pairs(self, note_id: int) -> set[tuple[str, str]]:
        text = " ".join(
            chunk.gist.partition("\n")[2] for chunk in chunks.of_note(self._space.db, note_id) if chunk.part == "body"
        )
        said = [word for word in words(text) if word not in STOP_WORDS]
        return set(pairwise(said))


def _are_kept_apart(one: NoteRow, other: NoteRow) -> bool:
    """On purpose: two numbers of a series, or a note and the one that replaced it."""
    names = [stem(one.path), stem(other.path)]
    is_series = names[0] != names[1] and len({re.sub(r"\d+", "0", name) for name in names}) == 1
    return is_series or is_deprecated(one) or is_deprecated(other)
