import pytest

from crag_cli import CragError

STEPS = (
    "Fence the primary first. Promote the standby with care, point the pool there, place one test order, "
    "tell the desk, and write down every step taken."
)
LINKABLE = {"Night Shift.md": "The night shift watches the kiln.", "a.md": "The kiln is watched by the night shift."}


def texts(items):
    return [item.text for item in items]


def test_the_example_vault_reports_what_is_worth_acting_on(process, root):
    process("init", "--example")
    process("search", "tax return deadline")
    first = process("sleep")
    assert process("sleep", "--last") == first
    report = process("sleep", "--last", "--json").json
    assert [[source["path"] for source in item["sources"]] for item in report["contradictions"]] == [
        ["work/meetings/2026-11-16-pilot-review.md", "work/people/priya-raman.md"]
    ]
    assert "failover-checklist.md is also in" in report["near_duplicates"][0]["text"]
    assert report["missed_searches"][0]["text"] == '"tax return deadline"'
    assert len(first.out.splitlines()) < 45
    again = process("sleep", "--json").json
    assert again["contradictions"] == again["near_duplicates"] == again["missed_searches"] == []
    assert "Gothenburg" in process("sleep", "--last", "--all").out


@pytest.mark.parametrize(
    ("habit", "link"),
    [
        ("", "[[night shift]]"),
        ("[x](a.md)", "[night shift](Night%20Shift.md)"),
    ],
)
def test_approving_a_link_makes_that_edit_alone(make, root, habit, link):
    vault = make(LINKABLE | {"z.md": habit})
    (item,) = vault.sleep().suggested_links
    assert (root / "a.md").read_text() == LINKABLE["a.md"]
    assert [(one.by, one.kind) for one in vault.reviews().reviews] == [("sleep", "suggestion")]
    vault.approve(item.review_id)
    assert (root / "a.md").read_text() == f"The kiln is watched by the {link}."
    vault.undo()
    assert (root / "a.md").read_text() == LINKABLE["a.md"]


@pytest.mark.parametrize(
    "text",
    [
        "`night shift`",
        "# The night shift",
        "[the night shift](http://x)",
        "<!-- night shift -->",
        "k:: night shift",
        "a/night-shift.txt",
        "C:\\night shift\\x",
        "hooray!night shift",
        "my_night shift",
    ],
)
def test_only_prose_becomes_a_link(make, text):
    assert make(LINKABLE | {"a.md": f"The kiln is watched.\n\n{text}"}).sleep().suggested_links == []


def test_a_rejected_suggestion_never_returns(make, write):
    vault = make(LINKABLE)
    vault.reject(vault.sleep().suggested_links[0].review_id)
    write({"a.md": LINKABLE["a.md"] + " Truly."})
    vault.move("a", "b")
    assert vault.sleep("all").suggested_links == vault.reviews().reviews == []


def test_a_suggestion_that_was_overtaken_is_withdrawn(make, write):
    vault = make(LINKABLE)
    vault.sleep()
    write({"a.md": "Nothing here."})
    vault.sleep()
    assert vault.reviews().reviews == []


def test_suggestions_are_few_and_never_lead_into_private_notes(make):
    crews = [f"{name} crew" for name in ("red", "blue", "green", "black", "white", "grey", "pink")]
    files = {f"work/{crew}.md": f"The {crew} fires kilns." for crew in crews} | {
        "life/gold crew.md": "The gold crew fires kilns."
    }
    files |= {f"work/{n}.md": f"Kilns are fired by the {crew}." for n, crew in enumerate(["gold crew", *crews])}
    vault = make(files)
    assert len(vault.sleep().suggested_links) == len(vault.reviews().reviews) == 5
    assert vault.sleep().suggested_links == []
    for review in vault.reviews().reviews:
        vault.reject(review.id)
    assert len(links := vault.sleep().suggested_links) == 2 and "gold" not in repr(links)


def test_notes_often_opened_together_get_a_link_suggested(make, root):
    vault = make({"a.md": "kiln\n", "b.md": "clay\n"})
    for _ in range(3):
        vault.search("kiln clay")
        vault.show("a")
        vault.show("b")
    vault.approve(vault.sleep().suggested_links[0].review_id)
    assert (root / "a.md").read_text() == "kiln\n\nSee also [[b]].\n"


def test_a_private_fact_is_reported_and_never_copied_out(make):
    files = {"work/Ila.md": "---\nupdated: 2020-01-01\n---\nIla lives in Oslo.", "life/a.md": "Ila lives in Rome."}
    (item,) = make(files).sleep().contradictions
    assert (item.text, item.review_id) == ("Ila lives in Rome, or Oslo?", None)


def test_what_an_old_day_note_says_contradicts_nothing(make):
    assert make({"2020-01-01.md": "Ila lives in Oslo.", "Ila.md": "Ila lives in Rome."}).sleep().contradictions == []


def test_cycles_and_doubled_names(make, root):
    vault = make(
        {
            "people/Ila Varga.md": "Ila Varga reports to Bo Lind.",
            "people/Bo Lind.md": "Bo Lind reports to Ila Varga.",
            "Post Office.md": "Sends parcels.",
            "a.md": "We met Ila Vargo at the PostOffice.",
            "b.md": "Go to the PostOffice.",
        }
    )
    report = vault.sleep()
    assert texts(report.contradictions) == ['"reports to" goes round in a circle: Bo Lind → Ila Varga → Bo Lind.']
    alias, slip = report.near_duplicates
    assert (slip.text, slip.review_id) == ('"Ila Vargo" seems to be another name for Ila Varga.', None)
    vault.approve(alias.review_id)
    assert vault.show("PostOffice").path == "Post Office.md"


def test_near_duplicates_leave_out_a_series_and_a_template(make):
    form = "Attendees agenda decisions actions risks budget owners dates notes questions thanks close next."
    files = {"a.md": STEPS, "b.md": f"{STEPS} Then rest."} | {f"{name}.md": form for name in "pqrs"}
    files |= dict.fromkeys(["week1.md", "week2.md"], " ".join(reversed(STEPS.upper().replace("E", "A").split())))
    assert texts(make(files).sleep().near_duplicates) == ["100% of a.md is also in b.md."]


def test_a_nap_reports_what_was_added_wrong_once(make):
    vault = make({"Kiln care.md": "x", "a.md": "[[Kiln cair]] [[Kiln car]] [[Later]]", "b.md": "---\na: b: c\n---\n"})
    problems = vault.sleep("nap").problems
    assert [item.sources[0].path for item in problems] == ["b.md", "a.md"]
    assert 'Did it mean "Kiln care"' in problems[1].text
    assert vault.sleep("nap").problems == []


def test_rewordings_of_a_missed_search_are_one_line(make):
    vault = make({"a.md": "kiln"})
    for query in ("tax return deadline", "deadline for the tax return", "tax return deadline"):
        vault.search(query)
    vault.search("kiln", tags=["none"])
    assert texts(vault.sleep().missed_searches) == ['"tax return deadline" (3 times, in 2 wordings)']


def test_unattended_findings_pile_up_until_they_are_read(make, write):
    vault = make()
    for name, city in (("Ila", "Oslo"), ("Bo Lind", "Rome")):
        write({f"{name}.md": f"{name} lives in {city}."})
        assert len(vault.sleep(if_needed=True).new_facts) == 1
    assert texts(vault.last_sleep().new_facts) == ["Bo Lind lives in Rome", "Ila lives in Oslo"]
    assert vault.sleep().new_facts == []


def test_a_toml_header_gets_no_link(make):
    assert (
        make(LINKABLE | {"a.md": "+++\nd = 'the night shift watches'\n+++\n\nThe kiln."}).sleep().suggested_links == []
    )


def outranked(said):
    return {"Ila.md": f"---\nupdated: 2020-01-01\n---\n{said}\n", "news.md": "Ila lives in Rome."}


def test_an_outranked_value_is_brought_up_to_date_while_its_source_stands(make, write, root):
    vault = make(outranked("Ila lives in Oslo."))
    (item,) = vault.sleep().contradictions
    write({"news.md": "Ila lives in Lund."})
    with pytest.raises(CragError, match="no longer says"):
        vault.approve(item.review_id)
    vault.approve(vault.sleep().contradictions[0].review_id)
    assert "\nIla lives in Lund.\n" in (root / "Ila.md").read_text()


@pytest.mark.parametrize(
    "said", ["Ila lives in Austin, Texas.", "Ila lives in [[Paris]].", "Ila lives in Vienna with Flo."]
)
def test_a_value_that_its_sentence_says_more_of_is_only_reported(make, said):
    assert [item.review_id for item in make(outranked(said)).sleep().contradictions] == [None]


def test_a_move_brings_no_news_and_takes_overtaken_lines_along(make, root):
    vault = make({"a.md": "# Ila\n\nIla lives in Oslo."})
    assert vault.sleep(if_needed=True).new_facts
    (root / "a.md").rename(root / "b.md")
    assert vault.sleep(if_needed=True).new_facts == vault.last_sleep().new_facts == []
    assert not any(vault.status().sleep.backlog.values())
