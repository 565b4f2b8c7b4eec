"""Smart Merge. The cases are model-written."""

import datetime

import pytest

from crag_cli import CragError

TODAY = datetime.date.today().isoformat()


@pytest.fixture
def merged(make, root):
    """The outcomes of a merge, and the note after it without its Progress Log."""

    def merged(note, text, **options):
        outcomes = [change.outcome for change in make({"a.md": note}).merge("a", text, **options).changes]
        return outcomes, (root / "a.md").read_bytes().decode().partition("## Progress Log")[0].rstrip()

    return merged


@pytest.mark.parametrize(
    ("note", "text", "after"),
    [
        ("Status: draft", "Status: done", "Status: done"),
        ("**Status:** draft", "status: done", "**Status:** done"),
        ("- **Status**: `draft` ^s1", "Status:: done", "- **Status**: `done` ^s1"),
        ("text\nstatus:: draft", "**Status:** done", "text\nstatus:: done"),
        ('---\nstatus: "draft"  # check\n---', "Status: done", '---\nstatus: "done"  # check\n---'),
        ("---\nstatus: draft\n---\nStatus: draft", "Status: done", "---\nstatus: done\n---\nStatus: done"),
        ("---\nstatus: done\n---\nStatus: draft", "Status: done", "---\nstatus: done\n---\nStatus: done"),
        ("---\ndue_date: May\n---", "The due date moved to June.", "---\ndue_date: June\n---"),
        ("- Status: draft", "Update: as of March the status is now done", "- Status: done"),
        ("# Ila Varga\n\n- Email: a@x.org", "Ila's email is b@x.org.", "# Ila Varga\n\n- Email: b@x.org"),
        ("- Role:\n- Email:", "Role: Potter", "- Role: Potter\n- Email:"),
        ("Lead: [[Ila]]", "Lead: Bo", "Lead: [[Bo]]"),
        ("The deadline is **3 May**.", "Deadline: 9 June", "The deadline is **9 June**."),
        ("Path: x", r"Path: C:\new\data", r"Path: C:\new\data"),
        ("| A | B  |\n|---|---|\n| x | old   |", "| x | new |", "| A | B  |\n|---|---|\n| x | new   |"),
        ("| K | V |\n|---|---|\n| Lead | Ila |", "Lead: a|b", "| K | V |\n|---|---|\n| Lead | a\\|b |"),
        ("| Job | Due |\n|-|-|\n| Roof | May |", "The due of Roof is June.", "| Job | Due |\n|-|-|\n| Roof | June |"),
        ("- [ ] Order clay", "- [x] Order clay", "- [x] Order clay"),
        ("It is hot. The studio opens at nine.", "The studio opens at ten", "It is hot. The studio opens at ten."),
        ("Ila lives in *Oslo*.", "Ila moved to Bergen.", "Ila lives in *Bergen*."),
        ("# Ila Varga\n\nShe reports to Bo.", "Ila reports to Cy.", "# Ila Varga\n\nShe reports to Cy."),
        ("Ila lives in Oslo and teaches pottery.", "Ila lives in Rome.", "Ila lives in Rome and teaches pottery."),
        ("Ila teaches, and lives in Oslo.", "Ila lives in Rome.", "Ila teaches, and lives in Rome."),
        ("- [ ] Pay bill 📅 2026-12-01", "- [x] Pay the bill", "- [x] Pay bill 📅 2026-12-01"),
        ("It hurts. Next visit: 8 May.", "Next visit: 15 May.", "It hurts. Next visit: 15 May."),
        ("Board: [b](https://x.org/1)", "Board: [b](https://x.org/2)", "Board: [b](https://x.org/2)"),
        ("- Status: draft", "Updates:\n- Status: done", "- Status: done"),
        ("Status: Draft", "The status is done.", "Status: done"),
        ("Ila likes tea.", "Ila doesn't like tea.", "Ila doesn't like tea."),
        ("The kiln holds 40 pots.", "The kiln holds 55 pots.", "The kiln holds 55 pots."),
        ("The freezer is at 5 degrees.", "The freezer is at -5 degrees.", "The freezer is at -5 degrees."),
        ("The treasurer is Ila.", "The treasurer is Bo.", "The treasurer is Bo."),
        ("The team meets in the attic.", "The team now meets in the cellar.", "The team meets in the cellar."),
        ("Backups are kept\nfor 35 days.", "Backups are kept for 60 days.", "Backups are kept\nfor 60 days."),
        ("Note: the studio opens at nine.", "The studio opens at ten.", None),
    ],
)
def test_an_update_changes_the_value_where_it_stands(merged, note, text, after):
    outcomes, result = merged(note, text)
    assert set(outcomes) == {"updated"}
    assert result == (after or note.replace("nine", "ten"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ila teaches pottery.", "Ila orders the clay."),
        ("Ila lives in Oslo.", "Bo lives in Rome."),
        ("The kiln in room 1 holds 40 pots.", "The kiln in room 2 holds 55 pots."),
        ("Ila leads the glaze course.", "Ila leads the wheel course."),
        ("Ila worked at Acme.", "Ila worked at Initech."),
        ("The app supports Python 3.11.", "The app supports Python 3.12."),
        ("Ila is a potter.", "Ila is a teacher."),
        ("The garden is large.", "The garden is sunny."),
        ("Ila's friend is Bo.", "Ila's friend is Cy."),
        ("Ila restores old clocks.", "Ila restores wooden boats."),
        ("Ila volunteers at the library.", "Ila volunteers at the shelter."),
        ("Ila is a frequent contributor to the Rust project.", "Ila is a frequent contributor to the Go project."),
        ("The platform team has been experimenting with Kafka.", "The platform team has been experimenting with NATS."),
        ("The billing service in the main cluster depends on Postgres for most of its daily work.", None),
        ("The data team is experimenting with Postgres in the staging cluster on most days of the week.", None),
        ("We ran 5 km on Monday.", "We ran 7 km on Tuesday."),
        ("We deployed on 3 March.", "We deployed on 9 March."),
        ("On Mondays, the studio opens at nine.", "On Fridays, the studio opens at ten."),
        ("The studio opens at nine on Mondays.", "The studio opens at ten on Fridays."),
        ("The studio opens at nine on Monday.", "The studio opens at nine on Friday."),
        ("Budget: 480 EUR", "The budget is too small."),
        ("Deadline: 2027-04-12", "The deadline is Friday for their questionnaire."),
        ("Phase: pilot", "The phase is going well."),
        ("---\ncast:\n  - '[[Ila]]'\n---", "The cast is excellent."),
        ("Ila is vegetarian.", "Ila moved to Bergen."),
        ("Bug: login fails on Safari", "Bug: export crashes on Firefox"),
        ("Q: Who owns the DNS?", "Q: When is the renewal?"),
        ("- Monday: gym", "- Monday: dentist"),
        ("| Shop | Item | Cost |\n|-|-|-|\n| Ikea | Desk | 200 |", "| Ikea | Lamp | 35 |"),
        ("| Day | Item | Cost |\n|-|-|-|\n| 2026-10-02 | Train | 30 |", "| 2026-10-02 | Bus | 30 |"),
        ("### 2026-10-01\n\nWeight: 71 kg", "Weight: 69 kg"),
        ("Fix bug 12", "Fix bug 13"),
        ("Ila doesn't live in Oslo.", "Ila doesn't live in Rome."),
        ("Ila lives in Oslo.", "Ila also lives in Rome."),
        ("Ila lives in Oslo with two dogs.", "Ila lives in Rome."),
        ("Ila lives in Oslo.", "Ila lives in a small flat."),
        ("Ila lives in Oslo.", "Ila lived in Rome."),
        ("Ila was born in Oslo.", "Ila was born in 1990."),
        ("Likes: tea", "Likes: chess"),
        ("Note: call the bank", "Note: order clay"),
        ("Languages: Dutch, Farsi", "Languages: Greek"),
        ("> The studio opens at nine.", "The studio opens at ten."),
        ("Ila wohnt seit Jahren in Oslo.", "Ila wohnt seit Jahren in Rom."),
    ],
)
def test_a_fact_that_may_still_be_true_is_never_overwritten(merged, old, new):
    outcomes, result = merged(old, new or old.replace("Postgres", "Redis"))
    assert outcomes in (["added"], ["asked"])
    assert old in result


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ila is the treasurer.", "Bo is the treasurer."),
        ("Ila likes green tea.", "Ila hates green tea."),
        ("We use Redis for caching.", "We now use Memcached for caching."),
        ("Harbor is led by Mara Lind.", "Priya now leads Harbor."),
        ("Deadline: 2027-04-12", "The deadline is not 2027-04-12."),
        ("- 1 large egg", "- 2 large eggs"),
        ("Blind bake 12 minutes.", "Blind bake 15 minutes."),
        ("Birthday: 14 March", "Birthday: March"),
        ("## Ila\n\nRole: potter\n\n## Bo\n\nRole: glazer", "Role: teacher"),
    ],
)
def test_doubt_is_a_question(merged, old, new):
    assert merged(old, new) == (["asked"], old)


@pytest.mark.parametrize(
    ("note", "text"),
    [
        ("The studio opens at **nine**.", "  the studio  opens at nine"),
        ("Ila reports to [[bo|Bo Lind]].", "Ila reports to Bo Lind."),
        ("Ila lives in Oslo, near the park.", "Ila lives in Oslo."),
        ("---\ntags: [a, b]\n---\n", "tags: b"),
        ("- Status: done", "The status is done."),
        ("| A | B |\n|---|---|\n| x | y |", "|x|y|"),
        ("```\nls\n```", "```\nls\n```"),
    ],
)
def test_a_repeat_changes_nothing(make, root, note, text):
    written = make({"a.md": note}).merge("a", text)
    assert (written.status, written.changes[0].outcome) == ("unchanged", "duplicate")
    assert (root / "a.md").read_text() == note


@pytest.mark.parametrize(
    ("note", "text", "after"),
    [
        (
            "* Ila likes tea.\n  * green\n* Bo runs.",
            "Ila likes chess.",
            "* Ila likes tea.\n  * green\n* Ila likes chess.\n* Bo runs.",
        ),
        ("1. Wedge\n2. Throw", "- Trim\n- Fire", "1. Wedge\n2. Throw\n3. Trim\n4. Fire"),
        ("- **Role:** potter\n\nText.", "phone: 12", "- **Role:** potter\n- **Phone:** 12\n\nText."),
        ("---\ntags:\n  - a\n---", "tags: b", "---\ntags:\n  - a\n  - b\n---"),
        ("Likes: tea", "Likes: chess", "Likes: tea, chess"),
        (
            "| A | B |\n|---|---|\n| x | y |\n\nText.",
            "| z | w |",
            "| A | B |\n|---|---|\n| x | y |\n| z | w |\n\nText.",
        ),
        ("Glaze dried", "It cracked. We refired.", "Glaze dried\n\nIt cracked. We refired."),
        ("## Clay\n\nStoneware.\n\n## Glaze\n\nTenmoku.", "The clay is wet.", None),
        ("## Clay\n\nStoneware.", "## Tools\n\n- Rib", "## Clay\n\nStoneware.\n\n## Tools\n\n- Rib"),
        ("```\nStatus: draft\n```", "Status: done", "```\nStatus: draft\n```\n\nStatus: done"),
        (
            "1. Stop.\n2. Start.",
            "## Undo\n\n1. Stop.\n2. Restore.",
            "1. Stop.\n2. Start.\n\n## Undo\n\n1. Stop.\n2. Restore.",
        ),
        ("Due: May", "Tollgate:\n- Due: June", "Due: May\n\nTollgate:\n- Due: June"),
        ("Text.", "Run this:\n```\nls\n```", "Text.\n\nRun this:\n```\nls\n```"),
        ("Text.", "- a\n  - RAM: 8\n- b\n  - RAM: 8", "Text.\n\n- a\n  - RAM: 8\n- b\n  - RAM: 8"),
        ("## A\n\n1. Stop\n\n## B\n\n- logs", "2. Check logs", "## A\n\n1. Stop\n2. Check logs\n\n## B\n\n- logs"),
        ("Text.\n\n[a]: b.md", "More.", "Text.\n\nMore.\n\n[a]: b.md"),
        ("", "We ran 5 km. We ran 7 km.", "We ran 5 km. We ran 7 km."),
    ],
)
def test_a_new_statement_goes_where_it_belongs(merged, note, text, after):
    outcomes, result = merged(note, text)
    assert set(outcomes) == {"added"}
    assert result == (after or note.replace("Stoneware.", "Stoneware.\n\nThe clay is wet."))


def test_the_model_finds_a_section_by_meaning(open_vault, root):
    note = (
        "# Trip\n\n## Food\n\nPasta and soup.\n\n## Transport\n\nWe take the night train.\n\n## Budget\n\n900 euros.\n"
    )
    vault = open_vault({"a.md": note})
    vault.index()
    vault.merge("a", "A taxi picks us up from the airport.")
    assert "night train.\n\nA taxi picks" in (root / "a.md").read_text()


def test_a_section_settles_which_field_is_meant(merged):
    note = "## Ila\n\nRole: potter\n\n## Bo\n\nRole: glazer"
    assert merged(note, "Role: teacher", section="Bo") == (["updated"], note.replace("glazer", "teacher"))
    assert merged(note, "Ila's role is teacher.") == (["updated"], note.replace("potter", "teacher"))
    with pytest.raises(CragError, match="Its headings are: Ila; Bo"):
        merged(note, "Role: teacher", section="Cy")


def test_each_change_is_logged_and_every_other_byte_stays(make, root):
    vault = make({"a.md": b"\xef\xbb\xbf# A\r\n\r\nStatus:  draft"})
    vault.merge("a", "Status: done", source="Ila\n## [[x]] <!--")
    vault.merge("a", "Status: draft")
    assert (root / "a.md").read_bytes().decode() == (
        "\ufeff# A\r\n\r\nStatus:  draft\r\n\r\n## Progress Log\r\n\r\n"
        f'- {TODAY}: Status: "draft" changed to "done" (Ila x \\<!--)\r\n'
        f'- {TODAY}: Status: "done" changed to "draft" (owner)'
    )


def test_the_log_is_history(make, root, found):
    log = "## Progress Log\n\n- 2026-02-01: b\n- The studio opens at nine.\n- 2026-01-01: a\n"
    vault = make(
        {"a.md": f"# A\n\n{log}", "b.md": "# B\n\nOur old studio, which is by the river, opens at nine sharp.\n"}
    )
    assert found(vault, "studio opens at nine")[0] == "b.md"
    assert vault.merge("a", "The studio opens at ten.").changes[0].outcome == "added"
    assert (
        (root / "a.md")
        .read_text()
        .startswith(f"# A\n\nThe studio opens at ten.\n\n## Progress Log\n\n- {TODAY}: Added")
    )
    assert next(hit for hit in vault.search("studio opens at nine").hits if hit.path == "a.md").heading == ""
    with pytest.raises(CragError, match="is history"):
        vault.merge("a", "More.", section="Progress Log")


def test_confidence_decides_between_two_statements(make):
    owner = make({"a.md": "Status: draft", "kernel/trust.md": "| bot | 2 |"})
    agent = make(actor="bot")

    def outcome(vault, value, **options):
        return vault.merge("a", f"Status: {value}", **options).changes[0].outcome

    assert outcome(agent, "active") == outcome(agent, "paused") == "updated"
    assert outcome(owner, "lost", confidence=0.2) == "kept"
    assert outcome(owner, "done") == "updated"
    assert outcome(agent, "active") == outcome(agent, "active", confidence=1) == "kept"
    assert outcome(owner, "lost", confidence=0.92) == "asked"


@pytest.mark.parametrize(
    ("both", "after"), [(False, "Ila restores boats."), (True, "Ila restores clocks. Ila restores boats.")]
)
def test_the_owner_answers_a_question(make, root, both, after):
    vault = make({"a.md": "Ila restores clocks."})
    (review_id,) = vault.merge("a", "Ila restores boats.").review_ids
    assert vault.merge("a", "Ila restores boats.").review_ids == [review_id]
    assert "-Ila restores clocks.\n+Ila restores boats." in vault.reviews().reviews[0].diff
    vault.approve(review_id, both=both)
    assert (root / "a.md").read_text().splitlines()[0] == after
    assert vault.reviews().reviews == []


PEOPLE = {
    "people/ila.md": "# Ila Varga\n\n- Email: a@x.org\n\nShe lives in Oslo.\n",
    "people/bo.md": "# Bo Lind\n\n- Email: b@x.org\n\nBo Lind owns the van.\n",
    "studio.md": "# Workshop\n\nThe kiln holds 40 pots. Pots are stored in the shed.\n",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ila Varga lives in Rome.", [("updated", "people/ila.md")]),
        ("Bo's email is c@x.org. He likes tea.", [("updated", "people/bo.md"), ("added", "people/bo.md")]),
        ("The kiln holds 55 pots. Ila likes tea.", [("updated", "studio.md"), ("added", "people/ila.md")]),
        ("The kiln holds 40 pots.", [("duplicate", "studio.md")]),
        ("Ila Nair lives in Pune.", [("asked", "inbox/Ila Nair.md")]),
        ("Ila Varga hired Kari Moe. She lives in Rome.", [("added", "people/ila.md"), ("asked", "people/ila.md")]),
        ("Pots are stored in the loft.", [("updated", "studio.md")]),
        ("The email is d@x.org.", [("asked", "inbox/Email.md")]),
    ],
)
def test_remember_finds_the_note(make, text, expected):
    assert sorted((c.outcome, c.path) for c in make(PEOPLE).remember(text).changes) == sorted(expected)


def test_remember_proposes_a_note_when_none_fits(make, root):
    vault = make(PEOPLE)
    written = vault.remember("The boiler needs a service every autumn.")
    assert not (root / "inbox").exists()
    vault.approve(written.review_ids[0])
    assert (root / "inbox/Boiler.md").read_text() == "# Boiler\n\nThe boiler needs a service every autumn.\n"


def test_merge_warns_of_a_statement_that_another_note_holds(make):
    written = make(PEOPLE).merge("ila", "Bo Lind owns the van.")
    assert written.status == "written"
    assert written.warnings == ['people/bo.md:5 says "Bo Lind owns the van." already.']


def test_a_link_with_a_label_stays_within_its_cell(merged, write):
    write({"ila.md": "# Ila Varga"})
    head = "| Team | Lead |\n|---|---|\n"
    assert merged(head + "| Kiln | [[Bo]] |", "| Kiln | Ila Varga |")[1] == head + r"| Kiln | [[ila\|Ila Varga]] |"


def test_a_new_link_leads_to_the_note_with_that_title_and_not_to_its_namesake(merged, write):
    write({"people/ila.md": "# Ila Varga", "ila.md": "# The cat"})
    assert merged("Lead: [[Bo]]", "Lead: Ila Varga")[1] == "Lead: [[people/ila|Ila Varga]]"


def test_a_list_of_mappings_is_never_flattened(merged, root):
    note = "---\nlinks: [{name: x, url: y}]\n---\nText."
    with pytest.raises(CragError, match="`links` can't be set"):
        merged(note, "links: z")
    assert (root / "a.md").read_text() == note


@pytest.mark.parametrize("text", ["Actually, ...", "## Plans\n\nNext steps:"])
def test_text_that_only_announces_something_is_added(merged, text):
    assert merged("The kiln is hot.", text) == (["added"], f"The kiln is hot.\n\n{text}")


@pytest.mark.parametrize(
    ("note", "text"),
    [
        ("Budget: 480,000 EUR", "The budget is 10% over."),
        ("Deadline: 2027-04-12", "The deadline is next Friday."),
        ("Deadline: 2027-04-12", "The deadline is in 3 weeks."),
        ("---\ntitle: Harbor\n---", "Title: Weekly sync"),
        ("---\ntype: project\n---", "Type: meeting"),
        ("---\ndirector:\n  - Ila\n---", "Update: the director is now Bo."),
    ],
)
def test_what_may_be_no_new_value_is_asked_about(merged, note, text):
    assert merged(note, text) == (["asked"], note)


def test_the_headers_own_spelling_of_a_naming_key_is_meant(merged):
    assert merged("---\ntype: project\n---", "type: runbook") == (["updated"], "---\ntype: runbook\n---")


def test_a_sentence_keeps_its_capital_without_its_label(merged):
    assert merged("Clay.", "Update: the roof leaks.")[1].endswith("The roof leaks.")


@pytest.mark.parametrize("text", ["Books are due on Friday.", "Dune 2 came out in 2024.", "Bake the bread 45 minutes."])
def test_remember_asks_rather_than_write_to_a_note_that_only_shares_a_word(make, text):
    vault = make({"Books.md": "A list.", "Dune.md": "A film.", "Tart.md": "1. Bake the crust 45 minutes.\n"})
    assert [change.outcome for change in vault.remember(text).changes] == ["asked"]


def test_the_progress_log_is_no_summary(make):
    vault = make({"a.md": "---\nrating: 7\n---\n"})
    vault.merge("a", "rating: 8")
    assert vault.map().notes[0].summary == "rating: 8"
