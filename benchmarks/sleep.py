"""Whole-process time of REM from nothing and after one edit, beside the time that embedding took.

python benchmarks/sleep.py DATA/2wiki
"""

import argparse
import tempfile
import time
from pathlib import Path

from common import crag, unpacked


def timed(vault: Path, *arguments: str) -> float:
    started = time.perf_counter()
    crag(vault, *arguments)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        vault = unpacked(parser.parse_args().set, Path(scratch))
        crag(vault, "index", "--no-embed")
        print(f"embedding       {timed(vault, 'index'):6.2f} s")
        print(f"REM             {timed(vault, 'sleep', '--stage', 'rem'):6.2f} s")
        with max(vault.rglob("*.md")).open("a", encoding="utf-8") as note:
            note.write("\nIla Varga lives in Oslo.\n")
        print(f"after one edit  {timed(vault, 'sleep', '--stage', 'rem'):6.2f} s")
        print(f"nothing to do   {timed(vault, 'sleep', '--stage', 'rem'):6.2f} s")


if __name__ == "__main__":
    main()
