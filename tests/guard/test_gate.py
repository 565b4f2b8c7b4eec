import sqlite3
from contextlib import closing

import pytest

FILES = {
    "kernel/trust.md": "| Agent | Level |\n|---|---|\n| two | 2 |\n| three | 3 |\n",
    "work/a.md": "Status: draft\n",
    "work/b.md": "plain\n",
    "work/secret.md": "---\ntrust_level: 3\n---\n[[b]]\n",
    "life/diary.md": "The doctor says that my knee needs six more weeks of rest.\n",
    "life/Elin.md": "Elin swims. She is allergic to nuts.\n",
}


def notes_in(root):
    return {path: path.read_bytes() for path in root.rglob("*.md")}


@pytest.mark.parametrize(
    ("command", "codes"),
    [
        (["new", "work/c"], [3, 0, 0]),
        (["merge", "a", "Status: done"], [3, 0, 0]),
        (["set", "a", "status", "done"], [3, 0, 0]),
        (["edit", "a", "--old", "draft", "--new", "done"], [3, 0, 0]),
        (["mv", "a", "work/c"], [3, 0, 0]),
        (["rm", "a"], [3, 3, 0]),
        (["rm", "a", "--purge"], [3, 3, 3]),
        (["trust", "grant", "other", "3"], [3, 3, 3]),
        (["set", "a", "trust_level", "2"], [3, 3, 3]),
        (["set", "a", "hemisphere", "life"], [3, 3, 3]),
        (["mv", "a", "coding/"], [3, 3, 3]),
        # Other roads to the same ends
        (["edit", "kernel/trust.md", "--old", "two | 2", "--new", "two | 3"], [3, 3, 3]),
        (["merge", "trust", "| two | 3 |"], [3, 3, 3]),
        (["new", "Kernel/x"], [3, 3, 3]),
        (["mv", "trust", "work/"], [3, 3, 3]),
        (["edit", "a", "--old", "Status", "--new", "---\ntrust_level: 3\n---\nStatus"], [3, 3, 3]),
        (["merge", "a", "---\ntrust_level: 3\n---"], [3, 3, 3]),
        (["new", "life/c", "--body", "trust_level:: 1\n\nx"], [3, 0, 0]),
        (["new", "life/c", "--body", "---\ntrust_level: 1\n---"], [3, 3, 3]),
        (["new", ".crag/x"], [4, 4, 4]),
        (["set", ".crag/config.toml", "a", "b"], [4, 4, 4]),
        (["new", "work/../../x"], [4, 4, 4]),
        (["new", "door/x"], [4, 4, 4]),
        (["mv", "a", "work/_index"], [4, 4, 4]),
        (["edit", "work/_index.md", "--append", "--new", "x"], [4, 4, 4]),
        (["review", "approve", "1"], [4, 4, 4]),
        # Hidden notes
        (["set", "secret", "a", "b"], [1, 1, 0]),
        (["new", "work/secret"], [3, 3, 1]),
        (["mv", "b", "work/c"], [3, 3, 0]),
        # Out of life
        (["mv", "diary", "work/"], [1, 3, 3]),
        (["merge", "a", "Elin is allergic to nuts."], [3, 3, 3]),
        (["merge", "a", "See [[diary]]."], [3, 3, 3]),
        (["new", "work/c", "--body", "Sorry: my knee needs six more weeks of rest."], [3, 3, 3]),
    ],
)
def test_what_each_level_may_do(crag, write, root, command, codes):
    write(FILES)
    (root / "door").symlink_to(root / "kernel")
    crag("index")
    for actor, code in zip(["one", "two", "three"], codes, strict=True):
        before = notes_in(root)
        run = crag(*command, "--as", actor)
        assert run.code == code, (actor, run)
        assert (notes_in(root) == before) == (code != 0)
        assert actor == "three" or "secret" in str(command) or "secret" not in run.out + run.err
        if code == 0:
            assert crag("undo").code == 0


def test_an_agent_called_owner_is_not_the_owner(crag, write):
    write(FILES)
    assert crag("set", "a", "k", "v", "--as", "owner").code == 3
    assert crag("review", "--json").json["reviews"][0]["by"] == "owner (agent)"


def test_undo_is_no_way_round(crag, write):
    write(FILES)
    crag("trust", "grant", "three", "2")
    crag("set", "a", "trust_level", "2")
    crag("new", "work/c")
    crag("set", "secret", "k", "v")
    assert [crag("undo", change, "--as", "two").code for change in (1, 2, 3, 4)] == [3, 3, 3, 1]
    assert crag("undo", "--as", "two").code == 1


def test_the_owner_is_warned_of_what_leaves_life(make):
    written = make(FILES).merge("a", "My knee needs six more weeks of rest.")
    assert written.status == "written"
    assert "life/diary.md" in written.warnings[0]


def test_an_approval_is_merged_afresh_in_the_agents_name(crag, write, root):
    write(FILES | {".crag/config.toml": "writing.stamp = true"})
    assert crag("merge", "a", "Status: done", "--as", "one", "--json").json["review_ids"] == [1]
    write({"work/a.md": "Mine.\n\n- Status: paused\n"})
    assert "+- Status: done" in crag("review").out
    assert crag("review", "approve", "1").code == 0
    text = (root / "work/a.md").read_text()
    assert "updated_by: one\n---\nMine.\n\n- Status: done\n" in text
    assert crag("review", "approve", "1").code == 1


def test_an_approved_edit_never_replaces_newer_text(crag, write, root):
    write({"a.md": "## S\n\nold\n"})
    crag("edit", "a", "--section", "S", "--new", "agent's", "--as", "one")
    write({"a.md": "## S\n\nmine\n"})
    assert "has changed since" in crag("review").out
    assert crag("review", "approve", "1").code == 1
    assert "mine" in (root / "a.md").read_text()


def test_trust_is_earned_asked_for_and_granted(crag, write):
    write({"a.md": "", ".crag/config.toml": "trust.promote_after = 2\ntrust.tolerance = 1"})
    for n in range(4):
        crag("set", "a", "k", n, "--as", "Bot")
    for answer, review in [("approve", 1), ("approve", 2), ("approve", 3), ("reject", 4)]:
        crag("review", answer, review)
    crag("undo")
    record = {"name": "bot", "level": 1, "approved": 3, "rejected": 1, "waiting": 0, "written": 0, "undone": 1}
    assert crag("trust", "--json").json["agents"] == [record | {"suggested_level": 2}]
    assert crag("trust", "request", "I file the notes", "--as", "bot").code == 3
    assert "I file the notes" in crag("review").out
    crag("review", "approve", 5)
    assert crag("set", "a", "k", "v", "--as", "bot").code == 0
    crag("trust", "grant", "bot", 1)
    assert crag("set", "a", "k", "w", "--as", "bot").code == 3


@pytest.fixture
def audited(crag, write, root):
    write({"a.md": "zanzibar", "b.md": "", "c.md": ""})
    crag("index")
    crag("set", "a", "k", "zanzibar")
    crag("set", "a", "k", "zanzibar two", "--as", "bot")
    crag("new", "../x", "--as", "bot")
    crag("review", "approve", 1)
    write({"b.md": "edited"})
    crag("index")
    (root / "c.md").unlink()
    for path in root.glob(".crag/index.db*"):
        path.unlink()
    return crag


def test_the_audit_log_has_every_event_and_no_text(audited):
    run = audited("audit", "--json")
    assert [(e["by"], e["action"], e["outcome"], e["path"]) for e in reversed(run.json["entries"])] == [
        ("owner", "index", "baseline", ""),
        ("owner", "set", "written", "a.md"),
        ("bot", "set", "queued", "a.md"),
        ("bot", "new", "refused", ""),
        ("owner", "set", "approved", "a.md"),
        ("bot", "set", "written", "a.md"),
        (None, "changed", "outside", "b.md"),
        (None, "removed", "outside", "c.md"),
    ]
    assert "zanzibar" not in run.out
    assert len(audited("audit", "--by", "bot", "--path", "a.md", "--since", "1d", "--json").json["entries"]) == 2
    assert audited("audit", "--verify").code == 0


@pytest.mark.parametrize(
    ("tampering", "said"),
    [
        ("UPDATE audit SET actor = NULL WHERE number = 3", "entry 3 was altered"),
        ("DELETE FROM audit WHERE number = 2", "entry 2 was removed"),
        ("DELETE FROM audit WHERE number > 5", "entries after 5 were removed"),
    ],
)
def test_verify_finds_an_altered_or_removed_entry(audited, root, tampering, said):
    with closing(sqlite3.connect(root / ".crag/memory.db")) as db, db:
        db.execute(tampering)
    run = audited("audit", "--verify")
    assert (run.code, said in run.err) == (1, True)


def test_a_grant_to_a_name_that_is_nearly_an_agents_warns(make):
    vault = make()
    assert vault.grant("claude", 2).warnings == [] and "Did you mean claude?" in vault.grant("cluade", 3).warnings[0]
