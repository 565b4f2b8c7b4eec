"""What kind of query this is. A guess only ever adds to the ranked hits, so a wrong one costs little."""

import re
from typing import Literal, NamedTuple

from crag_cli.catalog import chunks, names, notes
from crag_cli.catalog.scope import Scope
from crag_cli.language.lexicon import content_stems
from crag_cli.notes.words import STOP_WORDS, phrase, words
from crag_cli.recall.query import Query
from crag_cli.recall.results import Answer
from crag_cli.workspace import Workspace

Kind = Literal["lookup", "navigate", "discover", "synthesize"]

_PLACE = r"(?:the |my |our )?(?P<folder>[^,;?]{1,80}?)"
_A_FOLDER = r"(?: folder| directory|/)"
_BROWSING = [
    rf"what(?:['’]?s| is| do (?:i|we) have| notes are| else is)(?: there)? (?:in|inside|under) {_PLACE}{_A_FOLDER}?",
    rf"(?:list|ls|browse|show(?: me)?|contents of)(?: all| everything in| (?:all )?(?:the )?notes in)? "
    rf"{_PLACE}{_A_FOLDER}?",
    rf"(?:what|which) {_PLACE} (?:do (?:i|we) have|are there|exist)",
    rf"(?:open )?{_PLACE}{_A_FOLDER}",
]
_WHOLE_VAULT = r"what(?:['’]?s| is) (?:in )?(?:here|(?:the|this|my) vault)|how is (?:the|this|my) vault organi[sz]ed"
_WITHIN = rf"(?:(?:find|search for|look for|show me) )?(?P<rest>.+) (?:in|under|from|within) {_PLACE}{_A_FOLDER}"
_GATHERING = (
    r"(?:(?:please |give me |write )?(?:an? )?(?:summari[sz]e|summary of|overview of|brief me on|recap)"
    r"|(?:tell me )?everything (?:(?:i|we) know )?(?:about|on)|what do (?:i|we) know about"
    r"|compare|what are the (?:main )?themes (?:in|of|across)) (?P<rest>.+)"
)
_FIELD = re.compile(r"[\s>*_+-]*(?P<key>\w[\w -]{0,40}?)[*_]*::?[*_]*\s+(?P<value>\S.*)")
_LONGEST_LOOKUP = 10
_ASKING = frozenset({"whats", "get", "find", "show", "give", "tell", "current"})


class Intent(NamedTuple):
    """`text` is the query without the words that only told its kind. A `folder` is listed, or searched in."""

    kind: Kind
    text: str
    folder: str | None = None
    answer: Answer | None = None
    about: str | None = None  # a folder that has the name of what is to be summed up


def classify(space: Workspace, scope: Scope, query: Query) -> Intent:
    said = " ".join(query.text.split()).rstrip("?.! ")
    if query.phrases or len(said) > 300:
        return Intent("discover", query.text)
    if re.fullmatch(_WHOLE_VAULT, said, re.IGNORECASE):
        return Intent("navigate", query.text, scope.folder)
    for pattern in _BROWSING:
        found = re.fullmatch(pattern, said, re.IGNORECASE)
        if found and (folder := _folder(space, scope, found["folder"], or_largest=True)):
            return Intent("navigate", folder.rpartition("/")[2], folder)
    within = re.fullmatch(_WITHIN, said, re.IGNORECASE)
    folder = _folder(space, scope, within["folder"]) if within else None
    rest = within["rest"] if within and folder else said
    if gathering := re.fullmatch(_GATHERING, rest, re.IGNORECASE):
        return Intent("synthesize", gathering["rest"], folder, about=_folder(space, scope, gathering["rest"]))
    if folder:
        return Intent("discover", re.sub(r"(?i)(?<=\w) (?:docs|documents|notes|pages|files)$", "", rest), folder)
    answer = _field_asked_for(space, scope, query)
    return Intent("lookup" if answer else "discover", query.text, None, answer)


def _folder(space: Workspace, scope: Scope, typed: str, *, or_largest: bool = False) -> str | None:
    """By its path or the end of it. Of several, the largest will do for a listing, whose hits show the others."""
    wanted, totals = phrase(typed), notes.folders(space.db, scope)
    known = sorted((f for f in totals if f.startswith(scope.folder)), key=lambda f: (-totals[f], f))
    fitting = [f for f in known if phrase(f) == wanted] or [f for f in known if phrase(f.rpartition("/")[2]) == wanted]
    return fitting[0] if wanted and (len(fitting) == 1 or (fitting and or_largest)) else None


def _field_asked_for(space: Workspace, scope: Scope, query: Query) -> Answer | None:
    """The query is a note's name and one of its fields, and nothing more."""
    if not 1 < len(query.words) <= _LONGEST_LOOKUP:
        return None
    runs, said = query.runs(), query.words
    named = [
        (runs[naming.phrase], naming.note_id)
        for naming in names.called(space.db, scope, runs)
        if naming.phrase not in STOP_WORDS
    ]
    for place, word in enumerate(said):
        if word not in STOP_WORDS:
            named += [(range(place, place + 1), person) for person in names.with_first_name(space.db, scope, word)]
    answers = set()
    for span, note_id in named[:20]:
        rest = [word for place, word in enumerate(said) if place not in span and word not in STOP_WORDS | _ASKING]
        if 0 < len(rest) <= 3 and (answer := _field(space, scope, note_id, rest)):
            answers.add(answer)
    return answers.pop() if len(answers) == 1 else None


def _field(space: Workspace, scope: Scope, note_id: int, asked: list[str]) -> Answer | None:
    """`phone` and `phone number` both ask for Phone."""
    row = notes.with_ids(space.db, scope, [note_id])[note_id]
    wanted = [content_stems(asked), content_stems(word for word in asked if word not in ("number", "address", "date"))]
    for chunk in chunks.of_note(space.db, note_id)[:6] if row.is_knowledge else []:
        for number, line in enumerate(chunk.text.split("\n") if chunk.part != "history" else []):
            if (field := _FIELD.fullmatch(line)) and (key := content_stems(words(field["key"]))) and key in wanted:
                return Answer(row.path, chunk.line + number, row.title, field["key"], field["value"].strip()[:500])
    return None
