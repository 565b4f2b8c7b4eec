"""The notes that a question names outright. One that names two things needs both, however well the first fits."""

import re
from collections.abc import Mapping
from sqlite3 import Connection

from crag_cli.catalog import names
from crag_cli.catalog.scope import Scope
from crag_cli.notes.words import STOP_WORDS, words
from crag_cli.recall.terms import Terms

# A name that is less of the query than this is in it in passing.
_LEAST_SHARE = 0.15


def anchors(db: Connection, scope: Scope, terms: Terms, scores: Mapping[int, float]) -> dict[int, set[str]]:
    """Each with the words of its name. The longest name takes its words, and the best note takes a shared name."""
    runs = terms.query.runs()
    capitalised = {
        word for typed in re.findall(r"\w+", terms.query.text) if not typed[0].islower() for word in words(typed)
    }
    found = names.called(db, scope, runs)
    found.sort(key=lambda naming: (-len(naming.phrase), naming.kind == "short", -scores.get(naming.note_id, 0)))
    anchored: dict[int, set[str]] = {}
    taken: set[int] = set()
    for naming in found:
        own = set(naming.phrase.split())
        is_a_name = len(own - STOP_WORDS) > 1 or (own - STOP_WORDS) & capitalised
        share = sum(weight for term, weight in terms.weights.items() if term.words and own.issuperset(term.words))
        if is_a_name and share >= _LEAST_SHARE and taken.isdisjoint(runs[naming.phrase]):
            taken.update(runs[naming.phrase])
            anchored[naming.note_id] = own
    return anchored
