import hashlib

import pytest

from crag_cli import CragError

KILN = (
    "---\naliases: [Oven]\n---\n# Kiln\n\nHot. ^a1\n\n## Care\n\nSweep.\n\n### Shelves\n\nWash.\n\n## Cost\n\nHigh.\n"
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("studio/kiln.md", KILN),
        ("oven", KILN),
        ("Kiln#care", "## Care\n\nSweep.\n\n### Shelves\n\nWash.\n\n"),
        ("[[Kiln#Care#Shelves]]", "### Shelves\n\nWash.\n\n"),
        ("Kiln#^a1", "Hot. ^a1\n"),
        ("studio/kiln.md:18", "## Cost\n\nHigh.\n"),
        ("C#", "Sharp."),
    ],
)
def test_show(make, name, text):
    assert make({"studio/kiln.md": KILN, "C#.md": "Sharp.", "C.md": "Plain."}).show(name).text == text


def test_an_outline_has_headings_and_the_hash_but_no_text(make):
    shown = make({"kiln.md": KILN}).show("kiln", outline=True)
    assert [(h.heading, h.level, h.line) for h in shown.outline][:2] == [("Kiln", 1, 4), ("Care", 2, 8)]
    assert (shown.text, shown.hash) == (None, hashlib.sha256(KILN.encode()).hexdigest())


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("klin", "Did you mean"),
        ("kiln#Price", "Its headings are: Kiln; Care; Shelves; Cost."),
        ("twin", "a/twin.md, b/twin.md"),
        ("../x.md", "outside the vault"),
        (".crag/config.toml", "No note"),
    ],
)
def test_a_name_that_misses_says_what_there_is(make, name, said):
    with pytest.raises(CragError) as raised:
        make({"kiln.md": KILN, "a/twin.md": "", "b/twin.md": ""}).show(name)
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("[[Node.js]]", "Node.js.md"),
        ("[[Caf\u00e9]]", "Cafe\u0301.md"),
        ("[[KILN.md]]", "Kiln.md"),
        ("[x](Kiln.md)", "a/Kiln.md"),
        ("[x](../Kiln.md)", "Kiln.md"),
        ("[[twin]]", "a/twin.md"),
        ("[[deep/twin]]", "b/deep/twin.md"),
        ("[[Oven]]", "Kiln.md"),
        ("[[term/page]]", "term___page.md"),
    ],
)
def test_links_resolve_both_ways(make, link, target):
    others = ["Node.js.md", "Cafe\u0301.md", "a/Kiln.md", "a/twin.md", "b/deep/twin.md", "term___page.md"]
    vault = make({"a/from.md": link, "Kiln.md": KILN} | dict.fromkeys(others, ""))
    assert [out.path for out in vault.links("from").outgoing] == [target]
    assert [back.path for back in vault.links(target).incoming] == ["a/from.md"]


def test_a_link_resolves_when_its_note_appears(make, write):
    vault = make({"a.md": "[[Later]]"})
    assert [link.target for link in vault.links("a").broken] == ["Later"]
    write({"Later.md": ""})
    assert [link.path for link in vault.links("Later").incoming] == ["a.md"]


def test_a_vault_that_puts_labels_first_is_recognised(make, write):
    vault = make({"a.md": "[[the oven|kiln]]", "kiln.md": ""})
    assert vault.links("kiln").incoming == []
    write({"b.md": "[[see here|dendron://site/kiln#care]] " * 5})
    assert [link.path for link in vault.links("kiln").incoming] == ["a.md", "b.md"]
    assert make(config="notes.link_order = 'target-first'").links("kiln").incoming == []


def test_check_finds_what_wants_mending(make):
    files = {
        "a.md": "[[Gone]]\n![[plan.png]] [[twin]]\n![](img/lost.png)",
        "bad.md": "---\na: b: c\n---\n",
        "Kiln (Conflicted copy pc 203104021200).md": "",
        "Kiln.sync-conflict-20310402-120000-ABCDEFG.md": "",
        "Templates/t.md": "---\nx: {{date}} y\n---\n[[Example]]",
    }
    problems = make(files | dict.fromkeys(["img/plan.png", "x/twin.md", "y/twin.md"], "")).check().problems
    assert [(p.path[:4], p.line, p.kind) for p in problems] == [
        ("Kiln", 0, "conflict"),
        ("Kiln", 0, "conflict"),
        ("a.md", 1, "broken_link"),
        ("a.md", 2, "ambiguous_link"),
        ("a.md", 3, "missing_file"),
        ("bad.", 2, "header"),
    ]


def test_map(make):
    found = make({"w/_index.md": "Our work.", "w/n10.md": "Ten.", "w/n9.md": "Nine.", "w/sub/x.md": ""}).map("w")
    assert (found.summary, found.total) == ("Our work.", 3)
    assert [(note.path, note.summary) for note in found.notes] == [("w/n9.md", "Nine."), ("w/n10.md", "Ten.")]
    assert [(sub.path, sub.notes) for sub in found.folders] == [("w/sub", 1)]


def test_check_finds_missing_headings_and_ambiguous_dates(make):
    links = "[[Kiln#care]] [[Kiln#Care#Shelves]] [[Kiln#^a1]] [x](kiln.md#cost)\n[[Kiln#Price]]\n[[Kiln#^zz]]"
    problems = make({"kiln.md": KILN, "a.md": links, "b.md": "---\ndate: 01/02/2026\n---\n"}).check().problems
    assert [(p.line, p.kind) for p in problems] == [(2, "broken_anchor"), (3, "broken_anchor"), (2, "date")]
