"""The trust gate: why a change must wait for the owner, judged by what it does to the files."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from crag_cli.catalog.scope import OWNER
from crag_cli.guard.hemispheres import Place, in_kernel_folder, place_of, place_of_path, trust_level_of
from crag_cli.memory.journal import FileChange
from crag_cli.notes.encoding import decode
from crag_cli.notes.fields import values_of
from crag_cli.notes.note import Note, parse
from crag_cli.notes.words import fold

if TYPE_CHECKING:
    from crag_cli.settings import Settings

_WRITE_LEVEL = 2
_REMOVE_LEVEL = 3


class Version(NamedTuple):
    note: Note
    place: Place
    trust_level: int


class Effect(NamedTuple):
    """A file's change, with the note as it is before and after. None is no note."""

    file: FileChange
    before: Version | None
    after: Version | None

    @property
    def trust_level(self) -> int:
        return max((version.trust_level for version in (self.before, self.after) if version), default=OWNER)


class Notice(NamedTuple):
    """Only an actor with `clearance` is told."""

    text: str
    clearance: int = 1


def effect_of(file: FileChange, settings: Settings) -> Effect:
    def version(path: str, data: bytes | None, exists: bool) -> Version | None:
        if data is None or not exists:
            return None
        note = parse(path, decode(data).text)
        place = place_of(note, settings.hemispheres)
        return Version(note, place, trust_level_of(note, place))

    before = version(file.source, file.before, file.kind != "created")
    return Effect(file, before, version(file.path, file.after, file.kind != "removed"))


def reasons_to_review(effects: list[Effect], level: int, settings: Settings) -> list[Notice]:
    reasons = [Notice(f"writing takes trust level {_WRITE_LEVEL}")] if level < _WRITE_LEVEL else []
    for effect in effects:
        if effect.before and effect.before.trust_level > level:
            reasons.append(Notice(f"it touches {effect.file.source}, which is hidden from the agent", OWNER))
        else:
            reasons += map(Notice, _reasons(effect, level, settings))
    return list(dict.fromkeys(reasons))


def _reasons(effect: Effect, level: int, settings: Settings) -> Iterator[str]:
    before, after = effect.before, effect.after
    versions = [version for version in (before, after) if version]
    if any(in_kernel_folder(v.note.path) or v.place.hemisphere == "kernel" for v in versions):
        yield "only the owner changes the kernel, which holds the trust levels"
    if not after:
        if level < _REMOVE_LEVEL:
            yield f"removing a note takes trust level {_REMOVE_LEVEL}"
        return
    # A new note is compared with what its folder would give it.
    place = before.place if before else place_of_path(after.note.path, settings.hemispheres)
    was_level = before.trust_level if before else place.trust_level
    if after.trust_level != was_level or (before and _claims(before, "trust_level") != _claims(after, "trust_level")):
        yield "only the owner changes a note's trust_level"
    claimed = set(_claims(after, "hemisphere")) - set(_claims(before, "hemisphere") if before else ())
    if after.place.hemisphere != place.hemisphere or claimed - {place.hemisphere}:
        yield "only the owner changes a note's hemisphere"


def _claims(version: Version, key: str) -> list[str]:
    return [fold(value) for value in values_of(version.note.fields, key)]
