"""The trained model: from a firm's columns to its PD, grade, decision and reasons."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lendwood.model import scored_rows
from lendwood.model.file.versions import read_model, to_bytes
from lendwood.model.parts import ModelParts
from lendwood.model.reasons import NO_REASON, REASON_COLUMNS, ReasonWriter, strongest
from lendwood.requests.commands import ExplainRequest, LoadRequest, ScoreFrameRequest
from lendwood.requests.data import Scoring
from lendwood.requests.functions import method_takes, takes
from lendwood.runtime.arrays import Bools, Floats
from lendwood.runtime.outputs import atomic_path, check_outputs
from lendwood.schema.schema import flag_text
from lendwood.tables.read import read_table
from lendwood.tables.table import Table
from lendwood.wording.messages import Message, speaking, words
from lendwood.wording.plain import plain
from lendwood.wording.words import Words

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
    doubts: Mapping[str, str]  # the flags as codes, by column
    reasons: tuple[Reason, ...] = ()
    contributions: Mapping[str, float] = field(default_factory=dict)  # as `explain` gives them
    base: float | None = None

    def to_json(self) -> dict[str, Any]:
        return dict(plain(self))


@dataclass(frozen=True, eq=False, repr=False)
class CreditModel(ModelParts):
    """A model from `lendwood.train` or `lendwood.load`.

    Attributes
    ----------
    cutoff : float
        A firm is refused if its PD is this or more.
    horizon : int
        The months that the PD looks ahead.
    validation : dict
        The out-of-fold figures, as the command prints them in JSON.
    training : TrainingResult or None
        All that the training report shows. It is not saved, so a loaded model has None.
    """

    training: Any = None

    def __repr__(self) -> str:
        return f"<{self.describe()}>"

    def describe(self) -> str:
        """The model's id, and what its PD and decision mean."""
        line = self.calibration
        id = "model.anchored" if line.anchored else "model.not_anchored"
        about = {"id": self.id, "method": self.method, "months": self.horizon}
        level = Message(id, rate=line.default_rate)
        return str(Message("model.about", **about, level=level, cutoff=self.cutoff))

    @cached_property
    def id(self) -> str:
        """The start of the model file's checksum."""
        return to_bytes(self)[1]

    @method_takes(ScoreFrameRequest)
    def score(self, request: ScoreFrameRequest) -> Any:
        """Score a table in memory. `lendwood.score` streams one file to another.

        Returns
        -------
        data frame
            The input's rows and columns, then `pd`, `grade`, `decision`, the reasons and `flags`.
            It is a pandas frame if `data` is one, and otherwise a polars frame.
        """
        data, table = request.data, _read(request)
        results = self.results(table, request, words(self.lang))
        scored = scored_rows.beside(table.frame, results)
        if not scored_rows.is_pandas(data):
            return scored
        added = scored_rows.to_pandas(scored, data, results.columns)
        return data.rename(columns=scored_rows.displaced(data.columns)).assign(**added)

    def results(self, table: Table, scoring: Scoring, t: Words) -> pl.DataFrame:
        """Only the columns that scoring adds."""
        values, _, bad = encoded = self.schema.encode(table, scoring.skip_bad_rows)
        pd = self.pd(values)
        results = pl.DataFrame(
            {
                "pd": pd,
                "grade": pl.Series(self.grades.names).gather(self.grades.positions(pd)),
                "decision": decision_names(pd >= self.cutoff),
            }
        )
        if scoring.reasons:
            results = results.with_columns(self._reason_columns(values, t))
        if bad.any():
            results = results.select(pl.when(pl.Series(~bad)).then(pl.all()).name.keep())
        return results.with_columns(encoded.flags(t))

    def score_one(
        self, applicant: Mapping[str, Any], reasons: bool = True, lang: str | None = None
    ) -> Score:
        """Score one firm, given as a mapping of column to value, just as `score` would."""
        with speaking(lang):
            t, (values, doubts) = words(self.lang), self.schema.encode_record(applicant)
        pd = self.pd(values)
        grade = self.grades.names[self.grades.positions(pd)[0]]
        decision = REFUSE if pd[0] >= self.cutoff else APPROVE
        result = float(pd[0]), grade, decision, flag_text(t, doubts.items()), doubts
        if not reasons:
            return Score(*result)
        parts, base = self.contributions(values)
        columns, names = strongest(parts), self.schema.names
        texts = self._writer(t).sentences(values, columns)
        given = tuple(
            Reason(names[column], text, float(parts[0, column]))
            for column, text in zip(columns[0], texts, strict=True)
            if column != NO_REASON
        )
        return Score(*result, given, dict(zip(names, parts[0].tolist(), strict=True)), base)

    @method_takes(ExplainRequest)
    def explain(self, request: ExplainRequest) -> Any:
        """Each input column's contribution to each row's risk.

        Returns
        -------
        data frame
            A column for each predictor, and last `base_value`. A row adds up to the log-odds of
            its PD before the floor. It is a pandas frame if `data` is one.
        """
        data, values = request.data, self.schema.encode(_read(request)).values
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
            draft.write_bytes(to_bytes(self)[0])

    def _reason_columns(self, values: Floats, t: Words) -> pl.DataFrame:
        blocks, step = [], max(1, _REASON_BLOCK_CELLS // values.shape[1])
        for start in range(0, len(values), step):
            block = values[start : start + step]
            texts = self._writer(t).sentences(block, strongest(self.contributions(block)[0]))
            ranks = enumerate(REASON_COLUMNS)
            blocks.append(
                {name: texts.slice(rank * len(block), len(block)) for rank, name in ranks}
            )
        return pl.concat(map(pl.DataFrame, blocks))

    def _writer(self, t: Words) -> ReasonWriter:
        if t.lang not in self._writers:
            self._writers[t.lang] = ReasonWriter(self.schema.predictors, t)
        return self._writers[t.lang]

    @cached_property
    def _writers(self) -> dict[str, ReasonWriter]:
        return {}


def _read(request: ScoreFrameRequest | ExplainRequest) -> Table:
    table = read_table(request.data, request)
    request.tell(*table.account())
    return table


@takes(LoadRequest)
def load(request: LoadRequest) -> CreditModel:
    """Open a model file. It is checked in full, and no code in it is ever run.

    Raises
    ------
    LendwoodError
        If the file is not a model, is damaged, or comes from a newer Lendwood.
    """
    parts, model_id = read_model(Path(request.path))
    model = CreditModel(**vars(parts))
    vars(model)["id"] = model_id  # the file's own, whatever a later version would write
    request.tell(model.describe())
    return model


def decision_names(refused: Bools) -> pl.Series:
    return pl.Series([APPROVE, REFUSE]).gather(refused.astype(np.uint32))


def as_model(model: CreditModel | str | Path) -> CreditModel:
    return model if isinstance(model, CreditModel) else load(model)
