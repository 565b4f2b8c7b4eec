import pytest

from crag_cli import CragError, Vault


def test_an_empty_folder_is_scaffolded(crag, tmp_path):
    assert crag("init", tmp_path / "new", "--json").json["outcome"] == "created"
    assert {path.name for path in (tmp_path / "new").iterdir()} == {
        ".crag",
        "_index.md",
        "work",
        "life",
        "coding",
        "kernel",
    }
    assert (tmp_path / "new/kernel/templates/person.md").exists()
    assert crag("check", "--strict", "--vault", tmp_path / "new").code == 0


def test_a_folder_with_notes_gets_nothing_but_dot_crag(tmp_path):
    (tmp_path / "a.md").write_text("kiln")
    assert Vault.init(tmp_path).outcome == "adopted"
    assert {path.name for path in tmp_path.iterdir()} == {".crag", "a.md"}
    (tmp_path / ".crag/config.toml").write_text("# mine")
    assert Vault.init(tmp_path).outcome == "existing"
    assert (tmp_path / ".crag/config.toml").read_text() == "# mine"


def test_examples_never_mix_with_real_notes(tmp_path):
    (tmp_path / "a.md").write_text("kiln")
    with pytest.raises(CragError, match="has files"):
        Vault.init(tmp_path, example=True)
    assert [path.name for path in tmp_path.iterdir()] == ["a.md"]


def test_the_example_vault_is_sound_and_ready(crag, root):
    crag("init", "--example")
    status = crag("status", "--json").json
    assert status["notes"] > 25
    assert status["pending"] == 0
    assert crag("check", "--json").json["problems"] == []


def test_a_vault_inside_another_is_warned_of(crag, root, write):
    write({"work/a.md": "kiln"})
    assert f"inside the vault {root}," in crag("init", "work").err
