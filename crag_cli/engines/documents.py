"""A note as the mirrors hold it, and a scope as they can filter by it.

Servers compare text in ways of their own, so each thing that a filter asks for is a hash, called a facet.
"""

import hashlib
from sqlite3 import Connection
from typing import NamedTuple
from uuid import UUID

from crag_cli.catalog import chunks, files, meta, names, notes, vectors
from crag_cli.catalog.chunks import ChunkRow
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.notes.fields import unlinked
from crag_cli.notes.words import fold


class Document(NamedTuple):
    """A chunk, or one window of its vectors. `version` differs whenever the note's rows may."""

    id: str
    path: str
    chunk: int
    version: str
    trust_level: int
    date: float
    facets: list[str]
    title: str
    names: str  # the note's other names, for its first chunk
    row: ChunkRow
    vector: bytes

    def payload(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("path", "chunk", "version", "trust_level", "date", "facets")}


class Conditions(NamedTuple):
    """A document must have all `facets`, and none of `excluded`."""

    facets: list[str]
    excluded: list[str]
    clearance: int | None
    since: float | None


def facet(*parts: str) -> str:
    """Led by a letter, since a server may take digits alone for a number."""
    return "f" + hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


def version_of(db: Connection, row: notes.NoteRow) -> str:
    return facet(files.hash_of(db, row.path) or "", meta.get(db, "reading"), repr(row.date))


def documents_of(db: Connection, path: str, *, with_vectors: bool) -> list[Document]:
    note_id, row = notes.id_of(db, path), notes.at(db, Scope(OWNER), path)
    if note_id is None or row is None:
        return []
    facets = [facet("note", path), facet("hemisphere", row.hemisphere or "")]
    facets += [facet("folder", folder) for folder in _prefixes(path)[:-1]]
    facets += [facet("tag", above) for tag in row.tags for above in _prefixes(fold(tag))]
    for key, value, of_note in notes.fields_of(db, note_id):
        facets.append(facet("field", key, value))
        if of_note:
            facets.append(facet("own", key, value))
    facets, version = sorted(set(facets)), version_of(db, row)
    named = " ".join(naming.name for naming in names.of_note(db, path))
    found = []
    for number, chunk in enumerate(chunks.of_note(db, note_id)):
        count, data = vectors.get(db, chunk.gist_hash) if with_vectors else (1, b"")
        for window in range(count):
            identity = UUID(bytes=hashlib.blake2b(f"{path}\0{number}\0{window}".encode(), digest_size=16).digest())
            document = Document(
                id=str(identity),
                path=path,
                chunk=number,
                version=version,
                trust_level=row.trust_level,
                date=row.date,
                facets=facets,
                title=row.title,
                names="" if number else named,
                row=chunk,
                vector=data[window * len(data) // count : (window + 1) * len(data) // count],
            )
            found.append(document)
    return found


def conditions_of(scope: Scope) -> Conditions:
    facets = [
        facet(kind, value) for kind, value in (("folder", scope.folder), ("hemisphere", scope.hemisphere)) if value
    ]
    facets += [facet("tag", fold(tag).lstrip("#")) for tag in scope.tags]
    for kind, pairs in (("field", scope.fields), ("own", scope.own_fields)):
        facets += [facet(kind, fold(key), fold(unlinked(value))) for key, value in pairs]
    excluded = [facet("hemisphere", scope.without)] if scope.without else []
    return Conditions(facets, excluded, scope.clearance if scope.clearance < OWNER else None, scope.since)


def _prefixes(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]
