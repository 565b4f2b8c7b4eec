"""What a writer should hear about a change: departures from the schema, duplicates and one-way links."""

from collections.abc import Iterator

from crag_cli.catalog import chunks, links, notes
from crag_cli.guard.gate import Effect, Notice
from crag_cli.guard.schema import departures
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.notes.chunks import chunk_note
from crag_cli.notes.note import parse
from crag_cli.notes.resolve import name_key
from crag_cli.recall.meaning import Meaning
from crag_cli.workspace import Workspace
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import New

_COMPARED_CHUNKS = 8


def warnings(space: Workspace, plan: Plan, effects: list[Effect]) -> Iterator[Notice]:
    for effect in effects:
        if effect.after and effect.file.path in plan.stamp and space.settings.writing.stamp:
            for flaw in departures(effect.after.note, space.settings):
                yield Notice(f"{effect.file.path}:{flaw.line}: {flaw.message}")
    if isinstance(plan.request, New) and effects and effects[0].after:
        title = effects[0].after.note.title
        yield from namesakes(space, title)
        if not (space.withholds_life and effects[0].after.place.hemisphere == "life"):
            try:
                yield from map(Notice, _near_duplicates(space, title, plan.request.body))
            except ModelUnavailableError as error:
                yield Notice(f"Near-duplicates were not looked for. {error.message}")


def namesakes(space: Workspace, title: str) -> Iterator[Notice]:
    for path in links.resolve(space.db, space.scope, title).paths[:3]:
        yield Notice(f"{path} has the same name. `crag merge` would add to it.")


def reminders(space: Workspace, plan: Plan, effects: list[Effect]) -> list[str]:
    """For each new link, whether the note at its other end links back."""
    found = []
    for file, before, after in effects:
        if after and file.path in plan.stamp and file.kind != "moved":
            had = links.destinations(space.db, space.scope, file.path, before.note.links) if before else []
            back = {link.source for link in links.into(space.db, space.scope, file.path)}
            for path in links.destinations(space.db, space.scope, file.path, after.note.links):
                if path not in (*had, *back, file.path) and (before or not _awaits(space, path, file.path)):
                    found.append(f"{path} has no link back to {file.path}.")
    return found


def _awaits(space: Workspace, source: str, new_path: str) -> bool:
    """Whether a note links to one that is only now being made."""
    return any(name_key(link.target) == name_key(new_path) for link in links.out_of(space.db, space.scope, source))


def _near_duplicates(space: Workspace, title: str, body: str) -> Iterator[str]:
    if not notes.count(space.db, space.scope):
        return
    meaning = Meaning(space)
    if not (embedder := meaning.embedder()):
        yield "Near-duplicates were not looked for, since search by meaning isn't ready. Run `crag index`."
        return
    passages = chunk_note(parse("", body or title), space.settings.chunks.size, 0)
    allowed = notes.allowed_ids(space.db, space.scope)
    likeness: dict[int, float] = {}
    for gist in [chunk.gist for chunk in passages if chunk.gist.partition("\n")[2]][:_COMPARED_CHUNKS]:
        for text in (gist, f"{title}\n{gist}"):
            for chunk_id, cosine in space.matrix().nearest(embedder.query(text), allowed, 3, 0):
                likeness[chunks.note_of(chunk_id)] = max(cosine, likeness.get(chunks.note_of(chunk_id), 0))
    rows = notes.with_ids(space.db, space.scope, likeness)
    for note_id in sorted(rows, key=likeness.__getitem__, reverse=True)[:3]:
        if likeness[note_id] >= space.settings.writing.duplicate_similarity and rows[note_id].kind == "note":
            yield f"{rows[note_id].path} may be a duplicate: it is {likeness[note_id]:.0%} alike in meaning."
