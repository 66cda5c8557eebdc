"""The whole story, from statements to the portfolio, on a simulated book."""

import hashlib
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import lendwood
from lendwood.runtime.outputs import atomic_path
from lendwood.tables.write import write_table
from lendwood.wording.errors import LendwoodError
from lendwood.workflows.demo.simulated import simulate_book
from lendwood.workflows.indicators import indicators

FILES = {
    "statements.csv": "simulated quarterly statements of SMEs and core enterprises",
    "links.csv": "each SME's core enterprise, with ratings and scores",
    "events.csv": "the dates of defaults",
    "indicators.csv": "the paper's 18 indicators, and the label",
    "comparison.html": "the paper's experiment",
    "model.lendwood": "the trained model",
    "model.html": "its validation report",
    "applicants.csv": "new firms' indicators, and the loans that they ask for",
    "scored.csv": "their PDs, grades, decisions and reasons",
    "portfolio.html": "the losses of the approved loans as a book",
}
_RECORD = ".demo-checksums"  # of the files that the demo wrote, and so may replace


@dataclass(frozen=True)
class Step:
    """One command. Its options are named as in Python."""

    title: str
    command: str
    inputs: tuple[Path, ...]
    options: dict[str, object]

    def arguments(self) -> list[str]:
        words = [self.command, *map(str, self.inputs)]
        for name, value in self.options.items():
            words.append("-o" if name == "output" else f"--{name.replace('_', '-')}")
            words += [] if value is True else [str(value)]
        return words

    def __str__(self) -> str:
        return shlex.join(["lendwood", *self.arguments()])


def _call(step: Step) -> None:
    getattr(lendwood, step.command)(*step.inputs, **step.options)


def demo(folder: str | Path = "lendwood-demo", run: Callable[[Step], object] = _call) -> Path:
    """Write a simulated book, and take it from statements to a model, decisions and losses.

    Parameters
    ----------
    folder : path
        Where to write. Only files that an earlier demo wrote, and that are unchanged, are replaced.
    run : callable, optional
        Carries out each step. By default, the Python function of the same name does.

    Returns
    -------
    pathlib.Path
        The folder.
    """
    folder = Path(folder)
    _claim(folder)
    try:
        _write_inputs(folder)
        for step in _steps(folder):
            _record(folder)
            run(step)
    finally:
        _record(folder)
    return folder


def _steps(folder: Path) -> list[Step]:
    table, model = folder / "indicators.csv", folder / "model.lendwood"
    return [
        Step(
            "From statements to the paper's indicators",
            "indicators",
            (folder / "statements.csv",),
            {"links": folder / "links.csv", "events": folder / "events.csv", "output": table},
        ),
        Step(
            "The paper's comparison of methods",
            "compare",
            (table,),
            {"risky": 1, "report": folder / "comparison.html"},
        ),
        Step(
            "A validated model, for a lender whose long-run default rate is 3%",
            "train",
            (table,),
            {"risky": 1, "default_rate": 0.03, "output": model, "report": folder / "model.html"},
        ),
        Step(
            "Decisions on new applicants",
            "score",
            (model, folder / "applicants.csv"),
            {"output": folder / "scored.csv"},
        ),
        Step(
            "The approved loans as a portfolio",
            "portfolio",
            (folder / "scored.csv",),
            {"approved_only": True, "report": folder / "portfolio.html"},
        ),
    ]


def _write_inputs(folder: Path) -> None:
    past, new = simulate_book(), simulate_book(suppliers=260, seed=2, first_id=1001)
    history = indicators(new.statements, links=new.links).frame
    applicants = (
        history.filter(pl.col("period") == pl.col("period").max())
        .with_columns(pl.col(pl.Float64).round_sig_figs(5))
        .join(new.loans, on="firm", maintain_order="left")
    )
    write_table(past.statements, folder / "statements.csv")
    write_table(past.links, folder / "links.csv")
    write_table(past.events, folder / "events.csv")
    write_table(applicants, folder / "applicants.csv")


def _claim(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise LendwoodError(f"{folder} is a file. Name a folder: lendwood demo FOLDER.")
    record = folder / _RECORD
    written = record.read_text(errors="replace").splitlines() if record.is_file() else []
    for path in (folder / name for name in FILES):
        if path.is_symlink() or (path.exists() and _entry(path) not in written):
            raise LendwoodError(
                f"{path} is not as the demo left it, and would be overwritten. "
                "Move it, or name another folder: lendwood demo FOLDER."
            )
    folder.mkdir(parents=True, exist_ok=True)


def _record(folder: Path) -> None:
    entries = [_entry(folder / name) for name in FILES if (folder / name).is_file()]
    with atomic_path(folder / _RECORD) as draft:
        draft.write_text("".join(f"{entry}\n" for entry in entries))


def _entry(path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}"
