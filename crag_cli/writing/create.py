"""`crag new`: a note from its type's template."""

import re
from dataclasses import replace
from datetime import datetime

from crag_cli.bundled import bundled
from crag_cli.catalog import notes
from crag_cli.catalog.scope import OWNER
from crag_cli.errors import CragError
from crag_cli.guard.gate import Notice
from crag_cli.guard.hemispheres import place_of_path
from crag_cli.memory.journal import FileChange
from crag_cli.notes.encoding import decode
from crag_cli.notes.fields import list_of
from crag_cli.notes.header_edit import entry_named, value_for, with_field
from crag_cli.notes.note import parse
from crag_cli.notes.resolve import stem
from crag_cli.notes.splice import trimmed
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import Draft, new_path, occupant
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import New

_TITLE = "{{title}}"


def plan_new(space: Workspace, request: New) -> Plan:
    path = new_path(space, request.path)
    plan = Plan(replace(request, path=path), path, f"created {path}", stamp={path})
    plan.needs_review += claim_path(space, path)
    if re.search(r'[<>:"|?*#^\[\]]', path):
        plan.warnings.append(Notice('A name with any of < > : " | ? * # ^ [ ] fails on Windows or in wikilinks.'))
    draft = Draft(path, None)
    _write(space, draft, request)
    plan.files.append(FileChange(path, path, None, draft.encoded()))
    return plan


def claim_path(space: Workspace, path: str) -> list[Notice]:
    """Refuses a path that is taken. If it is by a hidden note, the agent mustn't learn that: it just waits."""
    if not (taken := occupant(space, path)):
        return []
    if space.actor.is_owner or space.approving is not None or notes.at(space.db, space.scope, taken):
        raise CragError("exists", f"{taken} exists already.", "Choose another name, or add to it with `crag merge`.")
    return [Notice(f"{taken} exists, and is hidden from the agent", OWNER)]


def _write(space: Workspace, draft: Draft, request: New) -> None:
    body = trimmed(request.body)
    given = parse(draft.path, body)
    category = place_of_path(draft.path, space.settings.hemispheres).category
    kind = request.type or space.settings.schema.category_types.get(fold(category or ""))
    title = " ".join((request.title or "").split()) or given.written_title or _title_of(draft.path, kind)
    if given.header:  # the caller has written the whole note
        draft.become(f"{body}\n")
    else:
        template = parse(draft.path, _dated(space, _template(space, kind)))
        head, rest = template.source.text[: template.body_start], template.source.text[template.body_start :]
        if body:
            gap = "\n" if head else ""
            heading = "" if given.title_heading else f"# {title}\n\n"
            draft.become(f"{head}{gap}{heading}{body}\n")
        else:
            draft.become(head + rest.replace(_TITLE, title))
        for field in draft.note.fields:
            if field.of_note and isinstance(field.value, str) and _TITLE in field.value:
                draft.become(with_field(draft.note, field.key, field.value.replace(_TITLE, title)))
    if request.title and draft.note.title != title:
        draft.become(with_field(draft.note, "title", title))
    if request.type and not (entry_named(draft.note, "type") and fold(draft.note.value("type")) == fold(request.type)):
        draft.become(with_field(draft.note, "type", request.type))
    if request.tags:
        tags = [tag for typed in request.tags for tag in value_for(draft.note, "tags", typed)]
        draft.become(with_field(draft.note, "tags", list(dict.fromkeys([*list_of(draft.note.fields, "tags"), *tags]))))


def _title_of(path: str, kind: str | None) -> str:
    """`Kiln care` for kiln-care.md, and `Ila Varga` for a person's ila-varga.md; any other name as it is."""
    name = stem(path)
    if not re.fullmatch(r"[a-z]+(?:[-_][a-z]+)*", name):
        return name
    spaced = re.sub("[-_]", " ", name)
    return spaced.title() if kind == "person" else spaced.capitalize()


def _template(space: Workspace, kind: str | None) -> str:
    """The vault's `person.md` or `Person Template.md`; where crag keeps the headers, its own will do too."""
    paths = sorted(notes.paths(space.db, space.scope).values())
    for name in (kind, "document") if kind else ("document",):
        for folder in space.settings.notes.template_folders:
            wanted = {fold(f"{folder.strip('/')}/{name}{ending}.md") for ending in ("", " template")}
            if path := next((path for path in paths if fold(path) in wanted), None):
                return decode((space.root / path).read_bytes()).text
        built_in = bundled("vault_template/kernel/templates") / f"{name}.md"
        if space.settings.writing.stamp and re.fullmatch(r"\w+", name) and built_in.is_file():
            return built_in.read_text(encoding="utf-8")
    return f"# {_TITLE}\n"


def _dated(space: Workspace, template: str) -> str:
    now = datetime.fromtimestamp(space.clock())
    return template.replace("{{date}}", f"{now:%Y-%m-%d}").replace("{{time}}", f"{now:%H:%M}")
