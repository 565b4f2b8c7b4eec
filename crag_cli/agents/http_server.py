"""`crag serve`: the operations as routes and as MCP over HTTP, and sleep while nobody calls."""

import logging
import socket
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from importlib.metadata import version
from pathlib import Path
from threading import Event, Thread
from typing import Annotated, Any

import uvicorn
from fastapi import Body, Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException

from crag_cli import CragError, Vault
from crag_cli.agents import UNNAMED
from crag_cli.agents.door import Door, refusal
from crag_cli.agents.mcp_server import mcp_server, unexpected, warm_up
from crag_cli.agents.operations import Operation, bad_arguments, offered

_SLEEP_CHECK_SECONDS = 300


def serve(vault: Vault, host: str, port: int, on_ready: Callable[[str], None], *, read_only: bool) -> None:
    """Until SIGTERM or Ctrl-C. `on_ready` gets the address."""
    vault.serve_settings()
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CragError(
            "address", f"{host}:{port} can't be listened on: {error}.", "Give another --host or --port."
        ) from error
    stop = Event()
    with listener, Vault.open(vault.root) as doors_own:
        door = Door(application(vault, read_only=read_only), doors_own)
        warm_up(vault)
        sleeper = Thread(target=_sleep_when_idle, args=[vault.root, door, stop], daemon=True)
        sleeper.start()
        on_ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(door, log_level="warning", ws="none", lifespan="on", timeout_graceful_shutdown=5)
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        finally:
            stop.set()
            sleeper.join(5)


def application(vault: Vault, *, read_only: bool) -> FastAPI:
    with vault.speaking_for(UNNAMED, ""):
        instructions = vault.guide()

    def caller(call: Any) -> AbstractContextManager[object]:
        return vault.speaking_for(*call.request.scope["crag"])

    mcp = mcp_server(vault, caller, instructions, read_only=read_only)
    # It keeps no session that one token could take over from another. A page that rebinds a name has no token.
    security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp_routes = mcp.streamable_http_app(stateless_http=True, json_response=True, transport_security=security).routes
    app = FastAPI(
        title="crag",
        version=version("crag-cli"),
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(HTTPBearer())],
        lifespan=lambda _: mcp.session_manager.run(),
    )
    app.router.routes += mcp_routes
    operations = offered(read_only=read_only)
    for name, kind in operations.items():
        is_optional = not any(field.is_required() for field in kind.model_fields.values())
        sources = {"POST": Body(default_factory=kind) if is_optional else Body()}
        if not kind.writes:
            sources["GET"] = Query()
        for method, source in sources.items():
            route = _route(vault, kind, source)
            app.add_api_route(f"/v1/{name}", route, methods=[method], name=name, description=kind.__doc__)

    @app.exception_handler(RequestValidationError)
    def wrong_arguments(request: Request, error: RequestValidationError) -> JSONResponse:
        return refusal(bad_arguments(error.errors(), operations.get(request.url.path.rpartition("/")[2])))

    @app.exception_handler(HTTPException)
    def wrong_route(request: Request, error: HTTPException) -> JSONResponse:
        return refusal(
            CragError("bad_request", f"{error.detail}.", "/openapi.json lists the routes."), error.status_code
        )

    return app


def _route(vault: Vault, kind: type[Operation], source: object) -> Callable[..., JSONResponse]:
    def route(request: Request, operation: Operation) -> JSONResponse:
        try:
            with vault.speaking_for(*request.scope["crag"]):
                reply = operation.reply(vault)
        except Exception as error:
            return refusal(error if isinstance(error, CragError) else unexpected(error))
        return JSONResponse(reply, 202 if reply.get("review_ids") else 200)

    route.__annotations__["operation"] = Annotated[kind, source]
    return route


def _sleep_when_idle(root: Path, door: Door, stop: Event) -> None:
    """Once after each spell of requests, and then now and again for what changes on disk."""

    def give_way(step: str, done: int, total: int) -> None:
        if stop.is_set():
            raise KeyboardInterrupt

    with Vault.open(root, progress=give_way) as vault, suppress(KeyboardInterrupt):
        idle, checked = vault.serve_settings().idle_seconds, None
        while not stop.wait(min(1, idle / 2)):
            if door.idle_seconds < idle:
                checked = None
            elif checked is None or not 0 <= door.idle_seconds - checked < _SLEEP_CHECK_SECONDS:
                checked = door.idle_seconds
                try:
                    vault.sleep(if_needed=True)
                except CragError as error:
                    logging.getLogger("crag").warning("Sleep failed: %s", error)
