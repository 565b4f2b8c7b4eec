from threading import Event, Thread

import pytest

from crag_cli import CragError, Vault

MEMBERS = "| Agent | Level |\n|---|---|\n| ila | {} |\n"
ME = "writing.owner = 'Ila'\nteam.vaults.ops = '../ops'\n"
RUNBOOK = (
    "---\nstatus: draft\n---\n# Failover\n\nThe standby is hosted on Atlas.\n\n"
    "## Steps\n\n- Fence it.\n\n```sh\npromote\n```\n"
)


@pytest.fixture
def team(tmp_path):
    """Save files in the team's vault, as a fresh checkout has it: with settings, and no databases."""
    folder = tmp_path.resolve() / "ops"

    def team(files=None):
        for path, text in {".crag/config.toml": "", **(files or {})}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        return folder

    team()
    return team


def test_search_fuses_labels_and_leaves_no_database_there(make, team, crag):
    folder = team({"kiln.md": "The kiln shelf warps.", "other.md": "A shelf."})
    vault = make({"books.md": "A shelf of books."}, ME)
    hits = vault.search("kiln shelf warps", with_vaults=["ops"]).hits
    assert (hits[0].vault, hits[0].path) == ("ops", "kiln.md") and {hit.vault for hit in hits} == {"ops", "."}
    assert [path.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".md"] == ["config.toml"]
    assert "[ops] kiln.md:1" in crag("search", "kiln", "--with", folder).out
    assert crag("show", "kiln", "--from", "ops").out == "The kiln shelf warps.\n"
    assert vault.search("kiln").hits == []


def test_vaults_in_the_settings_are_always_searched_and_one_that_is_away_is_a_warning(make, team):
    team({"x/kiln.md": "kiln"})
    vault = make({"a.md": "kiln"}, ME + "team.search = ['ops', 'away']")
    result = vault.search("kiln")
    assert (len(result.hits), result.warnings) == (
        2,
        ['There is no vault "away". Check its path, and that its disk is mounted.'],
    )
    assert [hit.vault for hit in vault.search("kiln", within="x").hits] == ["ops"]
    with pytest.raises(CragError, match="no vault"):
        vault.search("kiln", with_vaults=["away"])


def test_each_vault_applies_its_own_trust(make, team):
    levels = {f"{n}.md": f"---\ntrust_level: {n}\n---\nkiln" for n in (1, 2, 3)}

    def seen(actor=None):
        return sorted(hit.path for hit in make(config=ME, actor=actor).search("kiln", with_vaults=["ops"]).hits)

    team(levels)
    make(config=ME).grant("scribe", 3)
    assert (seen(), seen("scribe")) == (list(levels), ["1.md"])
    team({"kernel/trust.md": MEMBERS.format(2)})
    assert seen() == ["1.md", "2.md"]


def test_a_team_vault_cannot_choose_a_server_for_my_queries(make, team, stand_in):
    server = stand_in(lambda request: {})
    config = f"engines.meilisearch.url = '{server.url}'\n[embedding]\nbackend = 'openai'\nurl = '{server.url}'"
    team({"a.md": "kiln", ".crag/config.toml": config})
    assert make(config=ME).search("kiln", with_vaults=["ops"]).hits and not server.requests


def test_share_creates_then_merges_and_is_audited_in_both(make, team, write):
    folder = team({"kernel/trust.md": MEMBERS.format(2)})
    vault = make({"coding/db.md": RUNBOOK}, ME)
    assert vault.share("db", "ops", dry_run=True).diff and not (folder / "coding").exists()
    assert vault.share("db", "ops").status == "written" and (folder / "coding/db.md").read_text() == RUNBOOK
    assert vault.share("db", "ops").status == "unchanged"
    team({"coding/db.md": RUNBOOK.replace("- Fence it.", "- Fence it.\n- Tell the desk.")})
    write(
        {
            "coding/db.md": RUNBOOK.replace("- Fence it.", "- Fence it.\n- Page Bo.")
            + "\n## Progress Log\n\n- A private remark.\n"
        }
    )
    assert [change.outcome for change in vault.share("db", "ops").changes] == ["added"]
    text = (folder / "coding/db.md").read_text()
    assert [text.count(part) for part in ("- Tell the desk.\n", "- Page Bo.\n", "promote", "private")] == [1, 1, 1, 0]
    assert len(vault.audit(action="share").entries) == 3
    with Vault.open(folder) as theirs:
        assert {entry.by for entry in theirs.audit(action="share").entries} == {"ila"}
        theirs.undo()
    assert "Page Bo" not in (folder / "coding/db.md").read_text()


def test_share_updates_a_changed_fact_in_place(make, team):
    folder = team({"db.md": RUNBOOK})
    changed = RUNBOOK.replace("Atlas", "Borealis").replace("draft", "active")
    assert [change.outcome for change in make({"db.md": changed}, ME).share("db", "ops").changes] == ["updated"] * 2
    assert (folder / "db.md").read_text().startswith(changed)


@pytest.mark.parametrize(
    "arguments",
    [["life/a.md"], ["kernel/b.md"], ["work/c.md"], ["Journal/d.md"], ["e.md", "--path", "kernel/trust.md"]],
)
def test_life_and_kernel_are_never_shared(crag, write, team, arguments):
    write(
        {
            "life/a.md": "a",
            "kernel/b.md": "b",
            "work/c.md": "---\nhemisphere: life\n---\n",
            "Journal/d.md": "d",
            "e.md": "e",
        }
    )
    write({".crag/config.toml": ME + "hemispheres.Journal = 'life'"})
    assert crag("share", *arguments, "--to", "ops").code == 4
    assert not list(team().rglob("*.md"))


def test_share_warns_of_links_and_embeds_to_private_notes(make, team):
    files = {
        "a.md": "[[diary]]\n![[pay]] [[open]]",
        "life/diary.md": "",
        "pay.md": "---\ntrust_level: 3\n---\n",
        "open.md": "",
    }
    warnings = make(files, ME).share("a", "ops").warnings
    assert [warning.split(",")[0] for warning in warnings] == [
        "a.md:1 points at life/diary.md",
        "a.md:2 points at pay.md",
    ]


def test_a_share_waits_for_review_here_by_the_agents_level_and_there_by_the_visitors(make, team, crag):
    folder, owner = team(), make({"a.md": "kiln"}, ME)
    owner.grant("scribe", 2)
    assert crag("share", "a", "--to", "ops", "--as", "scribe").code == 3
    (waiting,) = owner.reviews().reviews
    assert "+kiln" in waiting.diff
    there = owner.approve(waiting.id)
    assert (there.status, there.vault, owner.reviews().reviews, (folder / "a.md").exists()) == (
        "queued",
        str(folder),
        [],
        False,
    )
    assert crag("review", "approve", there.review_ids[0], "--vault", folder).code == 0 and (folder / "a.md").exists()


def test_pull_takes_changes_and_never_the_kernel(make, team, root):
    folder = team(
        {
            "a.md": "one\r\n",
            "x/b.md": "b",
            "kernel/k.md": "k",
            "Kernel/j.md": "j",
            ".crag/trash/t.md": "t",
            "life/l.md": "l",
        }
    )
    vault = make(config=ME)
    assert vault.pull().summary == "pulled from ops: 2 created"
    assert (root / "team/ops/a.md").read_bytes() == b"one\r\n" and vault.pull().status == "unchanged"
    assert [hit.vault for hit in vault.search("one", with_vaults=["ops"]).hits] == ["."]
    team({"a.md": "two"})
    (folder / "x/b.md").unlink()
    assert vault.pull().summary == "pulled from ops: 1 changed, 1 removed"
    vault.undo()
    assert (root / "team/ops/x/b.md").exists()
    for into in ("kernel/ops", ".crag", "..", "."):
        with pytest.raises(CragError):
            vault.pull("ops", into)


@pytest.mark.parametrize(("answer", "left"), [("approve", "theirs"), ("reject", "mine")])
def test_a_note_changed_on_both_sides_waits_and_is_asked_once(make, team, write, root, answer, left):
    team({"a.md": "base", "b.md": "base"})
    vault = make(config=ME)
    vault.pull()
    team({"a.md": "theirs"})
    write({"team/ops/a.md": "mine", "team/ops/b.md": "mine"})
    (number,) = vault.pull().review_ids
    assert (root / "team/ops/a.md").read_text() == "mine" and vault.pull().review_ids == []
    getattr(vault, answer)(number)
    assert vault.pull().status == "unchanged"
    assert [(root / f"team/ops/{name}.md").read_text() for name in "ab"] == [left, "mine"]


def test_pull_keeps_what_is_in_its_way_and_removes_nothing_for_an_empty_disk(make, team, root):
    folder = team({"a.md": "theirs", "b.md": "b"})
    vault = make({"team/ops/a.md": "mine"}, ME)
    assert vault.pull().review_ids and (root / "team/ops/a.md").read_text() == "mine"
    for note in folder.glob("*.md"):
        note.unlink()
    with pytest.raises(CragError, match="no notes now"):
        vault.pull()


def test_an_edited_copy_is_shared_back_to_its_source(make, team):
    folder = team({"x/a.md": "The kiln is hot.\n"})
    vault = make(config=ME)
    vault.pull()
    vault.edit("team/ops/x/a.md", "Bo owns the van.", append=True)
    assert vault.share("team/ops/x/a.md", "ops").path == "x/a.md" and "van" in (folder / "x/a.md").read_text()


def test_the_watcher_pulls(make, team, root, until):
    stop = Event()
    watcher = Thread(target=make(config=ME + "team.pull = ['ops']\nwatch.rescan_seconds = 0.2").watch, args=[id, stop])
    watcher.start()
    try:
        team({"a.md": "kiln"})
        until((root / "team/ops/a.md").exists)
    finally:
        stop.set()
        watcher.join()


@pytest.mark.parametrize("mine", ["db.md", "team/ops/db.md"])
def test_share_sends_only_what_changed_here_and_leaves_their_newer_edits(make, team, write, mine):
    base = RUNBOOK.replace("Atlas.", "Atlas. The budget is 480 EUR.")
    vault = make({"db.md": base}, ME)
    vault.share("db.md", "ops")
    vault.pull()
    theirs = base.replace("480", "777").replace("- Fence it.\n", "").replace("draft", "active")
    folder = team({"db.md": theirs})
    assert vault.share(mine, "ops").status == "unchanged"
    write({mine: base.replace("Atlas", "Borealis")})
    vault.share(mine, "ops")
    assert (folder / "db.md").read_text().startswith(theirs.replace("Atlas", "Borealis"))


def test_share_keeps_a_new_list_nested_and_the_progress_log_at_home(make, team, write):
    folder, log = team(), "\n## Progress Log\n\n- A private remark.\n"
    vault = make({"db.md": RUNBOOK + log}, ME)
    assert vault.share("db", "ops").warnings == ["What stands under its Progress Log stays here."]
    assert (folder / "db.md").read_text() == RUNBOOK
    steps = "1. First drain it.\n2. Then seal the valve.\n   - with the red key\n"
    write({"db.md": f"{RUNBOOK}\n## After\n\n{steps}{log}"})
    assert vault.share("db", "ops").warnings == [] and steps in (folder / "db.md").read_text()


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("The physio says it is a strain, nothing torn.", "life/knee.md"),
        ("---\ntrust_level: 3\n---\n", "trust_level 3"),
    ],
)
def test_private_text_warns_the_owner_and_holds_an_agents_share(make, team, text, warning):
    owner = make({"life/knee.md": "The physio says it is a strain, nothing torn.", "a.md": text}, ME)
    owner.grant("scribe", 3)
    assert warning in owner.share("a", "ops", dry_run=True).warnings[0]
    assert make(config=ME, actor="scribe").share("a", "ops").status == "queued" and not list(team().glob("*.md"))


def test_an_empty_mount_point_is_neither_written_to_nor_pulled(make, team, root):
    folder = team({"a.md": "theirs"})
    vault = make({"b.md": "mine"}, ME + "team.search = ['ops']")
    vault.pull()
    folder.rename(folder.with_name("away"))
    folder.mkdir()
    for attempt in (vault.pull, vault.pull, lambda: vault.share("b", "ops")):
        with pytest.raises(CragError, match="no notes now"):
            attempt()
    assert "is mounted" in vault.search("mine").warnings[0]
    assert not list(folder.iterdir()) and (root / "team/ops/a.md").exists()


def test_pull_again_brings_back_what_was_undone_and_says_which_names_clash(make, team, root):
    team({"a.md": "theirs", "b.md": "b"})
    vault = make({"x/a.md": "mine"}, ME)
    assert vault.pull().warnings[0].startswith("You have notes named a too")
    vault.undo()
    assert vault.pull().status == "unchanged" and vault.pull(again=True).summary.endswith("2 created")


def test_a_conflict_can_be_approved_after_another_edit_and_undone(make, team, write, root):
    team({"a.md": "theirs"})
    vault = make({"team/ops/a.md": "mine"}, ME)
    (number,) = vault.pull().review_ids
    write({"team/ops/a.md": "mine, later"})
    assert "-mine, later" in vault.reviews().reviews[0].diff and vault.approve(number).status == "written"
    vault.undo()
    assert (root / "team/ops/a.md").read_text() == "mine, later"
