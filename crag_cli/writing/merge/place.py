"""Writing a new statement into a note, in the style of what is around it."""

import re
from itertools import groupby, pairwise

from crag_cli.language.statements import LINE_PREFIX, Statement, statements_of
from crag_cli.notes.fields import texts
from crag_cli.notes.header_edit import value_for, with_field
from crag_cli.notes.note import Note
from crag_cli.notes.outline import Section
from crag_cli.notes.splice import Splice, block_after, lines_after
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import Draft
from crag_cli.writing.merge.incoming import Incoming
from crag_cli.writing.merge.passages import is_dated
from crag_cli.writing.merge.section_choice import section_for
from crag_cli.writing.merge.values import fits_table
from crag_cli.writing.sections import added_after, end_of_own_text, list_marker, put

_SCHEMA_KEYS = ("type", "status", "summary", "tags", "aliases")


def add(space: Workspace, draft: Draft, given: Note, group: list[Incoming], section: Section | None) -> int:
    """Write statements that came together, and stay together. Returns the line where they are."""
    note, first = draft.note, group[0].statement
    olds = [s for s in statements_of(note) if not section or section.line <= s.line <= section.end_line]
    if first.kind == "header" or (first.kind == "field" and not section and _belongs_in_header(note, first, olds)):
        typed = next(
            (field.value for field in given.fields if field.key == first.key and first.kind == "header"), first.value
        )
        key = first.key if first.kind == "header" else re.sub(r"\s+", "_", fold(first.key))
        draft.become(with_field(note, key, value_for(note, key, typed if isinstance(typed, str) else texts(typed))))
        return next((field.line for field in draft.note.fields if field.key == key), 1)
    fields = [
        old for old in olds if old.kind == "field" and old.block and not old.block.quoted and old.block.depth <= 1
    ]
    fields = [field for field in fields if section or not is_dated(field.section, note.title)]
    rows = [old for old in olds if old.kind == "row" and first.kind == "row" and fits_table(first, old)]
    if rows:
        return _put(draft, _rows(note, rows, group))
    if first.kind == "field" and _is_short(first) and (splice := _field(note, fields, first)):
        return _put(draft, splice)
    said = " ".join(new.said.text for new in group)
    section = section or section_for(space, note, said, group[0].prefix)
    return _put(draft, _text(note, section, given, group))


def add_whole(space: Workspace, draft: Draft, text: str, section: Section | None) -> int:
    note = draft.note
    line = end_of_own_text(note, section or section_for(space, note, text, text))
    ends_numbered = (list_marker(note, line) or "").strip()[:1].isdigit()
    continues = ends_numbered == text[0].isdigit() and not text.startswith(("1.", "1)"))
    return _put(draft, added_after(note, line, text) if continues else block_after(note.source, line, text))


def _put(draft: Draft, splice: Splice) -> int:
    line = draft.note.source.line_at(splice.start) + len(splice.text) - len(splice.text.lstrip("\n"))
    put(draft, splice)
    return line


def add_beside(draft: Draft, old: Statement, new: Incoming) -> int:
    """A further value goes straight after the statement that has the first."""
    note, block = draft.note, old.block
    if block and old.kind == "row":
        splice = lines_after(note.source, block.end_line, new.statement.text)
    elif old.kind == "field" and new.statement.kind == "field":
        splice = lines_after(note.source, _end_of_item(note, old), _like(note, old, new.statement))
    elif block and block.kind == "item" and not block.quoted:
        splice = lines_after(note.source, _end_of_item(note, old), _marker(note, block.line) + _one_line(new))
    elif old.kind == "sentence" and re.search(r"""[.!?]["'”’)*_]*$""", old.text) and not (block and block.quoted):
        splice = Splice(old.end, old.end, " " + re.sub(r"(?<=[\w\])])$", ".", _one_line(new)))
    else:
        splice = block_after(note.source, end_of_own_text(note, old.section), _one_line(new))
    return _put(draft, splice)


def _belongs_in_header(note: Note, field: Statement, olds: list[Statement]) -> bool:
    if not note.header or note.header.flaws:
        return False
    has_only_a_header = all(old.kind in ("header", "block") for old in olds) and not note.outline
    return fold(field.key) in _SCHEMA_KEYS or (has_only_a_header and _is_short(field))


def _is_short(field: Statement) -> bool:
    return len(field.value.split()) <= 10


def _field(note: Note, fields: list[Statement], new: Statement) -> Splice | None:
    """After the note's first run of fields, in their style."""
    for _, in_section in groupby(fields, key=lambda field: field.section):
        run = [field for field in in_section if _is_short(field)]
        if run:
            last = next((a for a, b in pairwise(run) if b.line > a.line + 2), run[-1])
            return lines_after(note.source, _end_of_item(note, last), _like(note, last, new))
    return None


def _like(note: Note, model: Statement, new: Statement) -> str:
    """The new field, with the marker and the marks of another."""
    label = model.text[: model.value_start - model.start].rstrip()
    key = new.key.lower() if model.key.islower() else new.key[:1].upper() + new.key[1:]
    return f"{_marker(note, model.line)}{label.replace(model.key, key, 1)} {new.value}"


def _marker(note: Note, line: int) -> str:
    prefix = LINE_PREFIX.match(note.source.lines(line, line))
    typed = re.sub(r"\[.\][ \t]+$", "", prefix.group() if prefix else "")
    return re.sub(r"\d+", lambda number: str(int(number.group()) + 1), typed)


def _end_of_item(note: Note, statement: Statement) -> int:
    """The end of its block; for a list item, of all that is nested in it."""
    block = statement.block
    if block is None:
        return statement.line
    if block.kind != "item" or (statement.kind == "field" and statement.line > block.line):
        return block.end_line
    end = block.end_line
    for later in note.blocks[note.blocks.index(block) + 1 :]:
        if later.depth < block.depth or (later.depth == block.depth and later.kind in ("item", "heading")):
            break
        end = later.end_line
    return end


def _rows(note: Note, rows: list[Statement], group: list[Incoming]) -> Splice:
    """In the table whose cells are most like theirs."""
    wanted = {_shape(key) for new in group for key in new.statement.clause.keys}
    best = max(rows, key=lambda row: len(wanted & set(map(_shape, row.clause.keys))))
    return lines_after(
        note.source, best.block.end_line if best.block else best.line, "\n".join(new.statement.text for new in group)
    )


def _shape(word: str) -> str:
    return re.sub(r"\d", "0", word)


def _text(note: Note, section: Section | None, given: Note, group: list[Incoming]) -> Splice:
    line, first = end_of_own_text(note, section), group[0].statement
    if first.kind == "block":
        return block_after(note.source, line, first.text)
    if first.kind == "row":
        head = given.source.lines(first.block.line, first.block.line + 1) if first.block and first.columns else ""
        return block_after(note.source, line, head + "\n".join(new.statement.text for new in group))
    items = [list(item) for _, item in groupby(group, key=lambda new: new.statement.block)]
    if group[0].prefix:
        indent = min(len(item[0].prefix) - len(item[0].prefix.lstrip()) for item in items)
        lines = [(item[0].prefix[indent:] or "  ") + " ".join(map(_one_line, item)) for item in items]
        return added_after(note, line, "\n".join(lines).lstrip())
    text = " ".join(map(_one_line, group))
    marker = list_marker(note, line)
    # Among bullets a sentence is a bullet; among numbered steps or tasks it is a remark.
    is_bullet = marker and not marker.strip()[0].isdigit()
    is_task = re.match(r"\s*[-*+] +\[.\] ", note.source.lines(line, line))
    joins = is_bullet and not is_task and not any(s.kind == "field" and s.line == line for s in statements_of(note))
    quote = "> " if first.block and first.block.quoted else ""
    return added_after(note, line, f"- {text}") if joins and not quote else block_after(note.source, line, quote + text)


def _one_line(new: Incoming) -> str:
    return re.sub(r"[ \t]*[\r\n]+[ \t>]*", " ", new.statement.text)
