"""Scoring search against questions whose right notes are known."""

import json
import math
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from crag_cli.catalog import notes
from crag_cli.disk import reason
from crag_cli.errors import CragError
from crag_cli.indexing.refresh import catch_up, stale_warnings
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.source import LINE_BREAK
from crag_cli.notes.words import fold
from crag_cli.recall.filters import Filters
from crag_cli.recall.meaning import Meaning
from crag_cli.recall.results import FELL_BACK
from crag_cli.recall.search import Request, search
from crag_cli.workspace import Workspace

_FORM = 'Each line must be like {"query": "kiln care", "relevant": {"studio/Kiln.md": 1}}.'


class Question(NamedTuple):
    place: str
    query: str
    relevant: dict[str, float]
    within: str | None


@dataclass(frozen=True)
class Scored:
    query: str
    ndcg_at_10: float
    recall_at_5: float
    recall_at_10: float
    reciprocal_rank: float


@dataclass(frozen=True)
class Evaluation:
    queries: int
    mode: str
    ndcg_at_10: float
    recall_at_5: float
    recall_at_10: float
    mrr_at_10: float
    median_milliseconds: float
    warnings: list[str]
    per_query: list[Scored]


def evaluate(space: Workspace, file: Path, mode: str) -> Evaluation:
    questions = _read(file)
    warnings = stale_warnings(space, catch_up(space)) + _unknown_notes(space, questions)
    if mode != "keyword":
        meaning = Meaning(space)
        meaning.embedder()
        warnings += meaning.warnings
    scores, seconds, modes = [], [], []
    for done, question in enumerate(questions, 1):
        started = time.perf_counter()
        try:
            result = search(space, Request(question.query, 10, mode, Filters(question.within)), fresh=False)
        except CragError as error:
            raise CragError(error.code, f"{question.place}: {error.message}", error.hint) from error
        seconds.append(time.perf_counter() - started)
        scores.append(score(question, [hit.path for hit in result.hits]))
        modes.append(result.mode)
        warnings += [said for said in result.warnings if FELL_BACK in said and said not in warnings]
        space.progress("Searching", done, len(questions))
    return Evaluation(
        queries=len(scores),
        mode=max(sorted(set(modes)), key=modes.count),
        ndcg_at_10=round(fmean(one.ndcg_at_10 for one in scores), 4),
        recall_at_5=round(fmean(one.recall_at_5 for one in scores), 4),
        recall_at_10=round(fmean(one.recall_at_10 for one in scores), 4),
        mrr_at_10=round(fmean(one.reciprocal_rank for one in scores), 4),
        median_milliseconds=round(median(seconds) * 1000, 1),
        warnings=warnings,
        per_query=scores,
    )


def score(question: Question, paths: list[str]) -> Scored:
    """The gain of a note is its grade, as in trec_eval."""

    def gain(grades: list[float]) -> float:
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))

    left = {fold(path): grade for path, grade in question.relevant.items()}
    grades = [left.pop(fold(path), 0) for path in paths[:10]]
    return Scored(
        query=question.query,
        ndcg_at_10=gain(grades) / gain(sorted(question.relevant.values(), reverse=True)),
        recall_at_5=sum(map(bool, grades[:5])) / len(question.relevant),
        recall_at_10=sum(map(bool, grades)) / len(question.relevant),
        reciprocal_rank=next((1 / rank for rank, grade in enumerate(grades, 1) if grade), 0),
    )


def _read(file: Path) -> list[Question]:
    try:
        lines = LINE_BREAK.split(decode(file.read_bytes()).text)
    except (OSError, NotTextError) as error:
        cause = reason(error) if isinstance(error, OSError) else error
        raise CragError("bad_questions", f"{file} can't be read: {cause}.", "Give a JSON Lines file.") from error
    questions = [_question(f"{file}:{number}", line) for number, line in enumerate(lines, 1) if line.strip()]
    if not questions:
        raise CragError("bad_questions", f"{file} has no questions.", _FORM)
    return questions


def _question(place: str, line: str) -> Question:
    try:
        given = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise CragError("bad_questions", f"{place}: the line is not valid JSON.", _FORM) from error
    match given:
        case {"query": str(query), "relevant": dict(grades)} if isinstance(given.get("in") or "", str):
            if all(isinstance(grade, int | float) and abs(grade) < 1e9 for grade in grades.values()):
                relevant = {path.replace("\\", "/"): grade for path, grade in grades.items() if grade > 0}
                if relevant:
                    return Question(place, query, relevant, given.get("in"))
    raise CragError(
        "bad_questions", f"{place}: the line needs a query, and a note with a number above 0, unquoted.", _FORM
    )


def _unknown_notes(space: Workspace, questions: list[Question]) -> list[str]:
    known = set(map(fold, notes.paths(space.db, space.scope).values()))
    missing = sorted({path for question in questions for path in question.relevant if fold(path) not in known})
    if not missing:
        return []
    said = f"{len(missing)} of the relevant notes aren't in the vault, such as {missing[0]}."
    return [f"{said} Give whole paths, with .md."]
