"""A model's file and its report, which change together."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lendwood.model.credit_model import CreditModel
from lendwood.model.file.container import is_model_file
from lendwood.report.page import report_output
from lendwood.requests.commands import RecalibrateRequest, TrainRequest
from lendwood.requests.declaration import File
from lendwood.runtime.outputs import Output, check_outputs, together


@dataclass(frozen=True)
class ModelFiles:
    model: File | None
    report: File | None
    overwrite: bool

    @classmethod
    def checked(cls, request: TrainRequest | RecalibrateRequest, inputs: list[Any]) -> ModelFiles:
        """A report that stands beside the model is renewed unasked, or it would be of another."""
        model, report = request.output, request.report
        if model is not None and report is None:
            beside = report_beside(model)
            report = beside if beside.is_file() and _as_output(beside).is_ours(beside) else None
        check_outputs([Output(model, is_model_file), _as_output(report)], inputs, request.overwrite)
        return cls(model, report, request.overwrite)

    def write(self, model: CreditModel, write_report: Callable[[File], None]) -> None:
        with together():
            if self.report is not None:
                write_report(self.report)
            if self.model is not None:
                model.save(self.model, overwrite=self.overwrite)


def report_beside(model: File) -> Path:
    return Path(model).parent / f"{Path(model).name.removesuffix('.lendwood')}.html"


def _as_output(report: File | None) -> Output:
    return report_output(report, "training", "recalibration")
