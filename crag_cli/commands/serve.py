"""`crag mcp`, `crag serve` and its tokens."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from crag_cli.agents import UNNAMED
from crag_cli.commands.call import Call, Commands
from crag_cli.commands.terminal import styled, table, to_the_minute, warn

if TYPE_CHECKING:
    from crag_cli.hosting.tokens import Tokens

commands = Commands()

ReadOnly = Annotated[bool, typer.Option("--read-only", help="Offer nothing that writes.")]


@commands("mcp")
def mcp(call: Call, read_only: ReadOnly = False) -> None:
    """Serve the vault to one agent, by MCP on standard input and output.

    The agent is CRAG_ACTOR or --as, else `agent`. It is never the owner.

    Example: crag mcp --as scribe
    """
    from crag_cli.agents.mcp_server import serve_stdio

    call.actor, call.conversation = call.actor or UNNAMED, call.conversation or os.urandom(8).hex()
    call.keep_quiet()
    if sys.stdin.isatty():
        warn("This waits for an MCP client on standard input. `crag connect` sets one up, and Ctrl-C ends it.")
    # A thread that reads standard input can't be interrupted, and a change that is cut short is finished later.
    before = signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    try:
        serve_stdio(call.vault, read_only=read_only)
    finally:
        signal.signal(signal.SIGINT, before)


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
            styled("revoked", "red") if one.revoked else "",
        )
        for one in found.tokens
    )
    if not found.tokens:
        yield "There are no tokens. `crag token create NAME` makes one."
