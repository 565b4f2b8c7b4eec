"""Any sequence of edits, moves and deletes leaves the catalog and the listings that a rebuild would."""

import random
import shutil
import sqlite3
from contextlib import closing

from crag_cli import Vault

FOLDERS = ["", "work/", "work/people/", "life/", "x/"]
NAMES = ["Kiln", "kiln", "Clay", "Café", "Node.js", "a___b", "_index"]
HEADERS = [
    "",
    "---\naliases: [Oven]\ntags: [a, b/c]\n---\n",
    "---\ntitle: Clay\ntrust_level: 3\n---\n",
    "---\na: b: c\n---\n",
]
PIECES = [
    *["# Kiln", "## Care", "## Progress Log", "glaze shelves", "图书馆 #tag", "status:: draft", "long words " * 250],
    *["[[Kiln]]", "[[people/Clay]]", "[[Oven]]", "[t](../Kiln.md)", "[[a/b]]", "[[label|Node.js]] " * 3, "[[Clay|x]]"],
]
TABLES = {
    "files": "SELECT path, hash FROM files",
    "problems": "SELECT * FROM problems",
    "notes": "SELECT path, kind, title, summary, hemisphere, category, status, trust_level, tags, dated FROM notes",
    "modified": "SELECT path, modified FROM notes WHERE kind != 'listing'",
    "tags": "SELECT path, tag FROM tags LEFT JOIN notes n ON n.id = note_id",
    "fields": "SELECT path, key, value, of_note FROM fields LEFT JOIN notes n ON n.id = note_id",
    "names": "SELECT path, names.kind, name, key, phrase FROM names LEFT JOIN notes n ON n.id = note_id",
    "chunks": """SELECT path, c.id & 0xFFFFFF, line, end_line, part, heading, text, gist, data
        FROM chunks c LEFT JOIN notes n ON n.id = c.id >> 24 LEFT JOIN vectors USING (gist_hash)""",
    "fulltext": "SELECT path, f.* FROM fulltext f LEFT JOIN notes n ON n.id = f.rowid >> 24",
    "vocabulary": "SELECT * FROM vocabulary",
    "links": """SELECT s.path, line, side, target, target_id IS NULL, t.path, by_alias, stale FROM links
        LEFT JOIN notes s ON s.id = source_id LEFT JOIN notes t ON t.id = target_id""",
    "meta": "SELECT * FROM meta",
}


def catalog(root):
    with closing(sqlite3.connect(root / ".crag/index.db")) as db:
        return {name: sorted(db.execute(query), key=repr) for name, query in TABLES.items()}


def listings(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("_index.md")}


def change(root, chance):
    somewhere = root / f"{chance.choice(FOLDERS)}{chance.choice(NAMES)}.md"
    somewhere.parent.mkdir(parents=True, exist_ok=True)
    existing = sorted(root.rglob("*.md"))
    action = chance.choice(["write", "write", "write", "append", "move", "delete", "touch", "folder"])
    if action == "write" or not existing:
        somewhere.write_text(chance.choice(HEADERS) + "\n\n".join(chance.choices(PIECES, k=chance.randrange(6))))
    elif action == "append":
        with chance.choice(existing).open("a") as file:
            file.write(f"\n\n{chance.choice(PIECES)}\n")
    elif action == "move":
        chance.choice(existing).replace(somewhere)
    elif action == "delete":
        chance.choice(existing).unlink()
    elif action == "touch":
        chance.choice(existing).touch()
    elif (root / "work").exists():
        shutil.rmtree(root / "x", ignore_errors=True)
        (root / "work").rename(root / "x")


def test_incremental_equals_rebuilt(make, root, tmp_path, seed):
    chance = random.Random(seed)
    vault = make({"first.md": "kiln"})
    vault.index()
    for _ in range(50):
        change(root, chance)
        chance.choice([vault.index, vault.status, lambda: vault.search("kiln"), lambda: None])()
    vault.index()

    fresh = tmp_path / "fresh"
    shutil.copytree(root, fresh, ignore=shutil.ignore_patterns("index.db*"))
    with Vault.open(fresh) as rebuilt:
        rebuilt.index()
    assert catalog(root) == catalog(fresh)
    assert listings(root) == listings(fresh)
    vault.index(rebuild=True)
    assert catalog(root) == catalog(fresh)
