import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crag_cli import CragError

NOTES = {
    "ticket.md": "Closed OPS-417 today.",
    "near.md": "The ops team ran 417 jobs on 9.2.3, in C and plain C, with no user.",
    "version.md": "Upgraded to 3.2.9 at last.",
    "cpp.md": "We moved the renderer over to C++ during the long winter.",
    "sharp.md": "The tools are in C#.",
    "rota.md": "Who's on call? Ask Ila.",
    "arrow.md": "Use a -> b, or x != y.",
    "hamlet.md": "To be or not to be.",
    "library.md": "明天在图书馆开会",
    "thai.md": "พรุ่งนี้ประชุมที่ห้องสมุด",
    "hindi.md": "कल पुस्तकालय में बैठक",
    "korean.md": "내일 도서관에서 회의",
    "code.md": "Call getUserName or max_retry_count.",
    "cafe.md": "Cafe\u0301 in der Straße",
    "migration.md": "The database migration needs Kubernetes.",
}


@pytest.mark.parametrize("mode", ["keyword", "auto"])
@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("OPS-417", "ticket.md"),
        ("3.2.9", "version.md"),
        ("C++", "cpp.md"),
        ("c#", "sharp.md"),
        ("who's on call?", "rota.md"),
        ("->", "arrow.md"),
        ("!=", "arrow.md"),
        ("to be or not to be", "hamlet.md"),
        ("图书馆", "library.md"),
        ("开会", "library.md"),
        ("ห้องสมุด", "thai.md"),
        ("पुस्तकालय", "hindi.md"),
        ("도서관", "korean.md"),
        ("getUserName", "code.md"),
        ("get user name", "code.md"),
        ("max_retry_count", "code.md"),
        ("CAFÉ strasse", "cafe.md"),
        ("migratoin", "migration.md"),
        ("kubrenetis", "migration.md"),
        ("database migration price", "migration.md"),
    ],
)
def test_a_query_finds_its_note_and_shows_the_match(make, query, path, mode):
    hit = make(NOTES).search(query, mode=mode).hits[0]
    assert hit.path == path
    assert hit.highlights


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text(min_size=1)
    | st.lists(st.sampled_from([*"\"*^:()-'%\\\0", "AND", "NEAR", " ", "c"]), min_size=1).map("".join)
)
def test_no_query_is_syntax(make, root, query):
    with make({} if (root / "rota.md").exists() else NOTES) as vault:
        if query.replace("\0", "").strip():
            assert {hit.path for hit in vault.search(query).hits} <= NOTES.keys()
        else:
            with pytest.raises(CragError, match="empty"):
                vault.search(query)


def test_a_correction_is_announced(make):
    assert make(NOTES).search("databse").warnings == ['No note has "databse", so "database" was tried.']


def test_a_quoted_phrase_is_required(make, found):
    vault = make({"a.md": "the kiln shelf broke", "b.md": "a shelf by the kiln broke"})
    assert found(vault, '"kiln shelf" broke') == found(vault, "“kiln shelf”") == ["a.md"]
    assert found(vault, '"shelf kiln"') == []
    assert "quotes were ignored" in vault.search('"shelf kiln" broke').warnings[0]


@pytest.mark.parametrize("mode", ["keyword", "semantic", "hybrid"])
def test_filters_apply_before_the_cut_off(make, found, mode):
    vault = make({f"big/kiln {n}.md": "kiln kiln" for n in range(150)} | {"small/a.md": "a kiln and much else besides"})
    vault.index()
    assert found(vault, "kiln", within="small", limit=3, mode=mode) == ["small/a.md"]
    assert len(found(vault, "kiln", limit=140, mode=mode)) == 140


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        ({"within": "Work/"}, ["work/people/a.md"]),
        ({"within": "people"}, ["work/people/a.md"]),
        ({"hemisphere": "life"}, ["workshop/b.md"]),
        ({"tags": ["#Studio"]}, ["work/people/a.md", "workshop/b.md"]),
        ({"tags": ["studio", "wet"]}, ["workshop/b.md"]),
        ({"tags": ["oven"]}, []),
        ({"type": "person"}, ["work/people/a.md"]),
        ({"status": "Draft"}, ["c.md"]),
        ({"where": {"owner": "ila"}}, ["c.md", "work/people/a.md"]),
        ({"where": {"size.cm": "40"}}, ["work/people/a.md"]),
        ({"since": datetime.date(2020, 6, 1)}, ["c.md", "workshop/b.md"]),
        ({"since": "7d"}, ["c.md"]),
    ],
)
def test_filters(make, found, options, paths):
    files = {
        "work/people/a.md": "---\ntype: person\ntags: [studio/oven]\nowner: ['[[Ila]]']\n"
        "size: {cm: 40}\nupdated: 2020-01-01\n---\nkiln",
        "workshop/b.md": "---\nhemisphere: life\nupdated: 1645837329541\n---\nkiln #studio #wet",
        "c.md": "status:: draft\n\nkiln\n\nowner:: Ila",
    }
    assert sorted(found(make(files), "kiln", **options)) == paths


def test_a_name_in_the_query_lifts_its_note(make):
    vault = make(
        {"a.md": "---\naliases: [Big Bertha]\n---\nFires to cone ten.", "b.md": "Bertha is big. Big, big Bertha."}
    )
    assert vault.search("big bertha").hits[0].path == "a.md"


def test_recent_notes_rise_and_deprecated_ones_sink(make, found):
    today = datetime.date.today()
    headers = {"a": f"updated: {today}\nstatus: deprecated", "b": "updated: 2015-01-01", "c": f"updated: {today}"}
    vault = make({f"{name}.md": f"---\n{header}\n---\n# Kiln\n\nFire slowly." for name, header in headers.items()})
    assert found(vault, "fire slowly") == ["c.md", "b.md", "a.md"]


def test_a_hit_points_at_the_matching_line(make):
    vault = make({"a.md": "# Kiln\n\nIntro.\n\n## Care\n\n- Sweep.\n- Wash the **shelves** often.\n"})
    (hit,) = vault.search("shelves").hits
    assert (hit.heading, hit.line, hit.end_line, hit.snippet) == ("Care", 8, 8, "Wash the shelves often.")
    assert hit.highlights == [(9, 16)]


def test_explain_accounts_for_the_score(make):
    result = make(NOTES).search("database migration", explain=True)
    assert [stream.name for stream in result.explain] == ["keyword", "names", "map", "semantic", "temporal", "graph"]
    parts = result.hits[0].explain.streams.values()
    total = sum(stream.weight for stream in result.explain if stream.stage != "hop")
    assert sum(part.score * part.weight for part in parts) / total == pytest.approx(result.hits[0].score, abs=1e-3)


def test_rrf_fusion_keeps_the_rank_order(make):
    hits = make(NOTES, "search.fusion = 'rrf'").search("call user", explain=True).hits
    assert [hit.score for hit in hits] == pytest.approx([hit.explain.rrf for hit in hits], abs=1e-4)


def test_a_search_never_waits_on_a_long_backlog(make, embedder, write, found):
    vault = make({"old.md": "a kiln among other things"}, "embedding.catch_up_chunks = 3")
    vault.index()
    embedder.seen.clear()
    write({f"{n}.md": f"clay {n}" for n in range(5)} | {"new.md": "kiln kiln"})
    result = vault.search("kiln")
    assert embedder.seen == []
    assert "12 chunks aren't embedded yet" in result.warnings[0]
    assert result.hits[0].path == "new.md"


@pytest.mark.parametrize("options", [{"mode": "fuzzy"}, {"limit": 0}, {"since": "soon"}, {"hemisphere": "play"}])
def test_a_bad_request_is_a_usage_error(make, options):
    with pytest.raises(CragError) as raised:
        make().search("kiln", **options)
    assert raised.value.exit_code == 2


def test_a_note_asked_for_by_name_shows_its_opening(make):
    credits = '<a href="https://x.org/kiln/kiln/kiln">Ila</a>'
    vault = make({"a.md": f"# Kiln\n\nThe kiln is an oven for pots, and much else.\n\n## Thanks\n\n{credits}\n"})
    assert vault.search("what is a kiln").hits[0].line == 3


def test_filters_that_leave_nothing_say_so(make):
    assert "No note passes the filters" in make(NOTES).search("database", tags=["none"]).warnings[0]
