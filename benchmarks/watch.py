"""How soon the watcher has a saved note in its listing and embedded, and what it costs while idle. Linux only.

python benchmarks/watch.py SCRATCH DATA/tldr --folder pages
"""

import argparse
import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import CRAG, copied, crag, part_of, unpacked

from crag_cli import Vault

EMBEDDED = (
    "SELECT 1 FROM chunks JOIN vectors USING (gist_hash) WHERE chunks.id >> 24 = (SELECT id FROM notes WHERE path = ?)"
)


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def saves(root: Path, count: int) -> list[float]:
    """The databases are only looked at until the watcher is done, since a search would do its work for it."""
    folder = max((path for path in root.iterdir() if path.is_dir()), key=lambda path: len(os.listdir(path)))
    catalog, times = sqlite3.connect(root / ".crag/index.db"), []
    with Vault.open(root) as vault:
        vault.search("warm up")
        for number in range(count):
            note, listing = folder / f"zz-{number}.md", folder / "_index.md"
            path, before, started = note.relative_to(root).as_posix(), listing.read_bytes(), time.perf_counter()
            note.write_text(f"# Note {number}\n\nMy puppy barks at the postman, on day {number}.\n")
            while listing.read_bytes() == before or not catalog.execute(EMBEDDED, [path]).fetchone():
                time.sleep(0.02)
            assert path in [hit.path for hit in vault.search("a noisy dog", count, "semantic").hits]
            times.append(time.perf_counter() - started)
            time.sleep(0.5)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("set", type=Path)
    parser.add_argument("--folder", default="")
    parser.add_argument("--idle", type=int, default=360)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = copied(part_of(unpacked(arguments.set, arguments.scratch), arguments.folder), Path(folder))
        crag(root, "index")
        crag(root, "sleep")
        with subprocess.Popen([CRAG, "watch", "--vault", root], stdout=subprocess.PIPE) as watcher:
            try:
                watcher.stdout.readline()
                time.sleep(5)
                before = cpu_seconds(watcher.pid)
                time.sleep(arguments.idle)
                print(f"idle: {(cpu_seconds(watcher.pid) - before) / arguments.idle:.2%} of a core", flush=True)
                times = saves(root, 40)
                print(f"saved to found: median {statistics.median(times):.2f} s, p95 {sorted(times)[37]:.2f} s")
            finally:
                watcher.terminate()


if __name__ == "__main__":
    main()
