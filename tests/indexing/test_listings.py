import pytest

from crag_cli.notes.markers import BEGIN, END


def test_a_listing_shows_notes_and_subfolders(make, root):
    note = "---\ntitle: Kiln\nsummary: The big one\nstatus: active\ntags: [a, b]\n---\n"
    make({"big kiln.md": note, "sub/x.md": "", "sub/deep/y.md": "", "images/a.png": ""}).index()
    text = (root / "_index.md").read_text()
    assert "| Kiln | [big kiln.md](big%20kiln.md) | The big one | active | a, b |" in text
    assert "| [sub/](sub/_index.md) | 2 |" in text
    assert not (root / "images/_index.md").exists()


def test_an_unchanged_listing_is_not_rewritten(make, root, write):
    vault = make({"a/x.md": "Kiln.", "b/y.md": "Clay."})
    assert vault.index().listings_written == 3
    before = (root / "a/_index.md").stat()
    write({"a/x.md": "Kiln.\n\nMore.", "b/y.md": "Glaze."})
    assert vault.index().listings_written == 1
    assert (root / "a/_index.md").stat().st_ino == before.st_ino


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_what_a_person_wrote_stays_and_only_that_is_searched(make, root, write, found, codec):
    vault = make({"_index.md": "# Café\r\n\r\nOur pottery".encode(codec), "kiln.md": "图 Firing."})
    vault.index()
    write({"_index.md": ((root / "_index.md").read_bytes().decode(codec) + "Afterword").encode(codec), "clay.md": ""})
    vault.index()
    text = (root / "_index.md").read_bytes().decode(codec)
    assert text.startswith(f"# Café\r\n\r\nOur pottery\r\n\r\n{BEGIN}\r\n")
    assert text.endswith(f"{END}\r\nAfterword")
    assert "clay.md" in text
    assert (found(vault, "pottery"), found(vault, "firing")) == (["_index.md"], ["kiln.md"])


@pytest.mark.parametrize("text", [f"{BEGIN}\nmine", f"{END}\nmine\n{BEGIN}", f"{BEGIN}\n{END}\nmine\n{BEGIN}\n{END}"])
def test_damaged_markers_leave_the_file_alone(make, root, found, text):
    vault = make({"_index.md": text, "a.md": ""})
    assert [p.kind for p in vault.index().problems] == ["listing"]
    assert (root / "_index.md").read_text() == text


def test_a_notes_text_stays_text(make, root):
    vault = make({"a|b.md": f'---\ntitle: "x | [[y]]\\n{END}\\n"\nsummary: "#tag <b"\n---\n'})
    vault.index()
    row = (root / "_index.md").read_text().splitlines()[4]
    assert row.startswith(r"| x \| \[\[y\]\] &lt;!-- crag:index:end --> | [a\|b.md](a%7Cb.md) | \#tag &lt;b |")
    assert vault.index().listings_written == 0


def test_listings_follow_a_move_at_the_next_read(make, root):
    vault = make({"a/x.md": "", "a/y.md": "", "b/z.md": "", "c/w.md": ""})
    vault.index()
    (root / "a/x.md").rename(root / "b/x.md")
    (root / "c/w.md").unlink()
    vault.search("anything")
    assert "x.md" not in (root / "a/_index.md").read_text()
    assert "x.md" in (root / "b/_index.md").read_text()
    assert not (root / "c/_index.md").exists()


def test_no_listing_appears_before_an_index_or_when_they_are_off(make, root):
    make({"a.md": "kiln"}).search("kiln")
    make(config="listings.enabled = false").index()
    assert not (root / "_index.md").exists()


def test_a_large_folder_gets_an_overview_and_its_main_notes(make, root):
    files = {f"{kind}-{n}.md": f"#{kind} [[glaze-77]]" for kind in ("kiln", "clay", "glaze") for n in range(100)}
    vault = make(files, "listings.max_rows = 10")
    vault.index(embed=False)
    text = (root / "_index.md").read_text()
    assert "300 notes are here" in text
    assert "**Names begin with:** clay (100), glaze (100), kiln (100)" in text
    assert "glaze-77.md" in text
    assert text.count(".md)") == 10
    assert (vault.map().omitted, len(vault.map(everything=True).notes)) == (290, 300)


def test_a_listing_holds_nothing_above_its_folders_trust_level(make, root):
    make({"work/pay.md": "---\ntrust_level: 3\n---\n", "work/a.md": "", "life/health/knee.md": ""}).index()
    assert "pay" not in (root / "work/_index.md").read_text()
    assert "| [life/](life/_index.md) | private |" in (root / "_index.md").read_text()
    assert "knee" in (root / "life/health/_index.md").read_text()
