"""What one note gives the Memory Graph: its claims and its mentions. No other note has a say in its claims."""

import re
from collections.abc import Callable, Iterator, Sequence

from crag_cli.catalog.notes import NoteRow
from crag_cli.language import names, triples
from crag_cli.language.clause import Clause
from crag_cli.language.relations import Relations
from crag_cli.language.statements import Statement, sentences_in, statements_of
from crag_cli.language.triples import Triple
from crag_cli.memory.confidences import Sureness
from crag_cli.memory.facts import FIELDS, Claim, note_key
from crag_cli.memory.mentions import Mention
from crag_cli.notes.fields import DATE_KEYS, FILING_KEYS, split_list, texts, timestamp
from crag_cli.notes.header_edit import entry_named
from crag_cli.notes.note import Note
from crag_cli.notes.plain import OPAQUE, plain, shorten
from crag_cli.notes.resolve import stem
from crag_cli.notes.words import entity_key, fold, phrase, words
from crag_cli.settings import Graph
from crag_cli.sleep.traits import is_a_person

_NO_FACTS = {
    *FILING_KEYS,
    *DATE_KEYS,
    "id",
    "aliases",
    "alias",
    "summary",
    "description",
    "desc",
    "cssclasses",
    "collapsed",
}
_OF_PEOPLE = {"lives in", "born in", "born on", "works at", "reports to", "married to"}
_LONGEST_VALUE = 10
# Prose can be misread, and a field hardly can.
_READING = {"header": 1.0, "field": 1.0, "sentence": 0.95}
_PERSON = 0.95


class NoteReading:
    def __init__(
        self,
        note: Note,
        row: NoteRow,
        relations: Relations,
        graph: Graph,
        sureness: Callable[[Sequence[str]], Sureness | None],
    ) -> None:
        self._note, self._row = note, row
        self._relations, self._graph = relations, graph
        self._sureness = sureness
        # A meeting's or a day's note speaks of that day, whenever it was last touched.
        day = timestamp(note.value("date")) or timestamp(stem(note.path))
        self._day = day if day and day <= row.modified else None
        said = [s for s in statements_of(note) if s.kind != "block" and len(s.text) < 2000 and "~~" not in s.text]
        self._statements = [part for whole in said for part in (whole, *sentences_in(note, whole))]
        title = re.sub(r" \([^()]*\)$", "", note.title)
        self._own_names = {entity_key(name) for name in (note.title, title, stem(note.path), *note.aliases)}
        # `Mara` and `Lind` stand for the first full name in the note that has them.
        self._full_names = dict.fromkeys(_ends(title), title)
        subjects = [statement.clause.subject for statement in said if statement.kind == "sentence"]
        speaks_of_someone = bool(_ends(title)) and (("he",) in subjects or ("she",) in subjects)
        self._is_person = is_a_person(row) or speaks_of_someone
        # A note on Ila Varga may open with `Ila Maria Varga is`.
        opening = subjects[0] if subjects else ()
        if 0 < len(opening) <= 4 and [opening[0], opening[-1]] == _ends(title):
            self._own_names.add(phrase(" ".join(opening)))

    def claims(self, since: float) -> Iterator[Claim]:
        """`since` is when a claim began to hold, unless its evidence or its merge says."""
        last_subject = ""
        for index, statement in enumerate(self._statements):
            if statement.kind in FIELDS:
                yield from (self._claim(statement, triple, since) for triple in self._of_field(statement))
            elif statement.kind == "sentence" and not statement.box:
                follows = index > 0 and self._statements[index - 1].block == statement.block
                found, last_subject = self._of_sentence(statement, last_subject if follows else "")
                yield from (self._claim(statement, triple, since) for triple in found)

    def still_said(self, claims: list[Claim]) -> Iterator[Claim]:
        """Those of a language model's claims whose sentence the note still has, where it is now."""
        lines = {evidence_of(statement): statement.line for statement in self._statements} if claims else {}
        return (
            c._replace(line=lines[c.evidence], trust_level=self._row.trust_level) for c in claims if c.evidence in lines
        )

    def mentions(self, titles: names.Titles) -> list[Mention]:
        said = [
            (s.line, s.clause if s.kind in ("sentence", "row") else Clause(s.value))
            for s in self._statements
            if fold(s.key) not in FILING_KEYS
        ]
        known = {token.key for _, clause in said for token in clause.tokens[1:] if token.is_capitalised}
        known.update(words(self._note.title))
        found: dict[str, Mention] = {}
        for line, clause in said:
            for name in names.names_in(clause, known):
                if len(key := phrase(name)) > 1:
                    found.setdefault(key, Mention(self._note.path, key, name, line, is_name=True))
        for line, clause in said:
            for key in names.titles_in(clause, titles):
                found.setdefault(key, Mention(self._note.path, key, key, line, is_name=False))
        return list(found.values())

    def _of_field(self, field: Statement) -> Iterator[Triple]:
        """A field further down may be about its section or its list item, so only the opening ones count."""
        opens = field.section in (None, self._note.title_heading) and not (field.block and field.block.depth > 1)
        if fold(field.key) in _NO_FACTS or not opens:
            return
        entry = entry_named(self._note, field.key) if field.kind == "header" else None
        if entry and isinstance(entry.value, dict):
            return
        listed = split_list(field.value) if field.value.count("[[") > 1 or fold(field.key) == "tags" else [field.value]
        values = texts(entry.value) if entry else listed
        relation = self._relations.named(words(field.key))
        is_single = bool(relation and relation.single and len(values) == 1)
        for value in values:
            clause = Clause(value)
            if 0 < len(clause.keys) <= _LONGEST_VALUE and not OPAQUE.search(plain(value)) and "{{" not in value:
                is_name = names.name_end(clause, 0) == len(clause.keys)
                yield Triple("", phrase(field.key), value, is_name, is_single)

    def _of_sentence(self, sentence: Statement, last_subject: str) -> tuple[list[Triple], str]:
        """With the subject that a pronoun in the next sentence would mean, or "?" if that is unclear."""
        clause = sentence.clause
        for span in names.name_spans(clause):
            if 1 < span.end - span.start <= 3:
                name = names.text_of(clause, span)
                self._full_names = dict.fromkeys(_ends(name), name) | self._full_names
        found = list(triples.triples_in(clause, self._relations))
        if clause.subject not in (("he",), ("she",), ("it",)):
            subject = triples.subject_of(clause)
            return [triple for triple in found if triple.subject not in ("he", "she", "it")], subject or "?"
        meant = last_subject or self._unspoken_subject(sentence)
        # `It` can mean anything in the sentence before, unless that was about the note's own subject.
        if meant == "?" or (clause.subject == ("it",) and phrase(_shown(meant)) not in self._own_names):
            return [], "?"
        return [t._replace(subject=meant) if t.subject == clause.subject[0] else t for t in found], meant

    def _unspoken_subject(self, sentence: Statement) -> str:
        """A paragraph that opens with `He` or `She` is about the person that the note is named after."""
        heading = sentence.section.heading if sentence.section and sentence.section != self._note.title_heading else ""
        is_clear = self._is_person and sentence.clause.subject != ("it",) and not _ends(heading)
        return self._note.title if is_clear else "?"

    def _claim(self, statement: Statement, triple: Triple, since: float) -> Claim:
        triple = self._in_one_form(triple)
        subject, subject_key = "", ""
        if triple.subject:
            subject, subject_key = self._named(triple.subject, is_personal=triple.predicate in _OF_PEOPLE)
        if not subject_key or subject_key in self._own_names:
            subject, subject_key = self._note.title, note_key(self._note.path)
        if triple.object_is_name:
            object_, object_key = self._named(triple.object)
        else:
            object_ = plain(triple.object)
            object_key = phrase(object_)
        merged = self._sureness(statement.clause.keys)
        dated = _date(triple.since) or (merged.at if merged else self._day)
        return Claim(
            subject_key=subject_key,
            predicate=triple.predicate.replace(" ", "_"),
            object_key=object_key or fold(object_),
            subject=subject,
            object=object_,
            object_is_name=triple.object_is_name,
            is_single=triple.is_single,
            kind=statement.kind,
            note=self._note.path,
            line=statement.line,
            evidence=evidence_of(statement),
            confidence=round(_READING[statement.kind] * (merged.confidence if merged else _PERSON), 2),
            agent=merged.actor if merged else None,
            dated=dated,
            trust_level=self._row.trust_level,
            valid_from=dated or since,
        )

    def _in_one_form(self, triple: Triple) -> Triple:
        """`Ila leads Harbor` and Harbor's `lead: Ila` both become `Harbor is led by Ila`, and so can conflict."""
        inverse, same = self._graph.inverses.get(triple.predicate), self._graph.same_as.get(triple.predicate)
        if inverse and triple.object_is_name:
            subject, object_ = triple.object, triple.subject or self._note.title
            relation = self._relations.named(words(inverse))
            return Triple(subject, inverse, object_, True, bool(relation and relation.single), triple.since)
        return triple._replace(predicate=same or triple.predicate)

    def _named(self, typed: str, *, is_personal: bool = False) -> tuple[str, str]:
        """A name as it is shown, and its key. A link's key is the name of its target."""
        shown = _shown(typed)
        if link := re.fullmatch(r"\[\[([^\[\]]+)\]\]|\[[^\[\]]*\]\(([^():]+)\)", typed.strip()):
            sides = (link[1] or link[2]).replace("\\|", "|").split("|")
            target = next((side for side in sides if side != shown), sides[0])
            # A link to a heading names that part, and not the whole note.
            key = "" if "#" in target else entity_key(stem(target.replace("%20", " ")))
            return shown, key or entity_key(shown)
        full = self._full_names.get(phrase(shown), shown)
        means_a_person = is_personal or (self._is_person and phrase(full) in self._own_names)
        if means_a_person and phrase(shown) not in self._own_names:
            shown = full
        return shown, entity_key(shown)


def evidence_of(statement: Statement) -> str:
    return shorten(" ".join(statement.text.split()), 400)


def _shown(typed: str) -> str:
    return plain(typed).strip('*_"“” ')


def _ends(name: str) -> list[str]:
    """The first and the last word of what may be a person's name."""
    is_personal = re.fullmatch(r"(?:[A-ZÀ-Þ][a-zß-ž]+ ){1,2}[A-ZÀ-Þ][a-zß-ž]+", name)
    return [words(name)[0], words(name)[-1]] if is_personal else []


def _date(since: str) -> float | None:
    """A year or a month counts from its first day."""
    if not since:
        return None
    return timestamp(since) or timestamp(f"1 {since}") or timestamp(f"{since}-01-01") or None
