import pytest

from crag_cli import CragError


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Kiln]] ![[kiln#Care|oven]] [[Kiln.md#^a1]]", "[[Big oven]] ![[Big oven#Care|oven]] [[Big oven.md#^a1]]"),
        ("| [[Kiln\\|oven]] |\n|---|", "| [[Big oven\\|oven]] |\n|---|"),
        ("[[studio/Kiln]] [[../studio/Kiln]]", "[[shed/x/Big oven]] [[../shed/x/Big oven]]"),
        ('[t](../studio/Kiln.md#Care "title")', '[t](../shed/x/Big%20oven.md#Care "title")'),
        ("[t](<../studio/Kiln.md>) [t](/studio/Kiln.md)", "[t](<../shed/x/Big oven.md>) [t](/shed/x/Big%20oven.md)"),
        ('<a href="../studio/Kiln.md">t</a>', '<a href="../shed/x/Big%20oven.md">t</a>'),
        ("[[Kiln]]\n\n[Kiln]: ../studio/Kiln.md", "[[Big oven]]\n\n[Big oven]: ../shed/x/Big%20oven.md"),
        ('---\nup: "[[Kiln]]"\n---\n%% [[Kiln]] %%', '---\nup: "[[Big oven]]"\n---\n%% [[Big oven]] %%'),
        ("`[[Kiln]]`\n\n```\n[[Kiln]]\n```\n\nKiln [[Furnace]] [[Kilns]]", None),
    ],
)
def test_links_to_a_moved_note_follow_it(make, root, before, after):
    vault = make({"studio/Kiln.md": "---\naliases: [Furnace]\n---\n# Kiln", "notes/a.md": before})
    vault.move("Kiln", "shed/x/Big oven")
    assert (root / "notes/a.md").read_text() == (after or before)
    vault.undo()
    assert (root / "notes/a.md").read_text() == before
    assert (root / "studio/Kiln.md").exists()
    assert not (root / "shed/x/Big oven.md").exists()


def test_links_out_of_a_moved_note_still_lead_where_they_did(make, root):
    text = "[[Kiln]] [x](../Kiln.md) ![](img/a%20b.png) [me](b.md#top) [[twin]] [w](https://x.org/a)"
    vault = make({"a/b.md": text, "Kiln.md": "", "a/img/a b.png": "", "a/twin.md": "", "z/twin.md": ""})
    vault.move("a/b", "a/c/")
    after = "[[Kiln]] [x](../../Kiln.md) ![](../img/a%20b.png) [me](b.md#top) [[a/twin]] [w](https://x.org/a)"
    assert (root / "a/c/b.md").read_text() == after


def test_a_link_that_the_move_would_make_ambiguous_gets_its_folder(make, root):
    make({"x/Kiln.md": "", "y/Oven.md": "", "a.md": "[[Kiln]] [[Oven]]"}).move("Oven", "y/Kiln")
    assert (root / "a.md").read_text() == "[[x/Kiln]] [[y/Kiln]]"


def test_a_label_first_vault_keeps_its_labels(make, root):
    make({"kiln.md": "", "a.md": "[[kiln|dendron://v/kiln#care]] " + "[[x|kiln]] " * 6}).move("kiln", "oven")
    assert (root / "a.md").read_text() == "[[kiln|dendron://v/oven#care]] " + "[[x|oven]] " * 6


def test_a_listings_own_words_follow_too(make, root):
    vault = make({"_index.md": "See [[Kiln]].", "Kiln.md": ""})
    vault.index()
    vault.move("Kiln", "Oven")
    text = (root / "_index.md").read_text()
    assert text.startswith("See [[Oven]].")
    assert "(Oven.md)" in text
    vault.undo()
    assert "Oven" not in (root / "_index.md").read_text()


@pytest.mark.parametrize(
    ("to", "said"), [("b", "exists"), ("../out", "outside"), (".crag/x", "ignores"), ("a#b", "wikilink")]
)
def test_a_move_that_cannot_be_done_changes_nothing(make, root, to, said):
    with pytest.raises(CragError, match=said):
        make({"a.md": "one", "b.md": "[[a]]"}).move("a", to)
    assert ((root / "a.md").read_text(), (root / "b.md").read_text()) == ("one", "[[a]]")


def test_a_move_out_of_life_is_restamped_with_a_warning(make):
    vault = make({"life/home/a.md": "---\nhemisphere: life\n---\n"}, "writing.stamp = true")
    assert "leaves the life hemisphere" in vault.move("a", "work/projects/").warnings[0]
    assert vault.show("a").fields.items() >= {"hemisphere": "work", "category": "projects"}.items()
