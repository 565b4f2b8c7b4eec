"""Search quality before and after a sleep.

A set with queries.jsonl is scored on it; any other on finding notes by title and description.

python benchmarks/retrieval.py SCRATCH DATA/scifact DATA/foam
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from common import crag, unpacked

from crag_cli.notes.note import parse


def known_items(vault: Path) -> dict[str, Path]:
    """Questions made of each note's title, and of its description or else its first sentence."""
    wanted: dict[str, dict[str, dict[str, int]]] = {"titles": defaultdict(dict), "descriptions": defaultdict(dict)}
    for file in sorted(vault.rglob("*.md")):
        if file.name != "_index.md":
            note = parse(file.relative_to(vault).as_posix(), file.read_text(encoding="utf-8"))
            wanted["titles"][note.title][note.path] = 1
            if len(note.summary.split()) >= 4:
                wanted["descriptions"][note.summary][note.path] = 1
    files = {kind: vault.with_name(f"{vault.name}-{kind}.jsonl") for kind in wanted}
    for kind, questions in wanted.items():
        lines = (json.dumps({"query": query, "relevant": relevant}) for query, relevant in questions.items())
        files[kind].write_text("\n".join(lines), encoding="utf-8")
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    arguments = parser.parse_args()
    for data_set in arguments.sets:
        vault = unpacked(data_set, arguments.scratch)
        for file in vault.glob(".crag/memory.db*"):
            file.unlink()
        crag(vault, "index")
        given = data_set / "queries.jsonl"
        kinds = {"questions": given} if given.exists() else known_items(vault)
        for stage, config in {"no hop": "search.hop.seeds = 0\n", "before sleep": "", "after sleep": ""}.items():
            (vault / ".crag/config.toml").write_text(config)
            if stage == "after sleep":
                crag(vault, "sleep", "--stage", "rem")
            for kind, questions in kinds.items():
                scores = crag(vault, "eval", questions)
                print(
                    f"{data_set.name:9} {scores['queries']:4} {kind:12} {stage:12}"
                    f" nDCG@10 {scores['ndcg_at_10']:.4f}  recall@5 {scores['recall_at_5']:.4f}"
                    f"  median {scores['median_milliseconds']} ms",
                    flush=True,
                )


if __name__ == "__main__":
    main()
