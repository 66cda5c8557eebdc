"""Train a model, validate it, and write its file and report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lendwood.methods.by_name import DEFAULT_METHOD, METHODS, method_name
from lendwood.methods.settings import Settings
from lendwood.model.credit_model import CreditModel
from lendwood.model.grade_input import Grades, read_scale
from lendwood.model.policy import Policy
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import threads
from lendwood.studies.training.training import train_model
from lendwood.tables.read import Source
from lendwood.validation.findings import check_language
from lendwood.workflows import arguments
from lendwood.workflows.arguments import Log, Names


def train(
    data: Source,
    *,
    method: str = DEFAULT_METHOD,
    output: str | Path | None = None,
    report: str | Path | None = None,
    lang: str = "en",
    horizon: int = 12,
    default_rate: float | None = None,
    cutoff: float | None = None,
    cost_ratio: float | None = None,
    grades: Grades = None,
    increasing: Names = None,
    decreasing: Names = None,
    ratios: bool = True,
    rate: float | None = None,
    members: int | None = None,
    rounds: int | None = None,
    seed: int = 1,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    log: Log = None,
    **columns: Any,
) -> CreditModel:
    """Train a PD model, and validate it on firms and periods that it did not see.

    Parameters
    ----------
    data : path or data frame
    method : {"tuned-rs-rab", "scorecard", "dt", "rs", "rab", "rs-rab"}
    output, report : path, optional
        Where to write the model file and the HTML report.
    lang : {"en", "zh"}
        The language of the report, and of the model's reasons.
    horizon : int
        The months that the labels look ahead.
    default_rate : float, optional
        The portfolio's long-run default rate, where the sample's is another.
    cutoff, cost_ratio : float, optional
        Refuse a firm from this PD on; or from the PD at which refusing is cheaper, if a missed
        risky firm costs `cost_ratio` refused good ones. By default, from the default rate on.
    grades : dict of grade to upper PD, or path, optional
    increasing, decreasing : str or list of str, optional
        Columns with which risk may only rise, or only fall.
    ratios : bool
        Whether the default method may derive differences and quotients of columns.
    rate, members, rounds : optional
        The subspace rate, subspaces and boosting rounds of the paper's methods.
    seed : int
    n_jobs : int, optional
        Threads; all cores by default. They do not change the result.
    scheduler : str, optional
        The address of a Dask cluster to run on.
    log : callable, optional
        Called with each line about how the data was read; `print` will do.
    **columns
        `risky`, which is required, `target`, `firm` and the rest of `Roles`, and `sheet` and the
        rest of `ReadOptions`.

    Returns
    -------
    CreditModel
        `validation` has its figures, and `training` all that the report shows.
    """
    check_outputs([output, report], [data, grades])
    check_language(lang)
    method = method_name(method)
    sizes = {"rate": rate, "members": members, "rounds": rounds}
    arguments.check_options_apply([method], increasing=increasing, decreasing=decreasing, **sizes)
    given: dict[str, Any] = {key: size for key, size in sizes.items() if size is not None}
    given.setdefault("rate", METHODS[method].default_rate)
    settings = Settings(method, seed, ratios=ratios, **given)
    policy = Policy(default_rate, cutoff, cost_ratio, read_scale(grades), horizon)
    with threads(n_jobs), on_cluster(scheduler):
        dataset = arguments.read_dataset(data, columns, log)
        signs = arguments.directions(dataset, increasing, decreasing)
        model = train_model(dataset, replace(settings, directions=signs), policy, lang)
    # The report goes first, so that a run that fails or is stopped leaves the earlier model.
    if report is not None and model.training:
        from lendwood.report.training import write_training_report

        write_training_report(model.training, report, lang)
    if output is not None:
        model.save(output)
    return model
