"""Where the Memory Graph disagrees with itself: rival facts, one thing under two names, and circular hierarchies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from rapidfuzz.distance import OSA

from crag_cli.catalog import names, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.graph.view import Entity, Fact, GraphView, current
from crag_cli.memory import facts, mentions
from crag_cli.memory.findings import Finding, Source
from crag_cli.notes.words import entity_key, fold
from crag_cli.sleep.traits import is_a_person, is_a_record, may_name
from crag_cli.writing.requests import Alias, Merge, to_json

_LONGEST_CYCLE = 8
_MOST_CYCLES = 20
_SHORTEST_NAME = 5


def contradictions(view: GraphView) -> Iterator[Finding]:
    values: dict[tuple[Entity, str], set[str]] = defaultdict(set)
    entities: dict[str, Entity] = {}
    for claim in filter(lambda claim: claim.is_single, facts.standing(view.space.memory)):
        if claim.subject_key not in entities:
            entities[claim.subject_key] = view.entity(claim.subject_key, claim.subject)
        values[entities[claim.subject_key], claim.predicate].add(claim.object_key)
    for subject, predicate in (key for key, objects in values.items() if len(objects) > 1):
        rivals = [fact for fact in view.facts_of(subject) if fact.predicate == predicate]
        if holding := next(iter(current(rivals)), None):
            for lost in rivals:
                # What a day's note said stays true of that day.
                if lost.state == "outranked" and not is_a_record(lost.path):
                    yield _contradiction(view, holding, lost)


def _contradiction(view: GraphView, holding: Fact, lost: Fact) -> Finding:
    text = f"{holding.subject} {holding.predicate.replace('_', ' ')} {holding.object}, or {lost.object}?"
    sources = [Source(fact.path, fact.line, fact.evidence) for fact in (holding, lost)]
    value = f"{holding.subject} {holding.predicate} {holding.object} {lost.object}"
    request = _correction(view, holding, lost)
    return Finding("contradiction", lost.path, holding.path, value, 1 + holding.confidence, text, sources, request)


def _correction(view: GraphView, holding: Fact, lost: Fact) -> str:
    """The request that puts the value that holds in the place of the other, or "" if that isn't safe."""
    source, target = view.row(holding.path), view.row(lost.path)
    if not source or not target or source == target or not may_name(target, source):
        return ""
    # Words after the value may hold of the old one only, as in "Austin, Texas".
    said = re.fullmatch(rf"([^\[\]|]* ){re.escape(lost.object)}(\.?)", lost.evidence)
    if not said or holding.evidence.endswith("…"):
        return ""
    corrected = said[1] + holding.object + said[2]
    merge = Merge(lost.path, corrected, holding.path, answer="replace", old=lost.evidence, evidence=holding.evidence)
    return to_json(merge)


def duplicate_entities(view: GraphView) -> Iterator[Finding]:
    """A name that is nearly a note's title, and two notes of one type with the same title."""
    db = view.space.db
    every = names.every(db)
    rows = notes.with_ids(db, view.scope, [naming.note_id for naming in every])
    titled: dict[str, list[NoteRow]] = defaultdict(list)
    for row in sorted(row for row in rows.values() if row.is_knowledge):
        titled[entity_key(row.title)].append(row)
    for first, *others in titled.values():
        if len(others) == 1 and first.type and fold(first.type) == fold(others[0].type) != "document":
            text = f"{first.path} and {others[0].path} are both the {first.type} {first.title}."
            sources = [Source(first.path), Source(others[0].path)]
            yield Finding("alias", first.path, others[0].path, "", 1.5, text, sources)
    blocks: dict[str, list[tuple[str, NoteRow]]] = defaultdict(list)
    for key, found in titled.items():
        if len(found) == 1:
            for block in _blocks(key):
                blocks[block].append((key, found[0]))
    taken = {naming.phrase for naming in every}
    for mention, count in mentions.distinct_names(view.space.memory):
        meant = {
            row.path: row
            for b in _blocks(mention.key)
            for key, row in blocks.get(b, [])[:50]
            if _is_variant(mention.key, key, row)
        }
        if len(meant) == 1 and mention.key not in taken and (source := view.row(mention.note)):
            (row,) = meant.values()
            text = f'"{mention.name}" seems to be another name for {row.title}.'
            is_spelling = mention.key.replace(" ", "") == entity_key(row.title).replace(" ", "")
            is_safe = is_spelling and count > 1 and may_name(row, source)
            request = to_json(Alias(row.path, mention.name)) if is_safe else ""
            sources = [Source(mention.note, mention.line), Source(row.path)]
            if request or not is_spelling:
                yield Finding("alias", row.path, "", mention.key, min(1, count / 5), text, sources, request)


def _blocks(key: str) -> list[str]:
    """Only names that share one of these are compared."""
    said = key.split()
    if len(key) < _SHORTEST_NAME:
        return []
    if 1 < len(said) <= 3:
        return ["".join(said), f"{said[0]} *", f"* {said[-1]}"]
    return ["".join(said)]


def _is_variant(name: str, title: str, row: NoteRow) -> bool:
    """`VSCode` for VS Code; and for a person also `M. Lind`, or one slip of the finger."""
    if name.replace(" ", "") == title.replace(" ", ""):
        return True
    first, _, rest = title.partition(" ")
    return is_a_person(row) and (name == f"{first[0]} {rest}" or (len(title) >= 8 and OSA.distance(name, title) == 1))


def cycles(view: GraphView) -> Iterator[Finding]:
    for predicate in (relation.replace(" ", "_") for relation in view.space.settings.graph.hierarchies):
        claims = facts.with_predicate(view.space.memory, predicate)
        edges = {
            (fact.subject_entity.id, fact.object_entity.id): fact
            for fact in current(view.facts_from(claims))
            if fact.predicate == predicate and fact.subject_entity and fact.object_entity
        }
        if not {above for _, above in edges} & {below for below, _ in edges}:
            continue
        import networkx

        for ring in islice(networkx.simple_cycles(networkx.DiGraph(sorted(edges)), _LONGEST_CYCLE), _MOST_CYCLES):
            ring = ring[ring.index(min(ring)) :] + ring[: ring.index(min(ring))]
            steps = [edges[pair] for pair in zip(ring, ring[1:] + ring[:1], strict=True)]
            chain = " → ".join([*(step.subject for step in steps), steps[0].subject])
            text = f'"{predicate.replace("_", " ")}" goes round in a circle: {chain}.'
            sources = [Source(step.path, step.line, step.evidence) for step in steps]
            yield Finding("cycle", steps[0].path, steps[-1].path, chain, 2, text, sources)
