import sys
import time
import zlib

import pytest

from crag_cli.config import load_settings
from crag_cli.models import addresses
from crag_cli.models.windows import windows
from crag_cli.notes.words import words
from crag_cli.workspace import load_embedder

NOTES = {"work/a.md": "The kiln is hot.", "life/b.md": "The zanzibar kiln.", "c.md": "clay " * 400 + "marzipan"}


def vectors(request, size=64):
    rows = [[0.01] * size for _ in request.body["input"]]
    for row, text in zip(rows, request.body["input"], strict=True):
        for word in set(words(text)):
            row[zlib.crc32(word.encode()) % size] += 1
    return {"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)][::-1]}


def served(server, more=""):
    return f"[embedding]\nbackend = 'openai'\nmodel = 'm'\nurl = '{server.url}/v1'\n{more}"


def sent(server):
    return [text for request in server.requests for text in request.body["input"]]


def test_an_endpoint_gets_batches_prefixes_and_the_key(open_vault, stand_in, found, monkeypatch):
    monkeypatch.setenv("CRAG_EMBEDDING_KEY", "k")
    server = stand_in(vectors)
    vault = open_vault(NOTES, served(server, "batch = 2\nquery_prefix = 'q: '\npassage_prefix = 'p: '"))
    assert vault.index().pending == 0
    assert found(vault, "marzipan", mode="semantic")[0] == "c.md"
    assert {(r.path, r.headers["Authorization"], len(r.body["input"]) <= 2) for r in server.requests} == {
        ("/v1/embeddings", "Bearer k", True)
    }
    assert sent(server)[-1] == "q: marzipan" and sent(server)[1].startswith("p: ") and "zanzibar" in str(sent(server))


def test_a_busy_endpoint_is_tried_again(open_vault, stand_in):
    server = stand_in(lambda request: (429, {}, {"Retry-After": "0"}) if len(server.requests) % 2 else vectors(request))
    assert open_vault(NOTES, served(server)).index().pending == 0


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda r: (401, {"error": "bad key hunter2"}, {}), "CRAG_EMBEDDING_KEY"),
        (lambda r: (404, {"error": "no model for hunter2"}, {}), "no model"),
        (lambda r: (307, {}, {"Location": "/elsewhere"}), "307"),
        (lambda r: (200, b"<html>", {}), "JSON"),
        (lambda r: {"data": [{"embedding": "x"}]}, "no vectors"),
        (lambda r: {"data": [{"embedding": [0, 0]}]}, "sound vector"),
        (lambda r: time.sleep(1.5), "in time"),
    ],
)
def test_a_failing_endpoint_leaves_keyword_search(open_vault, stand_in, monkeypatch, answer, said):
    monkeypatch.setenv("CRAG_EMBEDDING_KEY", "hunter2")
    result = open_vault(NOTES, served(stand_in(answer), "timeout_seconds = 1")).search("kiln")
    assert (result.mode, len(result.hits)) == ("keyword", 2)
    assert said in result.warnings[0] and "hunter2" not in result.warnings[0]


def test_an_endpoint_that_goes_down_later_leaves_keyword_search(open_vault, stand_in):
    answers = [vectors]
    vault = open_vault(NOTES, served(stand_in(lambda request: answers[-1](request)), "retries = 0"))
    vault.index()
    answers.append(lambda request: (500, {}, {}))
    assert vault.search("kiln").mode == "keyword"
    assert vault.new("d", "text").status == "written"


@pytest.mark.parametrize("allowed", [False, True])
def test_life_goes_to_another_machine_only_if_allowed(open_vault, stand_in, monkeypatch, found, allowed):
    monkeypatch.setattr(addresses, "is_local", lambda url: False)
    server = stand_in(vectors)
    vault = open_vault(NOTES, served(server, f"send_life = {str(allowed).lower()}"))
    vault.new("life/c", "More zanzibar.")
    vault.remember("Quince and zanzibar go well together.", dry_run=True)
    vault.index()
    vault.sleep("all")
    result = vault.search("kiln")
    assert ("zanzibar" in str(sent(server)).lower()) == allowed
    assert ("life/b.md" in [hit.path for hit in result.hits], result.warnings) == (True, [])
    assert (vault.status().pending, vault.status().sleep.due) == (0, False)


@pytest.mark.parametrize(
    ("url", "is_local"),
    {
        "http://localhost:1/v1": True,
        "http://[::1]/": True,
        "http://localhost.example/": False,
        "http://127.0.0.1@x.example": False,
        "http://x.example\\@127.0.0.1": False,
    }.items(),
)
def test_only_loopback_is_local(url, is_local):
    assert addresses.is_local(url) == is_local


def test_a_model_change_is_noticed_and_keywords_serve_until_a_sleep_has_rebuilt(open_vault, stand_in, write):
    server = stand_in(vectors)
    vault = open_vault(NOTES, served(server))
    vault.sleep()
    write({".crag/config.toml": served(server).replace("'m'", "'other'")})
    result = vault.search("kiln")
    assert (result.mode, "another model" in result.warnings[0]) == ("keyword", True)
    assert vault.sleep(if_needed=True).stages
    assert vault.search("kiln").mode == "hybrid"


def test_windows_leave_nothing_out():
    text = "Title\n" + " ".join(f"w{n}" for n in range(100))
    cut = windows(text, 16, lambda text: [0, *(n + 1 for n, char in enumerate(text) if char.isspace())])
    assert [word for window in cut for word in window.split()[1:]] == text.split()[1:]
    assert all(window.startswith("Title") and len(window.split()) <= 16 for window in cut)


TORCH = (
    "[embedding]\nbackend = 'sentence-transformers'\nmodel = 'sentence-transformers/all-MiniLM-L6-v2'\ndevice = 'cpu'"
)


def test_without_the_extra_the_install_command_is_given(open_vault, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert "[models]" in open_vault(NOTES, TORCH).index().warnings[0]


def test_sentence_transformers_agrees_with_the_onnx_default(open_vault, root, found):
    pytest.importorskip("sentence_transformers", reason="the [models] extra is not installed")
    default = load_embedder(load_settings(root).embedding, root, download=True)
    filler = "ba di ko zu 17 %. " * 90
    vault = open_vault({"a.md": f"{filler} My puppy barks at the postman and chews bones.", "b.md": filler}, TORCH)
    vault.index()
    assert found(vault, "dog behaviour", mode="semantic")[0] == "a.md"
    torch, text = vault._space.embedder(), "Kiln care\nSweep the shelves before each firing."
    assert torch.query(text) @ default.query(text) > 0.98
    assert torch.passages([text])[0][0] @ default.passages([text])[0][0] > 0.98


def test_a_text_that_the_endpoint_refuses_is_named_and_holds_up_no_other(open_vault, stand_in, found):
    server = stand_in(lambda request: (400, {}, {}) if "zanzibar" in str(request.body) else vectors(request))
    vault = open_vault(NOTES, served(server))
    report = vault.index()
    assert (report.pending, len(report.warnings), "life/b.md" in report.warnings[0]) == (0, 1, True)
    assert found(vault, "marzipan", mode="semantic")[0] == "c.md"
    assert vault.sleep("all").failures == []
