import json
import os
import subprocess
import sys
import zipfile

import pytest

from crag_cli import CragError, Vault
from crag_cli.memory import copies

NOTES = {
    "a.md": b"\xef\xbb\xbfIla lives in Oslo.\r\n",
    "Глина/b.md": "clay",
    "x.png": b"\x89PNG",
    ".obsidian/app.json": "{}",
}


def test_a_restored_vault_has_its_history_undo_graph_and_audit(make, root, tmp_path):
    vault = make(NOTES, f"state_dir = '{tmp_path / 'state'}'")
    os.utime(root / "a.md", (1, 1))
    vault.sleep()
    vault.remove("b")
    made = vault.backup(root / "in-the-vault.zip")
    assert (made.notes, made.other_files, made.warnings) == (1, 1, [])
    assert "state_dir" in Vault.restore(made.file, tmp_path / "new").warnings[0]
    with Vault.open(tmp_path / "new") as restored:
        assert restored.verify_audit() == vault.verify_audit()
        assert restored.graph_about("Ila").facts[0].object == "Oslo"
        restored.undo()
    assert vault.history().changes[0].state == "done"
    assert all(
        (tmp_path / "new" / path).read_bytes() == (c if isinstance(c, bytes) else c.encode())
        for path, c in list(NOTES.items())[:3]
    )
    assert (tmp_path / "new/a.md").stat().st_mtime == 1
    with pytest.raises(CragError, match="exists"):
        vault.backup(root / "a.md", replace=True)


def test_a_backup_is_consistent_while_another_process_writes(make, root, tmp_path, until):
    vault = make({"a.md": "kiln"})
    loop = "from crag_cli import Vault\nv = Vault.open('.')\nfor n in range(10**6): v.set('a', 'n', str(n))"
    with subprocess.Popen([sys.executable, "-c", loop], cwd=root) as writer:
        try:
            until(lambda: vault.history().changes)
            vault.backup(tmp_path / "b.zip")
        finally:
            writer.kill()
    Vault.restore(tmp_path / "b.zip", tmp_path / "new")
    with Vault.open(tmp_path / "new") as restored:
        assert restored.undo().status == "written" and restored.verify_audit().ok


def rezipped(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in change(members).items():
            archive.writestr(name, data)


def listed(name):
    def change(members):
        manifest = json.loads(members[".crag/backup.json"])
        manifest["files"][name] = manifest["files"]["a.md"]
        return members | {name: members["a.md"], ".crag/backup.json": json.dumps(manifest)}

    return change


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (listed("../escaped.md"), "points outside"),
        (listed("x\\..\\..\\escaped.md"), "points outside"),
        (lambda members: members | {"a.md": "other"}, "not as it was"),
        (lambda members: members | {"extra.md": ""}, "added to it"),
        (lambda members: {"a.md": ""}, "didn't make it"),
        (lambda members: members | {".crag/backup.json": '{"format": 9}'}, "newer crag"),
    ],
)
def test_a_backup_that_is_not_right_is_refused_and_leaves_nothing(make, tmp_path, change, said):
    make(NOTES).backup(file := tmp_path / "b.zip")
    rezipped(file, change)
    with pytest.raises(CragError, match=said):
        Vault.restore(file, tmp_path / "new")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.zip", "vault"]


def test_the_commands(crag, write, tmp_path, root):
    write(NOTES)
    assert [crag("backup", tmp_path / "b.zip", *more).code for more in ([], [], ["--force"])] == [0, 1, 0]
    assert "not an empty folder" in crag("restore", tmp_path / "b.zip", root).err
    assert crag("restore", root / "a.md", tmp_path / "new").code == 1
    assert crag("restore", tmp_path / "b.zip", tmp_path / "new").code == 0


def in_the_middle(data):
    return data[:8192] + b"\xff" * (len(data) - 8192)


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 500, in_the_middle, lambda data: b""])
def test_recovery_goes_back_to_the_newest_sound_copy_and_says_what_was_lost(crag, write, root, damage):
    write({"a.md": "kiln"})
    crag("token", "create", "scribe")
    for number in range(5):
        crag("set", "a", "n", number)
        crag("sleep", "--stage", "slow-wave")
    newest, *older = copies.newest_first(root / ".crag")
    assert len(older) == 2
    for file in (newest, root / ".crag/memory.db"):
        file.write_bytes(broken := damage(file.read_bytes()))
    assert "a.md" in crag("search", "kiln").out
    for command in (["history"], ["sleep"], ["set", "a", "n", "x"]):
        assert "--stage recovery" in crag(*command).err
    assert (root / ".crag/memory.db").read_bytes() == broken
    said = crag("sleep", "--stage", "recovery").err
    assert older[0].name in said and "Lost:" in said and "revoked" in said
    assert [file.read_bytes() for file in root.glob(".crag/memory.damaged-*.db")] == [broken]
    assert len(crag("history", "--json").json["changes"]) == 4 and crag("audit", "--verify").code == 0
    assert "n: 4" in (root / "a.md").read_text() and "outside" in crag("audit").out


def test_without_a_copy_recovery_begins_anew_and_says_so(crag, write):
    write({"a.md": "kiln", ".crag/memory.db": "junk" * 500})
    assert "no sound copy" in crag("sleep", "--stage", "recovery").err
    assert crag("doctor").code == 0


def test_a_purge_reaches_the_copies(make, root):
    vault = make({"a.md": "Zanzibar lives in Oslo.", "b.md": "kiln"})
    vault.sleep("all")
    vault.remove("a", purge=True)
    assert [b"anzibar" in copy.read_bytes() for copy in copies.newest_first(root / ".crag")] == [False]
