"""`crag remember`: finding the note that each statement belongs in, or proposing a new one."""

import re
from dataclasses import replace

from crag_cli.catalog import fulltext, names, notes
from crag_cli.language import lexicon
from crag_cli.language.relations import Relations
from crag_cli.notes.plain import plain
from crag_cli.notes.words import STOP_WORDS, words
from crag_cli.recall.search import Request, search
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import occupant, open_draft
from crag_cli.writing.merge.elsewhere import Elsewhere, stands_alone
from crag_cli.writing.merge.incoming import Incoming, read_incoming
from crag_cli.writing.merge.merge import Merger, summary_of
from crag_cli.writing.merge.passages import leads_in
from crag_cli.writing.plan import Outcome, Plan, Question
from crag_cli.writing.requests import Merge, New, Remember

_LONGEST_NAME = 8
# How far the best note by meaning must lead the next, to be the only candidate.
_CLEAR_LEAD = 1.3


def plan_remember(space: Workspace, request: Remember) -> Plan:
    given, incoming = read_incoming(request.text)
    elsewhere = Elsewhere(space, Relations(space.settings.relations))
    homes = request.notes or []
    if len(homes) != len(incoming):
        homes = _homes(space, elsewhere, incoming)
    plan = Plan(replace(request, notes=homes), next(filter(None, homes), ""), "")
    by_note: dict[str, list[Incoming]] = {}
    for new, home in zip(incoming, homes, strict=True):
        if held := elsewhere.holder(new):
            path, verdict = held
            plan.outcomes.append(Outcome("duplicate", verdict.old.text, new.statement.text, path, verdict.old.line))
        else:
            by_note.setdefault(home, []).append(new)
    for path, statements in by_note.items():
        if path:
            merge = Merge(path, request.text, request.source, request.confidence)
            Merger(space, open_draft(space, path), merge, plan).merge(given, statements)
        else:
            _propose(space, plan, statements, request.text if len(statements) == len(incoming) else "")
    plan.path = plan.files[0].path if plan.files else plan.path
    plan.summary = summary_of(plan.outcomes)
    return plan


def _homes(space: Workspace, elsewhere: Elsewhere, incoming: list[Incoming]) -> list[str]:
    """A statement that names no subject of its own goes where the one before it went."""
    homes: list[str] = []
    for new in incoming:
        own = _home(space, elsewhere, new) if (stands_alone(new) and not _continues(new, incoming)) or not homes else ""
        homes.append(own or (homes[-1] if homes else ""))
    return homes


def _continues(new: Incoming, incoming: list[Incoming]) -> bool:
    """Whether it is an item of a list that must stay whole."""
    return bool(new.prefix) and (leads_in(incoming[0]) or new.prefix[0].isspace() or new.prefix[0].isdigit())


def _home(space: Workspace, elsewhere: Elsewhere, new: Incoming) -> str:
    """The note that holds it; else the one that it names, or changes; else one that is clearly about it."""
    if held := elsewhere.holder(new):
        return held[0]
    heading = new.statement.section.heading if new.statement.section else ""
    is_general = not heading and _is_any_of_a_kind(new)
    subject = "" if is_general else _named(space, heading or new.said.subject_text or new.statement.key)
    if not stands_alone(new):
        return subject
    bearings = {path: _bearing(elsewhere, path, new) for path in filter(None, [subject, *elsewhere.with_words(new)])}
    changed = [path for path, bearing in bearings.items() if bearing == "replaces"]
    if subject and (bearings[subject] or not changed):
        return subject
    if changed:  # "The deadline is in May" could change every project
        return changed[0] if len(changed) == 1 or subject else ""
    if new.said.subject_text.istitle() and len(new.said.subject) > 1:
        return ""  # about someone who has no note yet
    related = [path for path, bearing in bearings.items() if bearing]
    if len(related) == 1 and _knows_the_topic(space, related[0], new):
        return related[0]
    if is_general:
        return ""
    if named := _named(space, new.said.text):
        return named
    closest = _by_meaning(space, new)
    return closest if closest and _knows_the_topic(space, closest, new) else ""


def _knows_the_topic(space: Workspace, path: str, new: Incoming) -> bool:
    """Whether the note has every word of the subject; of a statement without one, every word."""
    topic = [word for word in words(new.said.subject_text) or words(new.said.text) if word not in STOP_WORDS]
    own = space.scope._replace(among=frozenset(notes.ids_at(space.db, space.scope, [path])))
    return all(fulltext.notes_matching(space.db, own, fulltext.quoted([word])) for word in topic)


def _is_any_of_a_kind(new: Incoming) -> bool:
    """In "Books are due on Friday", the capital letter is the sentence's, and names no note."""
    return len(new.said.subject) == 1 and new.said.keys[1:2] in (("are",), ("were",), ("have",)) and stands_alone(new)


def _bearing(elsewhere: Elsewhere, path: str, new: Incoming) -> str:
    judge = elsewhere.judge(path)
    verdicts = judge.verdicts(new, None) if judge else []
    return verdicts[0].bearing if verdicts else ""


def _named(space: Workspace, text: str) -> str:
    """The one note with the first and longest name in the text. A first name does, if only one person has it."""
    said = words(plain(text))[:60]
    capitalised = {word for typed in re.findall(r"\w+", text) if typed[0].isupper() for word in words(typed)}
    for start in range(len(said)):
        runs = [" ".join(said[start:end]) for end in range(min(len(said), start + _LONGEST_NAME), start, -1)]
        found = names.called(space.db, space.scope, runs)
        longest = max((len(naming.phrase) for naming in found), default=0)
        ids = {naming.note_id for naming in found if len(naming.phrase) == longest and naming.phrase not in STOP_WORDS}
        is_first_name = said[start] in capitalised and not capitalised.intersection(said[start + 1 : start + 2])
        if longest == len(said[start]) and not is_first_name:
            continue  # "the harbor" is not the note Harbor, nor is "Ila Nair" the note Ila
        if not ids and is_first_name and said[start] not in lexicon.FUNCTION_WORDS:
            ids = names.with_first_name(space.db, space.scope, said[start])
        rows = [row for row in notes.with_ids(space.db, space.scope, ids).values() if row.is_knowledge]
        is_a_sequel = rows and re.search(rf"\b{re.escape(rows[0].title)} \d+\b(?![-:/.]\d)", text)
        if len(rows) == 1 and not is_a_sequel:  # "Dune 2" is not the note Dune
            return rows[0].path
    return ""


def _by_meaning(space: Workspace, new: Incoming) -> str:
    mode = "keyword" if space.withholds_life else "hybrid"  # it isn't known yet whether the text is private
    result = search(space, Request(plain(new.said.text)[:1000].replace('"', " "), 5, mode), fresh=False)
    hits = [hit for hit in result.hits if (row := notes.at(space.db, space.scope, hit.path)) and row.is_knowledge]
    if not (result.good_match and hits and hits[0] == result.hits[0]):
        return ""
    return hits[0].path if all(hits[0].score >= hit.score * _CLEAR_LEAD for hit in hits[1:]) else ""


def _propose(space: Workspace, plan: Plan, statements: list[Incoming], whole_text: str) -> None:
    said = statements[0].said
    name = " ".join(re.findall(r"[^\W_]+(?:['’-][^\W_]+)*", plain(said.subject_text or said.text))[:6])[:60] or "Note"
    name = re.sub(r"^(?:the|an?|my|our) (?=\w)", "", name, flags=re.IGNORECASE)
    name = re.sub(rf"(?: (?:{'|'.join(STOP_WORDS)}))+$", "", name)
    title = name[0].upper() + name[1:]
    folder = space.settings.writing.inbox.strip("/")
    paths = (f"{folder}/{title}{f' {count}' if count > 1 else ''}.md" for count in range(1, 10_000))
    path = next(path for path in paths if not notes.at(space.db, space.scope, occupant(space, path) or ""))
    body = whole_text or "\n\n".join(new.prefix.lstrip() + new.statement.text for new in statements)
    reason = "no note is clearly about this, so a new one is proposed"
    plan.path = plan.path or path
    plan.questions.append(Question(New(path, body, title=title), path, reason))
    plan.outcomes += [Outcome("asked", None, new.statement.text, path, None, reason) for new in statements]
