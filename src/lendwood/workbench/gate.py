"""Who may use the workbench: a browser on this machine that came by a link from the terminal."""

import secrets
from collections.abc import Callable

from fastapi import HTTPException, Request, Response
from starlette.types import ASGIApp

from lendwood.service.guard import Access, Guard
from lendwood.service.officer import page_language
from lendwood.service.terms import Page
from lendwood.tables.limits import FILE_BYTES
from lendwood.wording.messages import words
from lendwood.wording.words import Door
from lendwood.workbench.layout import ASSETS, problem_page

_HEADERS = {"X-Lendwood-Workbench": "1", "Referrer-Policy": "same-origin"}


class Keys:
    """A link's token works once, since it stays in the browser's history. A cookie takes over."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self.show, self.token, self.cookie = show, secrets.token_hex(24), secrets.token_hex(24)

    def renew(self) -> str:
        self.token = secrets.token_hex(24)
        self.show(self.token)
        return self.token


class Gate(Guard):
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        super().__init__(app, Access(most_megabytes=FILE_BYTES // 10**6), _HEADERS)
        self.keys, self.lang = keys, words().lang

    def voice(self, request: Request) -> tuple[str | None, Door]:
        asked = request.query_params.get("lang", "")
        own = request.headers.get("accept-language", "")
        return page_language(asked, own) or self.lang, Page()

    def admit(self, request: Request) -> None:
        host, t = request.headers.get("host", ""), words()
        if not self.access.knows(host) or _is_foreign(request, f"http://{host}"):
            raise HTTPException(403, t("workbench.foreign"))
        # A cookie is sent to every port, so each workbench names its own.
        name = f"lendwood-{request.scope['server'][1]}"
        is_known = _same(request.cookies.get(name, ""), self.keys.cookie)
        if _same(request.query_params.get("token", ""), self.keys.token):
            self.keys.renew()
            cookie = f"{name}={self.keys.cookie}; Path=/; HttpOnly; SameSite=Lax"
            raise HTTPException(303, "", {"Location": "/", "Set-Cookie": cookie})
        if not is_known and request.scope["path"] not in ASSETS:
            raise HTTPException(401, t("workbench.locked"))

    def refuse(self, refusal: HTTPException) -> Response:
        page = problem_page(refusal.status_code, refusal.detail)
        page.headers.update(refusal.headers or {})
        return page


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _is_foreign(request: Request, origin: str) -> bool:
    """Another site may link to a page, and no more. Another port is another site."""
    headers = request.headers
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    is_own = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    return headers.get("origin", origin) != origin or not (is_own or is_link)
