"""Starting the service: who may reach it, the socket, and uvicorn."""

import os
import socket
from collections.abc import Callable, Sequence
from ipaddress import ip_address

import uvicorn

from lendwood.model.credit_model import CreditModel
from lendwood.service.app import create_app
from lendwood.service.guard import LOOPBACK_NAMES, Access
from lendwood.wording.errors import LendwoodError


def access_for(
    host: str, token: str | None, allowed_hosts: Sequence[str], most_megabytes: int
) -> Access:
    """Who may use a service that listens on `host`."""
    if token is not None and not (token and all("!" <= char <= "~" for char in token)):
        raise LendwoodError("The token must be ASCII letters, digits or signs, without spaces.")
    names = LOOPBACK_NAMES | {name.lower() for name in (host, *allowed_hosts)}
    if _is_loopback(host):
        return Access(names, False, token, most_megabytes)
    if token is None:
        raise LendwoodError(
            f"Other machines could reach {host!r}, so the service needs a token. "
            "Set LENDWOOD_TOKEN, or give --token."
        )
    return Access(names | {socket.gethostname().lower()}, True, token, most_megabytes)


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def serve(
    model: CreditModel, host: str, port: int, access: Access, announce: Callable[[str], None]
) -> None:
    """Serve until interrupted. `announce` gets the address once requests can be sent to it."""
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise LendwoodError(f"Cannot listen on {shown}:{port}: {cause}.") from error
    with listener:
        # asyncio sets this only on sockets of its own making. Without it, answers wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        model.score_one(dict.fromkeys(model.schema.names))  # no applicant waits for the kernels
        app = create_app(model, access)
        # No access log: a mistaken client might put an applicant's data in the address.
        config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False)
        announce(f"http://{shown}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
