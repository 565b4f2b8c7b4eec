"""Whole-process search times, beside a script that only loads the ONNX model and embeds one query.

    python benchmarks/startup.py SCRATCH DATA/foam

Run it from a wheel install, so that bytecode is compiled as it is for users.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

from common import CRAG, crag, unpacked

from crag_cli.config import load_settings
from crag_cli.models.files import model_files

QUERY = "how do I publish my notes as a website"
BARE = """
import sys, numpy, onnxruntime, tokenizers
ids = numpy.array([tokenizers.Tokenizer.from_file(sys.argv[2]).encode(sys.argv[3]).ids])
session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
session.run(None, {"input_ids": ids, "attention_mask": numpy.sign(ids), "token_type_ids": ids * 0})
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("set", type=Path)
    parser.add_argument("--runs", type=int, default=20)
    arguments = parser.parse_args()
    vault = unpacked(arguments.set, arguments.scratch)
    crag(vault, "index")
    embedding = load_settings(vault).embedding
    files = model_files(embedding.model, [embedding.file, "tokenizer.json"], vault, download=False)
    commands = {
        "bare model": [sys.executable, "-c", BARE, *files, QUERY],
        "hybrid": [CRAG, "search", QUERY],
        "keyword": [CRAG, "search", QUERY, "--mode", "keyword"],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(arguments.runs):  # in turn, so that a busy moment costs each the same
        for name, command in commands.items():
            started = time.perf_counter()
            subprocess.run(command, cwd=vault, check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(taken) for name, taken in seconds.items()}
    for name, median in medians.items():
        print(f"{name:10} {median * 1000:4.0f} ms  {median / medians['bare model']:.2f} x")


if __name__ == "__main__":
    main()
