"""A note as statements: fields, table rows, list items and sentences, each with its place in the text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause, clause_of
from crag_cli.language.sentences import sentence_spans
from crag_cli.language.tokens import keys_of
from crag_cli.notes.blocks import Block
from crag_cli.notes.fields import texts
from crag_cli.notes.note import Note
from crag_cli.notes.outline import Section
from crag_cli.notes.plain import comment_spans

Kind = Literal["header", "field", "row", "sentence", "block"]

LINE_PREFIX = re.compile(r"(?:[ \t]*(?:>|[-*+](?=[ \t])|\d{1,9}[.)](?=[ \t])))*[ \t]*(?:\[(?P<box>.)\][ \t]+)?")
_FIELD = re.compile(
    r"(?P<mark>\*\*|__|\*|)(?P<key>[^\W\d_][\w '’/&().-]{0,40}?)(?:::?(?P=mark)|(?P=mark)::?)(?:[ \t]+|$)"
)
_CELL = re.compile(r"(?:\\.|\[\[[^\[\]]*\]\]|[^|\\])*")
_LONGEST_KEY = 4


@dataclass(frozen=True)
class Statement:
    """`text` is at [start, end) of its note. A field's value is the end of that, from `value_start`."""

    kind: Kind
    text: str
    start: int
    end: int
    line: int
    block: Block | None = None
    section: Section | None = None
    key: str = ""
    value_start: int = 0
    cells: tuple[tuple[int, int], ...] = ()
    columns: tuple[str, ...] = ()
    box: str = ""  # the character in a task's brackets
    box_at: int = 0
    antecedent: tuple[str, ...] = ()  # the subject that its pronoun may stand for

    @cached_property
    def clause(self) -> Clause:
        return clause_of(self.text)

    @property
    def value(self) -> str:
        return self.text[self.value_start - self.start :]

    def cell(self, number: int) -> str:
        start, end = self.cells[number]
        return self.text[start - self.start : end - self.start]


def statements_of(note: Note) -> list[Statement]:
    """What the note says now: nothing from its Progress Log or its comments."""
    found = list(_header_statements(note))
    comments = comment_spans(note.prose)

    def is_comment(statement: Statement) -> bool:
        begun = bisect_left(comments, (statement.end,))
        return begun > 0 and statement.start < comments[begun - 1][1]

    header_end = note.source.line_at(note.header.end) if note.header else 0
    for block in note.blocks:
        section = note.section_at(block.line)
        if block.kind != "heading" and block.line > header_end and not (section and section.is_history):
            said = (replace(statement, block=block, section=section) for statement in _block_statements(note, block))
            found += [s for s in said if s.kind == "block" or not is_comment(s)]
    return found


def _header_statements(note: Note) -> Iterator[Statement]:
    for entry in note.header.entries if note.header and not note.header.broken else []:
        text = f"{entry.key}: {', '.join(texts(entry.value))}"
        value_start = entry.key_start + len(entry.key) + 2
        yield Statement("header", text, entry.key_start, entry.end, entry.line, key=entry.key, value_start=value_start)


def _block_statements(note: Note, block: Block) -> Iterator[Statement]:
    source = note.source
    if block.kind == "table":
        head = _row(note, block.line)
        columns = tuple(head.cell(number) for number in range(len(head.cells)))
        yield from (replace(_row(note, line), columns=columns) for line in range(block.line + 2, block.end_line + 1))
    elif block.kind not in ("paragraph", "item"):
        start, end = source.start(block.line), source.end(block.end_line)
        yield Statement("block", source.text[start:end], start, end, block.line)
    else:
        run_start = block.line
        for line in range(block.line, block.end_line + 1):
            statement = _line_statement(note, line, opens=line == run_start)
            if statement and not (line < block.end_line and _is_wrapped(note, statement)):
                yield from _sentences(note, run_start, line - 1)
                yield statement
                run_start = line + 1
        yield from _sentences(note, run_start, block.end_line)


def _is_wrapped(note: Note, field: Statement) -> bool:
    """Whether a long value runs on in the next line."""
    start, _ = _after_prefix(note, field.line + 1)
    runs_on = not field.text.endswith((".", "!", "?")) and not _line_statement(note, field.line + 1, opens=True)
    return (
        field.kind == "field"
        and runs_on
        and (note.source.text[start : start + 1].islower() or len(field.value.split()) > 8)
    )


def sentences_in(note: Note, field: Statement) -> list[Statement]:
    """The sentences of a field whose value is prose."""
    if field.kind != "field" or len(field.value.split()) < 4:
        return []
    spans = sentence_spans(note.source.text, field.value_start, field.end)
    return [replace(field, kind="sentence", text=note.source.text[a:b], start=a, end=b, key="") for a, b in spans]


def _line_statement(note: Note, line: int, opens: bool) -> Statement | None:
    """A field, or a table row on its own. A wrapped sentence whose line has a colon is neither."""
    source = note.source
    start, box = _after_prefix(note, line)
    text = source.text[start : source.end(line)].rstrip()
    if len(text) > 2 and text[0] == text[-1] == "|":
        return _row(note, line)
    field = _FIELD.match(text)
    if not field or box or len(field["key"].split()) > _LONGEST_KEY:
        return None
    if field["key"].count("(") != field["key"].count(")"):
        return None
    marked = bool(field["mark"]) or "::" in field.group()
    is_prose = Clause(field["key"]).verb is not None or keys_of(field["key"])[0] in lexicon.DETERMINERS
    if not marked and (is_prose or not (opens or field["key"][0].isupper())):
        return None
    return Statement("field", text, start, start + len(text), line, key=field["key"], value_start=start + field.end())


def _sentences(note: Note, first: int, last: int) -> Iterator[Statement]:
    if first > last:
        return
    source = note.source
    opening, box = _after_prefix(note, first)
    antecedent: tuple[str, ...] = ()
    for start, end in sentence_spans(source.text, opening, source.end(last)):
        sentence = Statement("sentence", source.text[start:end], start, end, source.line_at(start))
        if box:
            sentence = replace(sentence, box=box, box_at=source.text.index("[", source.start(first)) + 1)
        subject = sentence.clause.subject
        if subject and subject[0] in lexicon.PRONOUNS:
            sentence = replace(sentence, antecedent=antecedent)
        else:
            antecedent = subject or ("?",)
        yield sentence


def _row(note: Note, line: int) -> Statement:
    source = note.source
    start, _ = _after_prefix(note, line)
    text = source.text[start : source.end(line)].rstrip()
    cells, position = [], int(text.startswith("|"))
    while position < len(text) and (cell := _CELL.match(text, position)):
        lead = len(cell.group()) - len(cell.group().lstrip()) if cell.group().strip() else min(1, len(cell.group()))
        cells.append((start + position + lead, start + position + lead + len(cell.group().strip())))
        position = cell.end() + 1
    return Statement("row", text, start, start + len(text), line, cells=tuple(cells))


def _after_prefix(note: Note, line: int) -> tuple[int, str]:
    prefix = LINE_PREFIX.match(note.source.text, note.source.start(line), note.source.end(line))
    return (prefix.end(), prefix["box"] or "") if prefix else (note.source.start(line), "")
