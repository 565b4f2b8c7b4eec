import random
import shutil
import sqlite3
from contextlib import closing

import filelock
import pytest

from crag_cli import CragError, Vault
from crag_cli.sleep import extraction

NAMES = ["Ila Varga", "Bo Lind", "Harbor", "night shift", "Oslo"]
SAYINGS = [
    "{} lives in Oslo.",
    "{} lives in Rome.",
    "{} reports to Bo Lind.",
    "She likes Harbor.",
    "Lead: [[{}]]",
    "On the night shift.",
]


def graph_of(vault):
    exported = vault.graph_export()
    relations = sorted((r.source, r.predicate, r.target, r.path, r.line, r.confidence) for r in exported.relations)
    return relations, sorted((node.id, sorted(node.properties.items())) for node in exported.entities)


def test_a_graph_kept_up_by_sleeps_equals_one_built_from_scratch(make, root, tmp_path, seed):
    chance, vault = random.Random(seed), make()
    for _ in range(40):
        file = root / chance.choice(["", "life/"]) / f"{chance.choice(NAMES)}.md"
        file.parent.mkdir(exist_ok=True)
        existing = sorted(root.rglob("*.md"))
        action = chance.choice(["write"] * 4 + ["move", "delete"])
        if action == "write" or not existing:
            said = [saying.format(chance.choice(NAMES)) for saying in chance.choices(SAYINGS, k=3)]
            file.write_text(f"---\nupdated: 202{chance.randrange(6)}-01-01\n---\n" + "\n\n".join(said))
        elif action == "move":
            chance.choice(existing).replace(file)
        else:
            chance.choice(existing).unlink()
        if chance.random() < 0.5:
            vault.sleep()
    vault.sleep()
    shutil.copytree(root, tmp_path / "fresh", ignore=shutil.ignore_patterns("*.db*"))
    with Vault.open(tmp_path / "fresh") as fresh:
        fresh.sleep()
        assert graph_of(vault) == graph_of(fresh)
    assert vault.sleep().notes_read == 0


def clustered(groups=("Clay", "Glaze", "Kiln")):
    return {
        f"work/{group}{n}.md": f"All on {group}. See [[{group}{(n + 1) % 8}]] [[{group}0]]."
        for group in groups
        for n in range(8)
    }


def tree(root):
    with closing(sqlite3.connect(root / ".crag/memory.db")) as db:
        return db.execute("SELECT hemisphere, trust_level, height, members FROM topics ORDER BY id").fetchall()


def test_sleep_reads_only_what_changed_and_writes_no_note(make, root, write):
    files = clustered()
    vault = make(files)
    assert (vault.sleep().notes_read, vault.sleep().notes_read) == (24, 0)
    before = tree(root)
    write({"work/more.md": "More on [[Kiln0]]."})
    assert vault.sleep().notes_read == 1
    assert vault.graph_about("more").cluster.label.startswith("Kiln0")
    assert len(set(tree(root)) - set(before)) == 2  # its cluster, and the root
    assert {path: (root / path).read_text() for path in files} == files


def test_summaries_never_mix_hemispheres_or_trust_levels(make, root):
    others = {"life/a.md": "[[Kiln0]]", "work/pay.md": "---\ntrust_level: 3\n---\n[[Kiln0]]"}
    report = make(clustered() | others).sleep()
    assert [(cluster.notes, cluster.label[:4]) for cluster in report.largest_clusters[:3]] == [
        (8, "Clay"),
        (8, "Glaz"),
        (8, "Kiln"),
    ]
    for hemisphere, level, _, members in tree(root):
        assert ("life/a.md" in members, "pay.md" in members) == (hemisphere == "life", level == 3)


def test_notes_that_share_rare_names_and_no_link_are_related(make):
    files = dict.fromkeys(["a.md", "b.md"], "We met Ila Varga at Acme.") | {
        "c.md": "We met Bo Lind at Initech.",
        "d.md": "[[c]] met Bo Lind at Initech.",
    }
    assert make(files).sleep().related == [("a.md", "b.md")]


def test_an_interrupted_sleep_keeps_its_work_and_search_goes_on(make, root, monkeypatch, found):
    monkeypatch.setattr(extraction, "_BATCH", 10)
    vault = make(clustered())

    def stop(step, done, total):
        if step == "Reading facts" and done == 20:
            assert found(vault, "glaze")
            raise KeyboardInterrupt

    with Vault.open(root, progress=stop) as first, pytest.raises(KeyboardInterrupt):
        first.sleep()
    report = vault.sleep()
    assert (report.notes_read, report.clusters) == (4, 3)


def test_one_sleep_at_a_time(make, root):
    with filelock.FileLock(root / ".crag/sleep.lock"), pytest.raises(CragError, match="is sleeping"):
        make().sleep()
