"""Lines, tables and progress on the terminal. Users' text is never read as markup."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from lendwood.wording.messages import Message

if TYPE_CHECKING:
    from lendwood.report.grids import Cell, Grid

WIDTH = 100


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) == "Cc" and char != "\n" else char
        for char in text
    )


def say(text: object = "") -> None:
    """Print a line of the result."""
    print(printable(str(text)), flush=True)


def note(text: object) -> None:
    """Print a line about the run. It goes to standard error, which keeps `--json` clean."""
    print(printable(str(text)), file=sys.stderr)


def say_json(document: Any) -> None:
    import json

    print(json.dumps(document, indent=2, allow_nan=False))


def cell_width(text: str) -> int:
    """A Chinese character takes two cells, and an accent none."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def wrapped(text: str, indent: int = 0) -> str:
    """Lines break at a space or before a Chinese character. All but the first are indented."""
    lines = [""]
    for piece in re.findall(r" *(?:[\u4e00-\u9fff]|[^ \u4e00-\u9fff]+)[，。；：、）]*", text):
        if lines[-1] and indent + cell_width(lines[-1] + piece) > WIDTH:
            lines.append("")
        lines[-1] += piece if lines[-1] else piece.lstrip()
    return ("\n" + " " * indent).join(lines)


def say_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """Print a table whose first `text_columns` are set left and the rest right."""
    lines = [[printable(cell).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_width, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        gaps = [" " * (width - cell_width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            cell + gap if position < text_columns else gap + cell
            for position, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        ]
        print("  ".join(cells).rstrip())


def say_grids(*grids: Grid | None) -> None:
    """Those that have rows. A cell of labelled figures takes a line for each."""
    for grid in filter(None, grids):
        columns = [[row[place] for place in grid.main_columns] for row in grid.rows]
        rows = [line for row in columns for line in zip_longest(*map(_lines, row), fillvalue="")]
        say(f"\n{grid.caption}")
        say_table([grid.header[place] for place in grid.main_columns], rows, grid.text_columns)
        if grid.remark:
            say(grid.remark)


def _lines(cell: Cell) -> list[str]:
    if isinstance(cell, list):
        return [f"{figure:>7}  {label}" for label, figure in cell]
    return [str(cell)]


@contextmanager
def working() -> Iterator[None]:
    """Around long work: say when kernels compile, and show a progress bar on a terminal."""
    with _compile_notice(), _progress_bar():
        yield


@contextmanager
def _compile_notice() -> Iterator[None]:
    from numba.core import event

    notice = str(Message("commands.compiling"))  # now, since other threads compile

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, _: object) -> None:
            if not self.given:
                self.given = True
                note(notice)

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
        bar = progress.add_task(str(Message("commands.working")), total=None)

        def advance(label: Message, done: int, total: int) -> None:
            progress.update(bar, description=str(label), completed=done, total=total)

        with watching(advance):
            yield
