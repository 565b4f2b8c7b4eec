"""crag beside qmd, as whole processes, and crag's embedding beside a bare onnxruntime loop.

    python benchmarks/speed.py SCRATCH DATA/foam DATA/dendron DATA/tldr:pages

It needs `qmd` (npm's @tobilu/qmd) on the PATH, with Node 22. Run it with Python's bytecode cache on, as users have it.
"""

import argparse
import os
import shutil
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy
import onnxruntime
from common import CRAG, crag, measured, part_of, unpacked

from crag_cli.config import load_settings
from crag_cli.models.files import model_files
from crag_cli.models.onnx import OnnxEmbedder

QUERIES = ["publish notes as a website", "create a file from a template", "graph of links"]


def medians(jobs: dict[str, Callable[[int], float]], runs: int) -> dict[str, float]:
    """In turn, so that a busy moment costs each the same."""
    rounds = [{name: job(run) for name, job in jobs.items()} for run in range(runs)]
    return {name: statistics.median(one[name] for one in rounds) for name in jobs}


def qmd(home: Path, *arguments: object) -> float:
    own = {"XDG_CACHE_HOME": str(home), "XDG_CONFIG_HOME": str(home)}
    return measured(["qmd", *arguments], env=os.environ | own).seconds


def indexing(notes: Path, home: Path, runs: int) -> dict[str, float]:
    def ours(_: int) -> float:
        remove_what_crag_made(notes)
        crag(notes, "init")
        return measured([CRAG, "index", "--no-embed", "--vault", notes]).seconds

    def theirs(_: int) -> float:
        remove_what_crag_made(notes)
        shutil.rmtree(home, ignore_errors=True)
        return qmd(home, "collection", "add", notes, "--name", "notes")

    return medians({"qmd collection add": theirs, "index --no-embed": ours}, runs)


def remove_what_crag_made(notes: Path) -> None:
    shutil.rmtree(notes / ".crag", ignore_errors=True)
    for listing in notes.rglob("_index.md"):
        listing.unlink()


def searching(vault: Path, home: Path, runs: int) -> dict[str, float]:
    def ours(run: int, *options: str) -> float:
        return measured([CRAG, "search", QUERIES[run % len(QUERIES)], "--vault", vault, *options]).seconds

    jobs = {
        "qmd search": lambda run: qmd(home, "search", QUERIES[run % len(QUERIES)]),
        "hybrid search": ours,
        "keyword search": lambda run: ours(run, "--mode", "keyword"),
    }
    return medians(jobs, runs)


def bare_loop(vault: Path) -> float:
    """The same windows on as many cores, without loading, tokenizing, pooling or storing."""
    settings = load_settings(vault).embedding
    weights, tokenizer = model_files(settings.model, [settings.file, "tokenizer.json"], vault, download=False)
    with closing(sqlite3.connect(vault / ".crag/index.db")) as db:
        texts = [text for (text,) in db.execute("SELECT DISTINCT gist FROM chunks WHERE gist != ''")]
    embedder = OnnxEmbedder(weights, tokenizer, settings)
    windows = [numpy.array([[101, *window, 102]]) for text in texts for window in embedder.windows(text)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def run(ids: numpy.ndarray) -> None:
        session.run(None, {"input_ids": ids, "attention_mask": numpy.sign(ids), "token_type_ids": ids * 0})

    started = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        list(workers.map(run, windows))
    return time.perf_counter() - started


def embedding(notes: Path, runs: int) -> dict[str, float]:
    def ours(_: int) -> float:
        with closing(sqlite3.connect(notes / ".crag/index.db")) as db, db:
            db.execute("DELETE FROM vectors")
        return measured([CRAG, "index", "--vault", notes]).seconds

    return medians({"bare loop": lambda _: bare_loop(notes), "index": ours}, runs)


def report(seconds: dict[str, float]) -> None:
    for name, taken in seconds.items():
        print(f"  {name:20} {taken:7.3f} s  {taken / next(iter(seconds.values())):.2f} x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("sets", nargs="+", metavar="SET[:FOLDER]")
    parser.add_argument("--searches", type=int, default=21)
    parser.add_argument("--indexings", type=int, default=5)
    parser.add_argument("--embeddings", type=int, default=1)
    arguments = parser.parse_args()
    for data_set, _, folder in (typed.partition(":") for typed in arguments.sets):
        vault = part_of(unpacked(Path(data_set), arguments.scratch), folder)
        ours = partial(crag, vault)
        print(f"{vault.name}: {ours('index')['notes']:,} notes")
        ours("sleep")
        with tempfile.TemporaryDirectory() as scratch:
            notes = Path(shutil.copytree(vault, Path(scratch, "notes"), ignore=shutil.ignore_patterns(".crag")))
            time.sleep(2)  # a file younger than this is hashed twice
            report(indexing(notes, Path(scratch, "qmd"), arguments.indexings))
            report(searching(vault, Path(scratch, "qmd"), arguments.searches))
            if arguments.embeddings:
                report(embedding(notes, arguments.embeddings))


if __name__ == "__main__":
    main()
