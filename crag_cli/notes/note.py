"""The one parser: a note's text to its header, blocks, outline, fields, links and tags."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from crag_cli.notes import markers
from crag_cli.notes.blocks import Block, read_blocks
from crag_cli.notes.fields import DATE_KEYS, FILING_KEYS, Field, inline_fields, list_of, texts, timestamp, values_of
from crag_cli.notes.header import Header, read_header
from crag_cli.notes.limits import require_modest
from crag_cli.notes.links import Link, find_links, find_tags
from crag_cli.notes.outline import Section, read_outline
from crag_cli.notes.plain import OPAQUE, plain, shorten, without_comments
from crag_cli.notes.resolve import folder_of, stem
from crag_cli.notes.source import Source, blank
from crag_cli.notes.words import fold

_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,20})(?!`).{1,2000}?(?<!`)\1(?!`)", re.DOTALL)
_NOT_PROSE = re.compile(
    r"\A\+\+\+(?s:.*)|[A-Za-z0-9+/=]{200,}|^\W*[\w.-]+::.*|!\[\[.*?\]\]|!\[.*?\]\(.*?\)|\{\{.*?\}\}|^\W*#\+\w+.*",
    re.MULTILINE,
)
_SUMMARY_LENGTH = 140


@dataclass(frozen=True)
class Note:
    """`prose` is the text with code blanked out, so offsets in one hold in the other."""

    path: str
    source: Source
    header: Header | None
    blocks: list[Block]
    outline: list[Section]
    fields: list[Field]
    prose: str

    @property
    def body_start(self) -> int:
        return self.header.body_start if self.header else 0

    def value(self, *keys: str) -> str:
        """The first value that the note gives under any of these keys."""
        return next(iter(values_of(self.fields, *keys)), "")

    def section_at(self, line: int) -> Section | None:
        """The innermost one."""
        count = bisect_right(self.outline, line, key=lambda section: section.line)
        return self.outline[count - 1] if count else None

    @cached_property
    def title_heading(self) -> Section | None:
        """The H1 that opens the note, if one does."""
        own_fields = {field.line for field in self.fields if field.of_note}
        first = next((b for b in self.blocks if b.kind not in ("html", "rule") and b.line not in own_fields), None)
        leads = first and self.outline and self.outline[0].line == first.line and first.level == 1
        return self.outline[0] if leads else None

    @cached_property
    def written_title(self) -> str:
        """The title that the text gives, which no renaming of the file changes."""
        typed = " ".join(self.value("title").split())[:300]
        title = typed or (self.title_heading.heading if self.title_heading else "")
        return "" if re.fullmatch(r"\{\{.*\}\}", title) else title

    @property
    def title(self) -> str:
        if markers.is_listing(self.path):
            return self.written_title or stem(folder_of(self.path)) or stem(self.path)
        return self.written_title or stem(self.path)

    @cached_property
    def aliases(self) -> list[str]:
        return _distinct(list_of(self.fields, "aliases", "alias"))

    @cached_property
    def tags(self) -> list[str]:
        listed = [tag for item in list_of(self.fields, "tags", "tag") for tag in re.split(r"(?:^|\s)#", item)]
        return _distinct([tag.strip() for tag in listed] + find_tags(self._taggable()))

    @cached_property
    def links(self) -> list[Link]:
        return find_links(self.source, self.prose)

    @cached_property
    def summary(self) -> str:
        given = self.value("summary", "description", "desc")
        if given:
            return shorten(plain(given), 2 * _SUMMARY_LENGTH)
        return shorten(self._opening() or self._properties(), _SUMMARY_LENGTH)

    @property
    def date(self) -> float | None:
        """When the note last changed, by its own account."""
        given = values_of(self.fields, *DATE_KEYS)
        return next((moment for text in [*given, stem(self.path)] if (moment := timestamp(text))), None)

    def _taggable(self) -> str:
        html = [(b.line, b.end_line) for b in self.blocks if b.kind == "html"]
        spans = [(self.source.start(first), self.source.start(last + 1)) for first, last in html]
        return _blanked(self.prose, spans)[self.header.end if self.header else 0 :]

    def _properties(self) -> str:
        """What a note with no prose says in its fields."""
        shown_elsewhere = {*FILING_KEYS, "id", "tags", "status"}
        own = [field for field in self.fields if field.of_note and fold(field.key) not in shown_elsewhere][:20]
        values = ((field.key, plain(", ".join(texts(field.value))[:500])) for field in own)
        return "; ".join(f"{key}: {value}" for key, value in values if value and not OPAQUE.search(value))

    def _opening(self) -> str:
        """The first sentence of prose, comments and the Progress Log aside."""
        header_end = self.source.line_at(self.header.end) if self.header else 0
        prose = [b for b in self.blocks if b.kind in ("paragraph", "item") and b.line > header_end][:20]
        candidates = [b for b in prose if not ((section := self.section_at(b.line)) and section.is_history)]
        if not candidates:
            return ""
        visible = Source(without_comments(self.source.lines(1, candidates[-1].end_line).replace("\r\n", "\n")))
        for block in candidates:
            text = plain(_NOT_PROSE.sub("", visible.lines(block.line, block.end_line)[:2000]))
            if re.search(r"\w", text) and not re.fullmatch(r"\S+://\S+|(?:#\S+ ?)+", text):
                return re.split(r"(?<=\w{3}[.!?])\s+(?=[^a-z])|(?<=。)", text, maxsplit=1)[0]
        return ""


def parse(path: str, text: str) -> Note:
    require_modest(text)
    source = Source(markers.hand_written(text) if markers.is_listing(path) else text)
    header = read_header(source)
    # A broken header is read as body, so that its text stays searchable. Its fence is no underline.
    body_start = header.body_start if header else 0
    fence = [(header.end, source.end(source.line_at(header.end)))] if header and header.broken else []
    body = _blanked(source.text, [span for span in fence if source.text[span[0] : span[1]].strip() == "---"])
    blocks = read_blocks(body[body_start:], source.line_at(body_start))
    prose = _blanked(source.text, _code_spans(source, blocks))
    outline = read_outline(blocks, source.line_count)
    fields = [Field(entry.key, entry.value, entry.line, True) for entry in header.entries] if header else []
    return Note(path, source, header, blocks, outline, fields + inline_fields(source, prose, body_start), prose)


def _code_spans(source: Source, blocks: list[Block]) -> list[tuple[int, int]]:
    spans = []
    for block in blocks:
        start, end = source.start(block.line), source.start(block.end_line + 1)
        if block.kind == "code":
            spans.append((start, end))
        else:
            spans += [match.span() for match in _CODE_SPAN.finditer(source.text, start, end)]
    return spans


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        start = max(start, position)
        parts += [text[position:start], blank(text[start:end])]
        position = max(end, position)
    return "".join(parts) + text[position:]


def _distinct(names: list[str]) -> list[str]:
    first_spelling: dict[str, str] = {}
    for name in filter(None, names):
        first_spelling.setdefault(fold(name), name)
    return list(first_spelling.values())
