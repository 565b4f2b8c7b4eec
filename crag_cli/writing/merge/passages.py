"""Which incoming statements belong together, and which only make sense as a whole."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from crag_cli.notes.note import Note
from crag_cli.notes.outline import Section
from crag_cli.notes.splice import trimmed
from crag_cli.writing.merge.incoming import Incoming


class Passage(NamedTuple):
    """With `whole`, it is a procedure, an outline, a new section or a lead-in with its list, and isn't taken apart."""

    statements: list[Incoming]
    whole: str = ""


def passages(
    given: Note,
    incoming: list[Incoming],
    is_new_section: Callable[[Incoming], bool],
    is_mere_label: Callable[[str], bool],
) -> Iterator[Passage]:
    """A mere label, such as `Updates:` or the note's own name, leads in nothing but the statements."""
    for _, in_section in groupby(incoming, key=lambda new: new.statement.section):
        section = list(in_section)
        if is_new_section(section[0]):
            yield _whole(given, section)
            continue
        runs = [list(run) for _, run in groupby(section, key=_run)]
        while runs:
            run = runs.pop(0)
            if runs and leads_in(run[-1]) and _run(runs[0][0]) != runs[0][0].statement.line:
                yield from _parts(run[:-1])
                if not is_mere_label(run[-1].statement.text):
                    yield _whole(given, [run[-1], *runs.pop(0)])
            elif _is_structured(run):
                yield _whole(given, run)
            else:
                yield from _parts(run)


def leads_in(new: Incoming) -> bool:
    return new.statement.kind != "block" and new.statement.text.rstrip("*_ ").endswith(":") and not new.prefix


def is_dated(section: Section | None, title: str) -> bool:
    """What stands under a date is a record of that day, and no later value replaces it."""
    headings = " ".join(heading for heading in section.trail if heading != title) if section else ""
    return bool(re.search(r"\d{4}-\d\d-\d\d|\d [A-Z][a-z]{2,8},? \d{4}|\d, \d{4}", headings))


def _run(new: Incoming) -> int | str:
    """The same for all of one list, table, code block or paragraph; for a paragraph, a line number."""
    block = new.statement.block
    if block is None or (block.kind == "paragraph" and not block.depth):
        return block.line if block else 0
    return "list" if block.depth else f"{block.kind} {block.line}"


def _is_structured(run: list[Incoming]) -> bool:
    blocks = {new.statement.block for new in run if new.statement.block}
    is_numbered = run[0].prefix.strip()[:1].isdigit()
    is_nested = any(block.depth > 1 or (block.depth and block.kind != "item") for block in blocks)
    return is_nested or (is_numbered and len(blocks) > 1)


def _parts(run: list[Incoming]) -> Iterator[Passage]:
    """A field goes by itself, since it joins the note's other fields."""
    for _, part in groupby(
        run, key=lambda new: new.statement.start if new.statement.kind in ("header", "field") else -1
    ):
        yield Passage(list(part))


def _whole(given: Note, statements: list[Incoming]) -> Passage:
    first, last = statements[0].statement, statements[-1].statement
    first_line = first.block.line if first.block else first.line
    last_line = last.block.end_line if last.block else last.line
    start = first.start if leads_in(statements[0]) else given.source.start(first_line)
    return Passage(statements, trimmed(given.source.text[start : given.source.end(last_line)]))
