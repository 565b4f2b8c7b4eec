"""What every HTTP request passes first: its token, the vault's energy, and the size of its body."""

import time

import anyio
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crag_cli import CragError, Vault
from crag_cli.agents.replies import as_error
from crag_cli.errors import ThrottledError

STATUS_PATH = "/v1/status"
_CODES = {
    401: ["unauthorized"],
    403: ["refused"],
    409: ["conflict", "exists"],
    413: ["too_large"],
    429: ["too_busy"],
    500: ["internal", "database", "file_system", "config", "corrupt_memory", "unreadable_vault"],
    503: ["throttled", "protective", "busy"],
}
_STATUS_OF = {code: status for status, codes in _CODES.items() for code in codes}
_RETRY_SECONDS = {429: 5, 503: 60}


def refusal(error: CragError, status: int | None = None) -> JSONResponse:
    status = status or _STATUS_OF.get(error.code, 404 if error.code.startswith("no_such") else 400)
    wait = error.retry_after if isinstance(error, ThrottledError) else _RETRY_SECONDS.get(status)
    headers = {}
    if wait:
        headers["Retry-After"] = str(wait)
    elif status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return JSONResponse(as_error(error), status, headers)


class Door:
    """Its `vault` is its own, so that it can turn a request away while another is being served."""

    def __init__(self, app: ASGIApp, vault: Vault) -> None:
        self._app, self._vault = app, vault
        self._serving = 0
        self._last_request = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._serving else time.monotonic() - self._last_request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        try:
            actor, state = await anyio.to_thread.run_sync(self._admitted, headers, scope["path"])
            settings = await anyio.to_thread.run_sync(self._vault.serve_settings)
            receive = await _buffered(receive, settings.max_kilobytes)
            if state == "critical" and self._serving >= settings.busy_requests:
                raise CragError("too_busy", "The vault is low on energy, and busy.", "Send one request at a time.")
        except CragError as error:
            await refusal(error)(scope, receive, send)
            return
        if scope["method"] == "POST" and "json" not in headers.get("content-type", ""):  # as `curl -d` sends it
            scope["headers"] = [
                *(h for h in scope["headers"] if h[0] != b"content-type"),
                (b"content-type", b"application/json"),
            ]
        scope["crag"] = actor, headers.get("x-crag-conversation", "")
        is_work = scope["path"] != "/mcp" or scope["method"] == "POST"  # else a stream that stays open
        self._serving += is_work
        try:
            await self._app(scope, receive, send)
        finally:
            self._serving -= is_work

    def _admitted(self, headers: Headers, path: str) -> tuple[str, str]:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (actor := self._vault.token_holder(token.strip())):
            hint = "Send `Authorization: Bearer TOKEN`. The owner makes one with `crag token create NAME`."
            raise CragError("unauthorized", "The request has no token that is in use.", hint)
        if path == STATUS_PATH:  # asking how things stand is always answered, and keeps nothing awake
            return actor, ""
        self._last_request = time.monotonic()
        with self._vault.speaking_for(actor, ""):
            if (state := self._vault.admit()) == "protective":
                raise CragError("protective", "The vault is drained, and must rest.", "Try again later.")
        return actor, state


async def _buffered(receive: Receive, most_kilobytes: int) -> Receive:
    """Counts what arrives, whatever length the request declares."""
    body, more = bytearray(), True
    while more:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > most_kilobytes * 1024:
            raise CragError("too_large", f"The request is over {most_kilobytes:,} kB.", "Send it in parts.")
    waiting: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
