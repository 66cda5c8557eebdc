"""A listening socket, and uvicorn on it."""

import errno
import os
import socket

import uvicorn
from starlette.types import ASGIApp

from lendwood.wording.messages import LendwoodError, Message


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        code = error.errno or 0
        cause = os.strerror(code) if code > 0 else Message("service.no_address")
        cause = Message("service.in_use") if code == errno.EADDRINUSE else cause
        raise LendwoodError(
            "service.cannot_listen", shown=_shown(host), port=port, cause=cause
        ) from error
    # asyncio sets this only on sockets of its own making. Without it, answers wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(host: str, listener: socket.socket) -> str:
    return f"http://{_shown(host)}:{listener.getsockname()[1]}/"


def _shown(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def answer(app: ASGIApp, listener: socket.socket) -> None:
    """Until interrupted. There is no access log, since an address may hold a firm's data."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])
