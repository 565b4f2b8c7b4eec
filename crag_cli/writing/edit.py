"""`crag set` and `crag edit`: changing one field, one section, or exact text."""

from dataclasses import replace

from crag_cli.disk import digest_of
from crag_cli.errors import CragError, UsageError
from crag_cli.guard.gate import Notice
from crag_cli.notes.header_edit import value_for, with_field
from crag_cli.notes.note import parse
from crag_cli.notes.outline import Section
from crag_cli.notes.plain import shorten
from crag_cli.notes.source import LINE_BREAK
from crag_cli.notes.splice import Splice, block_after, last_written, spliced, trimmed
from crag_cli.notes.words import phrase
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import Draft, open_draft
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import Edit, Set
from crag_cli.writing.sections import added_after, end_of_own_text, end_of_text, exact_section, put


def plan_set(space: Workspace, request: Set) -> Plan:
    key = request.key.strip()
    if not key or not key.isprintable():
        raise UsageError("A key is one line of text.", "For example: crag set Harbor status active")
    draft = open_draft(space, request.note)
    is_list_of_texts = isinstance(request.value, list) and all(isinstance(item, str) for item in request.value)
    if not (is_list_of_texts or isinstance(request.value, str | None)):
        raise UsageError(
            f"A value is text or a list of texts, not {request.value!r}.", "Give it as it should be written."
        )
    value = None if request.value is None else value_for(draft.note, key, request.value)
    draft.become(with_field(draft.note, key, value))
    shown = shorten(" ".join((", ".join(value) if isinstance(value, list) else value or "").split()), 60)
    summary = f"removed {key}" if value is None else f"set {key} to {shown or 'nothing'}"
    return Plan(replace(request, note=draft.path), draft.path, summary, draft.changes(), {draft.path})


def plan_edit(space: Workspace, request: Edit) -> Plan:
    if request.old is None:
        is_clear = request.section is not None or request.append
    else:
        is_clear = not request.append and (request.section is None or bool(request.old and request.section))
    if not is_clear:
        raise UsageError(
            "An edit needs --old, --section or --append.", "--old may go with --section, but not with --append."
        )
    draft = open_draft(space, request.note)
    plan = Plan(replace(request, note=draft.path), draft.path, "", stamp={draft.path})
    section = None if request.section is None else exact_section(draft, request.section, create=request.create)
    if request.old is not None:
        plan.summary = "replaced some text"
        draft.become(spliced(draft.text, [Splice(*_only_place(draft, request.old, section), request.new)]))
    elif request.append:
        plan.summary = f"added to {section.heading}" if section else "added to the end"
        line = end_of_own_text(draft.note, section) if section else end_of_text(draft.note)
        if text := _fitted(draft, section, request.new):
            put(draft, added_after(draft.note, line, text))
    elif section:
        plan.summary = f"replaced the section {section.heading}"
        _replace_section(draft, section, request, plan)
    plan.files = draft.changes()
    return plan


def _only_place(draft: Draft, old: str, section: Section | None) -> tuple[int, int]:
    source = draft.note.source
    if not old:
        raise UsageError("The text to replace is empty.", "Give it exactly as the note has it.")
    low, high = (source.start(section.line), source.start(section.end_line + 1)) if section else (0, len(source.text))
    old = old if old in source.text else source.newline.join(LINE_BREAK.split(old))
    first = source.text.find(old, low, high)
    if first < 0:
        raise CragError(
            "no_such_text", f"{draft.path} doesn't have that text.", "Give it exactly as `crag show` prints it."
        )
    if (second := source.text.find(old, first + 1, high)) >= 0:
        lines = f"line {source.line_at(first)} and line {source.line_at(second)}"
        raise CragError("ambiguous_text", f"{draft.path} has that text at {lines}.", "Give more of it, or a --section.")
    return first, first + len(old)


def _replace_section(draft: Draft, section: Section, request: Edit, plan: Plan) -> None:
    """With its subsections, as `crag show` prints it, but never a Progress Log that is under it."""
    note, source = draft.note, draft.note.source
    inner = [other for other in note.outline if section.line < other.line <= section.end_line]
    log = next((other for other in inner if other.is_history and not section.is_history), None)
    last = last_written(source, section.body_line, log.line - 1 if log else section.end_line)
    section_hash = digest_of(source.lines(section.line, last).rstrip().encode())
    if request.section_hash not in (None, section_hash):
        message = f"{draft.path}: the section {section.heading} has changed since this edit was asked for."
        raise CragError("conflict", message, "Reject it, so that the newer text stays.")
    plan.request = replace(request, note=draft.path, section_hash=section_hash)
    text = _fitted(draft, section, request.new)
    first = next((n for n in range(section.body_line, last + 1) if source.lines(n, n).strip()), None)
    if not text:
        put(draft, Splice(source.end(section.body_line - 1), source.end(last), ""))
    elif first is None:
        put(draft, block_after(source, last, text))
    else:
        follows = "\n" if source.lines(last + 1, last + 1).strip() else ""
        put(draft, Splice(source.start(first), source.end(last), text + follows))
    remaining = {other.trail for other in draft.note.outline}
    if lost := [other.heading for other in inner if other.trail not in remaining]:
        plan.warnings.append(Notice(f"The section's subsections went with it: {', '.join(lost)}."))


def _fitted(draft: Draft, section: Section | None, text: str) -> str:
    """The text without a repeat of the section's own heading. It may not repeat another section's."""
    text = trimmed(text)
    given = parse("", f"text\n\n{text}")  # led by a paragraph, so that a first line of --- is no header
    headings = given.outline
    if section and headings and headings[0].line == 3 and phrase(headings[0].heading) == phrase(section.heading):
        text, headings = trimmed(given.source.text[given.source.start(headings[0].body_line) :]), headings[1:]
    outside = [s for s in draft.note.outline if not section or not section.line < s.line <= section.end_line]
    taken = {phrase(other.heading) for other in outside if not section or other.level <= section.level}
    for heading in headings:
        if phrase(heading.heading) in taken and (not section or heading.level <= section.level):
            message = f'The text has the heading "{heading.heading}", which {draft.path} has already.'
            raise CragError("duplicate_heading", message, "Edit that section by itself.")
    return text
