"""From a name that someone typed to its entity."""

from crag_cli.catalog import names
from crag_cli.errors import CragError, did_you_mean
from crag_cli.graph.view import Entity, GraphView
from crag_cli.memory import facts, mentions
from crag_cli.notes.fields import unlinked
from crag_cli.notes.words import entity_key, phrase


def find_entity(view: GraphView, typed: str) -> Entity:
    """A note's path, title or alias, or a name that the notes mention."""
    name = unlinked(typed)
    if entity := view.of_note(name) or view.of_note(f"{name}.md" if "/" in name else ""):
        return entity
    key = entity_key(name)
    paths = view.notes_named(key) if key else []
    if len(paths) > 1:
        some = ", ".join(paths[:6]) + (f" and {len(paths) - 6} more" if len(paths) > 6 else "")
        raise CragError("ambiguous_entity", f'"{typed}" could be {some}.', "Give the note's path.")
    if shown := (name if paths else _as_written(view, key)):
        return view.entity(key, shown)
    raise CragError("no_such_entity", f'The graph has nothing called "{typed}".', _suggestion(view, name))


def _as_written(view: GraphView, key: str) -> str:
    """A name is an entity if it recurs, or if a fact has it."""
    memory = view.space.memory
    claims = view.readable(facts.with_subject(memory, [key]))
    named = [claim for claim in view.readable(facts.with_object(memory, [key])) if claim.object_is_name]
    found = view.seen(mentions.with_keys(memory, [key]))
    spellings = [*(claim.subject for claim in claims), *(claim.object for claim in named), *(m.name for m in found[1:])]
    # `Mara` by itself is more likely a short form than someone else.
    is_short_form = not (claims or named) and bool(_containing(view, key))
    return "" if is_short_form else next(iter(spellings), "")


def _containing(view: GraphView, key: str) -> list[str]:
    people = names.with_first_name(view.space.db, view.scope, key)
    return sorted(
        naming.name for naming in names.every(view.space.db) if naming.note_id in people and naming.kind == "title"
    )


def _suggestion(view: GraphView, name: str) -> str:
    space = view.space
    claims = view.readable(facts.every(space.memory))
    known = (
        names.all_names(space.db, view.scope)
        | {c.subject for c in claims}
        | {c.object for c in claims if c.object_is_name}
    )
    distinct = sorted({phrase(one): one for one in sorted(known, reverse=True)}.values())
    longer = [one for one in distinct if phrase(name) and f" {phrase(name)} " in f" {phrase(one)} "]
    if longer:
        return f"Did you mean {' or '.join(sorted(longer, key=len)[:3])}?"
    return did_you_mean(name, distinct) or "`crag search` finds notes by their words, and `crag sleep` reads new ones."
