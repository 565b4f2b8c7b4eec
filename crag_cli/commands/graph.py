"""`crag graph`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crag_cli.commands.call import Call, Commands
from crag_cli.commands.facts import fact_line, fact_lines
from crag_cli.commands.terminal import counted, styled, wrapped
from crag_cli.errors import UsageError
from crag_cli.notes.plain import shorten

if TYPE_CHECKING:
    from crag_cli.graph.about import About
    from crag_cli.graph.edges import Route
    from crag_cli.graph.patterns import Answers
    from crag_cli.graph.view import Fact

commands = Commands()

History = Annotated[bool, typer.Option("--history", help="Also the facts that were outranked or retired.")]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="The facts that held on that day.")]
_LISTED = 8


@commands("graph")
def graph(call: Call) -> None:
    """Ask the Memory Graph that `crag sleep` builds."""
    raise UsageError("`crag graph` needs one of about, query, path, export and view.", "See `crag graph --help`.")


@commands("graph about")
def about(
    call: Call,
    entity: Annotated[list[str], typer.Argument(metavar="ENTITY", help="A name, or a note's path.")],
    history: History = False,
    as_of: AsOf = None,
) -> None:
    """Show an entity's facts, with their evidence.

    Example: crag graph about "Priya Raman" --history
    """
    found = call.vault.graph_about(" ".join(entity), history=history, as_of=as_of)
    call.show(found, _about_lines, found.warnings)


@commands("graph query")
def query(
    call: Call,
    pattern: Annotated[list[str], typer.Argument(metavar="PATTERN", help="SUBJECT PREDICATE OBJECT, with ? for any.")],
    limit: Annotated[int, typer.Option("-n", "--limit", metavar="N", help="The most answers to show.")] = 50,
    history: History = False,
    as_of: AsOf = None,
) -> None:
    """Find facts by triple patterns.

    A dot joins patterns, and ?name is the same thing in each.

    Example: crag graph query "Harbor led_by ?who . ?who lives_in ?city"
    """
    found = call.vault.graph_query(pattern, limit, history=history, as_of=as_of)
    call.show(found, _answer_lines, found.warnings)


@commands("graph path")
def path(
    call: Call,
    start: Annotated[str, typer.Argument(metavar="A", help="An entity.")],
    end: Annotated[str, typer.Argument(metavar="B", help="Another.")],
) -> None:
    """Show how two entities are connected.

    Example: crag graph path Harbor Bergen
    """
    found = call.vault.graph_path(start, end)
    call.show(found, _route_lines, found.warnings)


@commands("graph export")
def export(
    call: Call,
    form: Annotated[
        Literal["graphml", "json"], typer.Option("--format", metavar="FORMAT", help="graphml or json.")
    ] = "graphml",
) -> None:
    """Print the whole graph.

    Example: crag graph export --format graphml
    """
    found = call.vault.graph_export()
    call.as_json = call.as_json or form == "json"
    call.show(found, lambda found: [found.graphml()], found.warnings)


@commands("graph view")
def view(
    call: Call,
    entity: Annotated[list[str] | None, typer.Argument(metavar="[ENTITY]", help="Only what is around this.")] = None,
    out: Annotated[str, typer.Option("-o", "--out", metavar="FILE", help="Where to write it.")] = "crag-graph.html",
) -> None:
    """Write the graph as one page for a browser, which needs no network.

    Example: crag graph view Harbor
    """
    page = call.vault.graph_view(" ".join(entity or []) or None, out)
    call.show(
        page, lambda page: [f"Wrote {styled(page.file, 'cyan')}, with {page.entities:,} entities."], page.warnings
    )


def _about_lines(found: About) -> Iterator[str]:
    kinds = f" ({', '.join(found.types[:3])})" if found.types else ""
    yield f"{styled(found.name, 'bold')}{kinds}  {styled(found.path or '', 'cyan')}".rstrip()
    yield from wrapped(f"Also called {', '.join(found.aliases)}.", "") if found.aliases else []
    yield ""
    sources: dict[tuple[str, ...], list[Fact]] = {}
    for fact in found.facts:
        sources.setdefault((fact.subject, fact.predicate, fact.object, fact.state), []).append(fact)
    for first, *others in sources.values():
        yield from fact_lines(first)
        yield from [styled(f"    and in {counted(len(others), 'other place')}", "dim")] if others else []
    if not found.facts:
        yield "No facts."
    lists = {
        "Links to": found.links_to,
        "Mentioned in": [f"{place.path}:{place.line}" for place in found.mentioned_in],
        "Related, and not linked": found.related,
        "Used together with": found.used_with,
    }
    for label, paths in lists.items():
        if paths:
            yield styled(f"\n{label}", "bold")
            yield from (f"  {styled(path, 'cyan')}" for path in paths[:_LISTED])
            yield from [f"  and {len(paths) - _LISTED:,} more, which --json lists"] if len(paths) > _LISTED else []
    if found.cluster:
        yield ""
        yield from wrapped(f"In a cluster of {counted(found.cluster.notes, 'note')} around {found.cluster.label}.", "")
        yield from (styled(line, "dim") for line in wrapped(shorten(found.cluster.text, 300), "  "))


def _answer_lines(found: Answers) -> Iterator[str]:
    for answer in found.answers:
        if len(answer.facts) > 1:
            yield styled(", ".join(f"?{name} = {value}" for name, value in answer.bindings.items()), "bold")
        yield from (("  " if len(answer.facts) > 1 else "") + fact_line(fact) for fact in answer.facts)
    if found.more or not found.answers:
        yield "There are more, which a higher -n shows." if found.more else "No fact fits."


def _route_lines(found: Route) -> Iterator[str]:
    for step in found.steps:
        yield from fact_lines(step)
    if not found.steps:
        yield "They are the same." if found.start == found.end else f"No path leads from {found.start} to {found.end}."
