"""Finding what a note already says about an incoming statement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.relations import Relations
from crag_cli.language.statements import Statement, sentences_in, statements_of
from crag_cli.language.tokens import keys_of
from crag_cli.notes.note import Note
from crag_cli.notes.outline import Section
from crag_cli.notes.plain import plain, shorten
from crag_cli.notes.resolve import stem
from crag_cli.notes.splice import Splice
from crag_cli.writing.merge import prose, values
from crag_cli.writing.merge.alignment import Alignment, Linker
from crag_cli.writing.merge.incoming import Incoming
from crag_cli.writing.merge.passages import is_dated
from crag_cli.writing.merge.slots import Slot, Words, key_words, sentence_slot, slots_of
from crag_cli.writing.merge.verdict import Bearing, Verdict

_LONGEST_SENTENCE = 400  # in words; a longer one is only ever a duplicate
_PRECEDENCE = ("same", "replaces", "extends", "doubt", "beside")


@dataclass
class Judge:
    note: Note
    relations: Relations
    link: Linker

    @cached_property
    def statements(self) -> list[Statement]:
        return [part for whole in statements_of(self.note) for part in (whole, *sentences_in(self.note, whole))]

    @cached_property
    def names(self) -> set[Words]:
        """What the note's own subject may be called: also by first or last name, if it looks like a person's."""
        names = {key_words(name) for name in (self.note.title, stem(self.note.path), *self.note.aliases)}
        if re.fullmatch(r"(?:[A-ZÀ-Þ][^\W\d]+ ){1,2}[A-ZÀ-Þ][^\W\d]+", self.note.title):
            words = key_words(self.note.title)
            names |= {words[:1], words[-1:]}
        return names - {()}

    def verdicts(self, new: Incoming, section: Section | None) -> list[Verdict]:
        """The verdict on the closest old statement. Several, where the note says one thing in several places."""
        olds = [old for old in self.statements if not section or section.line <= old.line <= section.end_line]
        found = self._by_row(new, olds) or self._by_slot(new, olds) or self._by_wording(new, olds)
        found = [_with_addresses(verdict, new) for verdict in found]
        if not section:
            found = [verdict for verdict in found if verdict.bearing == "same" or not self._is_record(verdict.old)]
        if not found:
            return self._by_topic(new, olds) if new.announces_change else []
        found.sort(key=lambda verdict: (_PRECEDENCE.index(verdict.bearing), -verdict.closeness))
        best = found[0]
        if best.bearing != "replaces":
            return [best]
        if best.old.block and best.old.block.quoted:
            return [best._replace(bearing="doubt", reason="the old text is a quotation")]
        if any(key_words(name) not in self.names for name in new.named_before):
            return [best._replace(bearing="doubt", reason="it is unclear whom its pronoun means")]
        rivals = [
            verdict for verdict in found if verdict.bearing == "replaces" and verdict.closeness > best.closeness - 0.1
        ]
        if len({keys_of(verdict.old_value) for verdict in rivals}) > 1 or _in_several_sections(rivals):
            return [best._replace(bearing="doubt", reason="several statements could be meant; name a --section")]
        return list({verdict.old.start: verdict for verdict in rivals}.values())

    def _is_record(self, old: Statement) -> bool:
        return is_dated(old.section, self.note.title)

    def _by_topic(self, new: Incoming, olds: list[Statement]) -> list[Verdict]:
        """`Priya now leads Harbor` changes something. The sentence with most of its words may be it."""
        if new.statement.kind != "sentence":
            return []
        wanted = lexicon.content_stems(new.said.keys)

        def overlap(old: Statement) -> int:
            return len(wanted & lexicon.content_stems(old.clause.keys))

        near = [
            old
            for old in olds
            if old.kind == "sentence" and not self._is_record(old) and len(old.clause.keys) <= 3 * len(new.said.keys)
        ]
        old = max(near, key=overlap, default=None)
        if not old or overlap(old) < max(2, len(wanted) / 2):
            return []
        return [_instead_of(old, new, "doubt", "it announces a change, in other words")]

    def _by_row(self, new: Incoming, olds: list[Statement]) -> list[Verdict]:
        if new.statement.kind != "row":
            return []
        rows = [old for old in olds if old.kind == "row" and values.fits_table(new.statement, old)]
        return [verdict for old in rows if (verdict := values.compare_rows(old, new.statement, rows, self.link))]

    def _by_slot(self, new: Incoming, olds: list[Statement]) -> list[Verdict]:
        is_sentence = new.statement.kind == "sentence"
        given = sentence_slot(new.said) if is_sentence else next(slots_of(new.statement), None)
        if given is None or new.statement.kind == "row" or new.statement.box:
            return []
        matches = [(old, slot) for old in olds for slot in slots_of(old) if self._is_same_slot(old, slot, given)]
        found = [
            v
            for old, slot in matches
            if (v := values.compare_slots(self.note, old, slot, new, given, self.relations, self.link))
        ]
        if {"same", "replaces"} <= {verdict.bearing for verdict in found}:
            # The header and the text disagree, or each section has its own value.
            stale = [verdict for verdict in found if verdict.bearing == "replaces"]
            return found if _in_several_sections(found) or len(found) > 2 or _all_in_the_body(found) else stale
        return found

    def _is_same_slot(self, old: Statement, slot: Slot, given: Slot) -> bool:
        heading = key_words(old.section.heading) if old.section else ()
        owners = {slot.owner} if slot.owner and slot.owner not in self.names else {(), ("our",), heading, *self.names}
        return bool(slot.key) and any(
            (given.owner, given.key) in ((owner, slot.key), ((), owner + slot.key)) for owner in owners
        )

    def _by_wording(self, new: Incoming, olds: list[Statement]) -> list[Verdict]:
        keys = new.statement.clause.keys
        same = [old for old in olds if old.clause.keys == keys and (keys or old.text == new.statement.text)]
        if new.statement.kind == "block":
            return [Verdict("same", old) for old in same if old.text.split() == new.statement.text.split()]
        same = same or [old for old in olds if old.box and new.statement.box and _is_same_task(old, new.statement)]
        if same:
            return [values.compare_boxes(old, new.statement) for old in same]
        if new.statement.kind != "sentence" or len(keys) > _LONGEST_SENTENCE:
            return []
        content = lexicon.content_stems(keys)
        near = [
            old
            for old in olds
            if old.kind == "sentence"
            and len(old.clause.keys) <= _LONGEST_SENTENCE
            and not (old.box or new.statement.box)
            if content.intersection(map(lexicon.stem, old.clause.keys + old.antecedent))
            or new.said.subject in self.names
        ]
        return [verdict for old in near if (verdict := self._by_sentence(old, new))]

    def _by_sentence(self, old: Statement, new: Incoming) -> Verdict | None:
        """Against the whole sentence or, for a simple statement, the one clause of it that is closest."""
        readings = [
            (Alignment(clause, said, lent=max(0, len(said.keys) - len(new.said.keys))), start, lead)
            for clause, start, lead in _readings(old, by_clause=not new.said.parts())
            for said in [self._reworded(new, clause, old)]
        ]
        aligned, start, lead = max(readings, key=lambda reading: reading[0].closeness)
        finding = prose.compare(
            aligned, self.relations, announces_change=new.announces_change, announces_more=new.announces_more
        )
        if finding is None:
            return None
        bearing, reason = finding
        rewritten = aligned.rewritten(self.link)
        if not rewritten.startswith(lead):
            return None
        end = start + len(aligned.old.text) - len(lead)
        rewritten = rewritten[len(lead) :] if end == old.end else rewritten[len(lead) :].rstrip(".")
        if bearing == "replaces" and len(readings) > 1 and aligned is readings[0][0] and aligned.closeness < 0.55:
            bearing, reason = "doubt", "the old sentence says more than this replaces"
        first = aligned.differences[0].old_start if aligned.differences else 0
        topic = shorten(plain(aligned.old.text[: aligned.old.tokens[first - 1].end]), 60) if first else ""
        old_value, new_value = aligned.changed()
        splices = (Splice(start, end, rewritten),)
        return Verdict(
            bearing, old, aligned.closeness, reason, splices, topic=topic, old_value=old_value, new_value=new_value
        )

    def _reworded(self, new: Incoming, clause: Clause, old: Statement) -> Clause:
        """The new sentence with the old one's words for the same subject and the same relation."""
        said = new.said
        if said.verb is None or clause.verb is None:
            return said
        if said.subject != clause.subject:
            if self._referent(said.subject, new.statement) != self._referent(clause.subject, old):
                return said
            if said.opening or clause.opening:
                return said
            said = Clause(clause.subject_text + said.text[len(said.subject_text) :])
        ours, theirs = (
            self.relations.within(c.keys, c.verb or 0, min(len(c.keys), (c.verb or 0) + 5)) for c in (clause, said)
        )
        if ours and theirs and ours[0].single and ours[0].name == theirs[0].name and ours[0].end < len(clause.keys):
            kept, dropped = clause.keys[clause.verb : ours[0].end], said.keys[said.verb : theirs[0].end]
            is_synonym = lexicon.stem(clause.keys[ours[0].start]) != lexicon.stem(said.keys[theirs[0].start])
            if is_synonym and not any(map(lexicon.is_negation, kept + dropped)):
                return Clause(
                    clause.text[: clause.tokens[ours[0].end - 1].end] + said.text[said.tokens[theirs[0].end - 1].end :]
                )
        return said

    def _referent(self, subject: Words, statement: Statement) -> Words:
        """Nothing, for the note's own subject."""
        if len(subject) == 1 and subject[0] in lexicon.PRONOUNS:
            heading = statement.section.heading if statement.section else ""
            # Under a heading such as "Ila Varga", a pronoun may well mean her.
            under = key_words(heading) if re.fullmatch(r"[A-Z]\w+ [A-Z]\w+", heading) else ()
            subject = statement.antecedent or under
        return () if subject in self.names else subject


def _is_same_task(old: Statement, new: Statement) -> bool:
    """Whatever their articles, and the dates and tags that task plugins add after a sign."""
    tasks = (re.split(r"\s[#@\u2300-\U0001faff]|\s\[\w+::", task.text)[0] for task in (old, new))
    return len({tuple(key for key in keys_of(task) if key not in lexicon.ARTICLES) for task in tasks}) == 1


def _with_addresses(verdict: Verdict, new: Incoming) -> Verdict:
    """The same words are no duplicate when their link leads somewhere new."""
    old, addresses = verdict.old, re.findall(r"\]\(([^()\s]+)", new.statement.text)
    if verdict.bearing != "same" or old.kind in ("header", "block") or all(found in old.text for found in addresses):
        return verdict
    return _instead_of(old, new, "replaces" if old.kind == new.statement.kind else "doubt", "its link leads elsewhere")


def _instead_of(old: Statement, new: Incoming, bearing: Bearing, reason: str) -> Verdict:
    text = new.said.text[0].upper() + new.said.text[1:] if old.text[0].isupper() else new.said.text
    splices = (Splice(old.start, old.end, text),)
    return Verdict(bearing, old, reason=reason, splices=splices, old_value=old.text, new_value=text)


def _readings(old: Statement, by_clause: bool) -> Iterator[tuple[Clause, int, str]]:
    """Clauses, where each starts in the note, and the subject that was put before it."""
    yield old.clause, old.start, ""
    for start, end, borrows in old.clause.parts() if by_clause else []:
        lead = old.clause.subject_text if borrows else ""
        yield Clause(lead + old.text[start:end]), old.start + start, lead


def _in_several_sections(verdicts: list[Verdict]) -> bool:
    return len({verdict.old.section for verdict in verdicts if verdict.old.kind != "header"}) > 1


def _all_in_the_body(verdicts: list[Verdict]) -> bool:
    return all(verdict.old.kind != "header" for verdict in verdicts)
