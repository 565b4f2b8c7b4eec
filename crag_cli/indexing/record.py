"""Turning a file's bytes into the rows that the catalog keeps for it."""

import hashlib
import re
from collections.abc import Iterator
from urllib.parse import unquote

from crag_cli.catalog.chunks import ChunkRow
from crag_cli.catalog.links import LinkRow
from crag_cli.catalog.notes import FieldRow, Kind, NoteRow
from crag_cli.catalog.scope import OWNER
from crag_cli.catalog.store import NoteRows, Record
from crag_cli.disk import digest_of
from crag_cli.guard.hemispheres import place_of, trust_level_of
from crag_cli.guard.schema import departures
from crag_cli.notes.chunks import BLOB, Chunk, chunk_note
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.fields import DATE_KEYS, Value, list_of, split_list, texts, timestamp, unlinked
from crag_cli.notes.limits import TooLargeError
from crag_cli.notes.markers import is_listing
from crag_cli.notes.note import Note, parse
from crag_cli.notes.problems import Flaw
from crag_cli.notes.resolve import Name, stem
from crag_cli.notes.words import fold
from crag_cli.settings import Settings

# As Obsidian Sync, Dropbox, Nextcloud and Syncthing name them.
_CONFLICT_COPY = re.compile(r"\([^()]*conflicted copy[^()]*\)|\.sync-conflict-\d{8}|_conflict-\d{8}", re.IGNORECASE)
_NOTEWORTHY_BLOB = 2000


def read_record(path: str, data: bytes, modified: float, settings: Settings) -> Record:
    try:
        decoded = decode(data)
        note = parse(path, decoded.text.replace("\0", " "))
    except NotTextError as error:
        return Record(path, digest_of(data), [Flaw(0, "unreadable", f"skipped: {error}, not markdown.")], None)
    except TooLargeError as error:
        return Record(path, digest_of(data), [Flaw(0, "too_large", f"skipped: {error.cause}. Split it.")], None)
    if is_listing(path) and not note.source.text.strip():
        return Record(path, digest_of(data), [], None)
    rows = NoteRows(
        _note_row(note, modified, settings),
        sorted({row for field in note.fields for row in _field_rows(field.key, field.value, field.of_note)}),
        names_of(note),
        [_chunk_row(chunk) for chunk in chunk_note(note, settings.chunks.size, settings.chunks.overlap)],
        [LinkRow(path, link.line, link.form, link.side, link.target, link.anchor) for link in note.links],
    )
    return Record(path, digest_of(data), list(_flaws(note, rows.note, decoded.guess, settings)), rows)


def _note_row(note: Note, modified: float, settings: Settings) -> NoteRow:
    place = place_of(note, settings.hemispheres)
    return NoteRow(
        path=note.path,
        kind=kind_of(note.path, settings),
        title=note.title,
        summary=note.summary,
        hemisphere=place.hemisphere,
        category=place.category,
        type=", ".join(list_of(note.fields, "type")),
        status=", ".join(list_of(note.fields, "status")),
        trust_level=trust_level_of(note, place),
        tags=note.tags,
        dated=note.date,
        modified=modified,
    )


def kind_of(path: str, settings: Settings) -> Kind:
    if is_listing(path):
        return "listing"
    if _CONFLICT_COPY.search(stem(path)):
        return "conflict"
    folders = tuple(fold(folder).strip("/") + "/" for folder in settings.notes.template_folders)
    return "template" if fold(path).startswith(folders) else "note"


def names_of(note: Note) -> list[Name]:
    file_name = stem(note.path)
    # Logseq writes a page name's slashes as ___ and percent-encodes what else a file name can't hold.
    page_name = unquote(file_name.replace("___", "/"))
    aliases = [*note.aliases, *([page_name] if page_name != file_name else [])]
    names = [Name(note.path, "title", note.title), Name(note.path, "file", file_name)]
    return names + [Name(note.path, "alias", alias) for alias in aliases]


def _field_rows(key: str, value: Value, of_note: bool) -> Iterator[FieldRow]:
    """One row for each value that a filter could ask for. Nested keys are joined with dots."""
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _field_rows(f"{key}.{inner}", item, of_note)
    elif isinstance(value, list):
        for item in value:
            yield from _field_rows(key, item, of_note)
    elif len(value) <= 1000:
        for item in (value, *split_list(value)):
            yield FieldRow(fold(key), fold(unlinked(item)), of_note)


def _chunk_row(chunk: Chunk) -> ChunkRow:
    gist_hash = hashlib.blake2b(chunk.gist.encode(), digest_size=16).digest() if chunk.gist else None
    return ChunkRow(chunk.line, chunk.end_line, chunk.part, gist_hash, chunk.heading, chunk.text, chunk.gist)


def _flaws(note: Note, row: NoteRow, encoding_guess: str, settings: Settings) -> Iterator[Flaw]:
    if encoding_guess:
        yield Flaw(0, "encoding", f"is not UTF-8, and was read as {encoding_guess}. Save it as UTF-8 to be sure.")
    if row.kind == "conflict":
        yield Flaw(0, "conflict", "is a sync tool's conflict copy. Compare it with the original, then delete one.")
    blobs = list(BLOB.finditer(note.source.text))
    if (size := sum(len(blob.group()) for blob in blobs)) > _NOTEWORTHY_BLOB:
        message = f"{size:,} characters of encoded data are left out of search. The rest is indexed."
        yield Flaw(note.source.line_at(blobs[0].start()), "blob", message)
    if row.kind != "template":
        yield from _header_flaws(note, row)
    if row.kind == "note" and settings.writing.stamp:
        yield from departures(note, settings)


def _header_flaws(note: Note, row: NoteRow) -> Iterator[Flaw]:
    if not note.header:
        return
    yield from note.header.flaws
    for entry in [] if note.header.broken else note.header.entries:
        if fold(entry.key) == "trust_level" and row.trust_level == OWNER:
            yield Flaw(entry.line, "header", "trust_level must be 1, 2 or 3. Until it is, no agent sees this note.")
        elif entry.has_bare_hash:
            yield Flaw(entry.line, "style", f'other tools drop what follows # in `{entry.key}`. Put it in "quotes".')
        elif fold(entry.key) in DATE_KEYS and texts(entry.value) and timestamp(texts(entry.value)[0]) is None:
            yield Flaw(entry.line, "date", f"`{entry.key}` is not read as a date. Write it as 2026-03-14.")
        elif entry.key in ("tags", "aliases") and isinstance(entry.value, str) and entry.value:
            yield Flaw(entry.line, "style", f"`{entry.key}` is read as a list, but Obsidian needs it as [a, b].")
        elif note.source.text.startswith("[[", entry.start) and isinstance(entry.value, str):
            yield Flaw(entry.line, "style", f'the link in `{entry.key}` is read, but Obsidian needs "quotes".')
