"""The `lendwood` command, and the one place where errors become messages."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from lendwood import __version__
from lendwood.cli.compare import compare
from lendwood.cli.demo import demo
from lendwood.cli.export import export
from lendwood.cli.indicators import indicators
from lendwood.cli.inspect import inspect
from lendwood.cli.monitor import monitor
from lendwood.cli.portfolio import portfolio
from lendwood.cli.score import score
from lendwood.cli.serve import serve
from lendwood.cli.train import train
from lendwood.runtime.outputs import discard_drafts
from lendwood.wording.errors import LendwoodError

# Plain help, because drawing it with rich takes longer than the rest of the start.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS: list[Callable[..., None]] = [
    demo, inspect, indicators, compare, train, score, monitor, portfolio, serve, export,
]  # fmt: skip
for command in COMMANDS:
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"lendwood {__version__}")
        raise typer.Exit


@app.callback()
def _lendwood(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Credit risk of small firms in supply-chain finance. Start with `lendwood demo`."""


def main() -> None:
    # Imports make many objects and no garbage; collecting them took a third of a short run.
    gc.set_threshold(500_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal's encoding may lack Chinese
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that drafts are cleared away
    try:
        app(prog_name="lendwood")
    except (LendwoodError, OSError) as error:
        from lendwood.cli.terminal import printable

        sys.exit(f"Error: {printable(str(error))}")
    except SystemExit as exit_request:
        if exit_request.code in (130, 143):  # stopped: do not wait for kernels on other threads
            discard_drafts()
            sys.stdout.flush()
            os._exit(exit_request.code)
        raise
    finally:
        gc.freeze()  # nor is there any use in a last collection
