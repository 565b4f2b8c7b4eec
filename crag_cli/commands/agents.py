"""`crag context`, `crag hook` and `crag connect`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crag_cli import disk
from crag_cli.commands import completion
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.serve import ReadOnly
from crag_cli.commands.terminal import say_json, styled
from crag_cli.errors import RefusedError
from crag_cli.guard.actor import actor_named

if TYPE_CHECKING:
    from crag_cli.agents.connect import Connection

commands = Commands()


@commands("context")
def context(
    call: Call,
    query: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]", help="What to recall passages for.")] = None,
    budget: Annotated[int | None, typer.Option(metavar="TOKENS", help="The most to use; else 1000.")] = None,
    within: Annotated[
        str | None,
        typer.Option(
            "--in",
            metavar="PLACE",
            help="The folder or note worked in; else this folder.",
            autocompletion=completion.folders,
        ),
    ] = None,
    with_life: Annotated[bool, typer.Option("--with-life", help="Draw on life notes from another hemisphere.")] = False,
) -> None:
    """Assemble a prompt: role, tone, trust, the map, then cited facts and passages.

    Example: crag context "who is on call?" --in coding --budget 600
    """
    place = call.vault.place_of(".") if within is None else call.located(within)
    found = call.vault.context(" ".join(query or []) or None, budget, place, with_life=with_life)
    call.show(found, lambda found: [found.text], found.warnings)


@commands("hook")
def hook(
    call: Call,
    event: Annotated[
        str | None, typer.Argument(metavar="[EVENT]", help="session-start, pre-tool-use or post-tool-use.")
    ] = None,
) -> None:
    """Answer a Claude Code hook, whose JSON is on standard input.

    `crag connect` sets these up. Its own failures never exit with 2, which would block the agent's tool.
    """
    from crag_cli.agents.hooks import answer

    if output := answer(call.text("-"), event, call.vault_path, call.actor):
        say_json(output)


@commands("connect")
def connect(
    call: Call,
    project: Annotated[str, typer.Argument(metavar="[PROJECT]", help="Claude Code's folder; else this one.")] = ".",
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="The agent's name; else claude.")] = None,
    read_only: ReadOnly = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take crag's entries out again.")] = False,
    print_only: Annotated[bool, typer.Option("--print", help="Only print the entry, for another client.")] = False,
) -> None:
    """Connect a Claude Code project: the MCP server, the hooks and the agent's name.

    It merges them into .mcp.json and .claude/settings.json, and leaves the rest of those as it is.

    Example: crag connect ~/code/harbor --vault ~/notes
    """
    from crag_cli.agents.connect import connect, entry_for

    actor = actor_named(name or call.actor or "claude").key
    if call.actor and (actor != call.actor.casefold() or remove):
        raise RefusedError("Only the owner may connect another agent, or take the hooks away.", "Ask them to.")
    if print_only:
        servers = {"mcpServers": {"crag": entry_for(call.vault.root, actor, read_only=read_only)}}
        call.show(servers, lambda servers: [json.dumps(servers, indent=2)])
        return
    with disk.explained():
        entry = None if remove else entry_for(call.vault.root, actor, read_only=read_only)
        done = connect(Path(project).expanduser().resolve(), entry)
    call.show(done, _connection_lines)


def _connection_lines(done: Connection) -> Iterator[str]:
    files = f"Changed {' and '.join(done.changed)}" if done.changed else "Nothing changed"
    yield f"{files} in {styled(done.project, 'cyan')}."
    if done.actor:
        yield f"Claude Code connects as {styled(done.actor, 'bold')}. `crag trust` shows how far it is trusted."
        yield f"\nFor other MCP clients:\n{json.dumps({'mcpServers': {'crag': done.entry}}, indent=2)}"
