"""Comparing a new value with the one in a field, a table row or a task's box."""

import re

from crag_cli.language import lexicon
from crag_cli.language.relations import Relations
from crag_cli.language.statements import Statement
from crag_cli.language.tokens import keys_of, tokens_of
from crag_cli.notes.fields import split_list
from crag_cli.notes.header_edit import entry_named, value_for
from crag_cli.notes.note import Note
from crag_cli.notes.plain import plain
from crag_cli.notes.splice import Splice
from crag_cli.writing.merge.alignment import Linker, in_style_of
from crag_cli.writing.merge.incoming import Incoming
from crag_cli.writing.merge.slots import Slot
from crag_cli.writing.merge.verdict import Bearing, Verdict

# A longer value is prose under a label, and its label doesn't make it the only one.
_LONGEST_VALUE = 10


def compare_slots(
    note: Note, old: Statement, slot: Slot, new: Incoming, given: Slot, relations: Relations, link: Linker
) -> Verdict | None:
    if _says(slot.value) == _says(given.value) or not _says(given.value):
        return Verdict("same", old)
    if old.kind == new.statement.kind == "sentence" and not _is_attribute(slot, given, new, relations):
        return None
    entry = entry_named(note, old.key) if old.kind == "header" else None
    is_list = bool(entry and isinstance(entry.value, list)) or slot.key in (("tags",), ("aliases",))
    bearing, reason = _bearing(slot, given, new, relations, is_list)
    if entry and isinstance(entry.value, dict):
        bearing, reason = "doubt", "the old value has keys of its own"
    if old.kind == "sentence" and bearing == "extends":
        bearing = "beside"
    verdict = Verdict(bearing, old, 1, reason, topic=slot.label, old_value=slot.value, new_value=given.value)
    olds = [str(item) for item in entry.value] if entry and isinstance(entry.value, list) else split_list(slot.value)
    added = [in_style_of(olds[-1] if olds else "", item, link) for item in _items_beyond(given.value, slot.value)]
    if bearing == "extends":
        value: str | list[str] = [*olds, *added] if is_list and entry else ", ".join([slot.value, *added])
    else:
        value = in_style_of(slot.value, given.value, link)
    if entry:
        return verdict._replace(header_value=value_for(note, old.key, value))
    text = _in_cell(str(value)) if old.kind == "row" else str(value)
    gap = " " if not slot.value and not note.source.text[slot.start - 1].isspace() else ""
    return verdict._replace(splices=(Splice(slot.start, slot.end, gap + text),))


def _bearing(slot: Slot, given: Slot, new: Incoming, relations: Relations, is_list: bool) -> tuple[Bearing, str]:
    if not _says(slot.value):
        return "replaces", "the field was empty"
    relation = relations.named(slot.key)
    many = is_list or new.announces_more or bool(relation and not relation.single)
    listed = len(split_list(slot.value)) > 1 and not relation and not re.search(r"\d", slot.value)
    is_prose = max(len(_says(slot.value)), len(_says(given.value))) > _LONGEST_VALUE
    if (many or listed) and not _items_beyond(given.value, slot.value):
        return ("doubt", "it may mean that the other values no longer hold") if new.announces_change else ("same", "")
    if not _items_beyond(slot.value, given.value):
        return "replaces", "it has the old value and more"
    if many and is_list and relation and relation.single:
        return "replaces", f'"{slot.label}" has one value'
    if many:
        is_remark = is_prose or (
            not is_list and any(value.endswith(".") or len(_says(value)) > 4 for value in (slot.value, given.value))
        )
        return ("beside" if is_remark and not is_list else "extends"), ""
    if _is_vaguer(slot.value, given.value):
        return "doubt", "the old value says more"
    if (listed or is_prose) and not (relation or new.announces_change or given.announces_change):
        return "doubt", "nothing shows whether it replaces the old value or adds to it"
    return "replaces", f'"{slot.label}" has one value'


def _is_attribute(slot: Slot, given: Slot, new: Incoming, relations: Relations) -> bool:
    """`The treasurer is Ila` names the one holder of something; `The garden is sunny` doesn't."""
    old_kind, new_kind = _kind(slot.value), _kind(given.value)
    if "phrase" in (old_kind, new_kind):
        return False
    is_known = bool(relations.named(slot.key))
    is_common_noun = bool(slot.owner) or slot.label.lower().startswith(("the ", "its ", "his ", "her ", "their "))
    if is_known or given.announces_change:
        return True
    return is_common_noun and old_kind == new_kind != "words" and not slot.key[-1].endswith("s")


def _kind(value: str) -> str:
    tokens = tokens_of(value)
    content = [token for token in tokens if token.key not in lexicon.FUNCTION_WORDS]
    opens_with_name = bool(tokens) and (tokens[0].is_capitalised or tokens[0].in_link)
    if (
        content
        and len(tokens) <= 6
        and lexicon.is_quantity(content[0].key)
        and not (opens_with_name and len(content) > 1 and content[1].is_capitalised)
    ):
        return "quantity"
    if opens_with_name and sum(not (t.is_capitalised or t.in_link) and len(t.key) > 3 for t in content) == 0:
        return "name"
    is_phrase = len(tokens) > 4 or any(t.key in lexicon.PREPOSITIONS | {"a", "an"} for t in tokens[1:] or tokens)
    return "phrase" if is_phrase or (tokens and tokens[0].key in ("a", "an")) else "words"


def _says(value: str) -> tuple[str, ...]:
    return keys_of(value) or tuple(plain(value).split())


def _items_beyond(value: str, other: str) -> list[str]:
    def items(text: str) -> list[str]:
        return [
            part for item in split_list(text) for part in re.split(r"(?:^|\s)and\s(?![^\[]*\]\])", item) if part.strip()
        ]

    known = {_says(item) for item in items(other)}
    return [item.strip() for item in items(value) if _says(item) not in known]


def _is_vaguer(old: str, new: str) -> bool:
    """`March` for `14 March`. But `approved` for `not approved` is news."""
    left_out = set(_says(old)) - set(_says(new))
    return set(_says(new)) < set(_says(old)) and not any(map(lexicon.is_negation, left_out))


def fits_table(new: Statement, row: Statement) -> bool:
    if new.columns:
        return list(map(keys_of, new.columns)) == list(map(keys_of, row.columns))
    return len(new.cells) == len(row.cells)


def compare_rows(old: Statement, new: Statement, rows: list[Statement], link: Linker) -> Verdict | None:
    """A row's first cell names it, unless the table repeats its first cells."""
    shared = range(min(len(old.cells), len(new.cells)))
    changed = [n for n in shared if _says(new.cell(n)) and _says(old.cell(n)) != _says(new.cell(n))]
    if not shared or 0 in changed or not _says(new.cell(0)):
        return None
    if not changed:
        return Verdict("same", old)
    names = [_says(row.cell(0)) for row in rows if row.block == old.block and row.cells]
    if len(set(names)) < len(names):
        return Verdict("beside", old)
    splices = tuple(_cell_splice(old, n, in_style_of(old.cell(n), new.cell(n), link)) for n in changed)
    before, after = (", ".join(row.cell(n) for n in changed) for row in (old, new))
    # Two rows with one date may be two events.
    if len(changed) > 1 and len(changed) == len(shared) - 1 and re.fullmatch(r"\d{4}-\d\d-\d\d", old.cell(0)):
        return Verdict(
            "doubt", old, 1, "it may be another entry of the same day", splices, None, old.cell(0), before, after
        )
    return Verdict("replaces", old, 1, "the row has new values", splices, None, old.cell(0), before, after)


def _cell_splice(row: Statement, number: int, value: str) -> Splice:
    """A padded cell keeps its width."""
    start, end = row.cells[number]
    after = row.text[end - row.start :]
    padding = len(after) - len(after.lstrip(" "))
    return (
        Splice(start, end + padding, value.ljust(end - start + padding - 1) + " ")
        if padding > 1
        else Splice(start, end, value)
    )


def _in_cell(text: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", text)


def compare_boxes(old: Statement, new: Statement) -> Verdict:
    """For two statements with the same words: a task may have been ticked."""
    if not (old.box and new.box) or old.box.lower() == new.box.lower():
        return Verdict("same", old)
    states = ["open" if box == " " else "done" for box in (old.box, new.box)]
    splices = (Splice(old.box_at, old.box_at + 1, new.box),)
    return Verdict("replaces", old, 1, "the task's state changed", splices, None, plain(old.text), *states)
