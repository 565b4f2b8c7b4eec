"""A vault of each released format, as make.sh left it, opens whole. A fixture is never made again."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

FIXTURES = sorted(Path(__file__).parent.glob("format-*.tar.gz"))


def formats(root):
    for name in ("index.db", "memory.db"):
        with closing(sqlite3.connect(root / ".crag" / name)) as db:
            yield db.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda file: file.name)
def test_a_stored_vault_opens_whole(open_vault, root, found, fixture):
    with tarfile.open(fixture) as archive:
        archive.extractall(root, filter="data")
    assert fixture.name == f"format-{max(formats(root))}.tar.gz"
    before = {file: file.read_bytes() for file in root.rglob("*.md")}
    vault = open_vault()
    assert (vault.index().embedded, found(vault, "pottery oven")[0]) == (0, "studio/kiln.md")
    assert found(open_vault(actor="scribe"), "wages", mode="keyword") == []
    homes = [(fact.object, fact.state) for fact in vault.graph_about("Ila Varga", history=True).facts]
    assert {("Bergen", "current"), ("Oslo", "retired")} <= set(homes)
    assert {agent.name: agent.level for agent in vault.trust().agents} == {"newcomer": 1, "scribe": 2}
    assert vault.sleep("all").failures == [] and {file: file.read_bytes() for file in before} == before

    changes = {change.action: change.id for change in vault.history().changes}
    for action in ("remove", "move", "merge"):
        vault.undo(changes[action])
    assert (root / "ila.md").read_text() == "# Ila Varga\n\nIla Varga lives in Oslo.\n"
    assert (root / "glaze.md").exists() and (root / "kiln.md").exists()
    assert vault.approve(1).status == "written" and "owns a van" in (root / "ila.md").read_text()
    assert vault.verify_audit().entries > 10


def test_the_format_that_is_written_now_has_a_fixture(make, root):
    make({"a.md": "kiln"}).index()
    assert f"format-{max(formats(root))}.tar.gz" in [file.name for file in FIXTURES]
