"""The facts that go beside a search's hits: those of the best notes that bear on the query or on a hop."""

from collections.abc import Collection

from crag_cli.graph.view import Fact, GraphView, current
from crag_cli.language.lexicon import content_stems
from crag_cli.memory import facts
from crag_cli.notes.words import words
from crag_cli.recall.results import Hit
from crag_cli.workspace import Workspace

_HITS_READ = 3
_MOST = 5


def facts_beside(
    space: Workspace, query_words: list[str], hits: list[Hit], in_scope: Collection[str] | None
) -> list[Fact]:
    """A fact bears on the query if that has its predicate, and it is about something asked for or hopped to."""
    view = GraphView(space)
    asked = content_stems(query_words)
    best = [hit for hit in hits[:_HITS_READ] if hit.score >= hits[0].score * 0.8]
    hopped = [hit.path for hit in best if hit.via][:1]
    claims = view.readable(facts.in_notes(space.memory, [hit.path for hit in best]))
    ranked = []
    for fact in current(view.facts_from(claims)):
        subject, object_ = (
            entity.row.path if entity and entity.row else "" for entity in (fact.subject_entity, fact.object_entity)
        )
        is_named = bool(asked & content_stems(words(fact.subject)) or asked & content_stems(words(fact.object)))
        has_predicate = bool(asked & content_stems(words(fact.predicate)))
        is_bridge = is_named and object_ in hopped
        bears_on_it = is_bridge or (has_predicate and (is_named or subject in hopped))
        if bears_on_it and (in_scope is None or fact.path in in_scope):
            overlap = len(asked & content_stems(words(f"{fact.subject} {fact.predicate} {fact.object}")))
            ranked.append((-overlap - is_bridge, fact))
    distinct = {
        (fact.subject, fact.predicate, fact.object): fact for _, fact in sorted(ranked, key=lambda pair: pair[0])
    }
    return list(distinct.values())[:_MOST]
