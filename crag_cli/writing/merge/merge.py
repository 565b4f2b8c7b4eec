"""`crag merge`: read the note, integrate each statement, compare confidence, and log."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime

from crag_cli.catalog import links
from crag_cli.errors import CragError
from crag_cli.guard.flow import leak_from
from crag_cli.guard.gate import Notice
from crag_cli.guard.hemispheres import place_of
from crag_cli.language.relations import Relations
from crag_cli.language.statements import Statement
from crag_cli.language.tokens import keys_of
from crag_cli.notes.header_edit import entry_named, with_field
from crag_cli.notes.note import Note
from crag_cli.notes.outline import Section, find_sections
from crag_cli.notes.splice import spliced
from crag_cli.notes.words import phrase
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import Draft, open_draft
from crag_cli.writing.link import piped_link
from crag_cli.writing.merge import confidence, log, place
from crag_cli.writing.merge.elsewhere import Elsewhere
from crag_cli.writing.merge.incoming import Incoming, read_incoming
from crag_cli.writing.merge.judge import Judge
from crag_cli.writing.merge.passages import Passage, leads_in, passages
from crag_cli.writing.merge.slots import key_words
from crag_cli.writing.merge.verdict import Verdict
from crag_cli.writing.plan import Assertion, Outcome, Plan, Question
from crag_cli.writing.requests import Merge
from crag_cli.writing.sections import exact_section

_MERE_LABELS = {"update", "updates", "change", "changes", "correction", "corrections", "news", "status"}
_JOINING = {"on", "for", "to"}


def plan_merge(space: Workspace, request: Merge) -> Plan:
    draft = open_draft(space, request.note)
    request = replace(request, note=draft.path)
    if request.evidence:
        _require_said(open_draft(space, request.source or ""), request.evidence)
        _require_said(draft, request.old or "")
    plan = Plan(request, draft.path, "")
    given, incoming = read_incoming(request.text)
    merger = Merger(space, draft, request, plan)
    merger.merge(given, incoming)
    elsewhere = Elsewhere(space, merger.relations)
    for new in merger.added:
        if held := elsewhere.holder(new, besides=draft.path):
            plan.warnings.append(Notice(f'{held[0]}:{held[1].old.line} says "{log.as_text(new.said.text)}" already.'))
            plan.leaks += leak_from(space.db, held[0], place_of(draft.note, space.settings.hemispheres))
    plan.summary = summary_of(plan.outcomes)
    return plan


def _require_said(draft: Draft, text: str) -> None:
    if f" {phrase(text)} " not in f" {phrase(draft.text)} ":
        raise CragError(
            "conflict", f'{draft.path} no longer says "{text}"', "The next sleep withdraws this suggestion."
        )


def _require_flat(note: Note, key: str) -> None:
    """A list is written anew from texts, which would flatten what is nested in it."""
    entry = entry_named(note, key)
    if entry and isinstance(entry.value, list) and not all(isinstance(item, str) for item in entry.value):
        message = f"{note.path}: `{key}` can't be set without disturbing the rest of the header."
        raise CragError("cannot_set", message, "Change it in an editor.")


def summary_of(outcomes: list[Outcome]) -> str:
    counts = Counter(one.outcome for one in outcomes)
    kinds = ("updated", "added", "duplicate", "kept", "asked")
    return "merged: " + ", ".join(f"{counts[kind]} {kind}" for kind in kinds if counts[kind])


class Merger:
    """One merge into one note."""

    def __init__(self, space: Workspace, draft: Draft, request: Merge, plan: Plan) -> None:
        self._space, self._draft, self._request, self._plan = space, draft, request, plan
        self.relations = Relations(space.settings.relations)
        self.added: list[Incoming] = []
        self._last_judge = Judge(draft.note, self.relations, self._link)
        self._written: set[tuple[str, ...]] = set()
        self._log: list[str] = []

    def merge(self, given: Note, incoming: list[Incoming]) -> None:
        for passage in passages(given, incoming, self._is_homeless, self._is_mere_label):
            if passage.whole:
                self._add_whole(passage)
            elif fresh := [new for new in self._distinct(passage.statements) if not self._integrate(new)]:
                line = place.add(self._space, self._draft, given, fresh, self._section(fresh[0], create=True))
                for new in fresh:
                    self._note_addition(new, line)
        if self._log:
            space = self._space
            source = self._request.source or space.author(space.actor.name)
            log.write_log(self._draft, f"{datetime.fromtimestamp(space.clock()):%Y-%m-%d}", self._log, source)
            self._plan.files += self._draft.changes()
            self._plan.stamp.add(self._draft.path)

    @property
    def _judge(self) -> Judge:
        if self._last_judge.note is not self._draft.note:
            self._last_judge = Judge(self._draft.note, self.relations, self._link)
        return self._last_judge

    def _add_whole(self, passage: Passage) -> None:
        statements = [new for new in passage.statements if not leads_in(new)] or passage.statements
        verdicts = [next(iter(self._judge.verdicts(new, None)), None) for new in statements]
        if all(verdict and verdict.bearing == "same" for verdict in verdicts):
            for new, verdict in zip(statements, filter(None, verdicts), strict=True):
                self._note("duplicate", verdict.old, new)
            return
        for verdict in filter(None, verdicts):
            if verdict.bearing == "replaces":
                said = f'The text was added whole, and may contradict "{log.as_text(verdict.old.text)}".'
                self._plan.warnings.append(Notice(said))
        line = place.add_whole(self._space, self._draft, passage.whole, self._section(statements[0], create=True))
        self.added += statements
        for new in statements:
            self._assert(new, new.statement.clause.keys)
        self._plan.outcomes.append(Outcome("added", None, passage.whole, self._draft.path, line))
        self._log.append(log.describe_addition(passage.whole))

    def _distinct(self, statements: list[Incoming]) -> list[Incoming]:
        first: dict[str, Incoming] = {}
        for new in statements:
            if (earlier := first.setdefault(new.said.text, new)) is not new:
                self._plan.outcomes.append(
                    Outcome("duplicate", earlier.said.text, new.said.text, self._draft.path, None)
                )
        return list(first.values())

    def _integrate(self, new: Incoming) -> bool:
        """Settle a statement against what the note says. False means that it is simply new."""
        section = self._section(new, create=False)
        verdicts = self._judge.verdicts(new, section) if not self._is_homeless(new) else []
        if section:  # a sentence is a duplicate wherever it stands
            anywhere = [v for v in self._judge.verdicts(new, None) if v.bearing == "same" and v.old.kind == "sentence"]
            verdicts = anywhere or verdicts
        if not verdicts:
            return False
        verdict = verdicts[0]
        answer = self._request.answer if self._request.old == verdict.old.text else None
        if verdict.bearing == "same":
            self._note("duplicate", verdict.old, new)
        elif verdict.bearing == "beside" or answer == "both" or verdict.old.clause.keys in self._written:
            if verdict.old.kind == "header":
                return False
            self._note_addition(new, place.add_beside(self._draft, verdict.old, new))
        elif verdict.bearing == "extends" or answer == "replace":
            self._rewrite(verdicts, new, "added" if verdict.bearing == "extends" else "updated", "")
        else:
            self._contest(verdicts, new)
        return True

    def _contest(self, verdicts: list[Verdict], new: Incoming) -> None:
        verdict, path = verdicts[0], self._draft.path
        sureness = confidence.of_new(self._space, self._request, new)
        outcome, reason = confidence.weigh(self._space, self._request, path, verdict, sureness)
        if verdict.bearing == "doubt":
            outcome, reason = "asked", verdict.reason
        if outcome == "updated":
            self._rewrite(verdicts, new, outcome, reason)
            return
        self._note(outcome, verdict.old, new, reason)
        if outcome == "asked":
            text = new.prefix.lstrip() + new.statement.text
            request = replace(
                self._request, text=text, section=self._heading(new), answer="replace", old=verdict.old.text
            )
            self._plan.questions.append(Question(request, path, reason))

    def _rewrite(self, verdicts: list[Verdict], new: Incoming, outcome: str, reason: str) -> None:
        draft = self._draft
        draft.become(spliced(draft.text, [splice for verdict in verdicts for splice in verdict.splices]))
        for verdict in verdicts:
            old = verdict.old
            if verdict.header_value is None:
                inside = [
                    s._replace(start=s.start - old.start, end=s.end - old.start)
                    for s in verdict.splices
                    if s.start >= old.start
                ]
                now = spliced(old.text, inside)
            else:
                if verdict.bearing == "extends":
                    _require_flat(draft.note, old.key)
                draft.become(with_field(draft.note, old.key, verdict.header_value))
                value = verdict.header_value
                now = f"{old.key}: {value if isinstance(value, str) else ', '.join(value)}"
            self._assert(new, keys_of(now))
            shown = (verdict.old_value, verdict.new_value) if now == old.text else (old.text, now)
            self._plan.outcomes.append(Outcome(outcome, shown[0], shown[1], draft.path, old.line, reason))
        self._log.append(log.describe_update(verdicts[0]))

    def _note_addition(self, new: Incoming, line: int) -> None:
        self.added.append(new)
        self._assert(new, new.statement.clause.keys)
        self._plan.outcomes.append(Outcome("added", None, new.statement.text, self._draft.path, line))
        self._log.append(log.describe_addition(new.statement.text))

    def _note(self, outcome: str, old: Statement, new: Incoming, reason: str = "") -> None:
        self._plan.outcomes.append(Outcome(outcome, old.text, new.statement.text, self._draft.path, old.line, reason))

    def _assert(self, new: Incoming, words: tuple[str, ...]) -> None:
        self._written.add(words)
        self._plan.assertions.append(
            Assertion(self._draft.path, words, confidence.of_new(self._space, self._request, new))
        )

    def _heading(self, new: Incoming) -> str | None:
        """The section that the caller named, else the heading that the statement came under."""
        own = new.statement.section
        if not own or self._request.section:
            return self._request.section
        exists = [
            s for s in find_sections(self._draft.note.outline, own.heading) if s != self._draft.note.title_heading
        ]
        return own.heading if exists or not self._is_mere_label(own.heading) else None

    def _is_mere_label(self, text: str) -> bool:
        label = key_words(text)
        return label in self._judge.names or set(label) <= _MERE_LABELS.union(_JOINING, *self._judge.names)

    def _is_homeless(self, new: Incoming) -> bool:
        """Whether it is meant for a section that the note doesn't have yet."""
        return self._heading(new) is not None and self._section(new, create=False) is None

    def _section(self, new: Incoming, create: bool) -> Section | None:
        heading = self._heading(new)
        may_create = self._request.create or not self._request.section
        if heading is None or (may_create and not create and not find_sections(self._draft.note.outline, heading)):
            return None
        section = exact_section(self._draft, heading, create=may_create)
        if section.is_history:
            raise CragError(
                "history", "The Progress Log is history, and nothing is merged into it.", "Name another section."
            )
        return section

    def _link(self, text: str) -> str:
        """A value that replaces a link becomes one, if it names a note or could."""
        found = links.resolve(self._space.db, self._space.scope, text, self._draft.path)
        if re.search(r"[\[\]|#^]", text) or not (found.path or (text.istitle() and len(text.split()) <= 4)):
            return text
        if not (found.path and found.by_alias):
            return f"[[{text}]]"
        return piped_link(self._space, self._draft.path, found.path, text)
