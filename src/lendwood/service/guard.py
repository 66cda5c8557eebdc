"""What every request passes first: its language, Host header, token and size."""

import logging
import secrets
import traceback
from dataclasses import dataclass, replace
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lendwood.service.terms import PAGE_HEADER, Page, Query
from lendwood.wording.messages import language_of, speaking, words
from lendwood.wording.words import Door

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
    def __init__(self, app: ASGIApp, access: Access, headers: dict[str, str]) -> None:
        """`headers` mark each answer as ours, which that of a proxy in the way is not."""
        self.app, self.access = app, access
        self.door = words().door  # that of whoever started the service, and can change its limits
        self.headers = SAFETY_HEADERS | headers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        with speaking(*self.voice(Request(scope))):
            await self._answer(scope, receive, send)

    def voice(self, request: Request) -> tuple[str | None, Door]:
        door = Page() if PAGE_HEADER in request.headers else Query()
        return language_of(request.query_params.get("lang", "")), door

    def admit(self, request: Request) -> None:
        headers = request.headers
        if not self.access.knows(headers.get("host", "")):
            raise HTTPException(400, self._say("service.unknown_host"))
        is_open = request.scope["path"] in OPEN_PATHS
        if not (is_open or self.access.accepts(headers.get("authorization", ""))):
            advice = self._say("service.no_token")
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})

    def refuse(self, refusal: HTTPException) -> Response:
        return JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)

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
                headers = MutableHeaders(scope=message)
                for name, value in self.headers.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self.admit(request := Request(scope))
            self._check_size(int(request.headers.get("content-length", 0)))
            await self.app(scope, receive_within_limit, send_with_headers)
            return
        except HTTPException as refusal:
            answer = self.refuse(refusal)
        except Exception as error:
            # The error's own text is left out, since it may quote an applicant's data.
            stack = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger(__name__).error("%s in\n%s", type(error).__name__, stack)
            answer = self.refuse(HTTPException(500, self._say("service.failed")))
        await answer(scope, receive, send_with_headers)

    def _check_size(self, size: int) -> None:
        if size > self.access.most_megabytes * 1_000_000:
            raise HTTPException(
                413, self._say("service.too_large", limit=self.access.most_megabytes)
            )

    def _say(self, id: str, **fields: object) -> str:
        return replace(words(), door=self.door)(id, **fields)
