"""History, undo, the trash, and writes that fail half-way."""

import errno
import os
import subprocess
import sys

import pytest

from crag_cli import CragError


def notes_in(root):
    return {
        str(path.relative_to(root)): path.read_bytes()
        for path in root.rglob("*")
        if path.is_file() and ".crag/" not in str(path)
    }


def test_undo_goes_back_step_by_step_and_can_be_undone(make, root):
    vault = make({"a.md": "one", "b.md": "[[a]]"})
    states = [notes_in(root)]
    for step in (
        lambda: vault.set("a", "k", "v"),
        lambda: vault.move("a", "c"),
        lambda: vault.new("d"),
        lambda: vault.remove("c"),
    ):
        step()
        states.append(notes_in(root))
    assert [change.action for change in vault.history("c").changes] == ["remove", "move", "set"]
    for state in reversed(states[:-1]):
        last = vault.undo()
        assert notes_in(root) == state
    with pytest.raises(CragError, match="nothing to undo"):
        vault.undo()
    vault.undo(last.change_id)
    assert notes_in(root) == states[1]
    assert vault.undo().summary.startswith("undid change 1")


def test_undo_refuses_when_a_note_has_changed_since(make, root, write):
    vault = make({"a.md": "one", "b.md": "[[a]]"})
    vault.move("a", "c")
    write({"b.md": "[[c]] and more"})
    with pytest.raises(CragError, match=r"b\.md has changed since change 1"):
        vault.undo()
    assert (root / "c.md").exists()


def test_rm_keeps_the_note_in_the_trash(make, root, found):
    vault = make({"a.md": "kiln", "b.md": "[[a]]"})
    assert vault.remove("a").warnings == ["Links to it break in b.md."]
    assert [path.read_text() for path in (root / ".crag/trash").rglob("*.md")] == ["kiln"]
    assert found(vault, "kiln") == []


@pytest.mark.parametrize("trashed", [False, True])
def test_a_purge_leaves_no_trace_of_the_text(make, root, trashed):
    vault = make({"a.md": "Code: zanzibar", "b.md": "other"})
    vault.index()
    vault.merge("a", "Code: zanzibar two")
    make(actor="bot").set("a", "k", "zanzibar")
    vault.move("a", "c")
    if trashed:
        vault.remove("c")
    vault.remove("c", purge=True)
    assert [path for path in root.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()] == []
    assert vault.verify_audit().ok
    with pytest.raises(CragError, match="purged"):
        vault.undo()


@pytest.mark.parametrize("failing", [1, 2, 3])
def test_a_full_disk_leaves_every_note_as_it_was(make, root, monkeypatch, failing):
    vault = make({"a.md": "[me](a.md)", "b.md": "[[a]]", "c.md": "[[a]]"})
    before, calls = notes_in(root), []

    def fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(CragError, match="Free some disk space"):
        vault.move("a", "d")
    assert (notes_in(root), vault.history().changes) == (before, [])


KILLED_MOVE = """
import os, sys
from crag_cli import Vault
calls, fsync = [], os.fsync
os.fsync = lambda descriptor: os._exit(9) if len(calls) == int(sys.argv[1]) else calls.append(fsync(descriptor))
Vault.open(".").move("a", "d")
"""


@pytest.mark.parametrize("step", [0, 1, 2])
@pytest.mark.parametrize("then", ["undo", "move"])
def test_a_killed_move_is_finished_or_undone(make, root, step, then):
    vault = make({"a.md": "[me](a.md)", "b.md": "[[a]]", "c.md": "[[a]]"})
    before = notes_in(root)
    assert subprocess.run([sys.executable, "-c", KILLED_MOVE, str(step)], cwd=root).returncode == 9
    assert "was interrupted" in vault.status().warnings[-1]
    if then == "undo":
        vault.undo()
        assert notes_in(root) == before
    else:
        assert vault.move("a", "d").status == "written"
        assert notes_in(root) == {"d.md": b"[me](d.md)", "b.md": b"[[d]]", "c.md": b"[[d]]"}
    assert vault.verify_audit().ok


def test_eight_processes_merging_into_one_note_lose_no_change(make, root):
    vault = make({"a.md": "# A\n"})
    script = (
        "import sys, crag_cli\nfor n in 'abcde': crag_cli.Vault.open('.').merge('a', f'Key {sys.argv[1]}{n}: value')"
    )
    running = [subprocess.Popen([sys.executable, "-c", script, str(n)], cwd=root) for n in range(8)]
    assert [process.wait() for process in running] == [0] * 8
    body, _, log = (root / "a.md").read_text().partition("## Progress Log")
    assert body.count(": value") == log.count("Added") == len(vault.history(limit=99).changes) == 40
    assert vault.audit(action="outside").entries == []
    assert vault.verify_audit().ok


def test_a_damaged_memory_stops_writes_but_not_search(make, root, write, found):
    with make({"a.md": "kiln"}) as vault:
        vault.set("a", "k", "v")
    write({".crag/memory.db": b"damaged" * 999, "b.md": "clay"})
    vault = make()
    assert found(vault, "clay") == ["b.md"]
    with pytest.raises(CragError, match=r"memory\.db.* is damaged"):
        vault.set("a", "k", "w")
    assert (root / ".crag/memory.db").read_bytes() == b"damaged" * 999


@pytest.mark.parametrize("moment", ["fsync", "replace"])
def test_a_save_in_the_middle_of_a_write_wins(make, root, monkeypatch, moment):
    vault, step = make({"a.md": "kiln\n"}), getattr(os, moment)

    def save_first(*arguments):
        monkeypatch.setattr(os, moment, step)
        with (root / "a.md").open("a") as note:
            note.write("typed\n")
        return step(*arguments)

    vault.index()
    monkeypatch.setattr(os, moment, save_first)
    with pytest.raises(CragError, match="has changed"):
        vault.set("a", "k", "v")
    assert (root / "a.md").read_text() == "kiln\ntyped\n"
