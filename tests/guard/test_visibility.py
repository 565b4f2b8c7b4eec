"""A hidden note doesn't exist for an agent: every command answers as it would in a vault without it."""

import re

import pytest
from fastapi.testclient import TestClient

from crag_cli.agents.door import Door
from crag_cli.agents.http_server import application
from crag_cli.agents.operations import offered
from crag_cli.commands.main import COMMANDS

VISIBLE = {
    "work/kiln.md": "# Kiln\n\nThe kiln is run by [[Ila]]. See [[diary]], [[pay#Rates]] and [[life]].\n",
    "work/Ila.md": "# Ila\n\nIla fires the [[kiln]]. Ila lives in Oslo.\n",
}
HIDDEN = {
    "life/health/diary.md": "# Diary\n\nThe kiln burnt zanzibar. [[kiln]] #zanzibar\n\nIla lives in Zanzibar.\n",
    "life/health/_index.md": "All about zanzibar.",
    "work/pay.md": "---\ntrust_level: 3\naliases: [zanzibar]\n---\n## Rates\n\n[[Ila]] [[no]]. Bo owns the van.\n",
    "work/claimed.md": "---\nhemisphere: life\n---\nzanzibar kiln\n",
    "work/bad.md": "---\ntrust_level: high\n---\nzanzibar kiln\n",
    "work/broken.md": "---\ntrust_level: 1\ntitle: a: b\n---\nzanzibar kiln\n",
    "work/unclosed.md": "---\ntrust_level: 2\n\nzanzibar kiln\n",
    "work/x/Ila.md": "trust_level:: 2\n\nzanzibar\n",
}
# Every command needs an entry, so that one added later is covered too.
CALLS = {
    "init": [[]],
    "index": [[]],
    "watch": [[]],
    "schedule": [[]],
    "status": [[]],
    "doctor": [[]],
    "check": [[]],
    "search": [
        ["kiln"],
        ["where does the one who runs the kiln live?"],
        ["zanzibar"],
        ["kiln", "--circle", "1"],
        ["kiln", "--circle", "2"],
        ["what's in work"],
        ["list health"],
        ["pay's aliases"],
        ["summarize the kiln"],
        ["zanzibor"],
        ['"burnt zanzibar"'],
        ["kiln", "--in", "life"],
        ["a", "--tag", "zanzibar"],
    ],
    "map": [[], ["work"], ["life"], ["helth"]],
    "show": [
        ["diary"],
        ["diry"],
        ["work/pay.md"],
        ["zanzibar"],
        ["Ila"],
        ["work/_index.md"],
        ["life/health/_index.md"],
    ],
    "links": [["kiln"], ["Ila"], ["pay"]],
    "context": [
        [],
        ["zanzibar kiln", "--with-life"],
        ["--in", "work"],
        ["--in", "Ila"],
        ["--in", "life"],
        ["--in", "pay"],
    ],
    "share": [["diary", "--to", ".."], ["pay", "--to", ".."]],
    "pull": [[".."]],
    "backup": [["x.zip"]],
    "restore": [["x.zip", "x"]],
    "connect": [["--print"]],
    "mcp": [],  # by its tools, below
    "serve": [[]],
    "token": [[], ["create", "x"]],
    "hook": [["--help"]],  # a file tool finds the file anyway, and tests/agents has what it is refused
    "eval": [["questions.jsonl"]],
    "new": [["work/new", "--body", "The kiln burnt zanzibar. [[diary]]", "--dry-run"], ["work/pay", "--dry-run"]],
    "merge": [["kiln", "Bo owns the van.", "--dry-run"], ["pay", "x"]],
    "remember": [["Bo owns the van.", "--dry-run"]],
    "set": [["pay", "a", "b"]],
    "edit": [["diary", "--old", "x", "--new", "y"]],
    "mv": [["kiln", "work/oven", "--dry-run"], ["kiln", "life", "--dry-run"]],
    "rm": [["kiln", "--dry-run"], ["gone", "--purge"]],
    "history": [["--diff"], ["pay"], ["gone"]],
    "undo": [["1"], ["2"], ["3"], []],
    "trust": [[]],
    "review": [[]],
    "audit": [[]],
    "sleep": [[], ["--last"]],
    "graph": [
        *(
            ["about", name, "--history"]
            for name in ("Ila", "Zanzibar", "zanzibor", "diary", "gone", "Bo", "work/pay.md")
        ),
        ["about", "kiln", "--as-of", "2999-01-01"],
        ["query", "? ? ?", "--history"],
        ["query", "? owns ?"],
        ["query", "? lives_in Zanzibar"],
        ["path", "kiln", "Oslo"],
        ["export"],
        ["view", "--out", "../graph.html"],
    ],
}


TOOLS = {
    "context": [{}, {"query": "zanzibar kiln", "with_life": True}, {"within": "life"}],
    "map": [{}, {"folder": "work"}, {"folder": "life"}],
    "search": [{"query": "zanzibar"}, {"query": "kiln", "circle": 1}, {"query": "kiln", "hemisphere": "life"}],
    "read": [
        {"note": "diary"},
        {"note": "work/pay.md"},
        {"note": "kiln", "outline": True},
        {"note": "Ila", "outline": True},
    ],
    "graph": [{"entity": "Ila", "history": True}, {"pattern": "? ? ?"}, {"entity": "kiln", "to": "Zanzibar"}],
    "status": [{}],
    "merge": [{"note": "pay", "text": "x"}, {"text": "Bo owns the van.", "dry_run": True}],
    "new": [{"path": "work/kiln", "body": "zanzibar"}],
    "edit": [{"note": "diary", "old": "x", "new": "y"}, {"note": "pay", "key": "a", "new": "b"}],
    "move": [{"note": "diary", "to": "work"}],
    "remove": [{"note": "pay"}],
    "undo": [{}, {"change_id": 1}],
}


def test_every_command_tool_and_route_is_covered(make):
    assert CALLS.keys() == COMMANDS.keys()
    assert TOOLS.keys() == offered(read_only=False).keys()
    assert set(application(make(), read_only=False).openapi()["paths"]) == {f"/v1/{name}" for name in TOOLS}


def settle(crag, write):
    # The agent's own reading mustn't change its later answers.
    write(VISIBLE | {".crag/config.toml": "experience.open_minutes = 0"})
    crag("index")
    crag("sleep")


def hide(crag, write):
    write(HIDDEN | {"work/gone.md": "zanzibar"})
    crag("set", "gone", "k", "zanzibar")
    crag("sleep")
    crag("set", "gone", "trust_level", "2")
    crag("rm", "gone")
    crag("merge", "pay", "Bo restores clocks.")
    crag("merge", "pay", "Bo restores boats.")
    crag("index")
    crag("sleep")


def masked(answers):
    """Times and scores may differ: a score rests on counts of words across the whole vault."""
    return {call: re.sub(r"\d+\.\d+(e-\d+)?", "#", str(answer)) for call, answer in answers.items()}


def test_nor_through_any_tool_or_route(crag, write, make):
    def answers():
        door = Door(application(make(), read_only=False), make())
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        replies = {}
        with TestClient(door, headers=headers) as http:
            for name, arguments in [(name, arguments) for name, every in TOOLS.items() for arguments in every]:
                rpc = {
                    "jsonrpc": "2.0",
                    "id": 1,
                    "method": "tools/call",
                    "params": {"name": name, "arguments": arguments},
                }
                route, tool = http.post(f"/v1/{name}", json=arguments), http.post("/mcp", json=rpc)
                replies[name, str(arguments)] = (
                    route.status_code,
                    route.text,
                    tool.json()["result"]["structuredContent"],
                )
        return masked(replies)

    token = crag("token", "create", "agent").out.strip()
    settle(crag, write)
    without = answers()
    hide(crag, write)
    after = answers()
    for call, answer in without.items():
        assert after[call] == answer


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_an_agent_cannot_tell_that_hidden_notes_exist(crag, write, root, form):
    def answers():
        calls = [(command, *arguments) for command, every in CALLS.items() for arguments in every]
        runs = {call: crag(*call, "--as", "agent", *form) for call in calls}
        return masked(
            {call: tuple(run) for call, run in runs.items()}
            | {"page": "anzibar" in (root.parent / "graph.html").read_text()}
        )

    settle(crag, write)
    without = answers()
    hide(crag, write)
    assert answers() == without
    assert "zanzibar" in crag("search", "zanzibar").out
    assert "pay" not in (root / "work/_index.md").read_text()
