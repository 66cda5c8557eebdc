"""The commands that the workbench runs: what each form asks first, and its files' names."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from lendwood.requests import commands
from lendwood.requests.declaration import Declared
from lendwood.wording.messages import LendwoodError, Option, words
from lendwood.workbench.folder import KINDS, free_name, inside
from lendwood.workbench.forms import INPUTS, Typed, as_typed, keywords_of, offered
from lendwood.workbench.history import StepRecord, checksum_now
from lendwood.workbench.jobs import Jobs
from lendwood.workflows.model_files import report_beside


@dataclass(frozen=True)
class Task:
    request: Any
    # The fields that most users need. The first of them that is a file names the outputs.
    first: str
    outputs: dict[str, str]  # the usual name of each

    @property
    def entries(self) -> list[Declared]:
        """A model's report is not asked for, since its place is beside the model."""
        entries = offered(self.request)
        return [e for e in entries if e.name != "report" or e.name in self.outputs]

    def usual_names(self, typed: Typed, is_taken: Callable[[str], bool]) -> dict[str, str]:
        given = (typed[name][0] for name in self.first.split() if name in INPUTS and name in typed)
        stem = PurePosixPath(next(given, "lendwood").removesuffix(".gz")).stem
        stem = stem.removesuffix("-scored")[:50]
        return {
            option: free_name(name.format(stem), lambda n: any(map(is_taken, _with_report(n))))
            for option, name in self.outputs.items()
        }

    def again(self, step: StepRecord, is_taken: Callable[[str], bool]) -> Typed:
        """A step's form, without the names that it was given unasked or that are now taken."""
        typed = as_typed(step.keywords)
        for option, usual in self.usual_names(typed, is_taken).items():
            name = typed[option][0]
            if "overwrite" not in typed and (name == usual or is_taken(name)):
                del typed[option]
        return typed

    def step(self, id: str, typed: Typed, jobs: Jobs) -> StepRecord:
        """What the form asks for, checked as far as can be without reading its files."""
        keywords, outputs = keywords_of(self.entries, typed), []
        for option, usual in self.usual_names(typed, jobs.is_taken).items():
            keywords[option] = _of_its_kind(keywords.get(option, usual), usual)
            for name in _with_report(keywords[option]):
                _check_free(name, option, jobs, "overwrite" in keywords)
                outputs.append(name)
        if len(outputs) > len(self.outputs):
            keywords["report"] = outputs[-1]
        keywords["lang"] = words().lang
        self.request(**self.request.completed(keywords))
        inputs = {name: checksum_now(name) for key in INPUTS for name in typed.get(key, [])}
        return StepRecord(id, self.request.command, keywords, dict.fromkeys(outputs, ""), inputs)


def _with_report(name: str) -> list[str]:
    return [name, report_beside(name).as_posix()] if name.endswith(".lendwood") else [name]


def _of_its_kind(name: str, usual: str) -> str:
    """The folder's files are known by their extensions, which users need not type."""
    given, wanted = PurePosixPath(name).suffix, PurePosixPath(usual).suffix
    return name if KINDS.get(given) == KINDS.get(wanted) else name + wanted


def _check_free(name: str, option: str, jobs: Jobs, may_replace: bool) -> None:
    try:
        inside(name)
    except LendwoodError as error:
        raise LendwoodError(
            "workbench.in_field", option=Option(option), text=error.message
        ) from None
    if jobs.is_busy(name):
        raise LendwoodError("workbench.being_written", name=name, option=Option(option))
    if jobs.is_taken(name) and not may_replace:
        raise LendwoodError("workbench.name_taken", name=name, option=Option(option))


TASKS = {
    task.request.command: task
    for task in (
        Task(commands.DemoRequest, "", {"folder": "demo"}),
        Task(
            commands.IndicatorsRequest,
            "statements sales purchases links events outcomes",
            {"output": "{}-indicators.csv"},
        ),
        Task(commands.CompareRequest, "data method folds weka", {"report": "{}-comparison.html"}),
        Task(
            commands.TrainRequest,
            "data method default_rate cutoff horizon",
            {"output": "{}.lendwood"},
        ),
        Task(
            commands.RecalibrateRequest,
            "model data default_rate cutoff",
            {"output": "{}-recalibrated.lendwood"},
        ),
        Task(commands.ScoreRequest, "data model skip_bad_rows", {"output": "{}-scored.csv"}),
        Task(commands.MonitorRequest, "data model", {"report": "{}-monitoring.html"}),
        Task(
            commands.PriceRequest,
            "scored mapping funding_cost operating_cost hurdle max_rate lgd budget core_cap "
            "sme_sales",
            {"output": "{}-offers.csv", "report": "{}-offers.html"},
        ),
        Task(
            commands.PortfolioRequest,
            "scored mapping lgd term_days sme_sales approved_only",
            {"output": "{}-loans.csv", "report": "{}-portfolio.html"},
        ),
        Task(commands.ExportRequest, "model dialect table", {"output": "{}.sql"}),
    )
}
