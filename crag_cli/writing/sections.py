"""Finding the section that a write means, and putting text in one without disturbing the others."""

import re
from bisect import bisect_left, bisect_right

from crag_cli.errors import CragError, UsageError
from crag_cli.notes.note import Note, parse
from crag_cli.notes.outline import Section, find_sections, no_such_heading
from crag_cli.notes.splice import Splice, block_after, last_written, lines_after, spliced
from crag_cli.writing.draft import Draft

_MARKER = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")


def exact_section(draft: Draft, name: str, *, create: bool = False) -> Section:
    """With `create`, a heading that isn't there is added after the note's current text."""
    note = draft.note
    found = find_sections(note.outline, name)
    if not found and create:
        heading = name.strip().lstrip("#").strip()
        if not heading or re.search(r"[\r\n]", heading):
            raise UsageError("A heading is one line of text.", "Give the section's name alone.")
        put(draft, block_after(note.source, end_of_text(note), f"{'#' * section_level(note)} {heading}"))
        had = {section.trail for section in note.outline}
        found = [section for section in draft.note.outline if section.trail not in had][:1]
    if not found:
        error = no_such_heading(note.path, note.outline, name)
        raise CragError(error.code, error.message, f"{error.hint} --create adds a section.")
    if len(found) > 1:
        places = "; ".join(f"{'#'.join(section.trail)} (line {section.line})" for section in found[:6])
        raise CragError(
            "ambiguous_heading", f'{note.path} has "{name}" more than once: {places}.', "Name it as Parent#Heading."
        )
    return found[0]


def section_level(note: Note) -> int:
    """The level of the note's main sections."""
    return min((section.level for section in note.outline if section != note.title_heading), default=2)


def end_of_text(note: Note) -> int:
    """The last line before a closing Progress Log."""
    log = next((s for s in note.outline if s.is_history and s.end_line == note.source.line_count), None)
    return last_written(note.source, 1, log.line - 1 if log else note.source.line_count)


def end_of_own_text(note: Note, section: Section | None) -> int:
    """The last line of a section before its first subsection; of the note before its first heading, for None."""
    first = section.line if section else 0
    above = bisect_right(note.outline, first, key=lambda other: other.line)
    following = note.outline[above].line if above < len(note.outline) else note.source.line_count + 1
    last = last_written(note.source, 1, following - 1)
    # Link definitions are in no block, and stay at the end.
    start, end = (bisect_left(note.blocks, line, key=lambda block: block.line) for line in (first, following))
    in_block = max((block.end_line for block in note.blocks[start:end]), default=last)
    return last_written(note.source, 1, min(last, in_block))


def added_after(note: Note, line: int, text: str) -> Splice:
    """List items join a list that ends there, with its marker. Anything else is a block of its own."""
    marker = list_marker(note, line)
    first = _MARKER.match(text)
    if marker is None or not first:
        return block_after(note.source, line, text)
    indent = marker[: len(marker) - len(marker.lstrip())]
    number = re.search(r"\d+", marker)
    lines, count = [], int(number.group()) if number else 0
    for typed in text.split("\n"):
        if (own := _MARKER.match(typed)) and not typed[0].isspace():
            count += 1
            lines.append(re.sub(r"\d+", str(count), marker) + typed[own.end() :])
        else:
            lines.append(indent + " " * max(0, len(marker.lstrip()) - first.end()) + typed if typed else "")
    return lines_after(note.source, line, "\n".join(lines))


def list_marker(note: Note, line: int) -> str | None:
    """The marker of the last outermost item of the list that ends at `line`, if one does."""
    blocks = [block for block in note.blocks if block.line <= line]
    run = []
    while blocks and blocks[-1].depth and not blocks[-1].quoted and blocks[-1].kind != "heading":
        run.append(blocks.pop())
    outermost = min((block.depth for block in run), default=0)
    markers = (_MARKER.match(note.source.lines(b.line, b.line)) for b in run if b.depth == outermost)
    return next((marker.group() for marker in markers if marker), None)


def put(draft: Draft, splice: Splice) -> None:
    """Refuses a splice that changes what the text around it is, as an unclosed code fence would."""
    before = draft.note
    text = spliced(draft.text, [splice])
    after = parse(draft.path, text)
    growth, lines = len(text) - len(draft.text), after.source.line_count - before.source.line_count
    kept = [
        (s.line + (lines if before.source.start(s.line) >= splice.end else 0), s.level)
        for s in before.outline
        if not splice.start <= before.source.start(s.line) < splice.end
    ]
    written = text[splice.start : splice.end + growth]
    line = after.source.line_at(splice.start + len(written) - len(written.lstrip()))
    in_open_block = any(b.kind in ("code", "html") and b.line < line <= b.end_line for b in after.blocks)
    swallowed = in_open_block and splice.text.strip()
    if swallowed or not set(kept) <= {(section.line, section.level) for section in after.outline}:
        message = f"{draft.path}: the text can't be put at line {line} without changing what is around it."
        raise CragError("would_disturb", message, "Close any open code fence or comment, in the note and in the text.")
    draft.become(text)
