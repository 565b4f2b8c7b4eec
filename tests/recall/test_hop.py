import pytest

OTHERS = {f"{name}.md": f"{name} lives in a city, and is the lead of nothing." for name in ("Ada", "Bo", "Cy", "Di")}
QUESTION = "in which city does the lead of Harbor live?"


def test_the_example_question_is_missed_before_a_sleep_and_found_after(process):
    def answer():
        return process("search", "which city does the lead of Harbor live in?", "-n", "3", "--json").json

    process("init", "--example")
    assert "work/people/mara-lind.md" not in [hit["path"] for hit in answer()["hits"]]
    assert process("sleep", "--stage", "rem").code == 0
    after = answer()
    assert (after["hits"][1]["path"], after["hits"][1]["via"]) == (
        "work/people/mara-lind.md",
        "Harbor mentions Mara Lind",
    )
    assert [fact["object"] for fact in after["facts"]] == ["Mara Lind", "Bergen"]


def test_a_link_is_followed_before_any_sleep(make):
    vault = make(OTHERS | {"Harbor.md": "Harbor is led by [[Mara]].", "Mara.md": "She lives in Bergen."})
    first, second = vault.search(QUESTION).hits[:2]
    assert (first.path, second.path, second.via) == ("Harbor.md", "Mara.md", "Harbor links to Mara")
    assert second.score < first.score
    assert all(hit.via is None for hit in vault.search(QUESTION, mode="keyword").hits)


def test_a_rare_shared_name_is_a_bridge_until_it_is_edited_away(make, write):
    vault = make(
        OTHERS | {"Harbor.md": "Harbor is led by Mara Lind.", "diary.md": "Dinner with Mara Lind, who lives in Bergen."}
    )
    vault.sleep()
    assert vault.search(QUESTION).hits[1].via == "Harbor and diary both mention Mara Lind"
    write({"diary.md": "Dinner with someone who lives in Bergen."})
    assert all(hit.via is None for hit in vault.search(QUESTION).hits)


@pytest.mark.parametrize(
    "link", ["## Progress Log\n\n- [[Mara]]", "[[Mara]] " + " ".join(f"[[n{n}]]" for n in range(400))]
)
def test_neither_history_nor_a_contents_page_lifts_a_note(make, found, link):
    files = {"Harbor.md": f"Harbor is the lead project.\n\n{link}", "Mara.md": "Bergen."} | {
        f"n{n}.md": "" for n in range(400)
    }
    assert "Mara.md" not in found(make(OTHERS | files), QUESTION, limit=4)


def test_the_hop_keeps_to_the_filters(make, found):
    vault = make({"work/Harbor.md": "Harbor is led by [[Mara]].", "life/Mara.md": "She lives in Bergen."})
    vault.sleep()
    result = vault.search(QUESTION, within="work")
    assert [hit.path for hit in result.hits] == ["work/Harbor.md"]
    assert {fact.path for fact in result.facts} <= {"work/Harbor.md"}


def test_a_question_that_names_two_notes_gets_both(make, found):
    files = {f"Ila Maria Varga {n}.md": "Ila Maria Varga was born earlier." for n in range(5)}
    vault = make(files | {"Ila Maria Varga.md": "Born earlier.", "Zed.md": "A long life, of which much else is told."})
    assert "Zed.md" in found(vault, "Who was born earlier, Ila Maria Varga or Zed?", limit=2)


def test_a_folders_narrative_finds_its_notes(make):
    vault = make({"fires/_index.md": "Emergency procedures.", "fires/a.md": "Pull the red lever.", "b.md": "Other."})
    hit = next(
        hit
        for hit in vault.search("emergency procedures", mode="keyword", explain=True).hits
        if hit.path == "fires/a.md"
    )
    assert list(hit.explain.streams) == ["map"]
