"""The frontmatter hooks: dates, authors, hemisphere and category."""

import re
from datetime import UTC, datetime

from crag_cli.catalog import notes
from crag_cli.errors import CragError
from crag_cli.guard.gate import Notice
from crag_cli.guard.hemispheres import in_kernel_folder, place_of_path
from crag_cli.indexing.record import kind_of
from crag_cli.memory.journal import FileChange
from crag_cli.notes.encoding import decode
from crag_cli.notes.header_edit import with_field
from crag_cli.notes.note import Note, parse
from crag_cli.notes.words import fold
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import Draft, open_draft, read_draft
from crag_cli.writing.plan import Plan
from crag_cli.writing.requests import Fix, Stamp

_WRITTEN_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y%m%d%H%M", "%B %d, %Y", "%d %B %Y", "%b %d, %Y")


def stamp(space: Workspace, plan: Plan) -> None:
    """A header that can't take its stamps doesn't stop the write."""
    for index, file in enumerate(plan.files):
        if file.path in plan.stamp and file.after is not None and _is_stamped(space, file.path):
            try:
                plan.files[index] = file._replace(after=_stamped(space, file))
            except CragError as error:
                plan.warnings.append(Notice(f"{error.message} So it is not stamped."))


def plan_fix(space: Workspace, request: Fix) -> Plan:
    """What the hooks would have put in the notes that were written without them. No author is invented."""
    if not space.settings.writing.stamp:
        hint = "Set writing.stamp = true in .crag/config.toml if you want crag to keep these keys."
        raise CragError("stamping_off", "Stamping is off in this vault, so there is nothing to apply.", hint)
    plan = Plan(request, "", "")
    for path in sorted(notes.paths(space.db, space.scope).values()):
        if _is_stamped(space, path):
            try:
                draft = read_draft(space, path)
                day = f"{datetime.fromtimestamp((space.root / path).stat().st_mtime):%Y-%m-%d}"
                missing = {key: day for key in ("created", "updated") if not draft.note.value(key)}
                _apply(draft, _filing(space, draft.note, left_life=False) | missing)
                plan.files += draft.changes()
            except CragError as error:
                plan.warnings.append(Notice(f"{error.message} So it is left as it is."))
    plan.summary = "stamped the headers"
    return plan


def plan_stamp(space: Workspace, request: Stamp) -> Plan:
    draft = open_draft(space, request.note)
    plan = Plan(Stamp(draft.path, request.is_new), draft.path, "stamped the header")
    if _is_stamped(space, draft.path):
        if request.is_new and not (draft.note.value("created_by") or draft.note.value("created")):
            _apply(draft, {"created_by": space.author(space.actor.name)})
        after = _stamped(space, FileChange(draft.path, draft.path, draft.encoded(), draft.encoded()))
        plan.files = [FileChange(draft.path, draft.path, draft.before, after)] if after != draft.before else []
    return plan


def _is_stamped(space: Workspace, path: str) -> bool:
    return space.settings.writing.stamp and not in_kernel_folder(path) and kind_of(path, space.settings) == "note"


def _stamped(space: Workspace, file: FileChange) -> bytes:
    draft = Draft(file.path, file.after)
    note = draft.note
    old = parse(file.source, decode(file.before).text) if file.before is not None else None
    now, author = datetime.fromtimestamp(space.clock()).astimezone(), space.author(space.actor.name)
    was_life = place_of_path(file.source, space.settings.hemispheres).hemisphere == "life"
    stamps = _filing(space, note, left_life=was_life)
    if old is None:
        stamps |= {"created": _like(note.value("created"), now), "created_by": author}
    else:
        first_seen = datetime.fromtimestamp((space.root / file.source).stat().st_mtime).astimezone()
        stamps["created"] = old.value("created") or _like(old.value("updated"), min(now, first_seen))
        if creator := old.value("created_by"):
            stamps["created_by"] = creator
    stamps |= {"updated": _like(note.value("updated") or stamps["created"], now), "updated_by": author}
    # What the owner sets on purpose stands. An agent's word on dates and authors doesn't.
    own = stamps.keys() if space.actor.is_owner else {"hemisphere", "category"}
    given = {key for key in own if note.value(key) != (old.value(key) if old else "")}
    _apply(draft, {key: value for key, value in stamps.items() if key not in given})
    return draft.encoded()


def _filing(space: Workspace, note: Note, left_life: bool) -> dict[str, str]:
    """`hemisphere: life` holds anywhere, unless it only recorded the folder that the note has now left."""
    place = place_of_path(note.path, space.settings.hemispheres)
    holds = fold(note.value("hemisphere")) == "life" and not left_life
    filing = {"hemisphere": None if holds else place.hemisphere, "category": place.category}
    return {key: value for key, value in filing.items() if value}


def _apply(draft: Draft, stamps: dict[str, str]) -> None:
    for key in ("hemisphere", "category", "created", "updated", "created_by", "updated_by"):
        if key in stamps and draft.note.value(key) != stamps[key]:
            draft.become(with_field(draft.note, key, stamps[key]))


def _like(example: str, moment: datetime) -> str:
    """`moment`, written as `example` is."""
    if re.fullmatch(r"1[0-9]{9}|[0-9]{13}", example):
        return str(int(moment.timestamp() * (1000 if len(example) == 13 else 1)))
    if link := re.fullmatch(r"\[\[(.*)\]\]", example):
        return f"[[{_like(link[1], moment)}]]"
    if time := re.fullmatch(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d(:\d\d)?(\.\d+)?(Z| ?[+-]\d\d:?\d\d)?", example):
        separator, seconds, fraction, zone = time.groups(default="")
        moment = moment.astimezone(UTC) if zone == "Z" else moment
        offset = moment.isoformat()[-6:] if ":" in zone else f"{moment:%z}"
        written = f"{moment:%Y-%m-%d}{separator}{moment:%H:%M}" + (f":{moment:%S}" if seconds else "")
        return written + f".{moment:%f}"[: len(fraction)] + re.sub(r"[+-].*", offset, zone)
    for form in _WRITTEN_DATES:
        try:
            datetime.strptime(example, form)
        except ValueError:
            continue
        return moment.strftime(form)
    return f"{moment:%Y-%m-%d}"
