"""Cutting a note into the passages that are searched."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple

from crag_cli.notes.fields import FILING_KEYS, texts
from crag_cli.notes.note import Note
from crag_cli.notes.outline import Section
from crag_cli.notes.plain import OPAQUE, plain
from crag_cli.notes.source import LINE_BREAK, Source
from crag_cli.notes.words import fold

# "history" is what stands under a Progress Log heading.
Part = Literal["header", "body", "history"]

# Base64 and the like: pasted images and drawing data.
BLOB = re.compile(r"(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]{200,}")

_EMPTY_FIELD = re.compile(r"^[ \t-]*[\w-]+::?[ \t]*$", re.MULTILINE)
_BREAKS = (re.compile(r"\n"), re.compile(r"[.!?][\"')\]]*\s+|[。！？]"), re.compile(r"\s+"))


class Chunk(NamedTuple):
    """`text` has one line for each line of the note from `line` on. `gist` is what is embedded."""

    line: int
    end_line: int
    heading: str
    text: str
    gist: str
    part: Part


def chunk_note(note: Note, size: int, overlap: int) -> list[Chunk]:
    """No gist of the body depends on the note's path, so a move never means embedding it again."""
    source = Source(BLOB.sub("", LINE_BREAK.sub("\n", note.source.text)))
    block_starts = [source.start(block.line) for block in note.blocks]
    body = []
    for first, last, section in _stretches(note, source):
        trail = section.trail[_under_title(note, section) :] if section else ()
        headings = {s.line for s in (section, note.title_heading) if s}
        for start, end in _cuts(source.text, source.start(first), source.start(last + 1), block_starts, size, overlap):
            line, text = source.line_at(start), source.text[start:end]
            said = "\n".join(typed for n, typed in enumerate(text.split("\n"), line) if n not in headings)
            gist = _gist([note.written_title, *trail], said)
            part: Part = "history" if section and section.is_history else "body"
            body.append(Chunk(line, source.line_at(end - 1), " > ".join(trail), text, gist, part))
    return [*_card(note, size, has_body=bool(body)), *body]


def _card(note: Note, size: int, has_body: bool) -> Iterator[Chunk]:
    """The header as chunks. The first also stands for the file's name, where that is the title."""
    entries = note.header.entries if note.header and not note.header.broken else []
    shown = {
        entry.line: " ".join(BLOB.sub("", f"{entry.key}: {', '.join(values)}").split())
        for entry in entries
        if fold(entry.key) not in FILING_KEYS and (values := texts(entry.value))
    }
    source = Source("\n".join(shown.get(line, "") for line in range(1, max(shown, default=0) + 1)))
    stands_for_title = not note.written_title or not has_body
    for start, end in _cuts(source.text, 0, len(source.text), [], size, 0):
        text = source.text[start:end]
        gist = _gist([note.title], text) if stands_for_title or _gist([], text) else ""
        last_line = source.line_at(end - 1)
        last_end = max((entry.end for entry in entries if entry.line == last_line), default=0)
        yield Chunk(source.line_at(start), max(last_line, note.source.line_at(last_end - 1)), "", text, gist, "header")
    if not shown and stands_for_title:
        yield Chunk(1, 1, "", "", _gist([note.title], ""), "header")


def _stretches(note: Note, source: Source) -> Iterator[tuple[int, int, Section | None]]:
    """The lines from each heading to the next. A heading with only subsections joins the first of them."""
    first = note.source.line_at(note.body_start)
    if note.header and note.body_start == len(note.source.text):
        return
    current: Section | None = None
    for section in note.outline:
        bare = (
            current and section.level > current.level and not source.lines(current.body_line, section.line - 1).strip()
        )
        if not bare:
            yield first, section.line - 1, current
            first = section.line
        current = section
    yield first, source.line_count, current


def _under_title(note: Note, section: Section) -> bool:
    title = note.title_heading
    return bool(title and section.line <= title.end_line and title.heading == note.title)


def _cuts(text: str, start: int, end: int, blocks: list[int], size: int, overlap: int) -> Iterator[tuple[int, int]]:
    """Spans of at most `size` that cover [start, end), cut between blocks where that is possible."""
    end = start + len(text[start:end].rstrip())
    while start < end:
        if text[start].isspace():
            start += 1
            continue
        if end - start <= size:
            yield start, end
            return
        # Near the end, cut early enough that the last chunk isn't a scrap.
        limit = start + min(size, (end - start) * 2 // 3)
        cut = _last_break(text, (start + limit) // 2, limit, blocks)
        yield start, start + len(text[start:cut].rstrip())
        start = _first_break(text, cut - overlap, cut)


def _last_break(text: str, low: int, high: int, blocks: list[int]) -> int:
    index = bisect_right(blocks, high)
    if index and blocks[index - 1] > low:
        return blocks[index - 1]
    for pattern in _BREAKS:
        if found := list(pattern.finditer(text, low, high)):
            return found[-1].end()
    return high


def _first_break(text: str, low: int, high: int) -> int:
    last_text = low + len(text[low:high].rstrip())
    for pattern in _BREAKS:
        if found := pattern.search(text, low, last_text):
            return found.end()
    return low


def _gist(context: list[str], text: str) -> str:
    """A line of titles, then the words of the text. Addresses and ids carry no meaning for a model."""
    lines = (OPAQUE.sub("", plain(line)) for line in text.split("\n"))
    said = " ".join(_EMPTY_FIELD.sub("", "\n".join(lines)).split())
    titles = " > ".join(filter(None, context))
    return f"{titles}\n{said}" if titles or said else ""
