"""The edits that sleep suggests: a link from one note to another, and another name for a note."""

import posixpath
import re
from dataclasses import replace
from urllib.parse import quote

from crag_cli.browsing.lookup import find_note
from crag_cli.catalog import links
from crag_cli.catalog.notes import NoteRow
from crag_cli.errors import CragError
from crag_cli.notes.header_edit import entry_named, with_field
from crag_cli.notes.note import Note
from crag_cli.notes.plain import comment_spans
from crag_cli.notes.resolve import stem, without_extension
from crag_cli.notes.splice import Splice, block_after, spliced
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import open_draft
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import Alias, Link
from crag_cli.writing.sections import end_of_text, put

# TOML headers, links, tags, addresses, macros, formulas, HTML and fields: words in these aren't prose.
_NOT_PROSE = re.compile(
    r"\A\ufeff?\+\+\+(?s:.*?)^\+\+\+|"
    r"\[\[.*?\]\]|\[[^\[\]]*\](?:\([^()]*\))?|\S*(?:://|www\.)\S*|[#@]\S+|\{\{.*?\}\}|\$.*?\$|<[^<>]*>|^\W*[\w-]+::.*",
    re.MULTILINE,
)


def plan_link(space: Workspace, request: Link) -> Plan:
    draft, target = open_draft(space, request.note), find_note(space, request.to)
    plan = Plan(replace(request, note=draft.path, to=target.path), draft.path, f"linked to {target.path}")
    if target.path in links.destinations(space.db, space.scope, draft.path, draft.note.links):
        return plan
    if request.words is None:
        link = _link(space, draft.path, target, target.title)
        put(draft, block_after(draft.note.source, end_of_text(draft.note), f"See also {link}."))
    elif span := linkable(draft.note, request.words):
        link = _link(space, draft.path, target, draft.text[span[0] : span[1]])
        draft.become(spliced(draft.text, [Splice(*span, link)]))
    if target.path not in links.destinations(space.db, space.scope, draft.path, draft.note.links):
        raise CragError("no_such_text", f"{draft.path} has no place for that link now.", "Reject the suggestion.")
    # A link changes no fact, so the note isn't stamped: a new date would make its old facts the latest.
    plan.files = draft.changes()
    return plan


def plan_alias(space: Workspace, request: Alias) -> Plan:
    draft = open_draft(space, request.note)
    note = draft.note
    if not note.header and any(field.of_note for field in note.fields):
        raise CragError("no_header", f"{draft.path} keeps its properties as `key:: value`.", "Add the alias there.")
    if fold(request.name) not in map(fold, note.aliases):
        key = "alias" if entry_named(note, "alias") else "aliases"
        draft.become(with_field(note, key, [*note.aliases, request.name]))
    return Plan(replace(request, note=draft.path), draft.path, f"added the alias {request.name}", draft.changes())


def linkable(note: Note, words: str) -> tuple[int, int] | None:
    """Where these words first stand by themselves in a paragraph or a list item."""
    # Next to other signs, the words are part of a path or the like, and after ! a link would be an embed.
    before, after = r"(?:(?<!\S)|(?<=[(\"“*_])(?<![\w\\\]].))", r"(?=[)\"”*_.,;:!?]*(?:['’]s)?(?!\S))"
    spelt = re.compile(before + r"[ \t-]".join(map(re.escape, words.split())) + after, re.IGNORECASE)
    taken = [*comment_spans(note.prose), *(found.span() for found in _NOT_PROSE.finditer(note.prose))]
    for block in note.blocks:
        section = note.section_at(block.line)
        if block.kind in ("paragraph", "item") and not (section and section.is_history):
            for found in spelt.finditer(note.prose, note.source.start(block.line), note.source.end(block.end_line)):
                if not any(start < found.end() and found.start() < end for start, end in taken):
                    return found.span()
    return None


def _link(space: Workspace, source: str, target: NoteRow, label: str) -> str:
    """In the form that the vault's own links have."""
    db, habits = space.db, links.habits(space.db)
    label = " ".join(re.sub(r"[\[\]|]", " ", label).split())
    if habits["markdown"] > habits["piped"] + habits["title"] + habits["file"] or re.search(r"[\[\]|#^]", target.path):
        return f"[{label}]({quote(posixpath.relpath(f'/{target.path}', f'/{posixpath.dirname(source)}'))})"
    as_typed = links.resolve(db, space.scope, label, source)
    if as_typed.path == target.path and (not as_typed.by_alias or habits["title"] > habits["piped"]):
        return f"[[{label}]]"
    return piped_link(space, source, target.path, label)


def piped_link(space: Workspace, source: str, path: str, label: str) -> str:
    """By the file's name, or by its path where the name would lead elsewhere."""
    is_unique = links.resolve(space.db, space.scope, stem(path), source).path == path
    name = stem(path) if is_unique else without_extension(path)
    return f"[[{label}|{name}]]" if links.is_label_first(space.db) else f"[[{name}|{label}]]"
