"""REM: reading facts, clustering the notes, bridging experience and memory, and asking outside."""

from crag_cli.memory import associations, experiences
from crag_cli.sleep import extraction, tree, upkeep
from crag_cli.sleep.night import Night, Task, did, joined
from crag_cli.workspace import Workspace


def read_facts(night: Night) -> str:
    done = night.extraction
    extraction.extract(night.space, extraction.graph_notes(night.space), done)
    return did(notes_read=done.notes_read, facts_added=done.facts_added, facts_retired=done.facts_retired)


def cluster(night: Night) -> str:
    return did(notes_placed=tree.Forest(night.space, extraction.graph_notes(night.space)).update())


def bridge(night: Night) -> str:
    from crag_cli.sleep.bridge import associate, tie_searches

    made = associate(night.space)
    tied, themes = tie_searches(night.space)
    return did(associations_made=made, queries_tied_to_an_entity=tied, themes_found=themes)


def _unbridged(space: Workspace) -> int:
    return sum(experiences.count_unbridged(space.memory).values()) + len(associations.openings(space.memory))


def ask_the_model(night: Night) -> str:
    if not night.space.settings.llm.url:
        return ""
    from crag_cli.sleep import llm

    return joined(llm.write_summaries(night), llm.read_triples(night))


def _for_the_model(space: Workspace) -> int:
    if not space.settings.llm.url:
        return 0
    from crag_cli.sleep import llm

    return len(llm.unread(space)[0]) + len(llm.unsummarised(space))


def look_up(night: Night) -> str:
    from crag_cli.sleep import enrichment

    return enrichment.enrich(night) if night.space.settings.enrichment.url else ""


def _to_look_up(space: Workspace) -> int:
    if not space.settings.enrichment.url:
        return 0
    from crag_cli.sleep import enrichment

    return enrichment.backlog(space)


TASKS = [
    Task("facts", read_facts, extraction.backlog),
    Task("topics", cluster, tree.backlog),
    Task("bridge", bridge, _unbridged, patient=True),
    upkeep.CONSISTENCY,
    upkeep.CONNECTIONS,
    Task("enrichment", look_up, _to_look_up),
    Task("language model", ask_the_model, _for_the_model),
]
