"""`crag map`, `crag show` and `crag links`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from crag_cli.commands import completion
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import counted, styled, table, wrapped
from crag_cli.notes.fields import texts

if TYPE_CHECKING:
    from crag_cli.browsing.folder_map import FolderMap, MappedNote
    from crag_cli.browsing.note_links import NoteLinks
    from crag_cli.browsing.show import Shown

commands = Commands()

NoteName = Annotated[
    str,
    typer.Argument(metavar="NOTE", help="A path, file name, title or alias.", autocompletion=completion.notes),
]


@commands("map")
def map_(
    call: Call,
    folder: Annotated[
        str,
        typer.Argument(metavar="[FOLDER]", help="The vault's root if left out.", autocompletion=completion.folders),
    ] = "",
    everything: Annotated[bool, typer.Option("--all", help="List every note of a large folder.")] = False,
) -> None:
    """Show a folder's subfolders and notes, with their summaries.

    Example: crag map work/projects
    """
    call.show(call.vault.map(call.located(folder), everything=everything), map_lines)


@commands("show")
def show(
    call: Call,
    note: NoteName,
    outline: Annotated[bool, typer.Option("--outline", help="Only the summary, fields and headings.")] = False,
    other: Annotated[str | None, typer.Option("--from", metavar="VAULT", help="The note is in that vault.")] = None,
) -> None:
    """Print a note, one of its sections, or its outline.

    NOTE#HEADING is a section, NOTE#^ID a block, and NOTE:LINE the section around a line. NOTE:4-9 is lines.

    Example: crag show "Harbor#Risks"
    """
    shown = call.vault.show(note if other else call.located(note), outline=outline, vault=other)
    call.show(shown, _note_lines, shown.warnings)


@commands("links")
def links(call: Call, note: NoteName) -> None:
    """List a note's outgoing, incoming and broken links.

    Example: crag links Harbor
    """
    call.show(call.vault.links(call.located(note)), _link_lines)


def map_lines(found: FolderMap) -> Iterator[str]:
    yield f"{styled((found.folder or '.') + '/', 'bold')}  {counted(found.total, 'note')}"
    yield from wrapped(found.summary, "")
    if found.folders:
        yield ""
        size = max(len(f"{sub.notes:,}") for sub in found.folders)
        rows = [(styled(f"{_name(sub.path)}/", "cyan"), f"{sub.notes:>{size},}", sub.summary) for sub in found.folders]
        yield from table(rows, "  ", clip=True)
    if found.notes:
        yield ""
        yield from table(map(_note_row, found.notes), "  ", clip=True)
    if found.overview:
        yield ""
        shared = found.overview
        groups = {
            "Names": shared.prefixes,
            "Tags": shared.tags,
            "Types": shared.types,
            "Status": shared.statuses,
        }
        for label, counts in groups.items():
            if counts:
                listed = ", ".join(f"{name} ({number:,})" for name, number in counts.items())
                yield from wrapped(f"{styled(f'{label}:', 'bold')} {listed}", "")
    if found.omitted:
        yield styled(f"These are the main notes. `crag map --all` lists the other {found.omitted:,} too.", "dim")


def _note_row(note: MappedNote) -> tuple[str, str]:
    name = _name(note.path)
    is_file_name = "".join(filter(str.isalnum, note.title.lower())) in "".join(filter(str.isalnum, name.lower()))
    status = f"[{note.status}] " if note.status not in ("", "active") else ""
    said = ": ".join(filter(None, ["" if is_file_name else note.title, note.summary]))
    return styled(name, "cyan"), styled(status, "yellow") + said


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _note_lines(shown: Shown) -> Iterator[str]:
    if shown.text is not None:
        yield shown.text.rstrip("\r\n")
        return
    yield f"{styled(shown.title, 'bold')}  {styled(shown.path, 'cyan')}"
    yield from wrapped(shown.summary, "")
    fields = [(styled(key, "dim"), ", ".join(texts(value))) for key, value in shown.fields.items()]
    yield from table([field for field in fields if field[1] not in ("", shown.title, shown.summary)], "  ", clip=True)
    yield ""
    size = len(str(shown.end_line))
    top = min((heading.level for heading in shown.outline), default=1)
    for heading in shown.outline:
        yield f"{styled(f'{heading.line:>{size}}', 'dim')}  {'  ' * (heading.level - top)}{heading.heading}"
    if not shown.outline:
        yield "It has no headings."


def _link_lines(found: NoteLinks) -> Iterator[str]:
    def line(number: int) -> str:
        return styled(f"line {number}", "dim")

    groups = {
        "Outgoing": [
            (
                line(link.line),
                styled(link.path, "cyan")
                + (f"#{link.anchor}" if link.anchor else "")
                + (f' (by the alias "{link.target}")' if link.kind == "alias" else ""),
            )
            for link in found.outgoing
        ],
        "Incoming": [(styled(f"{link.path}:{link.line}", "cyan"), link.title) for link in found.incoming],
        "Broken": [
            (
                line(link.line),
                link.target
                + (f"#{link.anchor}" if link.anchor else "")
                + (f" (could be {', '.join(link.candidates[:3])})" if link.candidates else ""),
            )
            for link in found.broken
        ],
    }
    yield styled(found.path, "bold")
    for label, rows in groups.items():
        yield f"\n{label} ({len(rows)})"
        yield from table(rows, "  ")
