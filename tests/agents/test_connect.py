import json
import subprocess

import pytest

THEIRS = {
    ".mcp.json": {"mcpServers": {"other": {"command": "x"}}},
    ".claude/settings.json": {
        "env": {"A": "é"},
        "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]},
    },
}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project/.claude").mkdir(parents=True)
    return tmp_path / "project"


def test_it_merges_repeats_and_removes_only_its_own(crag, project):
    texts = {name: json.dumps(content, indent=4, ensure_ascii=False) + "\n" for name, content in THEIRS.items()}
    for name, text in texts.items():
        (project / name).write_text(text)
    assert [len(crag("connect", project, "--name", name, "--json").json["changed"]) for name in ("a", "a", "b")] == [
        2,
        0,
        2,
    ]
    settings = json.loads((project / ".claude/settings.json").read_text())
    assert (settings["env"]["CRAG_ACTOR"], len(settings["hooks"]["PreToolUse"])) == ("b", 2)
    assert crag("connect", project, "--remove", "--as", "b").code == 4
    crag("connect", project, "--remove")
    assert {name: (project / name).read_text() for name in texts} == texts


def test_the_hooks_run_as_written(crag, project, root, write):
    write({"life/a.md": "x"})
    assert "mcpServers" in crag("connect", project).out
    (handler,) = json.loads((project / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"]
    call = json.dumps({"tool_name": "Read", "tool_input": {"file_path": str(root / "life/a.md")}})
    assert (
        '"deny"'
        in subprocess.run(
            [handler["command"], *handler["args"]], input=call, text=True, capture_output=True, env={}
        ).stdout
    )
    crag("connect", project, "--remove")
    assert list(project.iterdir()) == []


@pytest.mark.parametrize("text", ["{broken", "[]", '{"hooks": []}', '{"env": {"CRAG_ACTOR": "mine"}}'])
def test_settings_that_it_cannot_merge_into_stay_as_they_are(crag, project, text):
    (project / ".claude/settings.json").write_text(text)
    assert crag("connect", project).code == 1
    assert ((project / ".claude/settings.json").read_text(), (project / ".mcp.json").exists()) == (text, False)
