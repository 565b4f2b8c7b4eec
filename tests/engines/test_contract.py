"""What every engine must do. TEST_QDRANT_URL adds a Qdrant server, with its key in TEST_QDRANT_KEY."""

import os
import shutil

import pytest

from crag_cli import Vault
from crag_cli.engines.documents import conditions_of, documents_of
from crag_cli.engines.mirror import Asked
from crag_cli.indexing import mirrors

MIRRORS = ["meilisearch", "qdrant folder", *(["qdrant server"] if os.environ.get("TEST_QDRANT_URL") else [])]
everywhere = pytest.mark.parametrize("engine", ["catalog", *MIRRORS], indirect=True)
on_mirrors = pytest.mark.parametrize("engine", MIRRORS, indirect=True)

NOTES = {
    'work/Kiln\'s "big" 100%.md': "---\ntags: [studio/hot]\ntype: Runbook\nupdated: 2031-01-01\n---\nKiln fired.",
    "work/x/shelf.md": "owner:: [[Ila]]\n\nA kiln shelf warps.",
    "Work2/cone.md": "---\nupdated: 2001-01-01\n---\nA cone melts in the kiln.\n\n明天在图书馆开会",
    "life/diary.md": "The kiln burnt zanzibar.",
    "other.md": "Porcelain from the north. C++ too.",
}
BIG, SHELF, CONE, DIARY, _ = NOTES


@pytest.fixture
def engine(request, monkeypatch, tmp_path):
    if request.param == "meilisearch":
        server = request.getfixturevalue("shared_meilisearch")
        monkeypatch.setenv("CRAG_MEILISEARCH_URL", server.url)
        monkeypatch.setenv("CRAG_MEILISEARCH_KEY", server.key)
    elif request.param == "qdrant folder":
        monkeypatch.setenv("CRAG_QDRANT_URL", str(tmp_path / "qdrant"))
    elif request.param == "qdrant server":
        monkeypatch.setenv("CRAG_QDRANT_URL", os.environ["TEST_QDRANT_URL"])
        monkeypatch.setenv("CRAG_QDRANT_KEY", os.environ.get("TEST_QDRANT_KEY", ""))
    return "semantic" if "qdrant" in request.param else "keyword"


@pytest.fixture
def ask(engine):
    """Through the engine's own stream, and with no falling back."""

    def ask(vault, query, **options):
        result = vault.search(query, mode=engine, **options)
        assert not [warning for warning in result.warnings if "index.db" in warning]
        return sorted(hit.path for hit in result.hits)

    return ask


def indexed(make, files=NOTES, config=""):
    vault = make(files, f"listings.enabled = false\n{config}")
    assert vault.index().warnings == []
    return vault


def mirror_of(vault):
    (mirror,) = vault._space.mirrors.values()
    return mirror


def is_exact(vault):
    space, mirror = vault._space, mirror_of(vault)
    paths = [path for (path,) in space.db.execute("SELECT path FROM notes")]
    wanted = [one for path in paths for one in documents_of(space.db, path, with_vectors=mirror.stream == "semantic")]
    return mirror.versions() == {one.id: one.version for one in wanted} and len(wanted) == mirrors.expected_count(
        space, mirror
    )


@everywhere
def test_filters_and_visibility(make, ask):
    vault = indexed(make)
    for filters, wanted in [
        ({}, [BIG, SHELF, CONE, DIARY]),
        ({"within": "work"}, [BIG, SHELF]),
        ({"hemisphere": "life"}, [DIARY]),
        ({"tags": ["Studio"]}, [BIG]),
        ({"type": "runbook"}, [BIG]),
        ({"where": {"owner": "ila"}}, [SHELF]),
        ({"since": "2030-01-01"}, [BIG]),
    ]:
        assert ask(vault, "kiln", **filters) == sorted(wanted), filters
    vault.close()
    assert ask(make(actor="scribe"), "kiln zanzibar") == sorted([BIG, SHELF, CONE])


@everywhere
def test_a_filter_applies_before_the_cut_off(make, ask):
    files = {f"big/{n}.md": "kiln" for n in range(40)} | {"small/a.md": "kiln shelf cone"}
    assert ask(indexed(make, files, "search.candidates = 2"), "kiln", within="small", limit=1) == ["small/a.md"]


@everywhere
def test_what_was_changed_or_deleted_is_never_served(make, ask, write, root):
    vault = indexed(make)
    write({SHELF: "Only porcelain now.", "new.md": "kiln"})
    (root / CONE).unlink()
    vault.move(DIARY, "life/journal")
    assert ask(vault, "kiln") == sorted([BIG, "life/journal.md", "new.md"])


@pytest.mark.parametrize("engine", ["catalog", "meilisearch"], indirect=True)
def test_words_are_matched_alike(make, ask):
    vault = indexed(make)
    for query, wanted in {
        "firing": [BIG],
        "what is the price of a warped shelf?": [SHELF],
        "图书馆": [CONE],
        "C++": ["other.md"],
        '"cone melts"': [CONE],
        "?!": [],
        "zanzibor": [DIARY],
    }.items():
        assert ask(vault, query) == wanted, query


@on_mirrors
def test_index_fills_it_without_embedding_again_and_it_is_really_asked(make, ask, embedder, monkeypatch):
    with monkeypatch.context() as without:
        without.setenv("CRAG_MEILISEARCH_URL", "")
        without.setenv("CRAG_QDRANT_URL", "")
        indexed(make)
    embedder.seen.clear()
    vault = indexed(make, {})
    assert (embedder.seen, is_exact(vault), vault.status().engines[0].behind) == ([], True, 0)
    agent_sees = conditions_of(vault._space.scope._replace(clearance=1, without="work"))
    hits = mirror_of(vault).search(Asked(["kiln"], embedder.query("kiln")), agent_sees, 10)
    assert {hit.path for hit in hits} - {"other.md"} == {CONE}


@on_mirrors
def test_a_mirror_that_lies_serves_nothing_stale_or_hidden(make, ask, write):
    vault = indexed(make)
    write({SHELF: "---\ntrust_level: 3\n---\nA kiln shelf warps.", CONE: "---\nk: v\n---\nkilns"})
    vault.map()
    vault.search("kiln", mode="hybrid", within="life")
    space, mirror = vault._space, mirror_of(vault)
    stale = [
        d._replace(version="old", trust_level=1)
        for path in (SHELF, CONE)
        for d in documents_of(space.db, path, with_vectors=mirror.stream == "semantic")
    ]
    mirror.replace([SHELF, CONE], stale)
    vault.close()
    agent = make(actor="scribe")
    assert ask(agent, "kiln") == [BIG]
    agent.close()
    vault.index()
    assert is_exact(vault)


@on_mirrors
def test_a_wiped_or_drifted_mirror_is_noticed_and_refilled(make, ask):
    vault = indexed(make)
    mirror, space = mirror_of(vault), vault._space
    mirror.prepare(512, anew=True)
    assert len(ask(vault, "kiln")) == 4 and is_exact(vault)
    stray = documents_of(space.db, CONE, with_vectors=mirror.stream == "semantic")[0]
    mirror.replace(["none.md"], [stray._replace(id="00000000-0000-0000-0000-000000000001", path="gone.md", facets=[])])
    assert len(ask(vault, "kiln")) == 4 and is_exact(vault)


@on_mirrors
def test_far_behind_the_catalog_answers_and_sleep_drains_the_outbox(make, engine, write):
    vault = indexed(make, config="engines.catch_up_notes = 0")
    write({"new.md": "marzipan"})
    result = vault.search("marzipan", mode=engine)
    assert (result.hits[0].path, "not up to date" in result.warnings[0]) == ("new.md", True)
    vault.sleep(if_needed=True)
    assert is_exact(vault) and vault.search("marzipan", mode=engine).warnings == []


@on_mirrors
def test_vaults_do_not_collide_and_a_purge_reaches_the_mirror(make, ask, root, tmp_path):
    vault = indexed(make)
    vault.close()
    with Vault.open(shutil.copytree(root, tmp_path / "copy/vault")) as copy:
        copy.remove(DIARY, purge=True)
        assert is_exact(copy)
    assert is_exact(vault) and DIARY in ask(vault, "kiln")


@pytest.mark.parametrize("engine", MIRRORS[1:], indirect=True)
def test_another_model_refills_the_vectors(make, ask, embedder):
    vault = indexed(make)
    embedder.fingerprint, query = "smaller", embedder.query
    embedder.query = lambda text: query(text)[:256] + query(text)[256:]
    vault.index()
    assert is_exact(vault) and DIARY in ask(vault, "zanzibar kiln")
