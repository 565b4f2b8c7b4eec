"""`crag eval`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from crag_cli.commands.call import Call, Commands
from crag_cli.commands.search import Mode
from crag_cli.commands.terminal import counted, styled, table
from crag_cli.recall.evaluate import Evaluation

commands = Commands()


@commands("eval")
def evaluate(
    call: Call,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Questions, as JSON Lines.")],
    mode: Mode = "auto",
) -> None:
    """Score search against questions whose right notes you know.

    Each line is {"query": TEXT, "relevant": {PATH: GRADE}}, with an optional "in": FOLDER.

    Example: crag eval questions.jsonl --mode keyword
    """
    found = call.vault.evaluate(file, mode)
    call.show(found, _lines, found.warnings)


def _lines(found: Evaluation) -> Iterator[str]:
    yield f"{counted(found.queries, 'question')}, {found.mode} search, median {found.median_milliseconds:g} ms"
    scores = {
        "nDCG@10": found.ndcg_at_10,
        "recall@5": found.recall_at_5,
        "recall@10": found.recall_at_10,
        "MRR@10": found.mrr_at_10,
    }
    yield from table((styled(name, "bold"), f"{score:.4f}") for name, score in scores.items())
