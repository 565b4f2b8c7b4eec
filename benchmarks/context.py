"""`crag context` for ten questions about Dendron, beside the notes that it cites. The questions are model-written.

Each has words that an answer must hold. --show prints the contexts, to be read.

python benchmarks/context.py SCRATCH DATA/dendron
"""

import argparse
import re
from pathlib import Path

from common import crag, unpacked

from crag_cli.recall.tokens import tokens_in

QUESTIONS = {
    "How do I turn off telemetry?": "Disable Telemetry",
    "What is the keyboard shortcut for lookup?": r"(?:Ctrl|Cmd) ?\+ ?L",
    "How do I embed one note inside another?": r"!\[\[",
    "Which command renames a whole hierarchy at once?": "Refactor Hierarchy",
    "How do I create today's daily journal note?": "Create Daily Journal",
    "What is a stub?": "(?:don't|do not|not|doesn't) (?:actually )?exist|placeholder|uncreated",
    "How do I install the command line tool?": "install.*dendron-cli",
    "What file name ending do schemas need?": r"schema\.yml",
    "How can I keep a note from being published?": "published: false|private",
    "How do I link to a single block or paragraph?": r"#\^|block anchor",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("set", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    vault = unpacked(arguments.set, arguments.scratch)
    crag(vault, "index")
    crag(vault, "sleep")
    for question, answer in QUESTIONS.items():
        found = crag(vault, "context", question)
        cited = {item["path"] for item in found["passages"] + found["facts"]}
        whole = sum(tokens_in((vault / path).read_text(encoding="utf-8")) for path in cited)
        held = "holds" if re.search(answer, found["text"], re.IGNORECASE) else "LACKS"
        used = found["tokens"]
        print(f"{held} {used:4} of {whole:6} tokens, {used / whole:4.0%}, {len(cited)} notes  {question}")
        if arguments.show:
            print(found["text"], end="\n\n")


if __name__ == "__main__":
    main()
