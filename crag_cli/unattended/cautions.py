"""What is worth a word about a note that was just saved. It needs no sleep, and changes nothing."""

from collections.abc import Iterator
from itertools import islice

from crag_cli.catalog import chunks, files, fulltext, notes, vectors
from crag_cli.catalog.notes import NoteRow
from crag_cli.graph.view import GraphView
from crag_cli.language.relations import Relations
from crag_cli.memory.facts import Claim
from crag_cli.notes.words import words
from crag_cli.sleep.duplicates import Twins
from crag_cli.sleep.extraction import read_note
from crag_cli.sleep.traits import is_a_record
from crag_cli.workspace import Workspace

_CLAIMS = 12
_NOTES_READ = 6
_WINDOWS = 20


def cautions(space: Workspace, path: str) -> Iterator[str]:
    note_id, row = notes.id_of(space.db, path), notes.at(space.db, space.scope, path)
    yield from (str(problem) for problem in files.problems(space.db, space.scope) if problem.path == path)
    if note_id and row and row.is_knowledge:
        yield from _near_duplicates(space, note_id)
        yield from _contradictions(space, row)


def _near_duplicates(space: Workspace, note_id: int) -> Iterator[str]:
    if not vectors.any_stored(space.db):
        return
    matrix = space.matrix()
    near: dict[int, float] = {}
    rows, owners = matrix.windows()
    allowed = notes.allowed_ids(space.db, space.scope)
    for window in rows[owners == note_id][:_WINDOWS]:
        for chunk_id, cosine in matrix.nearest(window, allowed, _NOTES_READ, 0):
            if (other := chunks.note_of(chunk_id)) != note_id and cosine >= space.settings.sleep.duplicate_similarity:
                near[other] = max(cosine, near.get(other, 0))
    yield from (f"Near-duplicate: {found.text}" for found in Twins(space).of(note_id, near))


def _contradictions(space: Workspace, row: NoteRow) -> Iterator[str]:
    view, relations = GraphView(space), Relations(space.settings.relations)
    read: dict[str, list[Claim]] = {}

    def claims_in(note: NoteRow) -> list[Claim]:
        if note.path not in read:
            found = read_note(space, note, relations, {}, was_read=True)
            read[note.path] = [claim for claim in found.claims if claim.is_single] if found else []
        return read[note.path]

    for claim in sorted(claims_in(row), key=lambda claim: claim.kind != "sentence")[:_CLAIMS]:
        subject = view.entity(claim.subject_key, claim.subject)
        known = [view.row(fact.path) for fact in view.facts_of(subject) if fact.predicate == claim.predicate]
        others = {
            note.path: note for note in [subject.row, *known, *_speaking_of(space, claim)] if note and note.is_knowledge
        }
        for rival in (rival for path, note in others.items() if path != row.path for rival in claims_in(note)):
            is_rival = rival.predicate == claim.predicate and view.entity(rival.subject_key, rival.subject) == subject
            is_past = is_a_record(rival.note) and rival.valid_from <= claim.valid_from
            if is_rival and not is_past and not view.agree(claim, rival):
                said = f"{claim.subject} {claim.predicate.replace('_', ' ')} {claim.object}"
                theirs = f"{rival.note}:{rival.line} has {rival.object}"
                yield f"Contradiction: {row.path}:{claim.line} has {said}, and {theirs}."


def _speaking_of(space: Workspace, claim: Claim) -> list[NoteRow]:
    if claim.kind != "sentence" or not words(claim.subject):
        return []
    match = f"{fulltext.quoted(words(claim.subject))} AND {fulltext.quoted(words(claim.predicate)[:1])}"
    best = islice(fulltext.ranked(space.db, space.scope, match), _NOTES_READ)
    return list(notes.with_ids(space.db, space.scope, [chunks.note_of(chunk_id) for chunk_id, _ in best]).values())
