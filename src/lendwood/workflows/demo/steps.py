"""The whole story, from statements to offers, on a simulated book."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import lendwood
from lendwood.requests.commands import DemoRequest
from lendwood.requests.functions import takes
from lendwood.runtime.outputs import atomic_path
from lendwood.tables.write import write_table
from lendwood.wording.messages import LendwoodError
from lendwood.workflows.demo.simulated import simulate_book
from lendwood.workflows.indicators import indicators

FILES = (
    *("statements.csv", "links.csv", "events.csv", "indicators.csv", "comparison.html"),
    *("model.lendwood", "model.html", "applicants.csv", "scored.csv", "portfolio.html"),
    *("sales.csv", "invoices.csv", "invoices.lendwood", "invoices.html"),
    *("supplier-sales.csv", "supplier.csv", "supplier-scored.csv"),
    *("offers.csv", "offers.html"),
)
_RECORD = ".demo-checksums"  # of the files that the demo wrote, and so may replace


@dataclass(frozen=True)
class Step:
    """One command. Its options are named as in Python."""

    command: str
    inputs: dict[str, object]
    options: dict[str, object]
    topic: str = ""  # where the command alone does not tell the step from another


@takes(DemoRequest)
def demo(request: DemoRequest) -> Path:
    """Write a simulated book, and take it from statements to a model, decisions and offers.

    Only files that an earlier demo wrote, and that are unchanged, are replaced.

    Returns
    -------
    pathlib.Path
        The folder.
    """

    def call(step: Step) -> None:
        getattr(lendwood, step.command)(**step.inputs, **step.options, log=request.log)

    folder, run = Path(request.folder), request.run or call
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
            "indicators",
            {"statements": folder / "statements.csv"},
            {"links": folder / "links.csv", "events": folder / "events.csv", "output": table},
        ),
        Step(
            "compare",
            {"data": table},
            {"risky": 1, "folds": 3, "report": folder / "comparison.html"},
        ),
        Step(
            "train",
            {"data": table},
            {"risky": 1, "default_rate": 0.03, "output": model, "report": folder / "model.html"},
        ),
        Step(
            "score",
            {"model": model, "data": folder / "applicants.csv"},
            {"output": folder / "scored.csv"},
        ),
        Step(
            "portfolio",
            {"scored": folder / "scored.csv"},
            {"approved_only": True, "report": folder / "portfolio.html"},
        ),
        *_invoice_steps(folder),
        Step(
            "price",
            {"scored": folder / "scored.csv"},
            {
                "core_cap": 50_000_000,
                "output": folder / "offers.csv",
                "report": folder / "offers.html",
            },
        ),
    ]


def _invoice_steps(folder: Path) -> list[Step]:
    table, model, supplier = (
        folder / name for name in ("invoices.csv", "invoices.lendwood", "supplier.csv")
    )
    past: dict[str, object] = {
        "sales": folder / "sales.csv",
        "events": folder / "events.csv",
        "output": table,
    }
    training = {
        "risky": 1,
        "default_rate": 0.03,
        "output": model,
        "report": folder / "invoices.html",
    }
    new = {"sales": folder / "supplier-sales.csv", "as_of": "2024-03-31", "output": supplier}
    return [
        Step("indicators", {}, past, "ledgers"),
        Step("train", {"data": table}, training, "ledger_model"),
        Step("indicators", {}, new, "supplier"),
        Step(
            "score",
            {"model": model, "data": supplier},
            {"output": folder / "supplier-scored.csv"},
            "supplier_score",
        ),
    ]


def _write_inputs(folder: Path) -> None:
    past, new = simulate_book(), simulate_book(suppliers=260, seed=2, first_id=1001)
    history = indicators(
        new.statements, log=lambda line: None, links=new.links, events=new.events
    ).frame.drop("risky")
    applicants = (
        history.filter(pl.col("period") == pl.col("period").max())
        .with_columns(pl.col(pl.Float64).round_sig_figs(5))
        .join(new.loans, on="firm", maintain_order="left")
    )
    write_table(past.statements, folder / "statements.csv")
    write_table(past.links, folder / "links.csv")
    write_table(past.events, folder / "events.csv")
    write_table(past.sales, folder / "sales.csv")
    write_table(
        new.sales.filter(firm=applicants["firm"][0]).with_columns(firm=pl.lit("SME-2001")),
        folder / "supplier-sales.csv",
    )
    write_table(applicants, folder / "applicants.csv")


def _claim(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise LendwoodError("demo.is_a_file", folder=folder)
    record = folder / _RECORD
    written = record.read_text(errors="replace").splitlines() if record.is_file() else []
    for path in (folder / name for name in FILES):
        if path.is_symlink() or (path.exists() and _entry(path) not in written):
            raise LendwoodError("demo.changed", path=path)
    folder.mkdir(parents=True, exist_ok=True)


def _record(folder: Path) -> None:
    entries = [_entry(folder / name) for name in FILES if (folder / name).is_file()]
    with atomic_path(folder / _RECORD) as draft:
        draft.write_text("".join(f"{entry}\n" for entry in entries))


def _entry(path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}"
