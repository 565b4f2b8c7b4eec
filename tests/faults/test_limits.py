"""Past each limit the refusal is clear, in a process whose memory and processor time are capped."""

import json
import resource
import subprocess

import pytest

from crag_cli.notes import limits

MEGABYTES, PROCESSOR_SECONDS = 600, 60


@pytest.fixture
def capped(root, command):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEGABYTES * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS,) * 2)

    def capped(*arguments, **options):
        done = subprocess.run([command, *arguments, "--json"], cwd=root, preexec_fn=cap, capture_output=True, **options)
        return json.loads(done.stdout)

    return capped


def test_notes_past_a_limit_are_named_and_the_rest_is_searched(root, write, capped):
    write({"fine.md": "kiln", "lines.md": "- a\n" * 4_000_000, "cells.md": "|a" * 9_000_000})
    write({"links.md": "[[a]] " * 3_000_000, "long.md": "---\n" + "a: b\n" * 2 + f"c: {'d ' * 200_000}\n---\n"})
    write({"deep.md": "---\na: " + "[" * 99 + "]" * 99 + "\n---\n"})
    with (root / "huge.md").open("wb") as sparse:
        sparse.truncate(5 * 10**9)
    said = {problem["path"]: problem["message"] for problem in capped("index", "--no-embed")["problems"][::-1]}
    assert {path: message.split(".")[0] for path, message in said.items()} == {
        "lines.md": "skipped: it has over 300,000 lines",
        "cells.md": "skipped: it has over 300,000 table cells",
        "links.md": "skipped: it has over 300,000 links",
        "huge.md": "skipped: it is over 20 MB",
        "long.md": "the header is longer than 200,000 characters",
        "deep.md": "the header is nested more than 32 levels deep",
    }
    assert capped("search", "kiln", "--mode", "keyword")["hits"][0]["path"] == "fine.md"


def test_nesting_counts_towards_the_limit(make, monkeypatch):
    monkeypatch.setattr(limits, "MOST_PARTS", 100)
    (problem,) = make({"a.md": ("> " * 40 + "a\n\n") * 9}).index().problems
    assert problem.message == "skipped: it has over 100 blocks. Split it."


def test_input_past_a_limit_is_refused_and_writes_nothing(root, write, capped):
    write({"a.md": "kiln"})
    with open("/dev/zero") as endless:
        assert capped("merge", "a", "-", stdin=endless)["error"]["message"] == "Standard input is over 100 MB."
    assert "over 20 MB" in capped("merge", "a", "-", input=b"word " * 5_000_000)["error"]["message"]
    assert "300,000 lines" in capped("merge", "a", "-", input=b"a\n" * 5_000_000)["error"]["message"]
    assert "10,000 characters" in capped("search", "word " * 20_000)["error"]["message"]
    assert (root / "a.md").read_text() == "kiln"
