"""Indexing from nothing: time, and that every note keeps its bytes.

python benchmarks/indexing.py DATA/foam DATA/tldr --no-embed
"""

import argparse
import tempfile
import time
from pathlib import Path

from common import crag, unpacked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--no-embed", action="store_true")
    arguments = parser.parse_args()
    steps = {"keyword-ready": ["--no-embed"], "nothing to do": ["--no-embed"]}
    for data_set in arguments.sets:
        with tempfile.TemporaryDirectory() as scratch:
            vault = unpacked(data_set, Path(scratch))
            before = {file: file.read_bytes() for file in vault.rglob("*.md")}
            times = []
            for step, options in (steps if arguments.no_embed else steps | {"embedding": []}).items():
                time.sleep(2)  # a file younger than this is hashed again on every run
                started = time.perf_counter()
                report = crag(vault, "index", *options)
                times.append(f"{step} {time.perf_counter() - started:.2f} s")
            changed = sum(file.read_bytes() != data for file, data in before.items())
            print(f"{data_set.name}: {report['notes']} notes, {report['chunks']} chunks, {changed} changed;", *times)


if __name__ == "__main__":
    main()
