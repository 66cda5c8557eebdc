"""What a refused firm can gain by hiding or inflating one cell, and what honest firms pay for that.

On each real set, each fixed fold is scored by a default model trained on the others. A refusal
counts as turned if any one of its cells, blank or at ±1e9, gets it approved.
"""

import sys

import numpy as np
import polars as pl

import lendwood
from benchmarks import datasets
from benchmarks.harness import has_shared, show, timed


def decide(model, rows):
    scored = model.score(rows, reasons=False)
    return scored["decision"].to_numpy(), (scored["pd"] < model.cutoff).fill_null(False).to_numpy()


def turned(model, refused):
    """Which refusals one cell can turn: with referrals, and by the PD alone."""
    ever = np.zeros((2, len(refused)), bool)
    for name, dtype in refused.schema.items():
        for cell in (None, 1e9, -1e9) if dtype.is_numeric() else (None, "1e9"):
            decisions, is_low = decide(model, refused.with_columns(pl.lit(cell).alias(name)))
            ever |= [decisions == "approve", is_low]
    return ever.sum(axis=1)


def measure(name):
    frame, risky, firms, folds = datasets.real(name)
    data = frame.with_columns(risky=risky)
    if firms is not None:
        data = data.with_columns(firm=pl.Series(firms))
    counts = np.zeros(5)
    for fold in np.unique(folds):
        model = lendwood.train(data.filter(folds != fold), target="risky", risky=1)
        held_out = frame.filter(folds == fold).select(model.schema.names)
        decisions, is_low = decide(model, held_out)
        refused = held_out.filter(decisions == "refuse")
        counts += [len(refused), *turned(model, refused), is_low.sum(), sum(decisions == "refer")]
    refusals, won, won_by_pd, approvals, referred = counts.tolist()
    return [name, 100 * won / refusals, 100 * won_by_pd / refusals, 100 * referred / approvals]


def cost_of_blanks(rows=500_000):
    frame = datasets.simulated(rows)
    model = lendwood.train(frame.head(10_000), risky=1)
    random = np.random.default_rng(0)
    holed = frame.select(
        pl.when(pl.Series(random.random(rows) >= 0.1)).then(c).alias(c.name) for c in frame
    )
    seconds = [timed(lambda d=d: model.score(d, reasons=False), 3)[0] for d in (frame, holed)]
    header = ["Rows", "No blanks, s", "A tenth blank, s"]
    show("Scoring without reasons (simulated)", header, [[f"{rows:,}", *seconds]])


def main(names=datasets.REAL_SETS):
    if has_shared():
        rows = [measure(name) for name in names]
        header = ["Set", "Refusals turned, %", "By the PD alone, %", "Approvals referred, %"]
        title = "One doubtful cell (targets: 5% turned on each set, 10% referred on average)"
        show(title, header, rows + datasets.means(rows)[:1])
    cost_of_blanks()


if __name__ == "__main__":
    main(sys.argv[1:] or datasets.REAL_SETS)
