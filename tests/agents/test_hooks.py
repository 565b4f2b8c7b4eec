import io
import json
import os
import subprocess
import sys

import pytest

STEPS = "Fence the primary first. Promote the standby with care, then point the pool there."
NOTES = {
    "work/a.md": f"# A\r\n\r\n{STEPS}\r\n",
    "life/b.md": "zanzibar",
    "life/scan.png": "",
    "work/pay.md": "---\ntrust_level: 3\n---\n",
}


@pytest.fixture
def hook(crag, root, write, monkeypatch, embedder):
    write(NOTES | {".crag/config.toml": "writing.stamp = true"})
    crag("index")
    monkeypatch.setattr("crag_cli.workspace.load_embedder", lambda *_, **__: pytest.fail("a hook loaded the model"))

    def hook(event, tool=None, path=None, session="s", **given):
        call = {"hook_event_name": event, "session_id": session, "cwd": str(root / "work"), "tool_name": tool}
        call["tool_input"] = {"file_path": str(root / (path or "")), **given}
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(call).encode())))
        run = crag("hook", "--as", "claude")
        assert run.code == 0, run.err
        return run.json["hookSpecificOutput"] if run.out else {}

    return hook


def denied(output):
    return output["permissionDecisionReason"] if output.get("permissionDecision") == "deny" else ""


def test_a_session_starts_with_the_guide_and_the_map(hook):
    said = hook("SessionStart")["additionalContext"]
    assert all(part in said for part in ("Agent guide", "Depth 1", "work/a.md", "level 1")) and "pay" not in said
    assert hook("PreToolUse", "Read", "work/a.md") == {}


def test_direct_reads_keep_to_trust_and_are_tracked(hook, root, tmp_path):
    (tmp_path / "link.md").symlink_to(root / "life/b.md")
    for path in (
        "life/b.md",
        "life/_index.md",
        "life/scan.png",
        "work/pay.md",
        "work/../life/b.md",
        ".crag/memory.db",
        tmp_path / "link.md",
    ):
        assert "beyond" in denied(hook("PreToolUse", "Read", path)), path
    warned = hook("PreToolUse", "Read", "work/a.md")
    assert "crag map work" in warned["additionalContext"] and "permissionDecision" not in warned
    assert hook("PreToolUse", "Read", "work/a.md") == {}
    assert hook("PreToolUse", "Read", "work/_index.md", "t") == hook("PreToolUse", "Read", "work/a.md", "t") == {}


def test_a_write_beyond_trust_is_queued_and_approval_makes_it(hook, crag, root):
    assert "number 1" in denied(
        hook("PreToolUse", "Edit", "work/a.md", old_string="# A\n\nFence", new_string="# A\n\nStop")
    )
    assert "number 2" in denied(hook("PreToolUse", "Write", "work/a.md", content="gone"))
    assert crag("review", "approve", 1).code == 0
    assert b"# A\r\n\r\nStop the primary" in (root / "work/a.md").read_bytes()
    assert "has changed" in crag("review", "approve", 2).err


def test_what_no_level_may_write(hook, crag):
    crag("trust", "grant", "claude", 3)
    for path, content in {
        "kernel/trust.md": "| claude | 3 |",
        "work/_index.md": "",
        ".crag/config.toml": "",
        ".claude/settings.json": "",
        "work/pay.md": "open",
    }.items():
        assert denied(hook("PreToolUse", "Write", path, content=content)), path
    assert "doesn't have" in denied(hook("PreToolUse", "Edit", "work/a.md", old_string="absent", new_string=""))


def test_an_allowed_write_is_warned_stamped_indexed_audited_and_undoable(hook, crag, root):
    crag("trust", "grant", "claude", 2)
    text = f"---\nstatus: wip\n---\n{STEPS}\n"
    before = hook("PreToolUse", "Write", "work/c.md", content=text)
    assert "permissionDecision" not in before
    assert (
        "work/a.md may be a duplicate" in before["additionalContext"]
        and 'status is "wip"' in before["additionalContext"]
    )
    (root / "work/c.md").write_text(text)
    assert "stamped" in hook("PostToolUse", "Write", "work/c.md", content=text)["additionalContext"]
    assert "created_by: claude" in (root / "work/c.md").read_text() and "c.md" in (root / "work/_index.md").read_text()
    assert [(e["by"], e["action"]) for e in crag("audit", "--path", "c.md", "--json").json["entries"]] == [
        ("claude", "stamp"),
        ("claude", "rewrite"),
    ]
    assert crag("undo").code == 0 and not (root / "work/c.md").exists()


def test_a_note_that_did_not_change_is_not_claimed(hook, root):
    assert hook("PostToolUse", "Edit", "work/a.md") == {}
    assert (root / "work/a.md").read_bytes() == NOTES["work/a.md"].encode()


def test_a_broken_hook_blocks_only_inside_the_vault(hook, write, tmp_path, command, root):
    write({".crag/config.toml": "nonsense"})
    assert "TOML" in denied(hook("PreToolUse", "Read", "work/a.md"))
    assert hook("PreToolUse", "Write", tmp_path / "code.py", content="") == hook("PreToolUse", "Bash") == {}
    call = json.dumps(
        {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": str(tmp_path / "x")}}
    )
    for arguments, given, actor in [
        ([], "{", ""),
        (["--stale"], call, ""),
        (["--vault", "/gone"], call, ""),
        (["--as", "a"], call, "b"),
    ]:
        done = subprocess.run(
            [command, "hook", *arguments],
            input=given,
            text=True,
            capture_output=True,
            env=os.environ | {"CRAG_ACTOR": actor},
        )
        assert (done.returncode, done.stdout, done.stderr.startswith("error:")) == (1, "", True)


def test_a_grep_that_would_read_hidden_notes_is_denied(hook, write):
    write({"work/open/a.md": "x"})
    assert denied(hook("PreToolUse", "Grep", file_path=None, pattern="x"))
    assert hook("PreToolUse", "Grep", "work", glob="*.py") == hook("PreToolUse", "Grep", "work/open") == {}
