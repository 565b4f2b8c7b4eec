import pytest

NOTES = {
    "work/people/sarah.md": "---\ntitle: Sarah Holm\n---\n\n- **Email:** sh@example.org\n- Phone: 555 0100",
    "work/email.md": "# Email\n\nEmail email: ask Sarah about SSO email. Sarah's team runs it.",
    "work/harbor.md": "---\ndeadline: 2027-05-03\nsummary: The booking site.\n---\n"
    "## Risks\n\nSSO may be late. [[sarah]] [[email]]",
    "coding/runbooks/_index.md": "What to do at night.",
    "coding/runbooks/sso.md": "Restart the SSO server.",
    "coding/runbooks/db.md": "Promote the standby.",
}


@pytest.mark.parametrize(
    ("query", "value"),
    {
        "Sarah's email": "sh@example.org",
        "What's Sarah Holm's phone number?": "555 0100",
        "when is the deadline of Harbor": "2027-05-03",
    }.items(),
)
def test_a_lookup_leads_with_the_field(make, query, value):
    result = make(NOTES).search(query)
    assert (result.intent, result.answer.value) == ("lookup", value)
    assert (result.hits[0].path, result.hits[0].line) == (result.answer.path, result.answer.line)
    assert value in NOTES[result.answer.path].split("\n")[result.answer.line - 1]


@pytest.mark.parametrize(
    "query", ["what's in runbooks", "list the runbooks folder", "coding/runbooks/", "Which runbooks do we have?"]
)
def test_navigating_leads_with_the_listing_and_still_has_hits(make, query):
    result = make(NOTES).search(query)
    assert (result.intent, result.listing.folder, len(result.listing.notes)) == ("navigate", "coding/runbooks", 2)
    assert [hit.path.rpartition("/")[2] for hit in result.hits[:3]] == ["_index.md", "db.md", "sso.md"]


def test_a_query_can_name_the_folder_to_search(make):
    result = make(NOTES).search("find SSO docs in the runbooks folder")
    assert (result.intent, result.folder, result.hits[0].path) == (
        "discover",
        "coding/runbooks",
        "coding/runbooks/sso.md",
    )
    assert all(hit.path.startswith("coding/runbooks/") for hit in result.hits) and result.good_match


def test_a_synthesis_adds_summaries(make):
    result = make(NOTES).search("summarize what we have on SSO")
    assert (result.intent, len(result.hits) >= 3) == ("synthesize", True)
    assert "What to do at night." in [group.summary for group in result.summaries]


@pytest.mark.parametrize(
    "query", ["what's in the standby", "Sarah's shoe size", "SSO in the attic folder", "list", "email"]
)
def test_anything_else_is_searched_as_typed(make, query):
    vault = make(NOTES)
    result = vault.search(query)
    assert (result.intent, result.hits) == ("discover", vault.search(query, mode="hybrid").hits)


def test_the_command_reports_its_choice(crag, write):
    write(NOTES)
    assert crag("search", "Sarah's email").out.startswith("Read as: lookup\nSarah Holm, Email: sh@example.org")


def test_each_circle_is_a_level(make):
    vault = make(NOTES)
    vault.sleep()
    folders = {hit.path: hit.snippet for hit in vault.search("restart SSO", circle=1).hits}
    assert folders["coding/runbooks/_index.md"] == "What to do at night."
    assert any(hit.heading.startswith("cluster of") for hit in vault.search("SSO late", circle=1).hits)
    territory = vault.search("SSO late", circle=2).hits[0]
    assert (territory.snippet, territory.fields, territory.outline) == (
        "The booking site.",
        {"deadline": "2027-05-03"},
        ["Risks"],
    )
    assert vault.search("SSO late", circle=3).hits[0].snippet.startswith("SSO may be late")


def test_an_agent_that_dives_first_is_warned_once_a_conversation(make, clock, crag, monkeypatch):
    owner, agent = make(NOTES), make(actor="scribe", clock=clock)
    assert owner.show("sso").warnings == agent.show("sso", outline=True).warnings == []
    assert "`crag map coding/runbooks`" in agent.show("sso").warnings[0]
    assert agent.show("db").warnings == []
    clock.advance(minutes=31)
    agent.map()
    assert agent.show("db").warnings == []
    monkeypatch.setenv("CRAG_CONVERSATION", "another")
    assert "without a map" in crag("show", "db", "--as", "scribe").err
