"""Noticing content that flows from the life hemisphere to another: by a move, a link or copied text."""

from collections.abc import Iterator
from sqlite3 import Connection

from crag_cli.catalog import fulltext, links, notes
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.guard.gate import Effect, Notice, Version
from crag_cli.guard.hemispheres import Place
from crag_cli.notes.note import Note
from crag_cli.notes.source import LINE_BREAK
from crag_cli.notes.words import STOP_WORDS, words

# A run of this many words is a copy. So is a whole shorter line, if it has enough that aren't stop words.
_RUN = 7
_TELLING_WORDS = 3
_RUNS_PER_QUERY = 200
_LIFE = Scope(OWNER, hemisphere="life")


def flows(db: Connection, effect: Effect) -> list[Notice]:
    before, after = effect.before, effect.after
    if not after or after.place.hemisphere == "life":
        return []
    if before and before.place.hemisphere == "life":
        return [Notice(f"{before.note.path} leaves the life hemisphere, which is private", before.trust_level)]
    copied = copied_from_life(db, after.note, before.note if before else None)
    return list(dict.fromkeys([*_links(db, before, after), *copied]))


def leak_from(db: Connection, path: str, to: Place) -> list[Notice]:
    """For a statement that the note at `path` holds, in whatever words."""
    row = notes.at(db, _LIFE, path)
    return [_copied(row)] if row and to.hemisphere != "life" else []


def _copied(row: notes.NoteRow) -> Notice:
    return Notice(f"text from {row.path}, in the private life hemisphere, is copied", row.trust_level)


def _links(db: Connection, before: Version | None, after: Version) -> Iterator[Notice]:
    had = set(links.destinations(db, _LIFE.unfiltered, before.note.path, before.note.links)) if before else set()
    for path in links.destinations(db, _LIFE.unfiltered, after.note.path, after.note.links):
        if path not in had and (row := notes.at(db, _LIFE, path)):
            yield Notice(f"{after.note.path} links to {path}, in the private life hemisphere", row.trust_level)


def copied_from_life(db: Connection, after: Note, before: Note | None = None) -> Iterator[Notice]:
    """For each `life` note with text that `after` has gained, and that no third note outside `life` has."""
    if not notes.count(db, _LIFE):
        return
    runs = sorted(_runs(after) - (_runs(before) if before else set()))
    for start in range(0, len(runs), _RUNS_PER_QUERY):
        batch = runs[start : start + _RUNS_PER_QUERY]
        if not fulltext.notes_matching(db, _LIFE, " OR ".join(batch)):
            continue
        for run in batch:
            holders = notes.with_ids(db, _LIFE.unfiltered, fulltext.notes_matching(db, _LIFE.unfiltered, run)).values()
            others = [row for row in holders if row.path != after.path]
            if all(row.hemisphere == "life" for row in others):  # else it is out already, or a template's
                yield from map(_copied, others)


def _runs(note: Note) -> set[str]:
    """As full-text phrases. A line gives its runs, and each of its sentences or values counts whole."""
    entries = note.header.entries if note.header else []
    header = [e.value if isinstance(e.value, str) else " ".join(map(str, e.value)) for e in entries]
    runs = set()
    for line in [*header, *LINE_BREAK.split(note.source.text[note.body_start :])]:
        said = words(line)
        pieces = [said[n : n + _RUN] for n in range(len(said) - _RUN + 1)]
        pieces += [piece for part in line.split(". ") if len(piece := words(part)) < _RUN]
        runs |= {fulltext.quoted(piece) for piece in pieces if _is_telling(piece)}
    return runs


def _is_telling(piece: list[str]) -> bool:
    """In a sentence of some length, one word fewer will do."""
    needed = _TELLING_WORDS - 1 if len(piece) > _TELLING_WORDS + 1 else _TELLING_WORDS
    return len(set(piece) - STOP_WORDS) >= needed
