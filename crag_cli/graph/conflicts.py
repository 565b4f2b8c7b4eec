"""Which of several claims about a single-valued predicate holds."""

from collections.abc import Callable, Sequence

from crag_cli.memory.facts import Claim, note_key
from crag_cli.notes.words import fold
from crag_cli.settings import Graph

DAY = 86_400


def winner(claims: Sequence[Claim], settings: Graph, stated: Callable[[Claim], float]) -> Claim:
    """`stated` says when a claim was made. Whatever the strategy, an agent's claim yields to a surer one."""
    surest = max(claims, key=lambda claim: (claim.confidence, claim.agent is None))
    agents_count = surest.agent is not None
    eligible = [
        claim for claim in claims if claim.agent is None or (agents_count and claim.confidence == surest.confidence)
    ]

    def by_confidence(claim: Claim) -> tuple[float, ...]:
        return claim.confidence, stated(claim) // DAY, claim.subject_key == note_key(claim.note), stated(claim)

    def by_recency(claim: Claim) -> tuple[float, ...]:
        return stated(claim), *by_confidence(claim)

    def by_source(claim: Claim) -> tuple[float, ...]:
        return -_priority(claim, settings.source_priority), *by_confidence(claim)

    all_dated = all(claim.dated for claim in eligible)
    strategies = {
        "highest_confidence": by_confidence,
        "most_recent": by_recency,
        "source_priority": by_source,
        "temporal_context": by_recency if all_dated else by_confidence,
    }
    return max(eligible, key=strategies[settings.conflicts])


def _priority(claim: Claim, sources: Sequence[str]) -> int:
    """A source is a kind of evidence, or a folder or a note."""
    path = f"{fold(claim.note)}/"
    fits = (source == claim.kind or path.startswith(f"{fold(source).strip('/')}/") for source in sources)
    return next((rank for rank, fit in enumerate(fits) if fit), len(sources))
