"""Smart Merge on labelled cases: write the note, merge the statement as the owner, and compare.

python benchmarks/merge.py DATA/merge/cases.jsonl [--show]
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from crag_cli import Vault

WANTED = {"update": "updated", "add": "added", "duplicate": "duplicate"}


def judged(case: dict, outcomes: set[str], text: str) -> dict[str, bool]:
    """Asking loses nothing, and is right only where a relation may have several values."""
    body = text.partition("## Progress Log")[0]
    lost = any(sentence not in body for sentence in case["keep"])
    stands = case["expect"] == "update" and case["old"] in body
    asked = "asked" in outcomes
    done = WANTED[case["expect"]] in outcomes and (case["expect"] != "duplicate" or text == case["note"])
    right = not lost and (case["kind"] == "several-values" if asked else done and not stands)
    return {
        "cases": True,
        "right": right,
        "asked": asked,
        "keep lost": lost,
        "old stands unasked": stands and not asked,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--show", action="store_true", help="print the cases that are not right")
    arguments = parser.parse_args()
    tally: dict[str, Counter] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        note = Path(scratch, "note.md")
        note.touch()
        Vault.init(scratch)
        with Vault.open(scratch) as vault:
            for case in map(json.loads, arguments.cases.read_text(encoding="utf-8").splitlines()):
                note.write_text(case["note"], encoding="utf-8")
                changes = vault.merge("note.md", case["statement"]).changes
                marks = judged(case, {change.outcome for change in changes}, note.read_text(encoding="utf-8"))
                for kind in (case["kind"], "all"):
                    tally[kind].update({name: int(mark) for name, mark in marks.items()})
                if arguments.show and not marks["right"]:
                    print(
                        case["kind"],
                        [(c.outcome, c.reason) for c in changes],
                        case["old"] or changes[0].old,
                        case["statement"],
                        sep="\n  ",
                    )
    for kind, counts in sorted(tally.items()):
        print(f"{kind:15}", ", ".join(f"{count} {name}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
