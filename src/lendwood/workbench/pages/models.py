"""The models side by side, and one model with its report."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response

from lendwood.model.credit_model import CreditModel
from lendwood.report.formats import fixed, percent, whole
from lendwood.report.grids import page_words, span
from lendwood.runtime.outputs import is_marked
from lendwood.wording.messages import LendwoodError
from lendwood.workbench.folder import existing, model_in, stored
from lendwood.workbench.layout import page
from lendwood.workflows.model_files import report_beside

routes = APIRouter()


@routes.get("/models")
def models(request: Request) -> Response:
    opened, damaged = {}, []
    for file in stored(["model"]):
        try:
            opened[file.name] = model_in(file.name)
        except LendwoodError as error:
            damaged.append(str(error))
    picked = {name: opened[name] for name in request.query_params.getlist("pick") if name in opened}
    columns = [set(model.schema.names) for model in picked.values()] or [set()]
    return page(
        request,
        "models",
        models=opened,
        facts={name: _facts(model) for name, model in opened.items()},
        damaged=damaged,
        picked=picked,
        shared_columns=set.intersection(*columns),
    )


@routes.get("/model")
def model(request: Request, name: str = "") -> Response:
    opened = model_in(name)
    facts, report = _facts(opened), _report_of(opened, name)
    return page(request, "model", name=name, model=opened, facts=facts, report=report)


def _report_of(model: CreditModel, name: str) -> str | None:
    """The one beside it, unless that is of another model."""
    report = report_beside(name).as_posix()
    is_there = Path(report).is_file() and is_marked(existing(report), model.id.encode(), within=-1)
    return report if is_there else None


def _facts(model: CreditModel) -> dict[str, Any]:
    """By the id of each one's label."""
    t, figures, line = page_words("workbench"), model.validation, model.calibration
    rows, risky = whole(figures["rows"]), whole(figures["risky_rows"])
    return {
        "method": t.term("method", model.method),
        "auc": fixed(figures["auc"]),
        "interval": span(t, figures["auc_interval"]),
        "sample": t("rows_and_risky", rows=rows, risky=risky),
        "cutoff": percent(model.cutoff, 2),
        "ks": fixed(figures["ks"]),
        "brier": fixed(figures["brier"], 4),
        "validation": t(
            "folds_by_firm" if figures["by_firm"] else "folds_by_row", folds=figures["folds"]
        ),
        "target": model.schema.target,
        "risky_labels": ", ".join(model.schema.risky_labels),
        "predictors": whole(len(model.schema.names)),
        "horizon": t("months", count=model.horizon),
        "pd_level": t(
            "anchored" if line.anchored else "not_anchored", rate=percent(line.default_rate, 2)
        ),
        "model_id": model.id,
        "parent": model.parent or "",
    }
