import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crag_cli import CragError
from crag_cli.notes.header_edit import with_field
from crag_cli.notes.note import parse

TODAY = datetime.date.today().isoformat()
STAMPING = "writing.stamp = true"


@pytest.fixture
def text(root):
    return lambda path="a.md": (root / path).read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "key", "value", "after"),
    [
        (
            '---\nzone: "7b"  # check\nsown: 2031-04-02\n---\nx',
            "s",
            "a",
            '---\nzone: "7b"  # check\nsown: 2031-04-02\ns: a\n---\nx',
        ),
        ("---\ns: 'a'  # why\n---", "S", "it's", "---\ns: 'it''s'  # why\n---"),
        ("\ufeff---\r\ns:\r\nt: 1\r\n---\r\n", "s", "no", '\ufeff---\r\ns: "no"\r\nt: 1\r\n---\r\n'),
        ("---\ns: |\n  one\n  two\n\nt: 1\n---", "s", "a: b\n---", '---\ns: "a: b\\n---"\n\nt: 1\n---'),
        ("---\ntags:\n- a # first\n# more\n- b\n---", "tags", "a, c", "---\ntags:\n- a # first\n# more\n- c\n---"),
        ("---\n---\n", "tags", '["clay","#glaze"]', "---\ntags: [clay, glaze]\n---\n"),
        ("# A\n", "up", "[[Home]]", '---\nup: "[[Home]]"\n---\n# A\n'),
        ("type:: Tool\n\n- x", "status", "done", "type:: Tool\nstatus:: done\n\n- x"),
        ("type:: Tool\n\n- x", "type", "Class", "type:: Class\n\n- x"),
        ("---\na: 1\nb:\n  - x\nc: 2\n---", "b", None, "---\na: 1\nc: 2\n---"),
    ],
)
def test_set_changes_only_its_own_lines(make, text, before, key, value, after):
    vault = make({"a.md": before})
    vault.set("a", key, value)
    assert text() == after
    vault.undo()
    assert text() == before


@given(
    st.text(max_size=30) | st.lists(st.text(min_size=1, max_size=8), max_size=4), st.sampled_from(["k", "list", "new"])
)
def test_any_value_reads_back_as_it_was_given(value, key):
    note = parse("a.md", "---\nk: 'old'\nlist:\n  - a\nz: 1\n---\nBody\n")
    after = parse("a.md", with_field(note, key, value))
    assert {f.key: f.value for f in after.fields} == {"k": "old", "list": ["a"], "z": "1", key: value}
    assert after.source.text.endswith("\n---\nBody\n")


@pytest.mark.parametrize("header", ["title: Kiln: first firing", '{"a": 1}', "s: &x [1]\nt: *x", "s: 1\ns: 2"])
def test_set_refuses_a_header_that_it_would_disturb(make, text, header):
    with pytest.raises(CragError, match=r"a\.md"):
        make({"a.md": f"---\n{header}\n---\n"}).set("a", "s", "v")
    assert text() == f"---\n{header}\n---\n"


@pytest.mark.parametrize("codec", ["utf-16", "cp1252"])
def test_an_edit_keeps_the_encoding_and_the_mode(make, root, codec):
    vault = make({"a.md": "Café: old".encode(codec)})
    (root / "a.md").chmod(0o640)
    vault.edit("a", "née", old="old")
    assert (root / "a.md").read_bytes() == "Café: née".encode(codec)
    assert (root / "a.md").stat().st_mode & 0o777 == 0o640


def test_text_that_the_encoding_cannot_hold_is_refused(make):
    with pytest.raises(CragError, match="Windows-1252"):
        make({"a.md": "Café".encode("cp1252")}).edit("a", "图", append=True)


NOTE = "# A\n\n## Tools\n\nRib.\n\n~~~\n## fake\n~~~\n\nCosts\n---\n\nHigh.\n\n## Orders #spring\n\nGlaze dried"


@pytest.mark.parametrize(
    ("options", "new", "after"),
    [
        ({"section": "Tools"}, "## Tools\n\nWire.", NOTE.replace("Rib.\n\n~~~\n## fake\n~~~", "Wire.")),
        ({"section": "costs"}, r"C:\new\data", NOTE.replace("High.", r"C:\new\data")),
        ({"section": "Costs", "append": True}, "Rising.", NOTE.replace("High.", "High.\n\nRising.")),
        ({"section": "Kiln", "create": True}, "Hot.", f"{NOTE}\n\n## Kiln\n\nHot."),
        ({"append": True}, "---", f"{NOTE}\n\n---"),
        ({"old": "Rib."}, r"\1", NOTE.replace("Rib.", r"\1")),
    ],
)
def test_edit(make, text, options, new, after):
    make({"a.md": NOTE}).edit("a", new, **options)
    assert text() == after


@pytest.mark.parametrize(
    ("options", "new", "said"),
    [
        ({"section": "Orders"}, "x", "Its headings are: A; Tools; Costs; Orders #spring"),
        ({"section": "fake"}, "x", "no heading"),
        ({"section": "Tools"}, "x\n\n## Costs\n\ny", "has already"),
        ({"section": "Tools"}, "```\nopen", "changing what is around it"),
        ({"old": "~~~"}, "x", "line 7 and line 9"),
        ({"old": "absent"}, "x", "doesn't have"),
        ({"old": "Rib.", "expect": "0" * 64}, "x", "has changed since it was read"),
        ({}, "x", "needs --old"),
    ],
)
def test_an_edit_that_misses_writes_nothing(make, text, options, new, said):
    with pytest.raises(CragError) as raised:
        make({"a.md": NOTE}).edit("a", new, **options)
    assert said in str(raised.value)
    assert text() == NOTE


def test_a_mistyped_name_edits_nothing(make, root):
    with pytest.raises(CragError, match="Did you mean Batch 11 or Batch 12"):
        make({"Batch 11.md": "", "Batch 12.md": ""}).edit("Batch 13", "x", append=True)
    assert len(list(root.glob("*.md"))) == 2


def test_the_hash_of_a_read_or_a_write_guards_the_next_write(make, write):
    vault = make({"a.md": "one"})
    first = vault.edit("a", "two", old="one", expect=vault.show("a").hash)
    second = vault.edit("a", "three", old="two", expect=first.hash[:8])
    write({"a.md": "three, and a person's words"})
    with pytest.raises(CragError, match="has changed"):
        vault.edit("a", "four", old="three", expect=second.hash)


def test_a_dry_run_shows_the_diff_and_leaves_no_trace(make, text):
    vault = make({"a.md": "one\n"})
    written = vault.edit("a", "two", old="one", dry_run=True)
    assert (written.status, written.diff) == ("dry_run", "--- a.md\n+++ a.md\n@@ -1 +1 @@\n-one\n+two")
    assert (text(), vault.history().changes) == ("one\n", [])


def test_new_uses_the_template_of_its_folders_type(make, text):
    make(config=STAMPING).new("work/people/ila", title='Ila: "the" potter', tags=["#clay"])
    note = parse("a.md", text("work/people/ila.md"))
    assert {f.key: f.value for f in note.fields} == {
        "title": 'Ila: "the" potter',
        "type": "person",
        "status": "active",
        "tags": ["clay"],
        "summary": "",
        "hemisphere": "work",
        "category": "people",
        "created": TODAY,
        "updated": TODAY,
        "created_by": "owner",
        "updated_by": "owner",
    }
    assert "- Email:" in note.source.text


def test_new_in_an_adopted_vault_adds_nothing_of_its_own(make, text):
    vault = make({"Templates/Movie Template.md": "---\ntype: movie\nlast: {{date}}\n---\n"})
    vault.new("kiln-care", "Sweep it.")
    vault.new("Alien", type="movie")
    assert text("kiln-care.md") == "# Kiln care\n\nSweep it.\n"
    assert text("Alien.md") == f"---\ntype: movie\nlast: {TODAY}\n---\n"


@pytest.mark.parametrize("name", ["Journal", "journal.md"])
def test_new_never_overwrites(make, text, name):
    with pytest.raises(CragError, match=r"Journal\.md exists"):
        make({"Journal.md": "mine"}).new(name, "other")
    assert text("Journal.md") == "mine"


def test_new_warns_of_a_near_duplicate_by_meaning(open_vault):
    vault = open_vault(
        {"a.md": "# Restoring backups\n\nTo restore the database, stop the service and load last night's dump."}
    )
    vault.index()
    twin = vault.new("Database recovery", "Halt the service, then import the nightly dump to bring the database back.")
    assert "a.md may be a duplicate" in twin.warnings[0]
    assert vault.new("Bread", "Knead the dough, and let it rise overnight.").warnings == []


def test_a_link_with_no_way_back_gets_a_reminder(make):
    vault = make({"a.md": "", "b.md": "[[a]]", "c.md": ""})
    assert vault.edit("a", "[[b]] [[c]]", append=True).reminders == ["c.md has no link back to a.md."]


@pytest.mark.parametrize(
    ("old", "shape"),
    [
        ("1645837329541", r"1\d{12}"),
        ("'2020-01-02'", r"'\d{4}-\d\d-\d\d'"),
        ("2020-01-02T03:04:05Z", r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"),
        ("March 3, 2019", r"\w+ \d\d, \d{4}"),
    ],
)
def test_a_stamp_keeps_the_format_that_the_key_has(make, text, old, shape):
    make({"a.md": f"---\nupdated: {old}\ncreated: {old}\n---\n"}, STAMPING).set("a", "k", "v")
    _, updated, *rest = text().splitlines()
    assert re.fullmatch(f"updated: {shape}", updated)
    assert old not in updated
    assert rest == [f"created: {old}", "k: v", "updated_by: owner", "---"]


def test_the_schema_warns_and_a_broken_header_does_not_stop_an_edit(make, text):
    vault = make({"a.md": "x", "b.md": "---\na: b: c\n---\nx"}, STAMPING)
    assert 'status is "paused"' in vault.set("a", "status", "paused").warnings[0]
    assert "not stamped" in vault.edit("b", "y", old="x").warnings[0]
    assert text("b.md") == "---\na: b: c\n---\ny"


def test_check_fix_previews_and_then_stamps(crag, write, text, monkeypatch):
    write({"work/projects/a.md": "# A\n", ".crag/config.toml": STAMPING})
    assert "+hemisphere: work" in crag("check", "--fix", "--json").json["diff"]
    assert text("work/projects/a.md") == "# A\n"
    assert "+category: projects" in crag("check", "--fix", "--yes").out
    assert text("work/projects/a.md").startswith(f"---\nhemisphere: work\ncategory: projects\ncreated: {TODAY}\n")
    assert crag("check", "--fix", "--yes", "--json").json["files"] == []
