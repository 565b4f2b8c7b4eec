import pytest

from crag_cli.notes.chunks import chunk_note
from crag_cli.notes.note import parse
from crag_cli.notes.outline import find_sections
from crag_cli.notes.plain import plain


def header(text):
    return {field.key: field.value for field in parse("a.md", f"---\n{text}\n---\nBody\n").fields}


@pytest.mark.parametrize("typed", ["2031-04-02", "no", "12:30", "0123", "1.10", "2026-02-30", "{{date}}", "[[Home]]"])
def test_values_stay_as_typed(typed):
    assert header(f"title: {typed}") == {"title": typed}


def test_any_key_is_an_ordinary_key():
    assert header("content: draft\n2031: goals\non: call") == {"content": "draft", "2031": "goals", "on": "call"}


def test_a_header_may_be_json():
    assert header('{"tags": ["a"], "n": 1}') == {"tags": ["a"], "n": "1"}


def test_yaml_aliases_are_not_expanded():
    bomb = "a0: &a0 [x, x]\n" + "\n".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 60))
    assert header(bomb)["a59"] == ["*a58", "*a58"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("---\ntags: [clay]\ntitle: Kiln: first firing\n---\nBody\n", 3, "not valid YAML"),
        ("---\ntags: [clay]\n\nBody\n", 1, "never closed"),
        ("---\ntags: [clay]\nx: " + "[" * 50 + "]" * 50 + "\n---\nBody\n", 2, "nested"),
        ("---\ntags: [clay]\ntags: [clay]\n---\nBody\n", 3, "twice"),
    ],
    ids=["invalid", "unclosed", "deep", "repeated"],
)
def test_a_bad_header_is_reported_and_the_rest_is_read(text, line, cause):
    note = parse("a.md", text)
    (flaw,) = note.header.flaws
    assert flaw.line == line
    assert cause in flaw.message
    assert note.tags == ["clay"]
    assert note.summary == "Body"
    assert note.outline == []


def test_value_offsets_hold_after_wide_characters_and_crlf():
    text = "---\r\na: 🌱 é 图\r\nb: value\r\n---\r\n"
    entry = parse("a.md", text).header.entries[1]
    assert (text[entry.start : entry.end], entry.line) == ("value", 3)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Key\n---\n# Heading\n", "Key"),
        ("\n# The *Heading*\n", "The Heading"),
        ("Heading\n===\n", "Heading"),
        ("Text first\n\n# Heading\n", "File"),
        ("title:: Page\n\n- text\n", "Page"),
        ("# {{title}}\n", "File"),
        ("", "File"),
    ],
)
def test_title(text, title):
    assert parse("x/File.MD", text).title == title


@pytest.mark.parametrize(
    "typed", ["[clay, glaze]", "clay, glaze", '\'["clay","glaze"]\'', '["#clay", "#glaze"]', '"#clay #glaze"']
)
def test_tags_are_bare_names_however_they_are_typed(typed):
    assert parse("a.md", f"---\ntags: {typed}\n---\n").tags == ["clay", "glaze"]


def test_inline_tags():
    text = "---\nnote: a #no\n---\n#Kiln #kiln #a/b, #2031 #q2031 \\#no `#no` x.org/#no [[a #no]] #🌱\n```\n#no\n```\n"
    assert parse("a.md", text).tags == ["Kiln", "a/b", "q2031", "🌱"]


@pytest.mark.parametrize(
    ("typed", "target", "anchor"),
    [
        ("[[Kiln]]", "Kiln", ""),
        ("![[Kiln#Care#Shelves|oven]]", "Kiln", "Care#Shelves"),
        ("| a |\n|---|\n| [[Kiln\\|oven]] |", "Kiln", ""),
        ("[[Kiln#^a1]]", "Kiln", "^a1"),
        ("[t](Big%20kiln.md#Care)", "Big kiln.md", "Care"),
        ('[t](<Big kiln.md> "title")', "Big kiln.md", ""),
        ("[t](kiln(2).md)", "kiln(2).md", ""),
        ("[ref]: ../kiln.md 'Kiln'", "../kiln.md", ""),
        ('<a href="kiln.md">t</a>', "kiln.md", ""),
        ('---\nup: "[[Home]]"\n---', "Home", ""),
        ("- " + "x" * 300 + " [[Kiln]]", "Kiln", ""),
        ("> [!tip]\n> [[Kiln]]", "Kiln", ""),
        ("# Outline\n\t- indented [[Kiln]]", "Kiln", ""),
        ("%% [[Kiln]] %%", "Kiln", ""),
    ],
)
def test_link_forms(typed, target, anchor):
    links = [link for link in parse("a.md", typed).links if link.side != "after"]
    assert [(link.target, link.anchor) for link in links] == [(target, anchor)]


@pytest.mark.parametrize(
    "typed",
    ["`[[a]]`", "~~~\n[[a]]\n~~~", "    [[a]]", "[t](https://x.org/a.md)", "[[#Care]]", "[^1]: a.md", "- [/] sand"],
)
def test_not_links(typed):
    assert parse("a.md", typed).links == []


def test_double_colon_fields():
    note = parse("a.md", "type:: [[Tool]]\nalias:: Oven, [[Big, hot]]\n\n- text [due:: May]\n  id:: 7\n\nstd::vector")
    assert [(f.key, f.value, f.of_note) for f in note.fields if f.key != "alias"] == [
        ("type", "[[Tool]]", True),
        ("id", "7", False),
        ("due", "May", False),
    ]
    assert note.aliases == ["Oven", "Big, hot"]


def test_sections_come_from_the_parser_not_from_lines():
    note = parse("a.md", "# A\n\n~~~\n## fake\n~~~\n\x0c\u2028\n\nReal\n---\n### Deep\n## Next\n")
    assert [(s.heading, s.line, s.end_line) for s in note.outline] == [
        ("A", 1, 11),
        ("Real", 8, 10),
        ("Deep", 10, 10),
        ("Next", 11, 11),
    ]
    assert [s.line for s in find_sections(note.outline, "real#deep")] == [10]


def test_a_summary_leaves_out_comments_and_markup():
    text = "# T\n\n%% secret\n\nplan %%\n\n![](a.png)\n\nThe **big** [[Kiln|oven]] is `hot`. More.\n"
    assert parse("a.md", text).summary == "The big oven is hot."


def test_plain_keeps_what_only_looks_like_markup():
    assert (
        plain("snake_case_name, 2 * 3 * 4, a < b and List<String>")
        == "snake_case_name, 2 * 3 * 4, a < b and List<String>"
    )


def test_chunks_follow_headings_and_overlap():
    paragraphs = "\n\n".join(f"Paragraph {n} begins. It ends with word{n}." for n in range(20))
    note = parse("a.md", f"# Kiln\n\nIntro.\n\n## Care\n### Shelves\n\n{paragraphs}\n")
    intro, *rest = chunk_note(note, 300, 60)
    assert (intro.heading, intro.line, intro.end_line) == ("", 1, 3)
    assert {chunk.heading for chunk in rest} == {"Care > Shelves"}
    assert all(chunk.text.endswith(".") and len(chunk.text) <= 300 for chunk in rest)
    assert rest[1].line == rest[0].end_line


def test_a_note_with_no_prose_is_summarised_by_its_fields():
    text = '---\nid: 7\ngenre: ["[[Sci-fi]]"]\ncover: https://x.org/a.png\nyear: 1982\n---\n'
    assert parse("a.md", text).summary == "genre: Sci-fi; year: 1982"


@pytest.mark.parametrize("typed", ["tags: #clay #glaze", "tags:\n  - #clay\n  - #glaze"])
def test_a_bare_hash_is_read_as_typed(typed):
    note = parse("a.md", f"---\n{typed}\ntitle: Batch #42 fixed\nsummary: Short # a comment\n---\n")
    assert (note.tags, note.title, note.summary) == (["clay", "glaze"], "Batch #42 fixed", "Short")


@pytest.mark.parametrize(
    "typed", ["2019-3-3", "20190303", "201903031200", "March 3rd, 2019", "3 Mar 2019", "1551571200"]
)
def test_dates_as_people_write_them(typed):
    assert parse("a.md", f"---\ndate: {typed}\n---\n").date // 86_400 == 1551571200 // 86_400


def test_encoded_data_is_no_summary():
    assert parse("a.md", "QUJD" * 900 + "\n\nA plan.").summary == "A plan."
