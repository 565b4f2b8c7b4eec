"""On every note of a real vault: `set` changes only its own lines or refuses by name, and `undo` restores the bytes.

python benchmarks/round_trip.py DATA/kepano DATA/logseq DATA/dendron
"""

import argparse
import difflib
import tempfile
from collections import Counter
from pathlib import Path

from common import unpacked

from crag_cli import CragError, Vault

VALUE = "checked 4711"


def is_own_lines_only(before: bytes, after: bytes) -> bool:
    """One run of lines changed, and what is new in it is the key's line, with a header's fences at most."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    edits = [edit for edit in difflib.SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    ends_unbroken = {old[-1]} if old and not old[-1].endswith(b"\n") else set()
    added = [line for _, _, _, c, d in edits for line in new[c:d] if line.rstrip() not in {b"---", *ends_unbroken}]
    return len(edits) == 1 and len(added) == 1 and VALUE.encode() in added[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    for data_set in parser.parse_args().sets:
        tally: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as scratch, Vault.open(unpacked(data_set, Path(scratch))) as vault:
            for file in sorted(vault.root.rglob("*.md")):
                path, before = file.relative_to(vault.root).as_posix(), file.read_bytes()
                for key in ["status", *list(vault.show(path).fields)[:1]]:  # a new key, and one that it has
                    try:
                        vault.set(path, key, VALUE)
                    except CragError as error:
                        tally["refused by name" if path in error.message else "REFUSED WITHOUT A NAME"] += 1
                    else:
                        tally["own lines only" if is_own_lines_only(before, file.read_bytes()) else "OTHER LINES"] += 1
                        vault.undo()
                    tally["restored" if file.read_bytes() == before else "NOT RESTORED"] += 1
        print(data_set.name, dict(tally))


if __name__ == "__main__":
    main()
