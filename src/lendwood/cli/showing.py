"""For each command, a function of the same name that calls the workflow and prints its result."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import lendwood
from lendwood.cli.commands import COMMANDS
from lendwood.cli.terminal import note, say, say_grids, say_json, working, wrapped
from lendwood.report.formats import whole
from lendwood.report.grids import grid, page_words
from lendwood.requests.commands import AppRequest
from lendwood.wording.messages import (
    LendwoodError,
    LendwoodWarning,
    Message,
    labelled,
    speaking,
    words,
)

ALARM_STATUS = 3  # 1 is an error, and 2 a mistake in the command line


def run(command: str, given: dict[str, Any]) -> int:
    """The exit status."""
    warnings.simplefilter("ignore", LendwoodWarning)  # the terminal prints the findings itself
    return globals()[command](**given) or 0


def app(**given: Any) -> None:
    from lendwood.workbench.server import open_workbench

    open_workbench(AppRequest(**given, log=say), _command_line)


def _command_line(command: str, keywords: Mapping[str, Any]) -> str:
    return COMMANDS[command].line(keywords)


def demo(**given: Any) -> None:
    from lendwood.report.offers import OfferSummary
    from lendwood.tables.read import read_table
    from lendwood.workflows.demo.steps import Step

    t, results = page_words("demo"), {}

    def show(step: Step) -> None:
        topic, keywords = step.topic or step.command, step.inputs | step.options
        say(f"\n{t(f'step.{topic}')}\n$ {_command_line(step.command, keywords)}")
        with working():
            results[topic] = getattr(lendwood, step.command)(**keywords)

    say(t("writing"))
    folder = lendwood.demo(**given, run=show)
    supplier = read_table(folder / "supplier-scored.csv").frame.row(0, named=True)
    say()
    for line in (
        results["train"].verdict,
        results["score"].summary(),
        OfferSummary(results["price"]).headline(),
        t("supplier_result", **supplier | {"pd": float(supplier["pd"])}),
    ):
        say(wrapped(str(line)))
    say("\n" + t("open", path=folder.resolve() / "model.html"))
    say("    " + _command_line("app", {"folder": folder}))


def inspect(json: bool = False, **given: Any) -> None:
    from lendwood.report.inspection import columns_grid

    result = lendwood.inspect(**given, log=None if json else say)
    if json:
        say_json(result.to_json())
    else:
        say_grids(columns_grid(page_words("commands"), result))
        for leak in result.leaks:
            say(f"\n{leak.message}")
    if result.problems:
        raise LendwoodError("terms.text", text="\n".join(result.problems))


def indicators(template: str | None = None, **given: Any) -> None:
    if template is not None:
        if given.keys() & {"statements", "sales", "links", "events", "output"}:
            raise LendwoodError("commands.template_alone")
        lendwood.indicators_template(template)
        say(Message("commands.wrote_template", path=template))
        return
    if given.keys() & {"statements", "sales"} and "output" not in given:
        raise LendwoodError("commands.no_output")
    result, t = lendwood.indicators(**given, log=note), page_words("commands")
    causes = ({"flag": str(cause), "rows": whole(count)} for cause, count in result.counts.items())
    say_grids(grid(t, t("flags_table"), causes))
    for line in result.summary(given["output"]):
        say(line)


def compare(json: bool = False, **given: Any) -> None:
    from lendwood.report.comparison import comparison_grids

    with working():
        result, t = lendwood.compare(**given, log=note), page_words("comparison")
    if json:
        say_json(result.to_json())
    else:
        grids, design = comparison_grids(t, result), result.settings
        kind = "of_weka" if result.weka else "by_firm" if result.by_firm else "by_row"
        say("\n" + t(f"folds_{kind}", folds=design["folds"]))
        if design["repeats"] > 1:
            say(t("repeats", count=design["repeats"]))
        say_grids(grids["table"])
        say(wrapped(t("measures_note")))
        say_grids(grids["random_folds"], grids["weighted"], grids["sweep"])
        _conclude(result)
    _wrote(given, "predictions", "report")


def train(json: bool = False, **given: Any) -> None:
    from lendwood.report.training import training_grids
    from lendwood.workflows.model_files import report_beside

    output = Path(given["output"])
    given.setdefault("report", report_beside(output))
    with working():
        model, t = lendwood.train(**given, log=note), page_words("training")
    result = model.training
    if json:
        say_json({**result.to_json(), "model": str(output), "report": str(given["report"])})
    else:
        grids, chosen = training_grids(t, result, most=5), result.validation.decisions.chosen
        say_grids(grids["ranking"], grids["challenger"], grids["backtest"])
        caught, refused = 1 - chosen.type_ii_error, chosen.type_i_error
        say("\n" + t("commands.cutoff", cutoff=chosen.cutoff, caught=caught, refused=refused))
        say(t("commands.referred", share=result.referred))
        say_grids(*map(grids.get, ("benchmark", "swaps", "importance", "ratios")))
        if result.method == "scorecard":
            say_grids(grids["points"])
            say(wrapped(grids["points"].note))
        _conclude(result)
        say(f"\n{model.describe()}")
    _wrote(given, "output", "report")


def score(**given: Any) -> None:
    with working():
        tally = lendwood.score(**given, log=note)
    say(tally.summary())
    say(Message("commands.wrote", path=given["output"]))


def monitor(json: bool = False, **given: Any) -> int:
    from lendwood.report.monitoring import monitoring_grids

    with working():
        result = lendwood.monitor(**given, log=note)
    if json:
        say_json(result.to_json())
    else:
        with speaking(words(lendwood.load(given["model"]).lang).lang):
            t = page_words("monitoring")
            grids = monitoring_grids(t, result, most=10)
            book = {"pd": result.mean_pd, "refused": result.refused, "flagged": result.flagged_rows}
            say("\n" + t("commands.book", **book))
            say_grids(*map(grids.get, ("stability", "concentration", "migrations", "backtest")))
            say_grids(*map(grids.get, ("ranking", "benchmark", "swaps")))
            _conclude(result)
    _wrote(given, "report")
    return ALARM_STATUS if result.verdict.level == "alarm" else 0


def recalibrate(json: bool = False, **given: Any) -> int:
    from lendwood.report.recalibration import recalibration_grids
    from lendwood.workflows.model_files import report_beside

    given.setdefault("report", report_beside(given["output"]))
    with working():
        model = lendwood.recalibrate(**given, log=note)
    result = model.recalibration
    if json:
        say_json(
            {**result.to_json(), "model": str(given["output"]), "report": str(given["report"])}
        )
    else:
        with speaking(words(model.lang).lang):
            say_grids(*recalibration_grids(page_words("recalibration"), result).values())
            _conclude(result)
            say(f"\n{model.describe()}")
    _wrote(given, "output", "report")
    return ALARM_STATUS if result.verdict.level == "alarm" else 0


def portfolio(json: bool = False, **given: Any) -> None:
    from lendwood.report.portfolio import BookSummary

    with working():
        result = lendwood.portfolio(**given, log=note)
    if json:
        say_json(result.to_json())
    else:
        summary = BookSummary(result)
        exposure = summary.money(summary.exposure)
        say(summary.t("commands.labelled", label=summary.t("exposure"), text=exposure))
        for sentence in (*summary.headline(), *(text for _, text in summary.findings())):
            say(wrapped(sentence))
        grids = summary.grids(cores=12, loans=5)
        say_grids(*map(grids.get, ("losses", "stages", "stress", "cores", "loans", "assumptions")))
        say(wrapped(summary.t("lending.estimates")))
    _wrote(given, "output", "report")


def price(json: bool = False, **given: Any) -> None:
    from lendwood.report.offers import OfferSummary

    with working():
        result = lendwood.price(**given, log=note)
    if json:
        say_json(result.to_json())
    else:
        summary = OfferSummary(result)
        grids = summary.grids(chains=12, offers=5)
        say(wrapped(summary.headline()))
        say_grids(*map(grids.get, ("outcomes", "chains", "prices", "assumptions")))
        say(wrapped(summary.t("lending.estimates")))
    _wrote(given, "output", "report")


def serve(**given: Any) -> None:
    from lendwood.service import server

    server.serve(**given, log=say)


def export(**given: Any) -> None:
    lendwood.export_model(**given)
    output = Path(given["output"])
    say(Message("commands.wrote_bytes", path=output, size=output.stat().st_size))


def _conclude(result: Any) -> None:
    say(f"\n{labelled('verdict', result.verdict)}")
    for found in result.findings:
        say(labelled(found.level, found))


def _wrote(given: dict[str, Any], *outputs: str) -> None:
    for name in filter(given.__contains__, outputs):
        note(Message("commands.wrote", path=given[name]))
