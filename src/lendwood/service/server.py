"""Starting the service: who may reach it, the socket, and uvicorn."""

import socket
from collections.abc import Sequence
from ipaddress import ip_address

from lendwood.model.credit_model import as_model
from lendwood.requests.commands import ServeRequest
from lendwood.requests.declaration import listed
from lendwood.requests.functions import takes
from lendwood.service.application import create_app
from lendwood.service.guard import LOOPBACK_NAMES, Access
from lendwood.service.sockets import address_of, answer, listen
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
    with listen(host, port) as listener, speaking(words(model.lang).lang):
        app, address = create_app(model, access), address_of(host, listener)
        request.tell(Message("service.serving", id=model.id, address=address))
        request.tell(Message("service.described", address=address))
        answer(app, listener)
