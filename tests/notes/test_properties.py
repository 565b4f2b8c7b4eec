"""What holds for any text: of the parser, the splicer and the header's editor."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from crag_cli.notes.chunks import chunk_note
from crag_cli.notes.encoding import decode
from crag_cli.notes.header_edit import with_field
from crag_cli.notes.note import parse
from crag_cli.notes.splice import Splice, spliced

SIGNS = [
    "---",
    "\n",
    "\n\n",
    "# ",
    "- ",
    "> ",
    "```",
    "`",
    "[[",
    "]]",
    "|",
    "a: ",
    "b:: ",
    "word ",
    "\t",
    "图",
    "%%",
    "](",
    ")",
]
LINES = [
    "a: 1",
    "b: [x, 'y']",
    "c:\n  - x\n  - y",
    'd: "q" # why',
    "# remark",
    "e: |\n  one\n  two",
    "f:",
    "g:\n  h: i",
]

newlines = st.sampled_from(["\n", "\r\n", "\r"])
markdown = st.lists(st.sampled_from(SIGNS), max_size=80).map("".join)
anything = st.lists(st.sampled_from([*SIGNS, "\r", "\r\n"]) | st.text(max_size=5), max_size=150).map("".join)
values = st.text(st.sampled_from("a :#'\"[]{},-|>&*!%@`\\é~") | st.characters(categories=["L", "N", "P"]), min_size=1)


@given(anything)
def test_any_text_parses_and_every_line_of_its_body_is_in_a_chunk(text):
    note = parse("a.md", text)
    chunks = chunk_note(note, 200, 30)
    assert isinstance(note.summary + note.title, str)
    assert all(link.start < link.end <= len(text) for link in note.links)
    covered = {line for chunk in chunks for line in range(chunk.line, chunk.end_line + 1)}
    for line in range(note.source.line_at(note.body_start), note.source.line_count + 1):
        if note.source.lines(line, line).strip() and note.source.start(line) >= note.body_start:
            assert line in covered
    assert chunks and all(len(chunk.text) <= 200 for chunk in chunks)


@given(anything)
def test_blocks_are_in_order_and_prose_keeps_every_offset(text):
    note = parse("a.md", text)
    lines = [block.line for block in note.blocks]
    assert lines == sorted(lines) and len(note.prose) == len(text)
    assert all(shown in (typed, " ") for shown, typed in zip(note.prose, text, strict=True))


@given(markdown, newlines)
def test_line_endings_change_nothing_that_is_read(text, newline):
    def read(note):
        links = [(link.target, link.line) for link in note.links]
        return note.title, note.tags, links, [block[:3] for block in note.blocks], note.outline

    assert read(parse("a.md", text.replace("\n", newline))) == read(parse("a.md", text))


@given(markdown, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_decoding_and_encoding_give_the_bytes_back(text, codec):
    decoded = decode(text.encode(codec))
    assert (decoded.text, decoded.encode(text)) == (text, text.encode(codec))


@given(markdown, newlines, st.data())
def test_splices_change_their_spans_alone_in_any_order(body, newline, data):
    text = f"first\n{body}".replace("\n", newline)
    cuts = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=8)))
    splices = [Splice(start, end, "<\n>") for start, end in zip(cuts[::2], cuts[1::2], strict=False)]
    expected = text
    for splice in reversed(splices):
        expected = f"{expected[: splice.start]}<{newline}>{expected[splice.end :]}"
    assert spliced(text, data.draw(st.permutations(splices))) == expected


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(LINES), unique=True),
    markdown,
    newlines,
    st.sampled_from("abcdefz"),
    values | st.lists(values),
)
def test_a_field_reads_back_as_set_and_nothing_else_changes(lines, body, newline, key, value):
    before = parse("a.md", "\n".join(["---", *lines, "---", f"Text {body}"]).replace("\n", newline))
    after = parse("a.md", with_field(before, key, value))
    entries = [{entry.key: entry.value for entry in note.header.entries} for note in (before, after)]
    assert entries[1] == entries[0] | {key: value}
    assert after.source.text[after.body_start :] == before.source.text[before.body_start :]
    assert set(re.findall(r"\r\n|\r|\n", after.source.text)) == {newline}
    assert ("# remark" in lines) <= ("# remark" in after.source.text)
