"""One step, in a process of its own: the pages stay quick, and the step can be stopped at once."""

import os
import signal
import threading
import warnings
from contextlib import nullcontext, suppress
from typing import Any

import numpy as np

import lendwood
from lendwood.runtime.outputs import discard_drafts, together
from lendwood.runtime.parallel import watching
from lendwood.service.terms import Page, worded_for_page
from lendwood.trees.binned.bins import assign_bins, edge_table
from lendwood.wording.messages import LendwoodError, LendwoodWarning, Message, speaking

_FUNCTIONS = {"export": "export_model"}


def stand_by(connection: Any) -> None:
    """Load the libraries, which takes longer than most steps do, and then wait for a step."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the workbench's to answer
    for name in ("train", "score", "monitor", "portfolio", "price", "indicators"):
        getattr(lendwood, name)
    # Numba loads the rest of itself for the first kernel.
    assign_bins(np.zeros((1, 1)), edge_table([np.zeros(1)]), np.zeros((1, 1), np.uint8), 0)
    try:
        command, keywords = connection.recv()
    except EOFError, OSError:
        return
    _work(command, keywords, connection)


def _work(command: str, keywords: dict[str, Any], connection: Any) -> None:
    """Send each change of the step's record. A word from the other end, or its death, cancels."""
    warnings.simplefilter("ignore", LendwoodWarning)  # the report has the findings
    sending, ending = threading.Lock(), threading.Lock()

    def send(**changes: Any) -> None:
        with sending, suppress(OSError):
            connection.send(changes)

    def stop_when_told() -> None:
        with suppress(EOFError, OSError):
            connection.recv()
        with ending:
            discard_drafts()
            os._exit(1)

    def advance(label: Message, done: int, total: int) -> None:
        send(progress=(str(label), done, total))

    threading.Thread(target=stop_when_told, daemon=True).start()
    with speaking(keywords["lang"], Page()), watching(advance):
        try:
            # Each of the demo's steps reads what the last one wrote.
            with nullcontext() if command == "demo" else together():
                function = getattr(lendwood, _FUNCTIONS.get(command, command))
                result = function(**keywords, log=lambda line: send(line=line))
                ending.acquire()  # too late to cancel: the files are about to take their places
        except (LendwoodError, OSError) as error:
            text, options = worded_for_page(error)
            send(state="failed", error=text, at_fault=options)
        else:
            send(state="done", summary=list(map(str, _summary(command, keywords, result))))


def _summary(command: str, keywords: dict[str, Any], result: Any) -> list[Any]:
    if command == "indicators":
        causes = (Message("workbench.cause", cause=c, rows=n) for c, n in result.counts.items())
        return [*result.summary(keywords["output"]), *causes]
    if command in ("train", "recalibrate"):
        return [result.describe()]
    return [result.summary()] if command == "score" else []
