"""A hidden note doesn't exist for an agent: every command answers as it would in a vault without it."""

import re

import pytest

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
    ],
}


def test_every_command_is_covered():
    assert CALLS.keys() == COMMANDS.keys()


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_an_agent_cannot_tell_that_hidden_notes_exist(crag, write, root, form):
    def answers():
        calls = [(command, *arguments) for command, every in CALLS.items() for arguments in every]
        runs = {call: crag(*call, "--as", "agent", *form) for call in calls}
        # Times and scores may differ: a score rests on counts of words across the whole vault.
        return {call: re.sub(r"\d+\.\d+(e-\d+)?", "#", str(tuple(run))) for call, run in runs.items()}

    write(VISIBLE)
    crag("index")
    crag("sleep")
    without = answers()
    write(HIDDEN | {"work/gone.md": "zanzibar"})
    crag("set", "gone", "k", "zanzibar")
    crag("sleep")
    crag("set", "gone", "trust_level", "2")
    crag("rm", "gone")
    crag("merge", "pay", "Bo restores clocks.")
    crag("merge", "pay", "Bo restores boats.")
    crag("index")
    crag("sleep")
    assert answers() == without
    assert "zanzibar" in crag("search", "zanzibar").out
    assert "pay" not in (root / "work/_index.md").read_text()
