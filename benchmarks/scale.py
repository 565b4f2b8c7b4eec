"""Time and peak memory of each long job, on a tenth of a vault and on all of it.

    python benchmarks/scale.py SCRATCH DATA/tldr DATA/foam

The last set is the small vault that a cold search is compared with. Each size is embedded once, in SCRATCH.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import CRAG, Cost, copied, crag, measured, unpacked

QUERIES = ["compress a folder into an archive", "create a file from a template", "list running processes"]


def tenth_of(vault: Path) -> Path:
    part = vault.with_name(f"{vault.name}-tenth")
    if not part.exists():
        for note in sorted(file for file in vault.rglob("*.md") if file.name != "_index.md")[::10]:
            (part / note.relative_to(vault)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(note, part / note.relative_to(vault))
        crag(part, "init")
    return part


def searched(vaults: list[Path]) -> list[Cost]:
    rounds = [[measured([CRAG, "search", query, "--vault", vault]) for vault in vaults] for query in QUERIES * 5]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def watched(vault: Path) -> Cost:
    """From a save to the watcher's line about it."""
    with subprocess.Popen([CRAG, "watch", "--json", "--vault", vault], stdout=subprocess.PIPE) as watcher:
        kinds = (json.loads(line)["kind"] for line in watcher.stdout)
        next(kind for kind in kinds if kind == "ready")
        waits = []
        for number in range(7):
            time.sleep(3)
            started = time.perf_counter()
            (vault / f"saved-{number}.md").write_text(f"Kiln number {number} fires at dawn.\n")
            next(kind for kind in kinds if kind == "added")
            waits.append(time.perf_counter() - started)
        watcher.terminate()
        return Cost(statistics.median(waits), os.wait4(watcher.pid, 0)[2].ru_maxrss / 1024)


def long_jobs(source: Path, vault: Path) -> dict[str, Cost]:
    shutil.rmtree(vault / ".crag")
    crag(vault, "init")
    time.sleep(2)  # a file younger than this is hashed twice
    costs = {"index --no-embed": measured([CRAG, "index", "--no-embed", "--vault", vault])}
    shutil.copy(source / ".crag/index.db", vault / ".crag")  # for the vectors
    crag(vault, "index")
    return costs | {"first sleep": measured([CRAG, "sleep", "--vault", vault]), "watcher, a save": watched(vault)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("scratch", "large", "small"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    whole = unpacked(arguments.large, arguments.scratch)
    with tempfile.TemporaryDirectory() as scratch:
        vaults = []
        for source in (unpacked(arguments.small, arguments.scratch), tenth_of(whole), whole):
            waiting = crag(source, "index", "--no-embed")
            costs = {"embedding": measured([CRAG, "index", "--vault", source])} if waiting["pending"] else {}
            vaults.append(copied(source, Path(scratch)))
            print(f"{source.name}: {waiting['notes']:,} notes")
            for job, cost in (costs | long_jobs(source, vaults[-1])).items():
                print(f"  {job:18} {cost.seconds:7.2f} s {cost.megabytes:5.0f} MB", flush=True)
        for vault, cost in zip(vaults, searched(vaults), strict=True):
            print(f"hybrid search of {vault.name:12} {cost.seconds:5.2f} s {cost.megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
