import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from crag_cli import CragError, Vault
from crag_cli.indexing import sync

NOTE = "---\ntags: [clay]\n---\n# Café\n\nThe glaze is “ready”.\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_files_as_people_save_them(make, root, codec, newline):
    data = NOTE.replace("\n", newline).encode(codec)
    vault = make({"a.MD": data})
    report = vault.index()
    (hit,) = vault.search("glaze", tags=["clay"]).hits
    assert (hit.title, hit.line, hit.snippet) == ("Café", 6, "The glaze is “ready”.")
    assert [p.kind for p in report.problems] == (["encoding"] if codec in ("cp1252", "utf-16-be") else [])
    assert (root / "a.MD").read_bytes() == data


def test_one_bad_byte_does_not_garble_the_rest(make, found):
    assert found(make({"a.md": "Глина и глазурь ".encode() + b"\xff"}), "глина") == ["a.md"]


def test_every_name_is_its_own_note(make, found):
    names = ["wet_clay.md", "wet-clay.md", "wet clay.md", "🌱.md", "+.md", "Глина.md", "a'b\"%.md", "x.md/y.md", "..md"]
    vault = make(dict.fromkeys(names, "kiln"))
    assert sorted(found(vault, "kiln")) == sorted(names)
    assert [found(vault, query)[0] for query in ("🌱", "+", "глина")] == ["🌱.md", "+.md", "Глина.md"]


def test_a_broken_header_is_named_and_searchable(make, found):
    vault = make({"a.md": "---\ntitle: Kiln: first firing\nglaze: tenmoku\n---\nCone six.\n"})
    assert [str(p)[:38] for p in vault.index().problems] == ["a.md:2: the header is not valid YAML ("]
    assert found(vault, "cone") == found(vault, "tenmoku") == ["a.md"]


def test_a_search_sees_edits_and_deletions_at_once(make, write, root, found):
    vault = make({"a.md": "kiln", "b.md": "kiln"})
    vault.index()
    before = (root / "a.md").stat()
    write({"a.md": "clay"})
    os.utime(root / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (root / "b.md").unlink()
    assert (found(vault, "kiln"), found(vault, "clay")) == ([], ["a.md"])


def test_moved_and_untouched_chunks_are_not_embedded_again(make, embedder, root, write):
    text = "# Kiln\n\n## Care\n\nSweep it.\n\n## Firing\n\nCone six.\n"
    vault = make({"a.md": text, "b.md": "No title here."})
    vault.index()
    embedder.seen.clear()
    (root / "sub").mkdir()
    (root / "a.md").rename(root / "sub/renamed.md")
    (root / "b.md").rename(root / "sub/b.md")
    assert vault.index().embedded == vault.index(rebuild=True).embedded == 0
    write({"sub/renamed.md": text.replace("six", "ten")})
    vault.index()
    assert embedder.seen == ["Kiln > Firing\nCone ten."]


def test_an_unreadable_file_is_named_and_keeps_its_rows(make, write, monkeypatch, found):
    vault = make({"a.md": "kiln", "b.md": "kiln"})
    vault.index()
    write({"a.md": "clay", "b.md": "clay"})
    read = Path.read_bytes

    def placeholder(path):
        if path.name == "b.md":
            raise OSError(5, "Input/output error")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", placeholder)
    assert [(p.path, "input/output error" in p.message) for p in vault.index().problems] == [("b.md", True)]
    assert (found(vault, "kiln"), found(vault, "clay")) == (["b.md"], ["a.md"])
    assert "b.md" in vault.search("kiln").warnings[0]


@pytest.mark.parametrize("locked", ["sub", ""])
def test_a_folder_that_cannot_be_listed_loses_nothing(make, root, monkeypatch, locked):
    vault = make({"a.md": "kiln", "sub/deep/b.md": "kiln"})
    vault.index()
    scandir = os.scandir

    def refuse(path):
        if Path(path) == root / locked:
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patched:
        patched.setattr(os, "scandir", refuse)
        if locked:
            assert [p.path for p in vault.index().problems] == ["sub"]
        else:
            with pytest.raises(CragError, match="permission denied"):
                vault.index()
    report = vault.index()
    assert (report.notes, report.added) == (2, 0)


def test_what_is_not_a_readable_note_is_named_and_skipped(make, root, tmp_path):
    vault = make(
        {"a.md": "kiln", "photo.md": bytes(range(16)) * 99, "big.md": "x " * 600_000}, "notes.max_megabytes = 1"
    )
    (tmp_path / "outside.md").write_text("kiln")
    (root / "out.md").symlink_to(tmp_path / "outside.md")
    (root / "twin.md").symlink_to(root / "a.md")
    (root / "loop").symlink_to(root)
    os.mkfifo(root / "pipe.md")
    report = vault.index()
    assert report.notes == 1
    assert {p.path: p.kind for p in report.problems} == {
        "photo.md": "unreadable",
        "big.md": "too_large",
        "out.md": "symlink",
    }


def test_drawing_data_is_skipped_and_reported(make, embedder, found):
    vault = make({"plan.excalidraw.md": "Studio plan\n\n" + "QUJD9x/+" * 250_000 + "\n\nShelves here\n"})
    assert [(p.kind, p.line) for p in vault.index().problems] == [("blob", 3)]
    assert sum(map(len, embedder.seen)) < 100
    assert vault.search("shelves").hits[0].line == 5


def test_ignore_rules_are_relative_to_the_vault(tmp_path, embedder, found):
    root = tmp_path / ".notes/tmp"
    for path in ["a.md", "tmp/b.md", "x/tmp/c.md", ".trash/d.md", "._a.md", "x/e.draft.md", "old/f.md", "x/old/g.md"]:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("kiln")
    Vault.init(root)
    (root / ".crag/config.toml").write_text("notes.ignore = ['tmp/', '*.draft.md', '/old']")
    with Vault.open(root) as vault:
        assert sorted(found(vault, "kiln")) == ["a.md", "x/old/g.md"]


@pytest.mark.parametrize("step", ["Reading notes", "Embedding"])
def test_an_interrupted_index_goes_on_where_it_stopped(make, root, embedder, monkeypatch, step):
    monkeypatch.setattr(sync, "_BATCH_FILES", 50)
    vault = make({f"{n}.md": f"# Note {n}\n\nSee [[{n + 1}]]." for n in range(200)})

    def stop(now, done, total):
        if now == step and done >= 100:
            raise KeyboardInterrupt

    with Vault.open(root, progress=stop) as first, pytest.raises(KeyboardInterrupt):
        first.index()
    assert vault.index().added == (100 if step == "Reading notes" else 0)
    assert len(embedder.seen) == 200
    assert [link.path for link in vault.links("5").incoming] == ["4.md"]


def test_a_changed_model_is_noticed_and_keyword_search_serves_meanwhile(make, embedder):
    vault = make({"a.md": "kiln"})
    vault.index()
    embedder.fingerprint = "another of the same size"
    result = vault.search("kiln")
    assert (result.mode, len(result.hits)) == ("keyword", 1)
    assert "crag index" in result.warnings[0]
    assert vault.index().embedded == 2
    assert vault.search("kiln").mode == "hybrid"


def test_a_changed_setting_applies_to_unchanged_notes(make):
    assert make({"Diary/2026/a.md": "kiln"}).show("a").hemisphere is None
    shown = make(config="hemispheres.diary = 'life'").show("a")
    assert (shown.hemisphere, shown.category) == ("life", "2026")


def test_a_corrupt_catalog_is_made_anew(make, root, found):
    with make({"a.md": "kiln"}) as vault:
        vault.index()
    (root / ".crag/index.db").write_bytes(b"not a database" * 500)
    assert found(make(), "kiln") == ["a.md"]


def test_a_newer_format_is_refused_by_name(make, root):
    db = sqlite3.connect(root / ".crag/index.db")
    db.execute("PRAGMA user_version = 99")
    db.close()
    with pytest.raises(CragError, match=r"index\.db has format 99"):
        make().search("kiln")


def test_a_catalog_that_cannot_be_written_still_answers_freshly(make, write, monkeypatch, found):
    with make({"a.md": "kiln"}) as vault:
        vault.index()
    write({"b.md": "kiln"})
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert sorted(found(make(), "kiln")) == ["a.md", "b.md"]


def test_processes_that_open_a_new_vault_together_all_succeed(make, root, command):
    vault = make({f"f{n % 5}/{n}.md": f"kiln [[{n + 1}]]" for n in range(200)})
    jobs = [["index", "--no-embed"], ["search", "--mode", "keyword", "kiln"]] * 3
    running = [subprocess.Popen([command, *job], cwd=root, stdout=subprocess.DEVNULL) for job in jobs]
    assert [process.wait() for process in running] == [0] * 6
    assert (vault.status().notes, len(vault.check().problems)) == (200, 1)


def test_a_rebuild_never_leaves_a_note_out_and_drops_stray_rows(make, root, monkeypatch):
    make({"a.md": "kiln"}, "listings.enabled = false").index()
    paths = "SELECT path FROM notes"
    with closing(sqlite3.connect(root / ".crag/index.db", isolation_level=None)) as db:
        db.execute("INSERT INTO vocabulary VALUES ('stray', 3)")
        db.execute("INSERT INTO fulltext (rowid, body) VALUES (1 << 40, 'stray')")
        meanwhile, read = [], sync._read
        monkeypatch.setattr(sync, "_read", lambda *given: meanwhile.extend(db.execute(paths)) or read(*given))
        assert make().index(rebuild=True).added == 1 and ("a.md",) in meanwhile
        assert db.execute("SELECT * FROM vocabulary").fetchall() == [("kiln", 1)]
        assert db.execute("SELECT * FROM fulltext('stray')").fetchall() == []


def test_a_note_that_another_process_stores_after_the_scan_stays(make, monkeypatch):
    vault, other, scan = make({"a.md": "kiln"}), make(), sync.scan

    def overtaken(*arguments):
        monkeypatch.setattr(sync, "scan", scan)
        seen = scan(*arguments)
        other.move("a", "b.md")
        return seen

    monkeypatch.setattr(sync, "scan", overtaken)
    assert [hit.path for hit in vault.search("kiln").hits] == ["b.md"]
