import sqlite3
import sys
from contextlib import closing

import pytest

from crag_cli.indexing import readers, sync

NOTES = {f"n{n}.md": f"---\ntags: [t{n % 3}]\n---\n# Note {n}\n\nSee [[n{n + 1}]]. Größe {n}.\n" for n in range(45)}


def rows(root):
    with closing(sqlite3.connect(root / ".crag/index.db")) as db:
        wanted = ("path, title, summary, tags FROM notes", "line, text, gist FROM chunks", "line, target FROM links")
        return [db.execute(f"SELECT {columns}").fetchall() for columns in wanted]


@pytest.mark.parametrize(("python", "left"), [(sys.executable, 0), ("false", 46), ("/no/such/python", 46)])
def test_helpers_give_the_rows_that_one_process_does_even_when_they_fail(make, root, monkeypatch, python, left):
    vault = make(NOTES | {"binary.md": b"\0\1\2" * 99}, "listings.enabled = false")
    vault.index(embed=False)
    alone, read_here, here = rows(root), readers.read_here, []
    monkeypatch.setattr(sync, "_BATCH_FILES", 20)
    monkeypatch.setattr(sys, "executable", python)
    monkeypatch.setattr(readers, "read_here", lambda jobs, settings: here.extend(jobs) or read_here(jobs, settings))
    vault.index(embed=False, rebuild=True)
    assert rows(root) == alone and len(here) == left
