"""One request for each command: its inputs, its own options, and the groups that it takes in."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, MISSING, dataclass
from pathlib import Path
from typing import Any

from lendwood.requests.data import (
    BadRows,
    Benchmarking,
    KeyColumns,
    OwnHeaders,
    ReadOptions,
    Roles,
    Scoring,
    Values,
)
from lendwood.requests.declaration import File, Names, Source, listed, option
from lendwood.requests.lending import Assumptions, Pricing, WithPolicy
from lendwood.requests.modelling import (
    IN_SUBSPACES,
    METHODS,
    PAPER_METHODS,
    Appetite,
    Choices,
    Fitting,
    OneMethod,
)
from lendwood.requests.running import Cluster, Cores, Request, Writing
from lendwood.requests.supply_chain import Calendar, Labelling
from lendwood.wording.messages import LendwoodError

Model = Any  # a CreditModel, or the path of its file


@dataclass(frozen=True)
class DemoRequest(Request):
    command = "demo"
    folder: File = "lendwood-demo"
    run: Callable[[Any], object] | None = None


@dataclass(frozen=True)
class AppRequest(Request):
    command = "app"
    folder: File = "lendwood-work"
    _: KW_ONLY
    port: int | None = option(value="N", least=0, most=65535)
    browser: bool = option(True)


@dataclass(frozen=True)
class InspectRequest(Roles, ReadOptions, Request):
    command = "inspect"
    data: Source


@dataclass(frozen=True)
class IndicatorsRequest(Labelling, Calendar, OwnHeaders, ReadOptions, Writing, Request):
    command = "indicators"
    statements: Source | Iterable[Source] = None
    _: KW_ONLY
    sales: Source | Iterable[Source] = option(value="FILE")
    purchases: Source | Iterable[Source] = option(value="FILE")
    as_of: Values = option(value="DATE")
    links: Source = option(value="FILE")
    events: Source = option(value="FILE")
    outcomes: Source = option(value="FILE")
    paper: bool = option(False)
    output: File | None = option(value="OUT")
    firm_id: str | None = option(value="ID")

    def check(self) -> None:
        super().check()
        if self.events is not None and self.outcomes is not None:
            raise LendwoodError("options.two_labels")
        if self.paper and self.sales is not None:
            raise LendwoodError("options.paper_with_sales")


@dataclass(frozen=True)
class TemplateRequest(Request):
    command = "template"
    path: File


@dataclass(frozen=True)
class CompareRequest(Roles, Fitting, ReadOptions, Writing, Cluster, Request):
    command = "compare"
    data: Source
    _: KW_ONLY
    method: Names = option(among=METHODS)
    rate: float | Iterable[float] = option(
        (0.5, 0.6, 0.7, 0.8, 0.9), "R", above=0, most=1, methods=IN_SUBSPACES
    )
    folds: int = option(10, "N", least=2)
    repeats: int = option(1, "N", least=1, most=100)
    weka: bool = option(False)
    predictions: File | None = option(value="FILE")
    report: File | None = option(value="PATH")

    @property
    def methods(self) -> list[str]:
        chosen = listed(self.method) or (PAPER_METHODS if self.weka else METHODS)
        return [name for name in METHODS if name in chosen]

    def check(self) -> None:
        super().check()
        if self.weka and self.firm is not None:
            raise LendwoodError("options.weka_with_firm")
        if self.weka and not set(self.methods) <= set(PAPER_METHODS):
            raise LendwoodError("options.weka_methods", methods=PAPER_METHODS)
        self.check_heeded(self.methods)


@dataclass(frozen=True)
class TrainRequest(Benchmarking, Roles, Choices, OneMethod, ReadOptions, Writing, Cluster, Request):
    command = "train"
    data: Source
    _: KW_ONLY
    output: File | None = option(value="MODEL")
    report: File | None = option(value="PATH")

    def check(self) -> None:
        super().check()
        self.check_heeded([self.method])


@dataclass(frozen=True)
class LoadRequest(Request):
    command = "load"
    path: File


@dataclass(frozen=True)
class SaveRequest(Writing, Request):
    command = "save"
    path: File


@dataclass(frozen=True)
class ExplainRequest(ReadOptions, Request):
    command = "explain"
    data: Source


@dataclass(frozen=True)
class ScoreFrameRequest(Scoring, ReadOptions, Request):
    command = "score"
    data: Source


@dataclass(frozen=True)
class ScoreRequest(Scoring, ReadOptions, Writing, Cluster, Request):
    command = "score"
    model: Model
    data: Source
    output: File = option(MISSING, "OUT")


@dataclass(frozen=True)
class MonitorRequest(Benchmarking, KeyColumns, BadRows, ReadOptions, Writing, Request):
    command = "monitor"
    model: Model
    data: Source
    _: KW_ONLY
    exposure: str | None = option(value="COL")
    correlation: float = option(0.0, "RHO", least=0, below=1)
    report: File | None = option(value="PATH")


@dataclass(frozen=True)
class RecalibrateRequest(KeyColumns, Appetite, BadRows, ReadOptions, Writing, Request):
    command = "recalibrate"
    model: Model
    data: Source = None
    _: KW_ONLY
    output: File | None = option(value="MODEL")
    report: File | None = option(value="PATH")

    def check(self) -> None:
        super().check()
        changes = self.data, self.default_rate, self.cutoff, self.cost_ratio, self.grades
        if all(change is None for change in changes):
            raise LendwoodError("options.nothing_to_change")


@dataclass(frozen=True)
class PortfolioRequest(WithPolicy, Assumptions, OwnHeaders, ReadOptions, Writing, Cores, Request):
    command = "portfolio"
    scored: Source
    _: KW_ONLY
    approved_only: bool = option(False)
    output: File | None = option(value="OUT")
    report: File | None = option(value="PATH")


@dataclass(frozen=True)
class PriceRequest(WithPolicy, Pricing, OwnHeaders, ReadOptions, Writing, Cores, Request):
    command = "price"
    scored: Source
    _: KW_ONLY
    book: Source = option(value="FILE")
    output: File | None = option(value="OFFERS")
    report: File | None = option(value="PATH")


@dataclass(frozen=True)
class ServeRequest(Request):
    command = "serve"
    model: Model
    _: KW_ONLY
    host: str = option("127.0.0.1", "ADDRESS")
    port: int = option(8000, "N", least=0, most=65535)
    token: str | None = option(value="TOKEN")
    allow_host: Names = option(value="NAME")
    max_body: int = option(20, "MB", least=1)


@dataclass(frozen=True)
class ExportRequest(Writing, Request):
    command = "export"
    model: Model
    output: File = option(MISSING, "FILE")
    format: str | None = option(among=("sql", "onnx"))
    dialect: str = option("sqlite", among=("sqlite", "duckdb", "postgres", "mysql"))
    table: str = option("applicants", "NAME")
    keep: Names = option(value="COL")

    @property
    def is_sql(self) -> bool:
        return self._format == "sql"

    @property
    def _format(self) -> str:
        return self.format or Path(self.output).suffix.lower().removeprefix(".")

    def check(self) -> None:
        if self._format not in ("sql", "onnx"):
            raise LendwoodError("options.no_format")
        for_sql = self.dialect, self.table, self.keep
        if not self.is_sql and for_sql != (ExportRequest.dialect, ExportRequest.table, None):
            raise LendwoodError("options.only_sql")
