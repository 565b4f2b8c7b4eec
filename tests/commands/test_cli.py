import os
import pty
import subprocess
import sys

import pytest


def test_a_search_as_a_person_sees_it(crag, write):
    write({"work/kiln.md": "# Kiln\n\n## Care\n\nWash the [[Shelf|shelves]] [/b] weekly.\n"})
    first, *rest = crag("search", "wash", "shelves").out.splitlines()
    assert first.startswith("work/kiln.md:5  0.")
    assert rest == ["  Kiln > Care", "  Wash the shelves [/b] weekly."]


def test_the_json_of_a_search(crag, write):
    write({"work/tools/kiln.md": "Hot."})
    result = crag("--json", "search", "hot").json
    assert list(result) == ["query", "mode", "good_match", "warnings", "facts", "hits", "intent"]
    assert result["hits"][0] | {"score": 1} == {
        "path": "work/tools/kiln.md",
        "title": "kiln",
        "hemisphere": "work",
        "category": "tools",
        "heading": "",
        "line": 1,
        "end_line": 1,
        "score": 1,
        "snippet": "Hot.",
        "via": None,
    }


def test_no_hits_is_done_and_says_so(crag, write):
    write({"a.md": "kiln"})
    assert crag("search", "falconry")[:2] == (0, 'There is no good match for "falconry".\n')


@pytest.mark.parametrize(
    ("arguments", "code", "error"),
    [
        (["show", "nothing"], 1, "no_such_note"),
        (["status", "--vault", "nowhere"], 1, "no_vault"),
        (["search"], 2, "usage"),
        (["search", "a", "--where", "b"], 2, "usage"),
        (["search", "a", "--bogus"], 2, "usage"),
        (["serach"], 2, "usage"),
        (["eval", "q", "--as", "bot"], 4, "refused"),
    ],
)
def test_errors_have_a_code_a_message_and_a_hint(crag, arguments, code, error):
    plain, as_json = crag(*arguments), crag(*arguments, "--json")
    assert (plain.code, plain.out, as_json.code) == (code, "", code)
    assert as_json.json["error"]["code"] == error
    assert plain.err == "error: {message}\n{hint}\n".format(**as_json.json["error"])


def test_the_vault_is_the_flag_then_the_variable_then_the_nearest(crag, root, write, tmp_path, monkeypatch):
    write({"sub/a.md": "kiln", "b.md": "kiln"})
    (tmp_path / "other/.crag").mkdir(parents=True)
    monkeypatch.chdir(root / "sub")
    assert [hit["path"] for hit in crag("search", "kiln", "--in", ".", "--json").json["hits"]] == ["sub/a.md"]
    monkeypatch.setenv("CRAG_VAULT", str(tmp_path / "other"))
    assert crag("status", "--json").json["notes"] == 0
    assert crag("--vault", root, "status", "--json").json["notes"] == 2


def test_two_actors_at_once_are_refused(crag, monkeypatch):
    monkeypatch.setenv("CRAG_ACTOR", "bot")
    assert (crag("status", "--as", "other").code, crag("status", "--as", "bot").code) == (4, 0)


def test_a_query_may_begin_with_a_dash(crag, write):
    write({"a.md": "x -> y", "b.md": "push --force", "c.md": "the force, the force"})
    assert crag("search", "->").out.startswith("a.md")
    assert crag("search", "--", "--force").out.startswith("b.md")


@pytest.mark.parametrize("arguments", [["search", "kiln"], ["show", "a"], ["map"], ["check"], ["show", "a", "--json"]])
def test_a_note_cannot_send_escape_codes(crag, write, arguments):
    write({"a.md": "# T\x1b]0;x\x07\n\nkiln \x1b[2J \x9b31m [[\x1b[1m]]"})
    assert not set(crag(*arguments).out) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_highlights_unless_no_color(root, write, command, no_color, coloured):
    write({"a.md": "the kiln"})
    reader, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([command, "search", "kiln", "--mode", "keyword"], cwd=root, stdout=terminal, env=environment)
    assert (b"the \x1b[1;33mkiln\x1b[0m" in os.read(reader, 4096)) == coloured
    os.close(reader)
    os.close(terminal)


def test_utf8_whatever_the_locale(process, write):
    write({"a.md": "kiln 🌱"})
    assert "🌱" in process("show", "a", PYTHONIOENCODING="cp1252", LC_ALL="C").out


def test_shell_completion_offers_commands_and_notes(process, write):
    write({"work/kiln (old).md": ""})
    assert process(_CRAG_COMPLETE="complete_bash", COMP_WORDS="crag sea", COMP_CWORD="1").out == "search\n"
    assert (
        process(_CRAG_COMPLETE="complete_bash", COMP_WORDS="crag show work/k", COMP_CWORD="2").out
        == "work/kiln\\ \\(old\\).md\n"
    )


@pytest.mark.parametrize(
    ("mode", "unwanted"),
    [("keyword", {"numpy", "onnxruntime", "rich", "yaml", "markdown_it"}), ("hybrid", {"huggingface_hub", "torch"})],
)
def test_a_search_imports_only_what_it_needs(process, root, write, mode, unwanted):
    write({"a.md": "kiln"})
    process("index")
    script = f"from crag_cli.commands.main import *; main(['search', 'kilnn', '--mode', '{mode}']); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True).stdout
    assert printed.startswith("a.md:1")
    assert not unwanted & set(printed.split())


def test_an_interrupt_is_reported(crag, embedder, write):
    def interrupt(texts):
        raise KeyboardInterrupt

    write({"a.md": "kiln"})
    embedder.passages = interrupt
    run = crag("index", "--json")
    assert (run.code, run.json["error"]["code"]) == (130, "interrupted")


def test_output_fits_80_columns(crag, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write({"work/projects/a-long-name-for-a-note.md": "The kiln is hosted on Atlas. " + "It is a long line. " * 9})
    merge = ["merge", "a-long-name-for-a-note", "The kiln is hosted on " + "Big " * 5 + "Borealis."]
    for command in (
        [*merge, "--dry-run"],
        merge,
        ["undo"],
        [*merge, "--as", "bo"],
        ["review"],
        ["history", "--diff"],
        ["audit"],
    ):
        assert 30 < max(map(len, crag(*command).out.splitlines())) <= 80, command


def test_help_lists_the_commands_by_job_in_whole_sentences(crag):
    listed = crag("help").out.partition("Set up:")[2]
    assert "Read:\n  search " in listed and "..." not in listed


def test_help_is_offered_for_the_command_that_was_meant(crag):
    assert "crag merge [OPTIONS] NOTE TEXT" in crag("help", "merge").out
    assert "`crag review approve --help`" in crag("review", "approve").err
    assert "in quotes" in crag("merge", "a", "two", "words").err
