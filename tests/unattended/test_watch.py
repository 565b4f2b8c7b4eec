import os
import shutil
import signal
import subprocess
import time
from threading import Event, Thread

import pytest

from crag_cli import CragError
from crag_cli.indexing import hints
from crag_cli.unattended import watch

STEPS = "Fence the primary first. Promote the standby with care, point the pool there, place one test order, tell all."


@pytest.fixture
def watching(make, until):
    """Start a watcher in a thread. Gives what it has told so far, as (kind, path, detail)."""
    stop, threads = Event(), []

    def watching(files=None, config=""):
        told = []
        vault = make(files, f"watch.debounce_seconds = 0.05\n{config}")
        threads.append(Thread(target=vault.watch, args=[lambda h: told.append((h.kind, h.path, h.detail)), stop]))
        threads[-1].start()
        until(lambda: told)
        return told

    yield watching
    stop.set()
    for thread in threads:
        thread.join()


@pytest.fixture
def heard(until):
    return lambda told, kind, path=None: until(
        lambda: [d or "-" for k, p, d in told if k == kind and path in (p, None)]
    )


def test_an_atomic_save_is_listed_and_embedded_in_one_pass(watching, heard, root, write, embedder, monkeypatch, until):
    told = watching({"x/a.md": "kiln"})
    passes, catch_up = [], watch.catch_up
    monkeypatch.setattr(watch, "catch_up", lambda space: passes.append(1) or catch_up(space))
    write({"x/.b.md.swp": "# Marzipan\n\nSweet."})
    (root / "x/.b.md.swp").replace(root / "x/b.md")
    heard(told, "added", "x/b.md")
    assert "Marzipan" in (root / "x/_index.md").read_text()
    until(lambda: "Sweet." in str(embedder.seen))
    (root / "x/b.md").read_text()
    write({".git/x.md": "", "node_modules/y.md": "", "z.png": ""})
    time.sleep(0.6)
    assert (len(passes), len(told)) == (1, 2)


def test_folder_moves_in_within_and_out(watching, heard, root, tmp_path):
    told = watching({"x/a.md": "kiln"})
    (root / "x").rename(root / "y")
    assert heard(told, "moved", "y/a.md") == ["from x/a.md"]
    (root / "y").rename(tmp_path / "y")
    heard(told, "removed", "y/a.md")
    assert "y/" not in (root / "_index.md").read_text()
    (tmp_path / "y").rename(root / "z")
    heard(told, "added", "z/a.md")
    (root / "z/a.md").write_text("clay")
    heard(told, "changed", "z/a.md")


def test_a_lost_event_is_made_up_for_and_status_shows_the_scan(watching, heard, write, make, monkeypatch):
    monkeypatch.setattr(hints.Hints, "dispatch", lambda *_: None)
    told = watching(config="watch.rescan_seconds = 0.2")
    write({"a.md": "kiln"})
    heard(told, "added", "a.md")
    assert make().status().watcher.pid == os.getpid()


STAMPING = "writing.stamp = true\nwatch.quiet_seconds = 0.4\n"


def test_a_saved_note_is_stamped_once_even_if_a_search_saw_it_first(watching, heard, write, root, make):
    told = watching(config=STAMPING)
    write({"work/a.md": "kiln\r\n"})
    make().search("kiln")
    heard(told, "stamped", "work/a.md")
    text = (root / "work/a.md").read_bytes()
    assert b"hemisphere: work\r\n" in text and b"created_by: owner" in text and text.endswith(b"kiln\r\n")
    with pytest.raises(CragError, match="nothing to undo"):
        make().undo()
    make().undo(1)
    time.sleep(1)
    assert (root / "work/a.md").read_bytes() == b"kiln\r\n"


def test_bulk_changes_checkouts_and_old_copies_are_not_stamped(watching, heard, write, root, tmp_path):
    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@t", *arguments], cwd=root, check=True, capture_output=True
        )

    write({"a.md": "first"})
    git("init")
    git("add", "a.md")
    git("commit", "-m", "first")
    told = watching({"a.md": "second"}, STAMPING)
    git("checkout", "--", "a.md")
    (tmp_path / "old.md").write_text("old")
    os.utime(tmp_path / "old.md", (1e9, 1e9))
    shutil.copy2(tmp_path / "old.md", root)
    heard(told, "changed", "a.md")
    time.sleep(1)
    write({f"{n}.md": "bulk" for n in range(8)})
    heard(told, "added", "7.md")
    time.sleep(1)
    write({"mine.md": "typed"})
    heard(told, "stamped")
    assert [path for kind, path, _ in told if kind == "stamped"] == ["mine.md"]


def test_it_warns_of_what_was_saved_without_a_sleep(watching, heard, write, until):
    told = watching({"a.md": STEPS, "Ila.md": "Ila lives in Oslo."})
    time.sleep(0.3)
    write({"b.md": STEPS, "c.md": "Ila lives in Rome.", "d.md": "---\na: b: c\n---\n"})
    assert "also in" in heard(told, "warning", "b.md")[0]
    assert heard(told, "warning", "c.md") == ["Contradiction: c.md:1 has Ila lives in Rome, and Ila.md:1 has Oslo."]
    assert "YAML" in heard(told, "warning", "d.md")[0]


def test_it_sleeps_when_idle(watching, heard, make):
    told = watching({"a.md": "Ila lives in Oslo."}, "watch.idle_minutes = 0.002")
    heard(told, "slept")
    assert make().graph_about("Ila").facts


def test_it_outlives_errors_bad_settings_and_a_deleted_catalog(
    watching, heard, write, root, monkeypatch, make, found, until
):
    told = watching({"a.md": "kiln"})
    monkeypatch.setattr(watch, "cautions", lambda space, path: [][0] if path == "bad.md" else [])
    write({"bad.md": "x", "binary.md": b"\x89PNG\0\0\0\1"})
    assert "IndexError" in str(heard(told, "warning"))
    write({".crag/config.toml": "nonsense"})
    until(lambda: "TOML" in str(told))
    (root / ".crag/index.db").unlink()
    assert found(make(config=""), "kiln") == ["a.md"]
    write({"b.md": "clay"})
    heard(told, "added", "b.md")
    assert found(make(), "clay") == ["b.md"]


def test_a_second_watcher_is_refused_by_name(watching, make):
    watching()
    with pytest.raises(CragError, match=f"Process {os.getpid()} on"):
        make().watch(print, Event())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_the_command_prints_a_line_for_a_change_and_exits_cleanly(command, root, write, number):
    with subprocess.Popen(
        [command, "watch"], cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as watcher:
        try:
            assert "ready" in watcher.stdout.readline()
            write({"a.md": "kiln"})
            assert watcher.stdout.readline().split()[1:] == ["added", "a.md"]
        finally:
            watcher.send_signal(number)
        assert (watcher.wait(60), watcher.stderr.read()) == (0, "")
    assert not (root / ".crag/watch.json").exists()


def test_a_note_that_a_program_still_writes_to_is_stamped_only_afterwards(watching, heard, root):
    told = watching(config=STAMPING)
    with (root / "log.md").open("a") as log:
        print("one", file=log, flush=True)
        heard(told, "added", "log.md")
        time.sleep(1)
        print("two", file=log)
    heard(told, "stamped", "log.md")
    assert (root / "log.md").read_text().endswith("one\ntwo\n")


def test_it_ends_when_its_vault_is_gone(make, root):
    with pytest.raises(CragError, match="is not a folder"):
        make().watch(lambda happening: happening.kind == "ready" and root.rename(root.with_name("moved")), Event())
    assert not root.exists()
