"""`crag init` and `crag index`."""

import os
import shlex
from collections.abc import Iterator
from typing import Annotated

import typer

from crag_cli import Vault
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import counted, styled
from crag_cli.errors import RefusedError, UsageError
from crag_cli.indexing.refresh import IndexReport
from crag_cli.indexing.scaffold import InitReport

commands = Commands()

_SHOWN_PROBLEMS = 10


@commands("init")
def init(
    call: Call,
    folder: Annotated[str | None, typer.Argument(metavar="[DIR]", help="Where; this folder if left out.")] = None,
    example: Annotated[bool, typer.Option("--example", help="Add example notes, indexed and ready.")] = False,
) -> None:
    """Make a folder a vault.

    An empty folder gets the four hemispheres and the note templates. One with files in it is adopted as
    it is: it gets a .crag folder and nothing else.

    Example: crag init ~/notes
    """
    if call.actor:
        raise RefusedError("Only the owner may make a vault.", "Ask them to.")
    if folder is not None and call.vault_path is not None and folder != call.vault_path:
        raise UsageError("DIR and --vault name different folders.", "Give one of them.")
    named = (name for name in (folder, call.vault_path, os.environ.get("CRAG_VAULT")) if name is not None)
    report = Vault.init(next(named, "."), example=example)
    call.vault_path = report.root
    warnings = call.vault.index(embed=example).warnings if report.outcome == "created" else []
    if report.inside:
        warnings.append(
            f"This is inside the vault {report.inside}, whose trust levels and links crag won't see from in here. "
            f"If you didn't mean that, delete {report.root}/.crag."
        )
    call.show(report, lambda report: _initialised(report, example), warnings)


@commands("index")
def index(
    call: Call,
    no_embed: Annotated[bool, typer.Option("--no-embed", help="Stop when keyword search is ready.")] = False,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Read every note again, changed or not.")] = False,
) -> None:
    """Read new and changed notes, write the listings, and embed.

    Keyword search works as soon as the notes are read. You can stop it at any time, and the next run goes
    on from there. No note is changed.

    Example: crag index --no-embed
    """
    report = call.vault.index(embed=not no_embed, rebuild=rebuild)
    # A file that is missing from search is always named; one that is merely flawed can wait for `check`.
    missing = [problem for problem in report.problems if problem.kind in ("unreadable", "too_large")]
    flawed = [problem for problem in report.problems if problem not in missing]
    hidden = len(flawed) - _SHOWN_PROBLEMS
    more = [f"and {hidden:,} more, which `crag check` lists."] if hidden > 0 else []
    call.show(report, _indexed, [*missing, *flawed[:_SHOWN_PROBLEMS], *more, *report.warnings])


def _initialised(report: InitReport, example: bool) -> Iterator[str]:
    root = styled(report.root, "cyan")
    there = "" if os.path.samefile(report.root, ".") else f"cd {shlex.quote(_near(report.root))} && "
    if report.outcome == "existing":
        yield f"{root} is a vault already. Nothing changed."
    elif report.outcome == "adopted":
        yield f"Adopted {root}. Only .crag/ was added."
        yield f"Next: {there}crag index"
        yield styled("That puts an _index.md in each folder, unless you set listings.enabled = false.", "dim")
    elif example:
        yield f"Created an example vault in {root}."
        yield f'Next: {there}crag search "customers can\'t sign in"'
    else:
        yield f"Created a vault in {root}, with work/, life/, coding/ and kernel/."
        yield f"Next: add some notes, then {there}crag index"


def _near(path: str) -> str:
    return min(path, os.path.relpath(path), key=len)


def _indexed(report: IndexReport) -> Iterator[str]:
    counts = {"new": report.added, "changed": report.updated, "removed": report.removed}
    changed = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number) or "no change"
    yield f"Indexed {counted(report.notes, 'note')} ({changed}) in {report.seconds:.1f} s."
    if report.listings_written:
        yield f"Wrote {counted(report.listings_written, 'listing')}."
    if report.embedded:
        yield f"Embedded {counted(report.embedded, 'chunk')}."
    if report.pending:
        yield f"Keyword search is ready. `crag index` will embed {counted(report.pending, 'chunk')}."
