"""`crag share`: one note into another vault, by that vault's own write path."""

from collections.abc import Iterator
from dataclasses import replace

from crag_cli.browsing.lookup import find_note
from crag_cli.catalog import links, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.disk import digest_of
from crag_cli.errors import RefusedError
from crag_cli.guard.flow import copied_from_life
from crag_cli.guard.gate import Notice
from crag_cli.guard.hemispheres import in_kernel_folder, place_of_path
from crag_cli.indexing.listings import write_listings
from crag_cli.indexing.refresh import catch_up
from crag_cli.memory import audit, exchanged, pulled
from crag_cli.notes.encoding import decode
from crag_cli.notes.markers import BEGIN, LISTING
from crag_cli.notes.note import Note, parse
from crag_cli.notes.plain import comment_spans
from crag_cli.visiting import locate, visit
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import new_path, read_draft, require_writable
from crag_cli.writing.news import news, without_log
from crag_cli.writing.plan import Plan, Written
from crag_cli.writing.requests import Merge, Request, Rewrite, Share

_SHARE_LEVEL = 3
_PRIVATE = ("life", "kernel")


def plan_share(space: Workspace, request: Share) -> Plan:
    row = find_note(space, request.note)
    if _is_private(space, row.path) or row.hemisphere in _PRIVATE:
        raise RefusedError(
            f"{row.path} is private: `life` and `kernel` notes are never shared.", "Copy what may go to a work note."
        )
    require_writable(space, row.path)
    name, root = locate(space, request.to)
    draft = read_draft(space, row.path)
    note, base = draft.note, parse(row.path, decode(exchanged.get(space.memory, str(root), row.path)).text)
    path = request.path or pulled.origins(space.memory, str(root)).get(row.path, row.path)
    plan = Plan(Share(row.path, str(root), path), row.path, f"shared {row.path} with {name}")
    plan.warnings += _exposures(space, row, parse(row.path, without_log(note)))
    if space.scope.clearance < _SHARE_LEVEL:
        plan.needs_review.append(Notice(f"sharing takes trust level {_SHARE_LEVEL}"))
    plan.needs_review += [notice._replace(text=notice.text.rstrip(".")) for notice in plan.warnings]
    if _log_of(note) - _log_of(base):
        plan.warnings.append(Notice("What stands under its Progress Log stays here."))

    def deliver(dry_run: bool) -> Written:
        with visit(space, str(root)) as (_, guest):
            written = _deliver(guest, row, note, base, path, space.author(space.actor.name), dry_run)
        if written.status in ("written", "unchanged"):
            exchanged.put(space.memory, str(root), row.path, draft.before or b"")
        if not dry_run:
            _audit(space, "shared", row.path, f"with {name}, as {written.path}: {written.status}")
        summary = f"{plan.summary}, as {written.path}" if written.path != row.path else plan.summary
        return replace(written, action="share", summary=summary, vault=str(root))

    plan.elsewhere = deliver
    return plan


def _deliver(guest: Workspace, row: NoteRow, note: Note, base: Note, typed: str, sender: str, dry_run: bool) -> Written:
    from crag_cli.writing.pipeline import write  # which is what calls this planner

    found = guest.recovering(lambda: catch_up(guest)).scan
    path = new_path(guest, typed)
    there = notes.at(guest.db, guest.scope, path)
    if _is_private(guest, path) or (there and there.hemisphere in _PRIVATE):
        raise RefusedError(f"{path} is in `life` or `kernel`, which take no shared note.", "Give another --path.")
    if there and there.trust_level < row.trust_level:
        raise RefusedError(f"{path} is open to more readers than the note is here.", "Give another --path.")
    request: Request = Rewrite(path, without_log(note), None)
    if there:
        draft = read_draft(guest, path)
        if told := news(note, draft.note, base):
            request = Merge(path, told, f"shared by {guest.actor.name or sender}")
        else:
            request = Rewrite(path, draft.text, digest_of(draft.before or b""))
    written = write(guest, request, dry_run=dry_run)
    if not dry_run:
        _audit(guest, "received", path, f"from {sender}: {written.status}")
    if written.change_id and LISTING in found.notes and BEGIN.encode() in (guest.root / LISTING).read_bytes():
        write_listings(guest, catch_up(guest).scan, [path])
    return written


def _log_of(note: Note) -> set[str]:
    return set(note.source.text.splitlines()) - set(without_log(note).splitlines()) - {""}


def _exposures(space: Workspace, own: NoteRow, note: Note) -> Iterator[Notice]:
    if own.trust_level > 1:
        yield Notice(f"{own.path} has trust_level {own.trust_level}, and anyone with that folder can open the file.")
    for notice in dict.fromkeys(copied_from_life(space.db, note)):
        yield notice._replace(text=f"{notice.text}.")
    everything = Scope(OWNER)
    for link in links.meant(space.db, note.links):
        path = links.resolve(space.db, everything, link.target, note.path, link.form).path
        row = notes.at(space.db, everything, path) if path else None
        if row and (row.hemisphere in _PRIVATE or row.trust_level > 1):
            yield Notice(
                f"{note.path}:{link.line} points at {row.path}, which is private. Its name goes along.", row.trust_level
            )
    for start, _ in comment_spans(note.prose)[:1]:
        yield Notice(f"{note.path}:{note.source.line_at(start)} has a comment, which others can read in the file.")


def _is_private(space: Workspace, path: str) -> bool:
    return in_kernel_folder(path) or place_of_path(path, space.settings.hemispheres).hemisphere in _PRIVATE


def _audit(space: Workspace, outcome: str, path: str, detail: str) -> None:
    audit.append(
        space.memory, space.time_stamp(), [audit.Event(space.actor.name, "share", outcome, path, detail=detail)]
    )
