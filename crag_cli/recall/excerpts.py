"""The lines of a search's hits that bear on the query, the best given the most room, and none twice."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from crag_cli.catalog import chunks, links, notes, vectors
from crag_cli.catalog.chunks import ChunkRow
from crag_cli.catalog.scope import Scope
from crag_cli.language.lexicon import content_stems
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.notes.plain import plain
from crag_cli.notes.words import words
from crag_cli.recall.query import read_query
from crag_cli.recall.results import Hit, SearchResult
from crag_cli.recall.terms import Terms
from crag_cli.recall.tokens import cut_to, tokens_in
from crag_cli.workspace import Workspace

# Of the best passage's score: under this, a passage is left out although there is room. Much room lowers it.
_WORTH_READING, _USUAL_ROOM = 0.45, 1000
_PER_NOTE, _CHUNKS_READ = 2, 400
_REPEATED = 0.6
_LEAST_SUBSTANCE, _SUBSTANTIAL = 0.3, 200
_HOPPED, _FURTHER, _PAST = 0.6, 0.85, 0.8
# The share of the room that the first passage may take, and each later one; and what is always enough for one.
_FIRST, _LATER, _SMALLEST = 0.35, 0.2, 40
_CITATION = 12
_BLANK_LINES = re.compile(r"\n(?=\n\n)")


@dataclass(frozen=True)
class Passage:
    path: str
    line: int
    end_line: int
    heading: str
    hemisphere: str | None
    text: str

    @property
    def shown(self) -> str:
        under = f" ({self.heading})" if self.heading else ""
        return f"## {self.path}:{self.line}{under}\n{_BLANK_LINES.sub('', self.text)}"


class _Candidate(NamedTuple):
    score: float
    hit: Hit
    chunk: ChunkRow


def excerpts(space: Workspace, result: SearchResult, room: int) -> list[Passage]:
    if room < _SMALLEST:
        return []
    terms = Terms(space.db, space.scope, read_query(result.query))
    weights = {stem: weight for term, weight in terms.weights.items() for stem in content_stems(term.words)}
    ranked = sorted(_candidates(space, result, weights, room), key=lambda one: -one.score)
    kept: list[Passage] = []
    seen: set[tuple[str, str]] = set()
    left = room
    for score, hit, chunk in ranked:
        if score < ranked[0].score * _WORTH_READING * min(1, _USUAL_ROOM / room) ** 0.5 or left < _SMALLEST:
            break
        most = min(left, max(2 * _SMALLEST, int(room * (_LATER if kept else _FIRST))))
        passage = _excerpt(hit, chunk, weights, most)
        pairs = set(pairwise(words(passage.text)))
        overlaps = any(
            p.path == passage.path and p.line <= passage.end_line and passage.line <= p.end_line for p in kept
        )
        if passage.text and not overlaps and len(pairs & seen) <= len(pairs) * _REPEATED:
            kept.append(passage)
            seen |= pairs
            left -= tokens_in(passage.shown) + 2
    return kept


def lines_linking_to(space: Workspace, scope: Scope, path: str, room: int) -> list[Passage]:
    """What other notes say where they link to this one."""
    kept: dict[str, Passage] = {}
    for link in links.into(space.db, scope, path)[:_CHUNKS_READ]:
        row, note_id = notes.at(space.db, scope, link.source), notes.id_of(space.db, link.source)
        if not (row and row.is_knowledge and note_id) or row.path in kept:
            continue
        for chunk in chunks.of_note(space.db, note_id):
            if chunk.line <= link.line <= chunk.line + chunk.text.count("\n"):
                text = cut_to(chunk.text.split("\n")[link.line - chunk.line], 2 * _SMALLEST)
                passage = Passage(row.path, link.line, link.line, row.title, row.hemisphere, text)
                if (room := room - tokens_in(passage.shown) - 2) < 0:
                    return list(kept.values())
                kept[row.path] = passage
    return list(kept.values())


def whole_notes(space: Workspace, rows: dict[int, notes.NoteRow], room: int) -> list[Passage]:
    """From the top of each, in equal shares."""
    kept = []
    for done, (note_id, row) in enumerate(rows.items()):
        share, reached = max(2 * _SMALLEST, room // (len(rows) - done)), 0
        for chunk in chunks.of_note(space.db, note_id):
            lines = chunk.text.split("\n")[max(0, reached + 1 - chunk.line) :]
            first = max(chunk.line, reached + 1)
            empty = Passage(row.path, first, first, chunk.heading, row.hemisphere, "")
            text = cut_to("\n".join(lines).rstrip(), min(share, room) - tokens_in(empty.shown) - 2)
            if text.strip("…\n ") and min(share, room) >= _SMALLEST:
                kept.append(Passage(row.path, first, first + text.count("\n"), chunk.heading, row.hemisphere, text))
                spent, reached = tokens_in(kept[-1].shown) + 2, chunk.end_line
                share, room = share - spent, room - spent
    return kept


def _candidates(space: Workspace, result: SearchResult, weights: dict[str, float], room: int) -> Iterator[_Candidate]:
    """A passage counts by its note's score, and by how well it fits the query itself."""
    query = None
    if result.mode != "keyword":
        with suppress(ModelUnavailableError):
            query = space.embedder().query(result.query)
    for hit in result.hits:
        own = []
        for chunk in chunks.of_note(space.db, notes.id_of(space.db, hit.path) or 0)[:_CHUNKS_READ]:
            said = chunk.gist.partition("\n")[2]
            fit = _share(f"{hit.title} {chunk.heading} {chunk.text}", weights)
            if query is not None and (stored := vectors.get(space.db, chunk.gist_hash))[0]:
                from crag_cli.catalog.matrix import unpacked

                fit = fit / 2 + max(0, float((unpacked(stored[1], stored[0]) @ query).max()))
            is_the_hit = chunk.line <= hit.line <= chunk.end_line
            if said and (chunk.part != "header" or is_the_hit):
                # A line that only points elsewhere, or a header with one field, matches well and answers little.
                substance = 1 if is_the_hit and result.answer else min(1, _LEAST_SUBSTANCE + len(said) / _SUBSTANTIAL)
                own.append((fit + 0.1 * is_the_hit, substance * (_PAST if chunk.part == "history" else 1), chunk))
        own.sort(key=lambda one: -one[0] * one[1])
        for rank, (fit, substance, chunk) in enumerate(own[: _PER_NOTE + room // (2 * _USUAL_ROOM)]):
            # What the hop reached has the part of the answer that the query doesn't name.
            fit = max(fit, _HOPPED) if hit.via and not rank else fit
            yield _Candidate(hit.score * (0.5 + fit) * substance * _FURTHER**rank, hit, chunk)


def _share(text: str, weights: dict[str, float]) -> float:
    return sum(weights.get(stem, 0) for stem in content_stems(words(text)))


def _excerpt(hit: Hit, chunk: ChunkRow, weights: dict[str, float], most: int) -> Passage:
    """The run of lines that fits and has the most of the query, since an answer follows the words that ask for it."""
    heading = " > ".join(filter(None, [hit.title, chunk.heading.rpartition(" > ")[2]]))
    lines = [_lean(line) for line in chunk.text.split("\n")]
    most -= tokens_in(f"{hit.path} {heading}") + _CITATION
    costs, shares = [tokens_in(line) + 1 for line in lines], [_share(line, weights) for line in lines]
    best = (-1.0, 0, 1)
    for start, line in enumerate(lines):
        is_own_heading = start == 0 and line.startswith("#") and len(lines) > 1
        if not line.strip() or is_own_heading:
            continue
        end, spent = start + 1, costs[start]
        while end < len(lines) and spent + costs[end] <= most:
            spent, end = spent + costs[end], end + 1
        merit = _share(" ".join(lines[start:end]), weights) + 0.02 * sum(shares[start:end])
        if merit > best[0] + 0.01:
            best = merit, start, end
    _, start, end = best
    text = cut_to("\n".join(lines[start:end]).rstrip(), most)
    return Passage(hit.path, chunk.line + start, chunk.line + start + text.count("\n"), heading, hit.hemisphere, text)


def _lean(line: str) -> str:
    """Without the tokens that tell a reader nothing: a picture's address, and a table's padding."""
    if line.lstrip().startswith(("![", "<")) and "://" in line and not plain(line):
        return ""
    return re.sub(r"( |-){3,}", r"\1\1", line) if line.startswith("|") else line
