"""Search quality on the embedded engines, and through Meilisearch and Qdrant.

Start Meilisearch first, and set CRAG_MEILISEARCH_URL. Without CRAG_QDRANT_URL, Qdrant runs in a folder.

python benchmarks/engines.py SCRATCH DATA/scifact
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from common import crag, unpacked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("set", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        urls = {
            "CRAG_MEILISEARCH_URL": os.environ["CRAG_MEILISEARCH_URL"],
            "CRAG_QDRANT_URL": os.environ.get("CRAG_QDRANT_URL", folder),
        }
        for name, chosen in {"embedded": dict.fromkeys(urls, ""), "servers": urls}.items():
            os.environ.update(chosen)
            vault, started = unpacked(arguments.set, arguments.scratch), time.perf_counter()
            report = crag(vault, "index")
            print(
                f"{name:9} index {time.perf_counter() - started:.0f} s, {report['embedded']} embedded",
                report["warnings"],
            )
            scores = crag(vault, "eval", arguments.set / "queries.jsonl")
            print(
                f"{name:9} nDCG@10 {scores['ndcg_at_10']}, median {scores['median_milliseconds']} ms",
                scores["warnings"],
                flush=True,
            )


if __name__ == "__main__":
    main()
