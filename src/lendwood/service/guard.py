"""What every request passes first: its language, Host header, token and size."""

import logging
import secrets
import traceback
from dataclasses import dataclass, replace
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lendwood.service.terms import PAGE_HEADER, Page, Query
from lendwood.wording.messages import language_of, speaking, words

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
# The page is an empty form until it fetches /model, so these give nothing of the model away.
OPEN_PATHS = frozenset({"/", "/officer.css", "/officer.js", "/health"})
SAFETY_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    hosts: frozenset[str] = LOOPBACK_NAMES
    any_address: bool = False  # a Host that is an IP address cannot be a rebound DNS name
    token: str | None = None
    most_megabytes: int = 20

    def knows(self, host_header: str) -> bool:
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
            return name in self.hosts or (self.any_address and bool(ip_address(name)))
        except ValueError:
            return False

    def accepts(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return self.token is None or (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.encode(), self.token.encode())
        )


class Guard:
    def __init__(self, app: ASGIApp, access: Access, model_id: str) -> None:
        self.app, self.access = app, access
        self.door = words().door  # that of whoever started the service, and can change its limits
        self.headers = SAFETY_HEADERS | {"X-Model-Id": model_id}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        door = Page() if PAGE_HEADER in Headers(scope=scope) else Query()
        asked = language_of(QueryParams(scope["query_string"]).get("lang", ""))
        with speaking(asked, door):
            await self._answer(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self.headers)
            await send(message)

        try:
            self._admit(scope["path"], Headers(scope=scope))
            await self.app(scope, receive_within_limit, send_with_headers)
            return
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        except Exception as error:
            # The error's own text is left out, since it may quote an applicant's data.
            stack = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger(__name__).error("%s in\n%s", type(error).__name__, stack)
            answer = JSONResponse({"detail": self._say("service.failed")}, 500)
        await answer(scope, receive, send_with_headers)

    def _admit(self, path: str, headers: Headers) -> None:
        if not self.access.knows(headers.get("host", "")):
            raise HTTPException(400, self._say("service.unknown_host"))
        if path not in OPEN_PATHS and not self.access.accepts(headers.get("authorization", "")):
            advice = self._say("service.no_token")
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        self._check_size(int(headers.get("content-length", 0)))

    def _check_size(self, size: int) -> None:
        if size > self.access.most_megabytes * 1_000_000:
            raise HTTPException(
                413, self._say("service.too_large", limit=self.access.most_megabytes)
            )

    def _say(self, id: str, **fields: object) -> str:
        return replace(words(), door=self.door)(id, **fields)
