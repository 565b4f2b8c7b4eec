"""`crag new`, `set`, `edit`, `mv` and `rm`."""

import sys
from typing import Annotated

import typer

from crag_cli.commands.browse import NoteName
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.written import DryRun, Expect, report
from crag_cli.errors import CragError, UsageError

commands = Commands()

Create = Annotated[bool, typer.Option("--create", help="Add the section if the note lacks it.")]


@commands("new")
def new(
    call: Call,
    path: Annotated[str, typer.Argument(metavar="PATH", help="From the vault's root; .md is optional.")],
    body: Annotated[str, typer.Option(metavar="TEXT", help="Its text, or - for standard input.")] = "",
    type_: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="Its template; else by its folder.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Its title; else from its name.")] = None,
    tag: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="A tag. Repeatable.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Create a note from its type's template.

    It never overwrites, and warns if a note with much the same meaning exists.

    Example: crag new work/people/ila-varga --tag team
    """
    report(call, call.vault.new(path, call.text(body), type=type_, title=title, tags=tag or (), dry_run=dry_run))


@commands("set")
def set_(
    call: Call,
    note: NoteName,
    key: Annotated[str, typer.Argument(metavar="KEY", help="A key of the header.")],
    value: Annotated[str | None, typer.Argument(metavar="VALUE", help="Text, or a list as [a, b].")] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Remove the key.")] = False,
    expect: Expect = None,
    dry_run: DryRun = False,
) -> None:
    """Set one key in a note's header.

    Example: crag set Harbor status review
    """
    if (value is None) != unset:
        raise UsageError("Give either a VALUE or --unset.", "See `crag set --help`.")
    report(call, call.vault.set(call.located(note), key, value, expect=expect, dry_run=dry_run))


@commands("edit")
def edit(
    call: Call,
    note: NoteName,
    new: Annotated[str, typer.Option("--new", metavar="TEXT", help="The new text, or - for standard input.")],
    old: Annotated[str | None, typer.Option(metavar="TEXT", help="Replace this text, which must occur once.")] = None,
    section: Annotated[str | None, typer.Option(metavar="HEADING", help="Replace this section's text.")] = None,
    append: Annotated[bool, typer.Option("--append", help="Add to the section, or to the note.")] = False,
    create: Create = False,
    expect: Expect = None,
    dry_run: DryRun = False,
) -> None:
    """Replace exact text or a section, or append.

    Example: crag edit Harbor --section Risks --append --new "- The pilot has no rollback."
    """
    written = call.vault.edit(
        call.located(note),
        call.text(new),
        old=old,
        section=section,
        append=append,
        create=create,
        expect=expect,
        dry_run=dry_run,
    )
    report(call, written)


@commands("mv")
def move(
    call: Call,
    note: NoteName,
    to: Annotated[str, typer.Argument(metavar="NEW", help="A path from the vault's root, or a folder.")],
    expect: Expect = None,
    dry_run: DryRun = False,
) -> None:
    """Move or rename a note, and rewrite its links.

    Example: crag mv Harbor work/projects/haven
    """
    report(
        call,
        call.vault.move(
            call.located(note), call.located(to) if to in (".", "..") else to, expect=expect, dry_run=dry_run
        ),
    )


@commands("rm")
def remove(
    call: Call,
    note: NoteName,
    purge: Annotated[
        bool, typer.Option("--purge", help="Erase it for good, from the trash and the history too.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --purge, don't ask first.")] = False,
    expect: Expect = None,
    dry_run: DryRun = False,
) -> None:
    """Move a note to the trash, or erase it.

    Example: crag rm failover-checklist
    """
    note = call.located(note)
    if purge and not (yes or dry_run or call.as_json or call.actor) and sys.stdin.isatty():
        path = call.vault.remove(note, purge=True, dry_run=True).path
        if not call.confirms(f"Erase {path} and its history for good?"):
            raise CragError("cancelled", "Nothing was erased.")
    report(call, call.vault.remove(note, purge=purge, expect=expect, dry_run=dry_run))
