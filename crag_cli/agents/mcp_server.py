"""The MCP server: the operations as tools, and the agent guide as instructions and as a resource."""

import gc
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.metadata import version
from inspect import cleandoc
from threading import Thread
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from crag_cli import CragError, Vault
from crag_cli.agents.operations import Operation, bad_arguments, offered
from crag_cli.agents.replies import Reply, as_error, as_text
from crag_cli.errors import RefusedError, UsageError

# Given a request, makes the vault act for whoever sent it.
Caller = Callable[[ServerRequestContext[Any]], AbstractContextManager[object]]
_GUIDE = types.Resource(
    uri="crag://guide", name="guide", description="How to work in this vault.", mime_type="text/markdown"
)


def serve_stdio(vault: Vault, *, read_only: bool) -> None:
    server = mcp_server(vault, lambda request: nullcontext(), vault.guide(), read_only=read_only)
    warm_up(vault)

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def warm_up(vault: Vault) -> None:
    """Beside the handshake, which a first index would hold up for too long. The first call tells of any failure."""

    def warm() -> None:
        with suppress(CragError):
            vault.stay_warm()
        gc.freeze()  # the libraries' objects, which each full collection would walk again

    Thread(target=warm, daemon=True).start()


def mcp_server(vault: Vault, caller: Caller, instructions: str, *, read_only: bool) -> Server[Any]:
    tools = [_tool(name, kind) for name, kind in offered(read_only=read_only).items()]

    async def list_tools(request: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        request: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        def call() -> Reply:
            operation = _operation(params.name, params.arguments or {}, read_only)
            with caller(request):
                return operation.reply(vault)

        try:
            reply = await anyio.to_thread.run_sync(call)
        except Exception as error:
            reply = as_error(error if isinstance(error, CragError) else unexpected(error))
        text = types.TextContent(type="text", text=as_text(reply))
        return types.CallToolResult(content=[text], structured_content=reply, is_error="error" in reply)

    async def list_resources(request: ServerRequestContext[Any], params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_GUIDE])

    async def read_resource(
        request: ServerRequestContext[Any], params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        def read() -> str:
            with caller(request):
                return vault.guide()

        if params.uri != _GUIDE.uri:
            raise MCPError(
                types.INVALID_PARAMS, f"The only resource is {_GUIDE.uri}. Notes are read with the `read` tool."
            )
        text = await anyio.to_thread.run_sync(read)
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=_GUIDE.uri, mime_type=_GUIDE.mime_type, text=text)]
        )

    return Server(
        "crag",
        version=version("crag-cli"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )


def unexpected(error: Exception) -> CragError:
    """Its own words may quote a note that the caller mustn't see, so they go to the server's log."""
    logging.getLogger("crag").error("A call failed", exc_info=error)
    return CragError(
        "internal", f"crag failed with {type(error).__name__}.", "Tell the owner, whose log has the cause."
    )


def _operation(name: str, arguments: dict[str, Any], read_only: bool) -> Operation:
    if not (kind := offered(read_only=False).get(name)):
        raise UsageError(f'There is no tool "{name[:40]}".', f"Use one of {', '.join(offered(read_only=read_only))}.")
    if read_only and kind.writes:
        raise RefusedError("This server is read-only.", "Tell the user what you would have written.")
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        raise bad_arguments(error.errors(), kind) from None


def _tool(name: str, kind: type[Operation]) -> types.Tool:
    """The schema without what a model has no use for: titles, and null as a second type."""
    schema = kind.model_json_schema()
    properties = {}
    for key, given in schema["properties"].items():
        merged = given.get("anyOf", [{}])[0] | given
        properties[key] = {k: v for k, v in merged.items() if k not in ("title", "anyOf") and v not in (None, "")}
    return types.Tool(
        name=name,
        description=" ".join(cleandoc(kind.__doc__ or "").split()),
        input_schema={
            "type": "object",
            "properties": properties,
            "required": schema.get("required", []),
            "additionalProperties": False,
        },
        annotations=types.ToolAnnotations(
            read_only_hint=not kind.writes, destructive_hint=kind.destroys, open_world_hint=False
        ),
    )
