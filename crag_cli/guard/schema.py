"""Where a note's header departs from the vault's schema. That is worth a warning, never a refusal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from crag_cli.guard.hemispheres import place_of
from crag_cli.notes.fields import texts
from crag_cli.notes.problems import Flaw
from crag_cli.notes.words import fold
from crag_cli.settings import HEMISPHERES, Settings

if TYPE_CHECKING:
    from crag_cli.notes.note import Note


def departures(note: Note, settings: Settings) -> Iterator[Flaw]:
    allowed = {
        "type": settings.schema.types,
        "status": settings.schema.statuses,
        "hemisphere": list(HEMISPHERES),
    }
    hemisphere = place_of(note, settings.hemispheres).hemisphere
    for field in note.fields:
        key = fold(field.key)
        for value in texts(field.value) if field.of_note and allowed.get(key) else []:
            if fold(value) not in map(fold, allowed[key]):
                yield Flaw(field.line, "schema", f'{key} is "{value}", and the schema has {", ".join(allowed[key])}.')
            elif key == "hemisphere" and fold(value) != hemisphere:
                yield Flaw(field.line, "schema", f'hemisphere is "{value}", but the folder makes it {hemisphere}.')
