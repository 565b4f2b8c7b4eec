"""The sentences are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crag_cli.config import load_settings
from crag_cli.language.clause import Clause
from crag_cli.language.names import names_in
from crag_cli.language.relations import Relations
from crag_cli.language.triples import triples_in


@pytest.fixture
def facts(make):
    def facts(text, path="notes.md"):
        vault = make({path: text})
        vault.sleep()
        return [(f.subject, f.predicate, f.object) for a in vault.graph_query("? ? ?").answers for f in a.facts]

    return facts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Harbor is led by Mara Lind.", [("Harbor", "led_by", "Mara Lind")]),
        ("The Kiln Club is run by [[ila|Ila V]].", [("Kiln Club", "led_by", "Ila V")]),
        ("Ila resides in Oslo and teaches pottery.", [("Ila", "lives_in", "Oslo"), ("Ila", "teaches", "pottery")]),
        (
            "Ila Varga (born 1980) is a potter. She reports to Bo.",
            [("Ila Varga", "is_a", "potter"), ("Ila Varga", "reports_to", "Bo")],
        ),
        ("The API depends on Postgres and Redis.", [("API", "depends_on", "Postgres"), ("API", "depends_on", "Redis")]),
        ("Ila moved to Rome in May 2022.", [("Ila", "lives_in", "Rome")]),
        ("Ila has lived in Oslo since 2020.", [("Ila", "lives_in", "Oslo")]),
        ("Ila lived in Quito from 2010 to 2015.", [("Ila", "lived_in", "Quito")]),
        ("Node.js depends on OpenSSL. iOS is next.", [("Node.js", "depends_on", "OpenSSL")]),
        ("Ila is the treasurer of Acme.", [("Ila", "treasurer_of", "Acme")]),
        ("Ila (who is the head of Harbor) is the treasurer of Acme.", [("Ila", "treasurer_of", "Acme")]),
        ("Ila (who is the head of Harbor) is the best. Bo lives in Oslo.", [("Bo", "lives_in", "Oslo")]),
        ("Ila's manager is Bo Lind.", [("Ila", "manager", "Bo Lind")]),
        ("Ila founded Acme in 2019.", [("Ila", "founded", "Acme")]),
        ("Dune is a long, well-known novel written by Frank.", [("Dune", "is_a", "long, well-known novel")]),
    ],
)
def test_plain_sentences_give_facts(facts, text, expected):
    assert facts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Ila doesn't live in Oslo.",
        "Ila might live in Oslo.",
        "If Ila lives in Oslo, call her.",
        "Ila lives in Oslo?",
        "In 2010, Ila lives in Oslo.",
        "Bo says Ila lives in Oslo.",
        "The sister of Ila lives in Oslo.",
        "- Spanish translations in [[Release]]",
        "- [ ] Ila reports to Bo.",
        "It uses Redis.",
        "Ila works at night.",
        "~~Ila lives in Nice.~~",
        "```\nIla lives in Oslo.\n```",
        "%% Ila lives in Oslo. %%",
        "## Progress Log\n\n- Ila lives in Oslo.",
    ],
)
def test_what_is_no_fact(facts, text):
    assert facts(text) == []


def test_a_template_gives_nothing(facts):
    assert facts("---\nrole: x\n---\nIla lives in Oslo.", "templates/person.md") == []


def test_fields_and_pronouns_are_about_their_note(facts):
    text = '---\ntype: person\nteam: ["[[Clay]]"]\ncreated: 2020-01-01\n---\n'
    text += "# Ila Varga\n\nrole:: potter\n\nShe lives in Oslo."
    assert {fact[1:] for fact in facts(text) if fact[0] == "Ila Varga"} == {
        ("type", "person"),
        ("team", "Clay"),
        ("role", "potter"),
        ("lives_in", "Oslo"),
    }


_WORDS = "Ila The She It In is was has a the of and , ; ( ) . lives in led by also not 3 $ [[Bo]] `x` free-ish 's"


@given(st.lists(st.sampled_from(_WORDS.split()), min_size=1, max_size=10).map(" ".join))
def test_any_words_are_read_without_error(relations, text):
    clause = Clause(text)
    assert all(triple.subject and triple.object for triple in triples_in(clause, relations))
    assert all(isinstance(name, str) for name in names_in(clause, set()))


@pytest.fixture(scope="module")
def relations(tmp_path_factory):
    return Relations(load_settings(tmp_path_factory.mktemp("vault")).relations)
