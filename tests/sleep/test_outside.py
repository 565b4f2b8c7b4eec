"""The language model and the wiki, against stand-ins on loopback."""

import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from crag_cli import CragError
from crag_cli.models import addresses

SAID = "Our new glaze crawls on porcelain"
NOTES = {
    "work/glaze.md": f"# Glaze\n\nIla lives in Oslo. {SAID}. It never runs on stoneware. %% Zanzibar is secret. %%"
}
GOOD = {"subject": "new glaze", "predicate": "crawls on", "object": "porcelain", "evidence": SAID}


def chat(content):
    return {"choices": [{"message": {"content": content if isinstance(content, str) else json.dumps(content)}}]}


def llm(server, more=""):
    return f"[llm]\nurl = '{server.url}/v1'\nmodel = 'm'\nretries = 0\n{more}"


def known(vault):
    return {(a.facts[0].predicate, a.facts[0].kind) for a in vault.graph_query("? ? ?").answers}


def sent(server):
    return str([request.body for request in server.requests])


def test_only_triples_with_real_evidence_are_accepted_and_they_follow_their_sentence(make, stand_in, write):
    wrong = [
        GOOD | {"evidence": "The glaze is lovely on porcelain"},
        GOOD | {"object": "stoneware"},
        GOOD | {"predicate": "improves"},
        GOOD | {"subject": "porcelain", "object": "new glaze"},
        {"subject": "Glaze", "predicate": "runs on", "object": "stoneware", "evidence": "It never runs on stoneware."},
        {"subject": 1},
        "text",
    ]
    server = stand_in(lambda request: chat(f"Sure!\n```json\n{json.dumps({'triples': [*wrong, GOOD]})}\n```"))
    vault = make(NOTES, llm(server))
    assert "1 fact from the language model, 7 unfounded" in str(vault.sleep().tasks)
    assert known(vault) == {("lives_in", "sentence"), ("crawls_on", "model")} and "Zanzibar" not in sent(server)
    assert vault.sleep(if_needed=True).skipped and len(server.requests) == 1
    write({"work/glaze.md": f"First.\n\n{SAID}.", ".crag/config.toml": ""})
    vault.sleep()
    assert vault.graph_query("? crawls_on ?").answers[0].facts[0].line == 3
    write({"work/glaze.md": "Nothing."})
    assert known(vault) == set()


@pytest.mark.parametrize(
    "answer",
    [
        lambda r: chat("no json {"),
        lambda r: chat({"triples": 3}),
        lambda r: {"choices": []},
        lambda r: (500, {}, {}),
        lambda r: time.sleep(1.5),
    ],
)
def test_the_rules_stand_whatever_the_model_does(make, stand_in, answer):
    vault = make(NOTES, llm(stand_in(answer), "timeout_seconds = 1"))
    vault.sleep("rem")
    assert known(vault) == {("lives_in", "sentence")}


@pytest.mark.parametrize(
    ("summary", "evidence", "is_used"),
    [
        ("Notes on firing the kiln.", "Firing the kiln", True),
        ("Notes on firing the kiln.", "Baking some bread", False),
        ("Notes on firing the kiln in Kyoto.", "Firing the kiln", False),
    ],
)
def test_a_summary_is_used_only_while_its_notes_support_it(make, stand_in, write, summary, evidence, is_used):
    server = stand_in(lambda request: chat({"summary": summary, "evidence": [evidence]}))
    vault = make({f"{name}.md": "Firing the kiln, by notes." for name in "abcd"}, llm(server))
    vault.sleep()
    assert (vault.graph_about("a").cluster.text == summary) == is_used
    write({"b.md": "---\ntrust_level: 3\n---\nFiring the kiln, by notes."})
    assert make(actor="scribe").graph_about("a").cluster.text != summary


@pytest.mark.parametrize(
    ("send", "words"), [([], set()), (["work"], {"alpha"}), (["life", "none"], {"bravo", "delta"})]
)
def test_another_machine_gets_only_the_allowed_hemispheres(make, stand_in, monkeypatch, send, words):
    monkeypatch.setattr(addresses, "is_local", lambda url: False)
    server = stand_in(lambda request: chat({}))
    files = {
        "work/a.md": "It is alpha.",
        "life/b.md": "It is bravo.",
        "work/c.md": "---\ntrust_level: 2\n---\nIt is charlie.",
        "d.md": "It is delta.",
    }
    vault = make(files, llm(server, f"send = {send}"))
    vault.sleep()
    assert {word for word in ("alpha", "bravo", "charlie", "delta") if word in sent(server)} == words
    assert bool(vault.audit(action="send").entries) == bool(words)


PLACES = {f"work/{n}.md": "We sail from Bergen to Stavanger, past Mercury and Atlantis, in a Ro-Pax." for n in "abc"}
PRIVATE = {f"life/{n}.md": "We fly to Zanzibar." for n in "abc"} | {
    f"{n}.md": "---\ntrust_level: 2\n---\nWe buy Initech." for n in "abc"
}
WIKI = {
    "normalized": [{"from": "Ro-Pax", "to": "Ro-pax"}],
    "redirects": [{"from": "Bergen", "to": "Bergen (city)"}, {"from": "Ro-pax", "to": "Ferry", "tofragment": "Types"}],
    "pages": [
        {"title": "Bergen (city)", "extract": "Bergen is a city.", "fullurl": "https://wiki.example/Bergen"},
        {"title": "Ferry", "extract": "A ferry is a boat.", "fullurl": "https://wiki.example/Ferry"},
        {
            "title": "Mercury",
            "extract": "It may mean:",
            "fullurl": "https://wiki.example/M",
            "pageprops": {"disambiguation": ""},
        },
        {"title": "Atlantis", "missing": True},
    ],
}


def wiki(server):
    return f"[enrichment]\nurl = '{server.url}/w/api.php'\ncontact = 'me@example.org'\nper_sleep = 9"


def asked(vault):
    return {review.path: review.id for review in vault.reviews().reviews if review.action == "lookup"}


def test_only_approved_public_names_leave_and_results_are_unsure_facts_with_a_url(make, stand_in):
    lagging = (200, {"error": {"code": "maxlag"}}, {"Retry-After": "0"})
    server = stand_in(
        lambda request: [(429, {}, {"Retry-After": "0"}), lagging, {"query": WIKI}][len(server.requests) - 1]
    )
    vault = make(PLACES | PRIVATE)
    vault.sleep()
    assert asked(vault) == {}
    vault = make(config=wiki(server))
    vault.sleep()
    names = asked(vault)
    assert (sorted(names), server.requests) == (["Atlantis", "Bergen", "Mercury", "Ro-Pax", "Stavanger"], [])
    for name, number in names.items():
        (vault.reject if name == "Stavanger" else vault.approve)(number)
    vault.sleep(if_needed=True)
    vault.sleep("all")
    request = server.requests[-1]
    assert parse_qs(urlsplit(request.path).query)["titles"] == ["Atlantis|Bergen|Mercury|Ro-Pax"]
    assert "me@example.org" in request.headers["User-Agent"] and (len(server.requests), asked(vault)) == (3, {})
    (fact,) = [answer.facts[0] for answer in vault.graph_query("? described_as ?").answers]
    assert (fact.subject, fact.object, fact.path, fact.confidence) == (
        "Bergen",
        "Bergen is a city.",
        "https://wiki.example/Bergen",
        0.3,
    )


def test_a_name_that_has_become_private_is_held_back_and_a_bad_answer_is_retried(make, stand_in, write):
    server = stand_in(lambda request: ["not", "an", "answer"])
    vault = make(PLACES, wiki(server))
    vault.sleep()
    vault.approve(asked(vault)["Bergen"])
    assert "MediaWiki" in vault.sleep().failures[0].text
    server.requests.clear()
    write({path: f"---\nhemisphere: life\n---\n{text}" for path, text in PLACES.items()})
    assert (vault.sleep().failures, server.requests) == ([], [])


@pytest.mark.parametrize(
    "config", ["enrichment.url = 'https://wiki.example/api.php'", "llm.url = 'http://localhost:1'", "llm.url = 'x'"]
)
def test_half_a_setting_is_refused(make, config):
    with pytest.raises(CragError, match="must be"):
        make(config=config)
