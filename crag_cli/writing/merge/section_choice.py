"""The section that a new statement belongs in, where none was named."""

import re
from collections import Counter
from math import log

from crag_cli.language import lexicon
from crag_cli.language.tokens import keys_of
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.notes.note import Note
from crag_cli.notes.outline import Section
from crag_cli.notes.plain import plain
from crag_cli.workspace import Workspace
from crag_cli.writing.merge.passages import is_dated
from crag_cli.writing.sections import end_of_own_text, list_marker

_SECTIONS_READ = 16  # by the model, of those that share the most words with the statement
_FOR_THE_OPENING = 0.05


def section_for(space: Workspace, note: Note, text: str, opening: str) -> Section | None:
    """`opening` begins with the text's list marker, if it has one. None is the text before any heading."""
    return _numbered_up_to(note, opening) or _best_section(space, note, text)


def _numbered_up_to(note: Note, opening: str) -> Section | None:
    """Step 4 belongs after a step 3."""
    if step := re.match(r"\s*(\d+)[.)] ", opening):
        for section in note.outline:
            marker = list_marker(note, end_of_own_text(note, section)) or ""
            if marker.strip()[:-1] == str(int(step[1]) - 1):
                return section
    return None


def _best_section(space: Workspace, note: Note, text: str) -> Section | None:
    """By shared words, and by meaning where the model is at hand."""
    sections: list[Section | None] = [
        section for section in note.outline if not (section.is_history or is_dated(section, note.title))
    ]
    if not sections or any(block.line < note.outline[0].line and block.kind != "rule" for block in note.blocks):
        sections.insert(0, None)
    own = {section: _own_text(note, section) for section in sections}
    if len(sections) > 1:  # a heading over nothing but other headings takes no text
        sections = [
            s for s in sections if own[s].strip() or not s or end_of_own_text(note, s) >= s.end_line - 2
        ] or sections
    if len(sections) == 1:
        return sections[0]
    headings = {s: s.heading if s and s != note.title_heading else "" for s in sections}
    scores = _overlaps(text, {section: (headings[section], own[section]) for section in sections})
    if sections[0] in (None, note.title_heading):
        scores[sections[0]] += _FOR_THE_OPENING
    best = sorted(sections, key=lambda section: -scores[section])[:_SECTIONS_READ]
    try:
        embedder = space.embedder()
    except ModelUnavailableError:
        return best[0]
    vector = embedder.query(plain(text))
    for section in best:
        heading, body = headings[section], own[section][:700]
        readings = (f"{heading}\n{body}", heading or body)
        scores[section] += max(float(embedder.query(said) @ vector) for said in readings)
    return max(best, key=scores.__getitem__)


def _own_text(note: Note, section: Section | None) -> str:
    first = section.body_line if section else note.source.line_at(note.body_start)
    return plain(note.source.lines(first, end_of_own_text(note, section))[:20_000])


def _overlaps(text: str, sections: dict[Section | None, tuple[str, str]]) -> dict[Section | None, float]:
    """The share of the statement's words that each section has, rare ones first and the heading's twice."""

    def stems(said: str) -> set[str]:
        return lexicon.content_stems(keys_of(said))

    wanted = stems(text)
    held = {section: (wanted & stems(heading), wanted & stems(body)) for section, (heading, body) in sections.items()}
    spread = Counter(word for in_heading, in_body in held.values() for word in in_heading | in_body)
    weight = {word: log((len(sections) + 1) / spread[word]) / log(len(sections) + 1) / len(wanted) for word in spread}
    return {
        section: sum(2 * weight[w] for w in words[0]) + sum(weight[w] for w in words[1]) / 2
        for section, words in held.items()
    }
