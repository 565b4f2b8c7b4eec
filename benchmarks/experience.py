"""What opening the right note after a search does to later searches.

The questions are grouped by their relevant notes. One question of every other group is searched, and its note
opened. Scored before and after: rewordings of those questions, the groups' other questions, and the other groups.

python benchmarks/experience.py SCRATCH DATA/scifact
"""

import argparse
import json
import random
import tempfile
from collections import defaultdict
from pathlib import Path

from common import copied, unpacked

from crag_cli import Vault
from crag_cli.notes.words import STOP_WORDS, words


def reworded(question: dict, chance: random.Random) -> dict:
    """As one would type it again from memory: six in ten of its telling words, in another order."""
    telling = [word for word in words(question["query"]) if word not in STOP_WORDS]
    return question | {"query": " ".join(chance.sample(telling, max(2, round(len(telling) * 0.6))))}


def split(questions: list[dict]) -> tuple[list[dict], dict[str, list[dict]]]:
    groups = defaultdict(list)
    for question in questions:
        groups[min(question["relevant"])].append(question)
    used = list(groups.values())[::2]
    replayed, chance = [group[0] for group in used], random.Random(1)
    opened = {path for question in replayed for path in question["relevant"]}
    return replayed, {
        "rewordings": [reworded(question, chance) for question in replayed],
        "other claims on those notes": [question for group in used for question in group[1:]],
        "unrelated": [question for question in questions if opened.isdisjoint(question["relevant"])],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("set", type=Path)
    arguments = parser.parse_args()
    replayed, scored = split([json.loads(line) for line in (arguments.set / "queries.jsonl").read_text().splitlines()])
    now = [1.8e9]
    with (
        tempfile.TemporaryDirectory() as folder,
        Vault.open(copied(unpacked(arguments.set, arguments.scratch), Path(folder)), clock=lambda: now[0]) as vault,
    ):

        def score(when: str) -> None:
            for name, questions in scored.items():
                file = Path(folder, "questions.jsonl")
                file.write_text("\n".join(map(json.dumps, questions)))
                print(
                    f"{when:14} {len(questions):4} {name:28} nDCG@10 {vault.evaluate(file).ndcg_at_10:.4f}", flush=True
                )

        vault.index()
        vault.sleep()
        score("before")
        for question in replayed:
            now[0] += 120
            vault.search(question["query"])
            vault.show(min(question["relevant"]))
        score("after")
        vault.sleep()
        score("after a sleep")


if __name__ == "__main__":
    main()
