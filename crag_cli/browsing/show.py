"""`crag show`: a note, one of its sections, or its outline."""

import re
from dataclasses import dataclass

from crag_cli.browsing.lookup import find_note
from crag_cli.disk import digest_of, reason
from crag_cli.errors import CragError
from crag_cli.notes.encoding import decode
from crag_cli.notes.fields import Value
from crag_cli.notes.note import Note, parse
from crag_cli.notes.outline import find_sections, no_such_heading
from crag_cli.waking.circles import DEEP, MAP, TERRITORY, track
from crag_cli.workspace import Workspace


@dataclass(frozen=True)
class Heading:
    heading: str
    level: int
    line: int
    end_line: int


@dataclass(frozen=True)
class Shown:
    """`hash` is the SHA-256 of the whole file. `text` is None for an outline."""

    path: str
    title: str
    hemisphere: str | None
    category: str | None
    summary: str
    tags: list[str]
    aliases: list[str]
    fields: dict[str, Value]
    hash: str
    heading: str
    line: int
    end_line: int
    outline: list[Heading]
    text: str | None
    warnings: list[str]


def show(space: Workspace, typed: str, *, outline_only: bool) -> Shown:
    name, part = _split(space, typed)
    row = find_note(space, name)
    try:
        data = (space.root / row.path).read_bytes()
    except OSError as error:
        raise CragError(
            "unreadable", f"{row.path} can't be read: {reason(error)}.", "Check its permissions."
        ) from error
    note = parse(row.path, decode(data).text)
    heading, first, last = _lines(note, part)
    text = note.source.lines(first, last)
    circle = TERRITORY if outline_only else DEEP
    if row.kind == "listing":
        text = re.sub(r"(?m)^ +(?=\r?$)", "", text)  # the parser blanks the generated region with spaces
        circle = MAP
    return Shown(
        path=row.path,
        title=row.title,
        hemisphere=row.hemisphere,
        category=row.category,
        summary=row.summary,
        tags=row.tags,
        aliases=note.aliases,
        fields={field.key: field.value for field in note.fields if field.of_note},
        hash=digest_of(data),
        heading=heading,
        line=first,
        end_line=last,
        outline=[Heading(s.heading, s.level, s.line, s.end_line) for s in note.outline if first <= s.line <= last],
        text=None if outline_only else text,
        warnings=track(space, circle, row.path),
    )


def _split(space: Workspace, typed: str) -> tuple[str, str]:
    """`Note#Heading` or `Note:12`. A name can hold those signs too, so the longest that is a note wins."""
    typed = typed.strip().removeprefix("[[").removesuffix("]]")
    cuts = [match.start() for match in re.finditer(r"#|:\d{1,9}(?:-\d{1,9})?$", typed)]
    for cut in reversed([*cuts[1:], len(typed)] if cuts else []):
        try:
            find_note(space, typed[:cut])
        except CragError:
            continue
        return typed[:cut], typed[cut:]
    return (typed[: cuts[0]], typed[cuts[0] :]) if cuts else (typed, "")


def _lines(note: Note, part: str) -> tuple[str, int, int]:
    if span := re.fullmatch(r":(\d+)-(\d+)", part):
        first = min(max(1, int(span[1])), max(1, note.source.line_count))
        return "", first, max(first, min(int(span[2]), note.source.line_count))
    if part.startswith(":"):
        around = [section for section in note.outline if section.line <= int(part[1:]) <= section.end_line]
        if around:
            return around[-1].heading, around[-1].line, around[-1].end_line
    elif part.startswith("#^"):
        return part[1:], *_block(note, part[2:])
    elif part.strip("# "):
        if not (found := find_sections(note.outline, part)):
            raise no_such_heading(note.path, note.outline, part[1:])
        return found[0].heading, found[0].line, found[0].end_line
    return "", 1, max(1, note.source.line_count)


def _block(note: Note, block_id: str) -> tuple[int, int]:
    """An id ends its paragraph, or stands alone after the block that it names."""
    marker = re.compile(rf"(?:^|\s)\^{re.escape(block_id)}\s*\Z")
    for number, block in enumerate(note.blocks):
        found = marker.search(note.source.lines(block.line, block.end_line)) if block.kind != "code" else None
        if found:
            while number and found.start() == 0 and (number := number - 1):
                previous, named = note.blocks[number - 1], note.blocks[number]
                if not ((named.depth and previous.depth) or (named.quoted and previous.quoted)):
                    break
            return note.blocks[number].line, block.end_line
    raise CragError("no_such_heading", f"{note.path} has no block ^{block_id}.", "`crag show` prints the whole note.")
