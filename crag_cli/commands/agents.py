"""`crag context`, `mcp`, `serve`, `token`, `hook` and `connect`."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crag_cli import disk
from crag_cli.agents import UNNAMED
from crag_cli.commands import completion
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import say_json, styled, table, to_the_minute
from crag_cli.errors import RefusedError
from crag_cli.guard.actor import actor_named

if TYPE_CHECKING:
    from crag_cli.agents.connect import Connection
    from crag_cli.hosting.tokens import Tokens

commands = Commands()

ReadOnly = Annotated[bool, typer.Option("--read-only", help="Offer nothing that writes.")]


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


@commands("mcp")
def mcp(call: Call, read_only: ReadOnly = False) -> None:
    """Serve the vault to one agent, by MCP on standard input and output.

    The agent is CRAG_ACTOR or --as, else `agent`. It is never the owner.

    Example: crag mcp --as scribe
    """
    from crag_cli.agents.mcp_server import serve_stdio

    call.actor, call.conversation = call.actor or UNNAMED, call.conversation or os.urandom(8).hex()
    call.keep_quiet()
    serve_stdio(call.vault, read_only=read_only)


@commands("serve")
def serve(
    call: Call,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="The port, or 0 for any free one.")] = 8737,
    read_only: ReadOnly = False,
) -> None:
    """Serve the vault over HTTP, as routes and as MCP, to agents that have a token.

    Example: crag serve --port 8737
    """
    from crag_cli.agents.http_server import serve
    from crag_cli.models.addresses import is_local

    def ready(url: str) -> None:
        warnings = (
            [] if is_local(url) else ["Tokens and notes cross the network unencrypted. Put a TLS proxy in front."]
        )
        if not any(not token.revoked for token in call.vault.tokens().tokens):
            warnings.append("There is no token yet, so every request is refused. Run `crag token create NAME`.")
        call.show({"url": url}, lambda _: [f"Serving at {url}: /v1/search and the rest, /mcp, /openapi.json"], warnings)
        sys.stdout.flush()

    call.keep_quiet()
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        serve(call.vault, host, port, ready, read_only=read_only)
    finally:
        signal.signal(signal.SIGTERM, before)


@commands("token")
def token(call: Call) -> None:
    """List the tokens of `crag serve`.

    Example: crag token
    """
    call.show(call.vault.tokens(), _token_lines)


@commands("token create")
def create_token(
    call: Call, name: Annotated[str, typer.Argument(metavar="NAME", help="The agent that it stands for.")]
) -> None:
    """Make a token and print it, this once.

    Example: crag token create scribe
    """
    call.show(call.vault.create_token(name), lambda made: [made.token or ""])


@commands("token revoke")
def revoke_token(
    call: Call, which: Annotated[str, typer.Argument(metavar="ID", help="Or a name, for all of its.")]
) -> None:
    """Refuse a token from now on.

    Example: crag token revoke 2
    """
    call.show(call.vault.revoke_token(which), _token_lines)


def _token_lines(found: Tokens) -> Iterator[str]:
    yield from table(
        (
            str(one.id),
            one.actor,
            styled(f"made {to_the_minute(one.created)}", "dim"),
            styled("revoked" * bool(one.revoked), "red"),
        )
        for one in found.tokens
    )
    yield from [] if found.tokens else ["There are no tokens. `crag token create NAME` makes one."]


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
