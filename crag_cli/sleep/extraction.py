"""Reading the notes that changed into the Memory Graph, and retiring the facts whose evidence went."""

import hashlib
from functools import partial
from typing import NamedTuple

from crag_cli.catalog import files, fulltext, names, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.db import transaction
from crag_cli.disk import digest_of
from crag_cli.language.names import Titles, titles_from
from crag_cli.language.relations import Relations
from crag_cli.memory import confidences, facts, mentions
from crag_cli.memory.facts import Claim
from crag_cli.memory.mentions import Mention
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.limits import TooLargeError
from crag_cli.sleep.night import Extraction, batches
from crag_cli.workspace import Workspace

# Raise this when the same note would give other facts, so that every note is read again.
_RULES_VERSION = 2
_BATCH = 100


class Read(NamedTuple):
    """What a note gave when it had this `digest`."""

    digest: str
    claims: list[Claim]
    mentions: list[Mention]


def graph_notes(space: Workspace) -> dict[str, tuple[int, NoteRow]]:
    """By path. Templates, listings, conflict copies and the kernel say nothing about the world."""
    rows = notes.with_ids(space.db, space.scope, notes.paths(space.db, space.scope))
    return {row.path: (note_id, row) for note_id, row in rows.items() if row.is_knowledge}


def backlog(space: Workspace) -> int:
    hashes, extracted = notes.knowledge(space.db, space.scope), mentions.extracted(space.memory)
    reading = _rules(space)
    stale = sum(extracted.get(path) != (digest, reading) for path, digest in hashes.items())
    return stale + len(extracted.keys() - hashes.keys())


def _rules(space: Workspace) -> str:
    settings = space.settings
    rules = _RULES_VERSION, settings.relations, settings.graph.same_as, settings.graph.inverses, settings.hemispheres
    return hashlib.sha256(repr(rules).encode()).hexdigest()[:8]


def extract(space: Workspace, rows: dict[str, tuple[int, NoteRow]], done: Extraction) -> None:
    """Commits in batches, so an interrupted sleep keeps its work."""
    titles = _seek_titles(space, rows)
    hashes, extracted = files.hashes(space.db), mentions.extracted(space.memory)
    reading = _rules(space)
    with transaction(space.memory):
        for path in extracted.keys() - rows.keys():
            done.facts_retired += facts.replace(space.memory, path, [], space.clock())[1]
            mentions.erase(space.memory, path)
    stale = [row for path, (_, row) in sorted(rows.items()) if extracted.get(path) != (hashes.get(path), reading)]
    relations = Relations(space.settings.relations)
    for batch in batches(space, "Reading facts", stale, _BATCH):
        found = [(row, read_note(space, row, relations, titles, was_read=row.path in extracted)) for row in batch]
        with transaction(space.memory):
            for row, read in found:
                # A note that changed, or was purged, while it was being read waits for the next sleep.
                if read and read.digest == hashes.get(row.path) and (space.root / row.path).exists():
                    added, retired = facts.replace(space.memory, row.path, read.claims, _changed_at(row))
                    mentions.replace(space.memory, row.path, read.digest, reading, read.mentions)
                    done.notes_read += 1
                    done.facts_added += added
                    done.facts_retired += retired


def _seek_titles(space: Workspace, rows: dict[str, tuple[int, NoteRow]]) -> Titles:
    """When a title comes or goes, the notes that have its words are read again, though they haven't changed."""
    paths = {note_id: path for path, (note_id, _) in rows.items()}
    now = {naming.phrase for naming in names.every(space.db) if naming.note_id in paths}
    before = mentions.sought_titles(space.memory)
    came, went = now - before, before - now
    with transaction(space.memory):
        if came and mentions.any_extracted(space.memory):
            holders = (fulltext.notes_matching(space.db, space.scope, fulltext.quoted([title])) for title in came)
            mentions.read_again(space.memory, {paths[n] for found in holders for n in found if n in paths})
        mentions.read_again(space.memory, {mention.note for mention in mentions.with_keys(space.memory, went)})
        mentions.change_sought_titles(space.memory, came, went)
    return titles_from(now)


def read_note(space: Workspace, row: NoteRow, relations: Relations, titles: Titles, *, was_read: bool) -> Read | None:
    from crag_cli.notes.note import parse
    from crag_cli.sleep.reading import NoteReading

    try:
        data = (space.root / row.path).read_bytes()
        note = parse(row.path, decode(data).text.replace("\0", " "))
    except (OSError, NotTextError, TooLargeError):
        return None
    reading = NoteReading(note, row, relations, space.settings.graph, partial(confidences.get, space.memory, row.path))
    since = _changed_at(row) if was_read else row.date
    modelled = [c for c in facts.standing_in(space.memory, [row.path]) if c.kind == facts.MODEL]
    return Read(digest_of(data), [*reading.claims(since), *reading.still_said(modelled)], reading.mentions(titles))


def _changed_at(row: NoteRow) -> float:
    """A header's date may not have been kept up, so the file's counts too."""
    return max(row.date, row.modified)
