"""Slow-wave sleep: the vectors, the indexes, near-duplicates, and checking and pruning the graph."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from crag_cli.catalog import chunks, fulltext, links, notes, vectors
from crag_cli.db import is_sound, shrink, transaction
from crag_cli.indexing import embed, mirrors
from crag_cli.memory import associations, copies, experiences, facts, findings, topics
from crag_cli.memory.facts import Claim
from crag_cli.memory.store import damaged
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.words import words
from crag_cli.sleep import upkeep
from crag_cli.sleep.night import Night, Task, batches, did, joined, unexamined
from crag_cli.workspace import Workspace

_MOST_MERGES = 10_000
# Unattended sleeps may follow each save, and copies that are minutes apart would be as good as one.
_SECONDS_BETWEEN_COPIES = 3600


def finish_embeddings(night: Night) -> str:
    return did(chunks_embedded=embed.finish(night.space))


def _unembedded(space: Workspace) -> int:
    return len(embed.backlog(space)) or int(embed.is_another_model_named(space))


def fill_mirrors(night: Night) -> str:
    sent, errors = mirrors.fill_all(night.space)
    if errors:
        raise errors[0]
    return did(notes_mirrored=sent)


def clean_vectors(night: Night) -> str:
    return did(vectors_of_deleted_text_removed=vectors.remove_unused(night.space.db))


def optimise(night: Night) -> str:
    space, steps = night.space, 0
    while steps < _MOST_MERGES and fulltext.merge_some(space.db):
        steps += 1
        space.progress("Merging the word index", steps, steps + 1)
    freed = sum(shrink(db) for db in (space.db, space.memory)) // 1000
    return joined("word index merged" if steps else "", f"{freed:,} kB freed" if freed else "")


def _uncompared(space: Workspace) -> tuple[list[str], dict[str, str]]:
    """A note that has no vectors yet waits for them."""
    stale, hashes = unexamined(space, "duplicates")
    if not vectors.any_stored(space.db):
        return [], hashes
    waiting = notes.with_ids(space.db, space.scope, set(map(chunks.note_of, embed.backlog(space))))
    later = {row.path for row in waiting.values()}
    return [path for path in stale if path not in later], hashes


def cluster_chunks(night: Night) -> str:
    from crag_cli.sleep.duplicates import Twins
    from crag_cli.sleep.regions import Clusters

    space = night.space
    stale, hashes = _uncompared(space)
    if not stale:
        return ""
    clusters = Clusters(space) if len(space.matrix().windows()[0]) else None
    twins = Twins(space)
    for batch in batches(space, "Comparing notes", stale, 500):
        near: dict[int, dict[int, float]] = defaultdict(dict)
        if clusters:
            ids = notes.ids_at(space.db, space.scope, [path for path in batch if path in hashes])
            for note_id, other, cosine in clusters.alike(ids, space.settings.sleep.duplicate_similarity):
                near[note_id][other] = max(cosine, near[note_id].get(other, 0))
        pairs = [pair for note_id, others in near.items() for pair in twins.of(note_id, others)]
        with transaction(space.memory):
            findings.replace(space.memory, "duplicate", pairs, batch)
            findings.mark_examined(space.memory, "duplicates", batch, hashes)
    compared = did(notes_compared=len(hashes.keys() & stale))
    return f"{compared} within {did(clusters=clusters.count)} of chunks" if compared and clusters else ""


def verify_facts(night: Night) -> str:
    """A fact whose evidence is not in its note as the disk has it now is retired."""
    space = night.space
    stale, hashes = unexamined(space, "verify")
    checked = retired = 0
    for batch in batches(space, "Verifying facts", stale, 500):
        claims = facts.standing_in(space.memory, batch)
        unfounded = list(_unfounded(space, claims, hashes))
        with transaction(space.memory):
            facts.retire(space.memory, unfounded, space.clock())
            findings.mark_examined(space.memory, "verify", batch, hashes)
        checked += len(claims)
        retired += len(unfounded)
    night.extraction.facts_retired += retired
    return did(facts_verified=checked - retired, retired=retired)


def _unfounded(space: Workspace, claims: Sequence[Claim], hashes: dict[str, str]) -> Iterator[Claim]:
    by_note: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_note[claim.note].append(claim)
    for path, own in by_note.items():
        try:
            text = _spaced(words(decode((space.root / path).read_bytes()).text)) if path in hashes else ""
        except (OSError, NotTextError):
            continue  # not being able to read a note says nothing against its facts
        for claim in own:
            if not (_is_in_header(space, claim) if claim.kind == "header" else _is_in_text(text, claim)):
                yield claim


def _is_in_text(text: str, claim: Claim) -> bool:
    said = words(claim.evidence)
    if claim.evidence.endswith("…"):  # its last word may be cut
        said = said[:-1]
    return _spaced(said) in text


def _spaced(said: list[str]) -> str:
    return f" {' '.join(said)} "


def _is_in_header(space: Workspace, claim: Claim) -> bool:
    """YAML can spell a value in many ways, so this goes by the catalog, which has read it."""
    key = claim.evidence.partition(": ")[0]
    values = " ".join(notes.values_of(space.db, claim.note, key))
    said = [claim.subject, claim.object]  # a field may be stated the other way round
    return bool(values) and any(set(words(text)) <= set(words(values)) for text in said)


def prune(night: Night) -> str:
    """What points at notes that are gone, and related pairs that are linked by now."""
    space, db = night.space, night.space.memory
    paths = notes.paths(space.db, space.scope)
    present = set(paths.values())
    linked = {frozenset((paths.get(a), paths.get(b))) for a, b in links.pairs(space.db)}
    with transaction(db):
        gone = experiences.noted_paths(db) - present
        for path in gone:
            experiences.drop_note(db, path)
        ties = associations.every(db)
        kept = [one for one in ties if one.note in present and one.other in present]
        associations.replace(db, kept)
        settled = [pair for pair in topics.related_pairs(db) if frozenset(pair) in linked]
        topics.unrelate(db, settled)
    return did(ties_pruned=len(gone) + len(ties) - len(kept) + len(settled))


def copy_memory(night: Night) -> str:
    """Never of a damaged one, which would push out a sound copy."""
    space = night.space
    taken = copies.newest_first(space.state_dir)
    if night.unattended and taken and abs(space.clock() - copies.taken_at(taken[0])) < _SECONDS_BETWEEN_COPIES:
        return ""
    if not is_sound(space.memory, thoroughly=True):
        raise damaged(space.state_dir)
    copies.take(space.memory, space.state_dir, space.clock(), space.settings.sleep.copies)
    return ""


TASKS = [
    Task("embed", finish_embeddings, _unembedded),
    Task("mirrors", fill_mirrors, mirrors.backlog),
    Task("vectors", clean_vectors, lambda space: vectors.count_unused(space.db)),
    Task("duplicates", cluster_chunks, lambda space: len(_uncompared(space)[0])),
    Task("verify", verify_facts, lambda space: len(unexamined(space, "verify")[0])),
    upkeep.CONSISTENCY,
    upkeep.CONNECTIONS,
    Task("prune", prune),
    Task("optimise", optimise),
    Task("copy", copy_memory),
]
