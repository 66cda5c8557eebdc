"""Starting the service: who may reach it, the socket, and uvicorn."""

import os
import socket
from collections.abc import Sequence
from ipaddress import ip_address

import numpy as np
import uvicorn

from lendwood.model.credit_model import as_model
from lendwood.requests.commands import ServeRequest
from lendwood.requests.declaration import listed
from lendwood.requests.functions import takes
from lendwood.service.application import create_app
from lendwood.service.guard import LOOPBACK_NAMES, Access
from lendwood.wording.messages import LendwoodError, Message, speaking, words


def access_for(
    host: str, token: str | None, allowed_hosts: Sequence[str], most_megabytes: int
) -> Access:
    """Who may use a service that listens on `host`."""
    if token is not None and not (token and all("!" <= char <= "~" for char in token)):
        raise LendwoodError("service.bad_token")
    names = LOOPBACK_NAMES | {name.lower() for name in (host, *allowed_hosts)}
    if _is_loopback(host):
        return Access(names, False, token, most_megabytes)
    if token is None:
        raise LendwoodError("service.needs_token", host=host)
    return Access(names | {socket.gethostname().lower()}, True, token, most_megabytes)


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@takes(ServeRequest)
def serve(request: ServeRequest) -> None:
    """Serve until interrupted. `log` gets the address once requests can be sent to it."""
    host, port = request.host, request.port
    access = access_for(host, request.token, listed(request.allow_host), request.max_body)
    model = as_model(request.model)
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        code = error.errno or 0
        cause = os.strerror(code) if code > 0 else Message("service.no_address")
        raise LendwoodError("service.cannot_listen", shown=shown, port=port, cause=cause) from error
    with listener, speaking(words(model.lang).lang):
        # asyncio sets this only on sockets of its own making. Without it, answers wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        model.contributions(np.zeros((1, len(model.schema.names))))  # so that no applicant waits
        model.score_one(dict.fromkeys(model.schema.names))  # for the kernels
        app = create_app(model, access)
        # No access log: a mistaken client might put an applicant's data in the address.
        config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False)
        address = f"http://{shown}:{listener.getsockname()[1]}/"
        request.tell(Message("service.serving", id=model.id, address=address))
        request.tell(Message("service.described", address=address))
        uvicorn.Server(config).run([listener])
