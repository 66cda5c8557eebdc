"""Lines, tables and progress on the terminal. Users' text is never read as markup."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) == "Cc" and char != "\n" else char
        for char in text
    )


def say(text: str = "") -> None:
    """Print a line of the result."""
    print(printable(text))


def note(text: str) -> None:
    """Print a line about the run. It goes to standard error, which keeps `--json` clean."""
    print(printable(text), file=sys.stderr)


def say_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def say_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """Print a table whose first `text_columns` are set left and the rest right."""
    from rich.cells import cell_len

    lines = [[printable(cell).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            cell + gap if position < text_columns else gap + cell
            for position, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        ]
        print("  ".join(cells).rstrip())


@contextmanager
def working() -> Iterator[None]:
    """Around long work: say when kernels compile, and show a progress bar on a terminal."""
    with _compile_notice(), _progress_bar():
        yield


@contextmanager
def _compile_notice() -> Iterator[None]:
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, _: object) -> None:
            if not self.given:
                self.given = True
                note("Compiling for this machine. Later runs skip this step.")

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


@contextmanager
def _progress_bar() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    from lendwood.runtime.parallel import watching

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task("Working", total=None)

        def advance(label: str, done: int, total: int) -> None:
            progress.update(bar, description=label, completed=done, total=total)

        with watching(advance):
            yield
