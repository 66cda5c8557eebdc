"""Cross-validate the methods side by side, as the paper does."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lendwood.methods.by_name import METHODS, PAPER_METHODS, method_name
from lendwood.methods.settings import Settings
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import threads
from lendwood.studies.comparison import Design, compare_methods
from lendwood.studies.results import Comparison
from lendwood.tables.read import Source
from lendwood.tables.write import check_extension, write_table
from lendwood.validation.findings import check_language
from lendwood.wording.errors import LendwoodError
from lendwood.workflows import arguments
from lendwood.workflows.arguments import Log, Names

PAPER_RATES = (0.5, 0.6, 0.7, 0.8, 0.9)
MOST_REPEATS = 100


def compare(
    data: Source,
    *,
    method: Names = None,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 1,
    weka: bool = False,
    rate: float | list[float] | None = None,
    members: int | None = None,
    rounds: int | None = None,
    increasing: Names = None,
    decreasing: Names = None,
    ratios: bool = True,
    predictions: str | Path | None = None,
    report: str | Path | None = None,
    lang: str = "en",
    n_jobs: int | None = None,
    scheduler: str | None = None,
    log: Log = None,
    **columns: Any,
) -> Comparison:
    """Run the paper's experiment, with the default model and the scorecard beside its four.

    Parameters
    ----------
    data : path or data frame
    method : str or list of str, optional
        A subset of the methods.
    folds, repeats, seed : int
        Repeats use the seeds that follow `seed`. Counts are pooled over folds and repeats.
    weka : bool
        Repeat a WEKA run of the paper's four methods: its folds, random draws and ties.
    rate : float or list of float, optional
        The subspace rates to try, in place of 0.5 to 0.9.
    predictions, report : path, optional
        Where to write the out-of-fold predictions and the HTML report.
    members, rounds, increasing, decreasing, ratios, lang, n_jobs, scheduler, log, **columns
        As for `lendwood.train`.

    Returns
    -------
    Comparison
    """
    check_outputs([predictions, report], [data])
    check_language(lang)
    if predictions is not None:
        check_extension(predictions)
    if not 1 <= repeats <= MOST_REPEATS:
        raise LendwoodError(f"--repeats must be from 1 to {MOST_REPEATS}, not {repeats}.")
    names = _methods(method, weka, columns.get("firm"))
    sizes = {"members": members, "rounds": rounds}
    arguments.check_options_apply(
        names, rate=rate, increasing=increasing, decreasing=decreasing, **sizes
    )
    given: dict[str, Any] = {key: size for key, size in sizes.items() if size is not None}
    rates = sorted(set(arguments.as_list(rate))) or PAPER_RATES
    entrants = [
        Settings(name, seed, rate=share, ratios=ratios, **given)
        for name in names
        for share in ([None] if METHODS[name].default_rate is None else rates)
    ]
    with threads(n_jobs), on_cluster(scheduler):
        dataset = arguments.read_dataset(data, columns | {"as_declared": weka}, log)
        signs = arguments.directions(dataset, increasing, decreasing)
        entrants = [
            e if e.method in PAPER_METHODS else replace(e, directions=signs) for e in entrants
        ]
        result = compare_methods(dataset, entrants, Design(folds, repeats, seed, weka))
    if predictions is not None:
        write_table(result.predictions, predictions)
    if report is not None:
        from lendwood.report.comparison import write_comparison_report

        write_comparison_report(result, report, lang)
    return result


def _methods(given: Names, weka: bool, firm: str | None) -> list[str]:
    chosen = {method_name(name) for names in arguments.as_list(given) for name in names.split(",")}
    if weka and firm is not None:
        raise LendwoodError("--weka cannot take --firm: WEKA's folds know nothing of firms.")
    if weka and not chosen <= set(PAPER_METHODS):
        raise LendwoodError(f"--weka runs only the paper's methods: {', '.join(PAPER_METHODS)}.")
    return [name for name in (PAPER_METHODS if weka else METHODS) if name in chosen or not chosen]
