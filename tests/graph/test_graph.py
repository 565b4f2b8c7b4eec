import datetime

import networkx
import pytest

from crag_cli import CragError

TODAY = datetime.date.today().isoformat()
NOTES = {
    "harbor.md": "# Harbor\n\nHarbor is led by Mara Lind. It depends on [[tollgate]].\n",
    "mara.md": "---\ntype: person\naliases: [ML]\nupdated: 2020-01-01\n---\n"
    "# Mara Lind\n\nEmail: m@x.org\n\nShe lives in Bergen.\n",
    "tollgate.md": "# Tollgate\n\nWe pay Nordpay for it.\n",
    "bank.md": "# Bank\n\nOur contract with Nordpay ends soon.\n",
}


@pytest.fixture
def slept(make):
    def slept(files, config=None):
        vault = make(files, config)
        vault.sleep("rem")
        return vault

    return slept


def homes(vault, name="Mara Lind", **options):
    return [(f.object, f.state) for f in vault.graph_about(name, **options).facts if f.predicate == "lives_in"]


def test_about_gives_facts_with_their_evidence(slept):
    found = slept(NOTES).graph_about("ml")
    assert (found.name, found.path, found.types, found.aliases) == ("Mara Lind", "mara.md", ["person"], ["ML"])
    assert found.properties["email"] == ["m@x.org"]
    assert [(f.subject, f.path, f.line, f.evidence) for f in found.facts if f.kind == "sentence"] == [
        ("Mara Lind", "mara.md", 10, "She lives in Bergen."),
        ("Harbor", "harbor.md", 3, "Harbor is led by Mara Lind."),
    ]
    assert [place.path for place in found.mentioned_in] == ["harbor.md"]


def test_a_name_that_recurs_is_an_entity(slept):
    assert [place.path for place in slept(NOTES).graph_about("Nordpay").mentioned_in] == ["bank.md", "tollgate.md"]


@pytest.mark.parametrize(
    ("name", "said"),
    [("Lind", "Did you mean Mara Lind?"), ("Harbour", "mean Harbor"), ("twin", "a/twin.md, b/twin.md")],
)
def test_an_unknown_or_ambiguous_name_gets_suggestions(slept, name, said):
    with pytest.raises(CragError) as raised:
        slept(NOTES | {"a/twin.md": "", "b/twin.md": ""}).graph_about(name)
    assert said in str(raised.value)


def test_a_changed_fact_is_retired_with_a_date(slept, write):
    vault = slept(NOTES)
    write({"mara.md": NOTES["mara.md"].replace("Bergen", "Oslo")})
    assert homes(vault) == []  # gone at once, though its successor waits for a sleep
    assert (vault.sleep().facts_retired, homes(vault)) == (1, [("Oslo", "current")])
    old = vault.graph_about("Mara Lind", history=True).facts[-1]
    assert (old.object, old.state, old.valid_from, old.valid_to) == ("Bergen", "retired", "2020-01-01", TODAY)
    assert homes(vault, as_of="2021-06-01") == [("Bergen", "current")]
    assert homes(vault, as_of="2019-06-01") == []


@pytest.mark.parametrize(
    ("config", "home"),
    [
        ("graph.conflicts = 'most_recent'", "Rome"),
        ("graph.conflicts = 'highest_confidence'", "Oslo"),
        ("graph.conflicts = 'source_priority'\ngraph.source_priority = ['hr']", "Bergen"),
        ("graph.conflicts = 'temporal_context'", "Oslo"),
    ],
)
def test_conflicts_are_resolved_by_the_chosen_strategy(slept, config, home):
    files = {
        "hr/a.md": "---\nupdated: 2020-01-01\n---\nIla Varga lives in Bergen. Ila Varga speaks Dutch.",
        "Ila Varga.md": "---\nupdated: 2021-01-01\nlives in: Oslo\n---\n",
        "c.md": "---\nupdated: 2022-01-01\n---\nIla Varga lives in Rome. Ila Varga speaks Farsi.",
    }
    vault = slept(files, config)
    assert homes(vault, "Ila Varga") == [(home, "current")]
    assert [state for _, state in homes(vault, "Ila Varga", history=True)] == ["current", "outranked", "outranked"]
    assert len(vault.graph_query("? speaks ?").answers) == 2


def test_dates_in_the_text_give_a_timeline(slept):
    files = {"a.md": "Ila lives in Rome since 2021.", "b.md": "Ila lives in Oslo since March 2015."}
    vault = slept(files, "graph.conflicts = 'temporal_context'")
    assert (homes(vault, "Ila"), homes(vault, "Ila", as_of="2018-01-01")) == (
        [("Rome", "current")],
        [("Oslo", "current")],
    )


@pytest.mark.parametrize("how", ["new", "merge"])
def test_an_agents_text_cannot_retire_a_surer_fact(slept, make, how):
    vault = slept(NOTES | {"kernel/trust.md": "| bot | 3 |"})
    agent = make(actor="bot")
    written = (
        agent.new("x", "Mara Lind lives in Rome.")
        if how == "new"
        else agent.merge("bank", "Mara Lind lives in Rome.", None, 1)
    )
    assert written.status == "written"
    vault.sleep()
    assert homes(vault, history=True) == [("Bergen", "current"), ("Rome", "outranked")]


def test_query_joins_patterns(slept):
    vault = slept(NOTES)
    (answer,) = vault.graph_query('Harbor "is run by" ?who . ?who lives_in ?city').answers
    assert answer.bindings == {"who": "Mara Lind", "city": "Bergen"}
    assert [a.facts[0].subject for a in vault.graph_query(["?", "?", "Bergen"]).answers] == ["Mara Lind"]
    assert [a.facts[0].subject for a in vault.graph_query("? email m@x.org").answers] == ["Mara Lind"]
    with pytest.raises(CragError, match="Did you mean lives_in"):
        vault.graph_query("? lifes_inn ?")
    with pytest.raises(CragError, match="three terms"):
        vault.graph_query("Harbor ?")


def test_path_goes_through_facts_links_and_mentions(slept):
    vault = slept(NOTES | {"alone.md": ""})
    steps = [(step.subject, step.predicate, step.object) for step in vault.graph_path("Bergen", "Bank").steps]
    assert steps == [
        ("Mara Lind", "lives_in", "Bergen"),
        ("Harbor", "led_by", "Mara Lind"),
        ("Harbor", "depends_on", "Tollgate"),
        ("Tollgate", "mentions", "Nordpay"),
        ("Bank", "mentions", "Nordpay"),
    ]
    assert vault.graph_path("Harbor", "alone").steps == []


def test_export_is_graphml_that_others_can_read(crag, write):
    write(NOTES | {"odd.md": "# <A> & \x01\n\nIla lives in Oslo \x02."})
    crag("sleep")
    graph = networkx.parse_graphml(crag("graph", "export").out)
    assert graph.nodes["@mara.md"]["name"] == "Mara Lind"
    assert "led_by" in [edge["predicate"] for edge in graph["@harbor.md"]["@mara.md"].values()]
    assert len(crag("graph", "export", "--format", "json").json["relations"]) == graph.number_of_edges()


def test_a_move_keeps_a_facts_start_and_a_purge_erases_it(slept, root):
    vault = slept(NOTES)
    vault.move("mara.md", "people/")
    vault.sleep()
    assert {(f.path, f.valid_from) for f in vault.graph_about("ML", history=True).facts if f.object == "Bergen"} == {
        ("people/mara.md", "2020-01-01")
    }
    vault.remove("ML", purge=True)
    assert [path for path in root.rglob("*") if path.is_file() and b"bergen" in path.read_bytes().lower()] == []
    vault.sleep()
    assert vault.graph_about("Mara Lind").path is None


def test_a_days_note_keeps_its_day_and_york_is_not_new_york(slept):
    files = {
        "a.md": "---\ndate: 2020-01-01\nupdated: 2025-01-01\n---\nIla lives in York.",
        "2024-01-01.md": "Ila lives in New York. Ila lives in Tokyo from January 2999.",
    }
    vault = slept(files)
    assert homes(vault, "Ila") == homes(vault, "Ila", as_of=TODAY) == [("New York", "current")]


def test_three_ways_to_name_a_lead_are_one_relation(slept):
    files = {
        "Falcon.md": "---\nupdated: 2021-01-01\nlead: Ula Vik\n---\n",
        "2023-01-01.md": "Falcon is led by Ana Ruiz.",
        "2024-01-01.md": "Bo Chen leads Falcon.",
    }
    vault = slept(files)
    assert [a.facts[0].object for a in vault.graph_query("Falcon lead ?").answers] == ["Bo Chen"]
    assert len(vault.graph_query("? led_by Bo Chen").answers) == 1


def test_an_edited_header_is_not_served_before_the_next_sleep(slept, write):
    vault = slept({"Falcon.md": "---\nstatus: active\nphase: one\n---\n"})
    write({"Falcon.md": "---\nstatus: inactive\nphase: one\n---\n"})
    assert vault.graph_about("Falcon").properties == {"phase": ["one"]}


def test_symbols_tell_names_apart(slept):
    vault = slept({"C.md": "C++ is maintained by Al Ek. C# is maintained by Jo Ma."})
    assert [fact.object for fact in vault.graph_about("C#").facts] == ["Jo Ma"]
