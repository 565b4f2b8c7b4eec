"""On a simulated clock: a first index, a busy day, an agent's tight loop, and a sleep.

python benchmarks/energy.py SCRATCH DATA/tldr
"""

import argparse
import random
import tempfile
from pathlib import Path

from common import copied, unpacked

from crag_cli import CragError, Vault


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("set", type=Path)
    arguments = parser.parse_args()
    now, chance = [1.8e9], random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        root = copied(unpacked(arguments.set, arguments.scratch), Path(folder))
        for file in root.glob(".crag/memory.db*"):
            file.unlink()
        owner = Vault.open(root, clock=lambda: now[0])
        owner.index(rebuild=True)
        print("first index ", owner.status().energy, flush=True)
        notes = [file for file in sorted(root.rglob("*.md")) if file.name != "_index.md"]
        degraded = 0
        for step in range(350):
            now[0] += 8 * 3600 / 350
            note = chance.choice(notes)
            if step % 7 == 0:
                owner.edit(str(note), f"Read on day {step}.", append=True)
            else:
                result = owner.search(f"how to use {note.stem}")
                degraded += result.mode != "hybrid" or any("left out" in warning for warning in result.warnings)
        print("a day       ", owner.status().energy, f"{degraded} of 300 searches degraded", flush=True)
        # One call stands for ten, in energy and in time, to keep the run short.
        (root / ".crag/config.toml").write_text("energy.costs.search = 0.4\n")
        agent, calls, said = Vault.open(root, "looper", clock=lambda: now[0]), 0, None
        try:
            while True:
                now[0] += 0.5
                calls += 1
                if (warning := next((w for w in agent.search("list files").warnings if "left out" in w), "")) != said:
                    print(f"call {calls:4}   ", (said := warning) or "Nothing is left out.", flush=True)
        except CragError as error:
            print(f"call {calls:4}   ", error)
        print("the owner   ", owner.status().energy, owner.search("list files").mode)
        report = owner.sleep()
        print(
            "after sleep ", owner.status().energy, report.stages, f"{report.seconds} s", agent.search("list files").mode
        )


if __name__ == "__main__":
    main()
