"""Draws facts at random from the prose of real vaults, to be judged against their evidence.

python benchmarks/facts.py SCRATCH DATA/foam DATA/kepano DATA/logseq DATA/dendron --seed 1
"""

import argparse
import random
from pathlib import Path

from common import crag, unpacked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=50)
    arguments = parser.parse_args()
    facts = []
    for data_set in arguments.sets:
        vault = unpacked(data_set, arguments.scratch)
        crag(vault, "sleep")
        answers = crag(vault, "graph", "query", "? ? ?", "-n", 10**6)["answers"]
        facts += [fact for answer in answers for fact in answer["facts"] if fact["kind"] == "sentence"]
    print(f"{len(facts)} facts from prose")
    for number, fact in enumerate(random.Random(arguments.seed).sample(facts, min(arguments.count, len(facts))), 1):
        print(f"{number}. {fact['subject']} | {fact['predicate']} | {fact['object']}\n    {fact['evidence']}")


if __name__ == "__main__":
    main()
