"""Comparing a new value with the one in a field, a table row or a task's box."""

import re
from typing import Literal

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
_DEGREES = {"too", "very", "quite", "rather", "really", "so", "pretty", "fairly", "still", "getting"}
_NAMING_KEYS = {"title", "type", "summary", "description"}
_RELATIVE = {"ago", "over", "under", "short", "late", "early", "more", "less", "extra"}
_SPANS = {"day", "days", "week", "weeks", "month", "months", "year", "years"}
_STATES = {"status", "state", "phase", "stage", "priority"}


def compare_slots(
    note: Note, old: Statement, slot: Slot, new: Incoming, given: Slot, relations: Relations, link: Linker
) -> Verdict | None:
    if old.kind == "sentence" and new.statement.kind == "field":
        given = given._replace(value=given.value.removesuffix("."))
    if _says(slot.value) == _says(given.value) or not _says(given.value):
        return Verdict("same", old)
    entry = entry_named(note, old.key) if old.kind == "header" else None
    is_list = bool(entry and isinstance(entry.value, list)) or slot.key in (("tags",), ("aliases",))
    bearing, reason = _bearing(slot, given, new, relations, is_list)
    if new.statement.kind == "sentence":
        fit = _fit(slot, given, new, relations, both_prose=old.kind == "sentence")
        if fit == "none":
            return None
        bearing, reason = ("doubt", "it may be a remark, and no new value") if fit == "unsure" else (bearing, reason)
    if entry and isinstance(entry.value, dict):
        bearing, reason = "doubt", "the old value has keys of its own"
    # Pasted minutes have a `Title:` of their own.
    is_meant = new.announces_change or new.statement.kind != "field" or new.statement.key == old.key
    if entry and bearing == "replaces" and old.key in _NAMING_KEYS and not is_meant:
        bearing, reason = "doubt", f"it may be the {old.key} of the new text, and not of the note"
    if old.kind == "sentence" and bearing == "extends":
        bearing = "beside"
    verdict = Verdict(bearing, old, reason=reason, topic=slot.label, old_value=slot.value, new_value=given.value)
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
    if is_list and relation and relation.single:
        return "replaces", f'"{slot.label}" has one value'
    if is_list and not relation and all(_kind(item) == "quantity" for item in split_list(slot.value)):
        return "doubt", "nothing shows whether it replaces the old values or adds to them"
    if (
        is_list
        and not relation
        and new.announces_change
        and len(split_list(slot.value)) == 1
        and not new.announces_more
    ):
        return "doubt", "nothing shows whether it replaces the old value or adds to it"
    if many:
        is_wordy = any(value.endswith(".") or len(_says(value)) > 2 for value in (slot.value, given.value))
        return ("beside" if not is_list and (is_prose or is_wordy) else "extends"), ""
    if _is_vaguer(slot.value, given.value):
        return "doubt", "the old value says more"
    # Under a label that says nothing, such as `Bug` or `Monday`, free text may be one entry of many.
    is_entry = (
        "phrase" in (_kind(slot.value), _kind(given.value))
        or lexicon.is_quantity(slot.key[-1])
        or len(slot.key[-1]) == 1
    )
    if (listed or is_prose or is_entry) and not (relation or new.announces_change or given.announces_change):
        return "doubt", "nothing shows whether it replaces the old value or adds to it"
    return "replaces", f'"{slot.label}" has one value'


def _fit(
    slot: Slot, given: Slot, new: Incoming, relations: Relations, both_prose: bool
) -> Literal["yes", "unsure", "none"]:
    """Whether `The X is Y` gives X a value. `The budget is too small` and `The garden is sunny` are remarks."""
    old_kind, new_kind = _kind(slot.value), _kind(given.value)
    announced = new.announces_change or given.announces_change
    said = _says(given.value)
    if lexicon.is_negation(said[0]):
        denies_it = tuple(word for word in said[1:] if word != "longer") == _says(slot.value)
        return "unsure" if denies_it and not both_prose else "none"
    if old_kind == new_kind == "quantity" and _is_relative(said) and not _is_relative(_says(slot.value)):
        return "unsure"
    is_known = bool(relations.named(slot.key))
    if both_prose:
        is_common_noun = bool(slot.owner) or slot.label.lower().startswith(("the ", "its ", "his ", "her ", "their "))
        is_alike = old_kind == new_kind != "phrase" and (is_known or old_kind != "words")
        return "yes" if is_alike and (is_known or (is_common_noun and not slot.key[-1].endswith("s"))) else "none"
    is_remark = said[0] in _DEGREES or (said[0].endswith("ing") and len(said) > 1)
    if not _says(slot.value) or (old_kind == new_kind != "phrase" and not is_remark):
        return "yes"
    if old_kind in ("quantity", "code") and new_kind in ("words", "phrase"):
        return "unsure" if announced or any(map(lexicon.is_quantity, said)) else "none"
    if announced and not is_remark:
        return "yes"
    is_state = (
        {old_kind, new_kind} <= {"words", "name"}
        and len(said) == len(_says(slot.value)) == 1
        and slot.key[-1] in _STATES
    )
    if is_state:
        return "yes"
    return "none" if is_remark else "unsure"


def _is_relative(said: tuple[str, ...]) -> bool:
    """`10% over`, `next Friday` and `in 3 weeks` mean nothing without the old value, or the day that they were said."""
    return said[-1] in _RELATIVE or said[0] in ("next", "last", "this") or (said[0] == "in" and said[-1] in _SPANS)


def _kind(value: str) -> str:
    """A quantity, a code (an address or an identifier), a name, a few words, or a phrase."""
    tokens = tokens_of(value)
    content = [token for token in tokens if token.key not in lexicon.FUNCTION_WORDS]
    others = [token for token in content if not lexicon.is_quantity(token.key) and token.key[0].isalpha()]
    has_only_units = len(others) <= 1 + all(len(token.key) <= 3 for token in others)
    is_qualified = bool({"for", "with", "if", "because"} & {token.key for token in tokens})
    if len(others) < len(content) and has_only_units and not is_qualified:
        return "quantity"
    if re.fullmatch(r"\S*(?:[@/_\\]|\w\.\w|\d)\S*", plain(value)):
        return "code"
    if (
        tokens
        and (tokens[0].is_capitalised or tokens[0].in_link)
        and all(t.is_capitalised or t.in_link or len(t.key) <= 3 for t in content)
    ):
        return "name"
    return "phrase" if len(tokens) > 3 or not tokens or tokens[0].key in ("a", "an") else "words"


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
    splices = tuple(_cell_splice(old, n, _in_cell(in_style_of(old.cell(n), new.cell(n), link))) for n in changed)
    before, after = (", ".join(row.cell(n) for n in changed) for row in (old, new))
    # In a ledger the first cell may be unique by chance, and then the second tells the entries apart.
    renamed = 1 in changed and len(shared) > 2 and _kind(old.cell(1)) not in ("quantity", "code")
    is_dated = _kind(old.cell(0)) == "quantity" and len(_says(old.cell(0))[0]) > 4
    verdict = Verdict("replaces", old, splices=splices, topic=old.cell(0), old_value=before, new_value=after)
    is_all_new = len(changed) == len(shared) - 1
    if (renamed and (is_dated or is_all_new)) or (is_dated and _kind(old.cell(changed[0])) != "quantity"):
        return verdict._replace(bearing="doubt", reason="it may be another entry, and no correction")
    return verdict._replace(reason="the row has new values")


def _cell_splice(row: Statement, number: int, value: str) -> Splice:
    """A padded cell keeps its width."""
    start, end = row.cells[number]
    after = row.text[end - row.start :]
    padding = len(after) - len(after.lstrip(" "))
    if padding > 1:
        return Splice(start, end + padding, value.ljust(end - start + padding - 1) + " ")
    return Splice(start, end, value)


def _in_cell(text: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", text)


def compare_boxes(old: Statement, new: Statement) -> Verdict:
    """For two statements with the same words: a task may have been ticked."""
    if not (old.box and new.box) or old.box.lower() == new.box.lower():
        return Verdict("same", old)
    before, after = ("open" if box == " " else "done" for box in (old.box, new.box))
    return Verdict(
        "replaces",
        old,
        reason="the task's state changed",
        splices=(Splice(old.box_at, old.box_at + 1, new.box),),
        topic=plain(old.text),
        old_value=before,
        new_value=after,
    )
