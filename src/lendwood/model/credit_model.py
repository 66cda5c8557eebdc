"""The trained model: from a firm's columns to its PD, grade, decision and reasons."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lendwood.ensemble import packing
from lendwood.ensemble.ensemble import Ensemble
from lendwood.model import scored_rows
from lendwood.model.baseline import Baseline
from lendwood.model.calibration import Calibration
from lendwood.model.file import container
from lendwood.model.grades import GradeScale
from lendwood.model.reasons import NO_REASON, REASON_COLUMNS, Wording, strongest
from lendwood.runtime.arrays import Bools, Floats
from lendwood.runtime.outputs import atomic_path, check_outputs
from lendwood.schema.schema import Schema
from lendwood.tables.read import ReadOptions, Source, Table, read_table
from lendwood.validation.findings import check_language
from lendwood.wording.errors import LendwoodError
from lendwood.wording.plain import plain

APPROVE, REFUSE = "approve", "refuse"
BASE_COLUMN = "base_value"
_REASON_BLOCK_CELLS = 2_000_000  # contributions held at a time


@dataclass(frozen=True)
class Reason:
    column: str
    text: str
    contribution: float


@dataclass(frozen=True)
class Score:
    """One applicant's result. Without reasons, the last three fields are empty."""

    pd: float
    grade: str
    decision: str
    flags: str
    reasons: tuple[Reason, ...] = ()
    contributions: Mapping[str, float] = field(default_factory=dict)  # as `explain` gives them
    base: float | None = None

    def to_json(self) -> dict[str, Any]:
        return dict(plain(self))


@dataclass(frozen=True, eq=False, repr=False)
class CreditModel:
    """A model from `lendwood.train` or `lendwood.load`.

    Attributes
    ----------
    cutoff : float
        A firm is refused if its PD is this or more.
    horizon : int
        The months that the PD looks ahead.
    validation : dict
        The out-of-fold figures, as `lendwood train --json` prints them.
    training : TrainingResult or None
        All that the training report shows. It is not saved, so a loaded model has None.
    """

    schema: Schema
    ensemble: Ensemble
    calibration: Calibration
    grades: GradeScale
    cutoff: float
    horizon: int
    method: str
    lang: str
    baseline: Baseline
    validation: Mapping[str, Any]
    provenance: Mapping[str, Any]
    training: Any = None

    def __repr__(self) -> str:
        return f"<{self.describe()}>"

    def describe(self) -> str:
        """The model's id, and what its PD and decision mean."""
        rate = f"{self.calibration.default_rate:.2%}"
        anchoring = (
            f"anchored to {rate}"
            if self.calibration.anchored
            else f"not anchored (sample rate {rate})"
        )
        return (
            f"Model {self.id} ({self.method}): {self.horizon}-month PD, {anchoring}; "
            f"refuses from a PD of {self.cutoff:.2%}."
        )

    @cached_property
    def id(self) -> str:
        """The start of the model file's checksum."""
        return self._to_bytes()[1]

    def score(
        self,
        data: Source,
        *,
        reasons: bool = True,
        lang: str | None = None,
        skip_bad_rows: bool = False,
        **reading: Any,
    ) -> Any:
        """Score a table in memory. `lendwood.score` streams one file to another.

        Parameters
        ----------
        data : path or data frame
        reasons : bool
            Add `reason_1` to `reason_4`, which take most of the time.
        lang : {"en", "zh"}, optional
            The language of the reasons. By default, the one given in training.
        skip_bad_rows : bool
            Give a row with an unreadable cell a flag and no PD, instead of raising an error.
        **reading
            `sheet`, `encoding`, `decimal` and `dates`, as on the command line.

        Returns
        -------
        data frame
            The input's rows and columns, then `pd`, `grade`, `decision`, the reasons and `flags`.
            It is a pandas frame if `data` is one, and otherwise a polars frame.
        """
        table = read_table(data, ReadOptions(**reading))
        results = self.results(table, reasons, lang, skip_bad_rows)
        scored = scored_rows.beside(table.frame, results)
        if not scored_rows.is_pandas(data):
            return scored
        added = scored_rows.to_pandas(scored, data, results.columns)
        return data.rename(columns=scored_rows.displaced(data.columns)).assign(**added)

    def results(
        self, table: Table, reasons: bool, lang: str | None, skip_bad_rows: bool
    ) -> pl.DataFrame:
        """Only the columns that scoring adds."""
        lang = check_language(lang or self.lang)
        values, flags, bad = self.schema.encode(table, skip_bad_rows)
        pd = self.pd(values)
        results = pl.DataFrame(
            {
                "pd": pd,
                "grade": pl.Series(self.grades.names).gather(self.grades.positions(pd)),
                "decision": decision_names(pd >= self.cutoff),
            }
        )
        if reasons:
            results = results.with_columns(self._reason_columns(values, lang))
        if bad.any():
            results = results.select(pl.when(pl.Series(~bad)).then(pl.all()).name.keep())
        return results.with_columns(flags)

    def score_one(
        self, applicant: Mapping[str, Any], reasons: bool = True, lang: str | None = None
    ) -> Score:
        """Score one firm, given as a mapping of column to value, just as `score` would."""
        values, flags = self.schema.encode_record(applicant)
        pd = self.pd(values)
        grade = self.grades.names[self.grades.positions(pd)[0]]
        result = float(pd[0]), grade, REFUSE if pd[0] >= self.cutoff else APPROVE, flags
        if not reasons:
            return Score(*result)
        parts, base = self.contributions(values)
        columns, names = strongest(parts), self.schema.names
        texts = self._wording(lang or self.lang).sentences(values, columns)
        given = tuple(
            Reason(names[column], text, float(parts[0, column]))
            for column, text in zip(columns[0], texts, strict=True)
            if column != NO_REASON
        )
        return Score(*result, given, dict(zip(names, parts[0].tolist(), strict=True)), base)

    def explain(self, data: Source, **reading: Any) -> Any:
        """Each input column's contribution to each row's risk.

        Returns
        -------
        data frame
            A column for each predictor, and last `base_value`. A row adds up to the log-odds of
            its PD before the floor. It is a pandas frame if `data` is one.
        """
        values = self.schema.encode(read_table(data, ReadOptions(**reading))).values
        parts, base = self.contributions(values)
        base_column = BASE_COLUMN
        while base_column in self.schema.names:
            base_column += "_"
        frame = pl.DataFrame(parts, schema=self.schema.names, orient="row")
        frame = frame.with_columns(pl.lit(base, pl.Float64).alias(base_column))
        is_pandas = scored_rows.is_pandas(data)
        return scored_rows.to_pandas(frame, data, frame.columns) if is_pandas else frame

    def pd(self, values: Floats) -> Floats:
        """The PDs of rows that the schema has encoded."""
        return self.calibration.pd(self.ensemble.log_odds(values))

    def contributions(self, values: Floats) -> tuple[Floats, float]:
        """`explain` for rows that the schema has encoded."""
        parts, base = self.ensemble.contributions(values)
        return parts * self.calibration.slope, float(self.calibration.log_odds(np.array(base)))

    def save(self, path: str | Path) -> None:
        """Write the model file, which appears whole or not at all."""
        check_outputs([path])
        with atomic_path(path) as draft:
            draft.write_bytes(self._to_bytes()[0])

    def _reason_columns(self, values: Floats, lang: str) -> pl.DataFrame:
        blocks, step = [], max(1, _REASON_BLOCK_CELLS // values.shape[1])
        for start in range(0, len(values), step):
            block = values[start : start + step]
            texts = self._wording(lang).sentences(block, strongest(self.contributions(block)[0]))
            ranks = enumerate(REASON_COLUMNS)
            blocks.append(
                {name: texts.slice(rank * len(block), len(block)) for rank, name in ranks}
            )
        return pl.concat(map(pl.DataFrame, blocks))

    def _wording(self, lang: str) -> Wording:
        if lang not in self._wordings:
            self._wordings[lang] = Wording(self.schema.predictors, check_language(lang))
        return self._wordings[lang]

    @cached_property
    def _wordings(self) -> dict[str, Wording]:
        return {}

    def _to_bytes(self) -> tuple[bytes, str]:
        arrays, ensemble = packing.pack(self.ensemble)
        document = {
            "method": self.method,
            "horizon_months": self.horizon,
            "cutoff": self.cutoff,
            "lang": self.lang,
            "calibration": self.calibration,
            "grades": self.grades,
            "schema": self.schema.to_json(),
            "ensemble": ensemble,
            "baseline": self.baseline,
            "validation": self.validation,
            "provenance": self.provenance,
        }
        return container.to_bytes(plain(document), arrays)


def load(path: str | Path) -> CreditModel:
    """Open a model file. It is checked in full, and no code in it is ever run.

    Raises
    ------
    LendwoodError
        If the file is not a model, is damaged, or comes from a newer Lendwood.
    """
    document, arrays, model_id = container.read(Path(path))
    try:
        model = _from_version_1(document, arrays)
    except LendwoodError as error:
        raise LendwoodError(f"Cannot use the model file {path}. {error}") from error
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise container.damaged(Path(path), "a part is missing or out of range") from error
    vars(model)["id"] = model_id  # the file's own, whatever a later version would write
    return model


def _from_version_1(document: Any, arrays: Mapping[str, Any]) -> CreditModel:
    schema = Schema.from_json(document["schema"])
    grades = document["grades"]
    model = CreditModel(
        schema=schema,
        ensemble=packing.unpack(arrays, document["ensemble"], schema.category_counts),
        calibration=Calibration(**document["calibration"]),
        grades=GradeScale(tuple(grades["names"]), tuple(map(float, grades["upper_pds"]))),
        cutoff=float(document["cutoff"]),
        horizon=int(document["horizon_months"]),
        method=str(document["method"]),
        lang=check_language(document["lang"]),
        baseline=Baseline.from_json(document["baseline"]),
        validation=dict(document["validation"]),
        provenance=dict(document["provenance"]),
    )
    if not (0 < model.cutoff < 1 and model.baseline.fits(schema, len(model.grades.names))):
        raise ValueError("the parts do not fit together")
    return model


def decision_names(refused: Bools) -> pl.Series:
    return pl.Series([APPROVE, REFUSE]).gather(refused.astype(np.uint32))


def as_model(model: CreditModel | str | Path) -> CreditModel:
    return model if isinstance(model, CreditModel) else load(model)
