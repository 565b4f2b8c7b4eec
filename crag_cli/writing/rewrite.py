"""A note's whole new text, as an agent's own file tools would write it."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from crag_cli.catalog import chunks, fulltext, notes
from crag_cli.disk import digest_of
from crag_cli.errors import CragError
from crag_cli.guard.gate import Notice
from crag_cli.notes.encoding import decode
from crag_cli.notes.note import Note, parse
from crag_cli.notes.source import LINE_BREAK, Source
from crag_cli.notes.words import STOP_WORDS, words
from crag_cli.workspace import Workspace
from crag_cli.writing.advice import namesakes
from crag_cli.writing.apply import ConflictError
from crag_cli.writing.create import claim_path
from crag_cli.writing.draft import Draft, new_path, open_draft
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import Rewrite

_REPEATED, _FEWEST_PAIRS = 0.6, 5


def rewrite_of(path: str, before: bytes | None, replacements: Sequence[tuple[str | None, str, bool]]) -> Rewrite:
    """Each replacement is the old text or None for all of it, the new text, and whether to replace every one."""
    text = decode(before or b"").text
    for old, new, everywhere in replacements:
        if old and old not in text:
            old, new = (Source(text).newline.join(LINE_BREAK.split(given)) for given in (old, new))
        if old is not None and (old not in text if old else text.strip()):
            raise CragError("no_such_text", f"{path} doesn't have the text to replace.", "Read it again.")
        text = text.replace(old, new, -1 if everywhere else 1) if old else new
    return Rewrite(path, text, None if before is None else digest_of(before))


def plan_rewrite(space: Workspace, request: Rewrite) -> Plan:
    """One that was queued is refused once the note has changed, since it would take that change away."""
    draft = Draft(new_path(space, request.note), None) if request.note_hash is None else open_draft(space, request.note)
    plan = Plan(request, draft.path, f"wrote {draft.path}", stamp={draft.path})
    if draft.before is None:
        plan.needs_review += claim_path(space, draft.path)
        note = parse(draft.path, request.text)
        plan.warnings += [*namesakes(space, note.title), *map(Notice, _duplicates(space, note))]
    elif digest_of(draft.before) != request.note_hash:
        raise ConflictError(draft.path)
    draft.become(request.text)
    plan.files = draft.changes()
    return plan


def _duplicates(space: Workspace, note: Note) -> Iterator[str]:
    """By words alone, since a hook loads no model."""
    pairs = _pairs(note.source.text[note.body_start :][:20_000])
    if len(pairs) < _FEWEST_PAIRS:
        return
    match = " OR ".join(fulltext.quoted([word]) for word in sorted({word for word, _ in pairs}, key=len)[-40:])
    ids = dict.fromkeys(
        chunks.note_of(chunk_id) for chunk_id, _ in islice(fulltext.ranked(space.db, space.scope, match), 8)
    )
    for note_id, row in notes.with_ids(space.db, space.scope, ids).items():
        share = len(pairs & _pairs(" ".join(chunk.text for chunk in chunks.of_note(space.db, note_id)))) / len(pairs)
        if share >= _REPEATED and row.kind == "note":
            yield f"{row.path} may be a duplicate: it has {share:.0%} of this text."


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(word for word in words(text) if word not in STOP_WORDS))
