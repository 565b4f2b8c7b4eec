"""`crag search`."""

from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from crag_cli.commands import completion
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.facts import fact_line
from crag_cli.commands.terminal import clipped, columns, styled, table, wrapped
from crag_cli.errors import UsageError
from crag_cli.recall.results import NO_GOOD_MATCH, Hit, HitExplanation, SearchResult

commands = Commands()

Mode = Annotated[
    Literal["auto", "hybrid", "keyword", "semantic"],
    typer.Option(metavar="MODE", help="auto, hybrid, keyword (no model) or semantic (meaning alone)."),
]
_NEAREST = 3


@commands("search")
def search(
    call: Call,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help='Words, a question, or a "quoted phrase".')],
    limit: Annotated[int, typer.Option("-n", "--limit", metavar="N", help="The most notes to show.")] = 10,
    mode: Mode = "auto",
    within: Annotated[
        str | None,
        typer.Option("--in", metavar="FOLDER", help="Only in this folder.", autocompletion=completion.folders),
    ] = None,
    hemisphere: Annotated[str | None, typer.Option(metavar="NAME", help="Only work, life, coding or kernel.")] = None,
    tag: Annotated[
        list[str] | None, typer.Option("--tag", metavar="TAG", help="Only with this tag. Repeatable.")
    ] = None,
    type_: Annotated[str | None, typer.Option("--type", metavar="TYPE", help="Only notes of this type.")] = None,
    status: Annotated[str | None, typer.Option("--status", metavar="STATUS", help="Only with this status.")] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Only where a field has this value. Repeatable."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only changed since 2026-03-14, 7d, 2w, 3m.")
    ] = None,
    others: Annotated[
        list[str] | None, typer.Option("--with", metavar="VAULT", help="Search this vault too. Repeatable.")
    ] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Without the vaults in team.search.")] = False,
    circle: Annotated[
        int | None, typer.Option(metavar="N", help="1: folders and clusters; 2: notes' summaries; 3: passages.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show each stream's rank, weight and time.")] = False,
) -> None:
    """Find notes by their words and their meaning.

    Put -- before a query that looks like an option.

    Example: crag search "who is on call?" --in work -n 5
    """
    result = call.vault.search(
        " ".join(query),
        limit,
        mode,
        within and call.located(within),
        hemisphere=hemisphere,
        tags=tag or (),
        type=type_,
        status=status,
        where=[_condition(typed) for typed in where or ()],
        since=since,
        explain=explain,
        circle=circle,
        with_vaults=others or ([] if alone else None),
    )
    call.show(result, _lines, [warning for warning in result.warnings if not warning.startswith(NO_GOOD_MATCH)])


def _condition(typed: str) -> tuple[str, str]:
    key, equals, value = typed.partition("=")
    if not equals or not key.strip():
        raise UsageError(f'--where takes KEY=VALUE, not "{typed}".', "For example: --where owner=Ila")
    return key, value


def _lines(result: SearchResult) -> Iterator[str]:
    hits = result.hits
    if not result.good_match:
        # Words alone are a poor judge of a long question, so without the model nothing is held back.
        asked = result.query if '"' in result.query else f'"{result.query}"'
        hits = hits if result.explain or result.mode == "keyword" else hits[:_NEAREST]
        yield styled(f"{NO_GOOD_MATCH} for {asked}.", "yellow") + (" The nearest notes:\n" if hits else "")
    yield from _lead(result)
    yield from [*map(fact_line, result.facts), ""] if result.facts else []
    for number, hit in enumerate(hits):
        yield from [""] * bool(number)
        yield from _hit(hit)
    if result.explain:
        yield ""
        rows = [[s.name, s.stage, f"{s.weight:g}", str(s.notes), f"{s.milliseconds:.1f} ms"] for s in result.explain]
        yield from table([[styled(name, "dim") for name in ("stream", "stage", "weight", "notes", "time")], *rows])


def _lead(result: SearchResult) -> Iterator[str]:
    if result.intent and (result.intent != "discover" or result.folder or result.explain):
        yield styled(f"Read as: {result.intent}{f', in {result.folder}/' if result.folder else ''}", "dim")
        if answer := result.answer:
            place = styled(f"{answer.path}:{answer.line}", "cyan")
            yield f"{answer.title}, {answer.key}: {styled(answer.value, 'bold')}  {place}"
        if result.listing:
            from crag_cli.commands.browse import map_lines

            yield from map_lines(result.listing)
        for group in result.summaries or []:
            yield f"{styled(group.label, 'bold')}  {styled(f'{group.kind} of {group.notes:,}', 'dim')}"
            yield from wrapped(group.summary, "  ")
        yield ""


def _hit(hit: Hit) -> Iterator[str]:
    label = styled(f"[{'here' if hit.vault == '.' else hit.vault}] ", "green") if hit.vault else ""
    yield label + styled(f"{hit.path}:{hit.line}", "cyan") + "  " + styled(f"{hit.score:.2f}", "dim")
    yield clipped("  " + styled(hit.title, "bold") + (f" > {hit.heading}" if hit.heading else ""), columns())
    text = hit.snippet
    for start, end in reversed(hit.highlights):
        text = text[:start] + styled(text[start:end], "match") + text[end:]
    yield from wrapped(text, "  ")
    yield from wrapped("; ".join(f"{key}: {value}" for key, value in (hit.fields or {}).items()), "  ")
    yield from (styled(line, "dim") for line in wrapped(" | ".join(hit.outline or []), "  "))
    yield from (styled(line, "green") for line in wrapped(f"via: {hit.via}", "  ")) if hit.via else []
    if hit.explain:
        yield from (styled(line, "dim") for line in wrapped(_explanation(hit.explain), "  "))


def _explanation(explain: HitExplanation) -> str:
    parts = [f"{name} #{part.rank} {part.score:.2f}×{part.weight:g}" for name, part in explain.streams.items()]
    lifted = [f"graph +{explain.graph:.2f}"] if explain.graph else []
    sunk = [f"sunk ×{explain.factor:g}"] if explain.factor != 1 else []
    return ", ".join([*parts, f"rrf {explain.rrf:.4f}", *sunk, *lifted])
