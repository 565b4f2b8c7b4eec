"""A fact as the terminal shows it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from crag_cli.commands.terminal import styled, wrapped

if TYPE_CHECKING:
    from crag_cli.graph.view import Fact


def fact_line(fact: Fact) -> str:
    ended = f" ({fact.state} {fact.valid_to}, held from {fact.valid_from})" if fact.state != "current" else ""
    place = styled(f"{fact.path}:{fact.line}" if fact.line else fact.path, "cyan")
    return f"{fact.subject} {styled(fact.predicate, 'green')} {fact.object}{styled(ended, 'yellow')}  {place}"


def fact_lines(fact: Fact) -> Iterator[str]:
    """With its sentence. A field would only say the same again."""
    yield "\n    ".join(wrapped(fact_line(fact), "", spare=4))
    if fact.kind in ("sentence", "model"):
        yield from (styled(line, "dim") for line in wrapped(f'"{fact.evidence}"', "    "))
