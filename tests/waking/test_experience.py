import sqlite3
from contextlib import closing, suppress

from crag_cli import CragError

NOTES = {
    "a.md": "# Firing\n\nKiln firing schedule: kiln firing is on Mondays.",
    "b.md": "# Rota\n\nThe schedule says who watches the kiln during a firing, and who sweeps.",
    "c.md": "# Glaze\n\nCeladon needs a slow cooling.",
    "d.md": "# Clay\n\nPorcelain comes from the north.",
}
ASKED, REWORDED = "kiln firing schedule", "schedule for firing a kiln"


def rows(root, query):
    with closing(sqlite3.connect(root / ".crag/memory.db")) as db:
        return db.execute(query).fetchall()


def test_an_opened_note_rises_for_similar_queries_only(make, found):
    vault = make(NOTES)
    before = vault.search("celadon cooling", record=False)
    assert found(vault, ASKED)[0] == "a.md"
    vault.show("b")
    assert found(vault, REWORDED)[0] == "b.md"
    assert found(vault, REWORDED, mode="keyword")[0] == "a.md"
    assert vault.search("celadon cooling") == before


def test_with_the_real_model_other_words_count_too(open_vault):
    vault = open_vault(NOTES)
    vault.search("when is the kiln fired?")
    vault.show("b")
    hits = vault.search("what time do we fire up the kiln", explain=True).hits
    assert [hit.path for hit in hits if "salience" in hit.explain.streams] == ["b.md"]


def test_being_returned_earns_nothing(make):
    vault = make(NOTES)
    first = vault.search(ASKED)
    for _ in range(20):
        vault.search(ASKED)
    vault.sleep("nap")
    assert vault.search(ASKED).hits == first.hits


def salient(vault, query=ASKED, **options):
    hits = vault.search(query, explain=True, **options).hits
    return {hit.path: hit.explain.streams["salience"].score for hit in hits if "salience" in hit.explain.streams}


def test_an_opening_counts_only_soon_and_in_the_same_episode(make, clock):
    vault = make(NOTES, clock=clock)
    vault.search(ASKED, record=False)
    vault.show("b")
    vault.search(ASKED)
    clock.advance(minutes=31)
    vault.show("b")
    vault.search(ASKED)
    vault.sleep()
    vault.show("b")
    assert salient(vault) == {}


def test_activation_survives_sleep_and_a_move_and_then_fades(make, clock):
    vault = make(NOTES, clock=clock)
    vault.search(ASKED)
    vault.show("b")
    fresh = salient(vault)["b.md"]
    vault.move("b", "e")
    clock.advance(days=60)
    vault.sleep()
    assert 0 < salient(vault)["e.md"] < fresh
    clock.advance(days=365)
    assert "1 activation forgotten" in [task.detail for task in vault.sleep("nap").tasks]
    assert salient(vault) == {}


def test_one_actor_never_sees_or_feels_the_queries_of_another(make):
    owner, agent = make(NOTES), make(actor="scribe")
    agent.search(ASKED)
    agent.show("b")
    agent.search("zanzibar")
    for _ in range(3):
        with suppress(CragError):
            agent.show("zanzibar")
    report = owner.sleep()
    assert "zanzibar" not in repr(report)
    assert [item.text for item in report.failures] == ["scribe's `show` has failed 3 times, with no_such_note."]
    assert (salient(owner), salient(make(actor="other")), list(salient(agent))) == ({}, {}, ["b.md"])


def test_salience_keeps_to_filters_and_to_what_the_actor_may_read(make, write):
    agent = make(NOTES | {"x/e.md": "kiln"}, actor="scribe")
    agent.search(ASKED)
    agent.show("b")
    assert salient(agent, within="x") == {}
    write({"b.md": "---\ntrust_level: 2\n---\nkiln"})
    assert salient(agent) == {}


def test_the_graph_stays_bounded_and_keeps_what_led_somewhere(make, root):
    vault = make(NOTES, "experience.max_searches = 20\n")
    vault.search(ASKED)
    vault.show("b")
    for number in range(60):
        vault.search(f"clay {number}", mode="keyword")
    for number in range(130):
        make(actor=f"agent{number}").search("clay", mode="keyword")
    assert rows(root, "SELECT count(*) <= 20 FROM experiences WHERE actor = ''") == [(1,)]
    assert rows(root, "SELECT count(*) <= 100 FROM experiences WHERE actor != ''") == [(1,)]
    assert list(salient(vault)) == ["b.md"]


def test_notes_used_together_become_an_association(make):
    vault = make(NOTES)
    vault.search("celadon porcelain")
    vault.show("c")
    vault.show("d")
    vault.sleep("rem")
    assert vault.graph_about("c").used_with == ["d.md"]
    assert [step.predicate for step in vault.graph_path("c", "d").steps] == ["used_with"]
    assert make(actor="scribe").graph_about("c").used_with == []
    vault.search("slow cooling")
    vault.show("c")
    pulls = salient(vault, "slow cooling")
    assert pulls["c.md"] > pulls["d.md"] > 0


def test_a_shared_entity_links_experiences_after_rem(make):
    vault = make(NOTES | {"Ila Varga.md": "A potter."})
    for query, note in {
        "what does Ila Varga fire on Mondays": "a",
        "porcelain supplier chosen by Ila Varga": "d",
    }.items():
        vault.search(query)
        vault.show(note)
    assert list(salient(vault, "what does Ila Varga fire on Mondays")) == ["a.md"]
    vault.sleep("rem")
    assert sorted(salient(vault, "what does Ila Varga fire on Mondays")) == ["a.md", "d.md"]


def test_a_purge_leaves_no_trace_in_experience_or_reports(make, root):
    vault = make(NOTES | {"secret.md": "Zanzibar lives in Oslo.", "e.md": "See [[Glaze]]."})
    vault.search("zanzibar")
    vault.show("secret")
    vault.show("a")
    vault.search("zanzibar oslo")
    assert "Zanzibar" in repr(vault.sleep())
    vault.remove("secret", purge=True)
    assert not any(b"anzibar" in file.read_bytes() for file in (root / ".crag").iterdir() if file.is_file())
