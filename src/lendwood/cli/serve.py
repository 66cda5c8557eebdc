"""`lendwood serve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def serve(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file written by train.")],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any address but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free port.")] = 8000,
    token: Annotated[
        str | None,
        typer.Option(envvar="LENDWOOD_TOKEN", help="The bearer token that clients must send."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that clients may use. Repeatable."),
    ] = None,
    max_body: Annotated[
        int, typer.Option(metavar="MB", min=1, help="The largest request or upload.")
    ] = 20,
) -> None:
    """Serve a scoring page and a JSON API."""
    from lendwood.runtime.extras import require_extra

    require_extra("serve", "lendwood serve")
    from lendwood.cli.terminal import say
    from lendwood.model.credit_model import load
    from lendwood.service import server

    access = server.access_for(host, token, allow_host or (), max_body)
    loaded = load(model)

    def announce(address: str) -> None:
        say(f"Serving model {loaded.id} at {address}")
        say(f"The API is described at {address}openapi.json. Ctrl-C stops the service.")
        sys.stdout.flush()

    server.serve(loaded, host, port, access, announce)
