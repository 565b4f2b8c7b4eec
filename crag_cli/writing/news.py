"""What a note has to tell another copy of it."""

import textwrap
from collections.abc import Iterator

from crag_cli.language.sentences import sentence_spans
from crag_cli.notes.blocks import Block
from crag_cli.notes.fields import FILING_KEYS
from crag_cli.notes.note import Note
from crag_cli.notes.outline import Section
from crag_cli.notes.plain import without_comments
from crag_cli.notes.splice import Splice, spliced
from crag_cli.notes.words import fold, phrase


def without_log(note: Note) -> str:
    logs = [s for s in note.outline if s.is_history and not s._replace(trail=s.trail[:-1]).is_history]
    source = note.source
    text = spliced(source.text, [Splice(source.start(s.line), source.start(s.end_line + 1), "") for s in logs])
    return text.rstrip() + source.newline if logs else text


def news(ours: Note, theirs: Note, base: Note) -> str:
    """Under its headings. What ours had already in `base` is no news, even if they have changed it since."""
    had = f" {phrase(without_log(theirs))} | {phrase(without_log(base))} "
    parts = [f"{line}\n" for line in _changed_fields(ours, theirs, base)]
    heading: Section | None = None
    last: Block | None = None
    for block in ours.blocks:
        section = ours.section_at(block.line)
        is_told = (last and block.line <= last.end_line) or (section and section.is_history)
        if block.kind not in ("heading", "rule") and not is_told and (text := _unknown(ours, block, had)):
            continues_a_list = last and last.kind == block.kind == "item" and last.end_line + 1 == block.line
            if section and section not in (heading, ours.title_heading):
                parts.append(f"\n## {section.heading}\n")
            parts.append(f"{text}\n" if continues_a_list else f"\n{textwrap.dedent(text)}\n")
            heading, last = section, block
    return "".join(parts).strip()


def _changed_fields(ours: Note, theirs: Note, base: Note) -> Iterator[str]:
    for entry in ours.header.entries if ours.header else []:
        key = fold(entry.key)
        is_theirs_too = key not in {*FILING_KEYS, "id"} and theirs.value(key)
        if (
            is_theirs_too
            and isinstance(entry.value, str)
            and entry.value not in ("", theirs.value(key), base.value(key))
        ):
            yield f"{entry.key}: {entry.value}"


def _unknown(note: Note, block: Block, had: str) -> str:
    """Of prose, only the sentences that are new."""
    text = note.source.lines(block.line, block.end_line).replace("\r\n", "\n").rstrip()
    if not phrase(without_comments(text)) or f" {phrase(text)} " in had:
        return ""
    if block.kind not in ("paragraph", "item"):
        return text
    sentences = [text[start:end] for start, end in sentence_spans(text, 0, len(text))]
    new = [
        sentence for sentence in sentences if len(phrase(sentence).split()) < 2 or f" {phrase(sentence)} " not in had
    ]
    return text if new == sentences else " ".join(new)
