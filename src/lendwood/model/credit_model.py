"""The trained model: from a firm's columns to its PD, grade, decision and reasons."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lendwood.model import scored_rows
from lendwood.model.file.container import is_model_file
from lendwood.model.file.versions import read_model, to_bytes
from lendwood.model.parts import ModelParts
from lendwood.model.reasons import NO_REASON, ReasonWriter, strongest
from lendwood.model.referral import Referee
from lendwood.requests.commands import ExplainRequest, LoadRequest, SaveRequest, ScoreFrameRequest
from lendwood.requests.data import Scoring
from lendwood.requests.functions import method_takes, takes
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.outputs import Output, atomic_path, check_outputs
from lendwood.schema.doubts import Encoded
from lendwood.schema.results import DECISIONS, HORIZON, REASON_COLUMNS, REFER, displaced
from lendwood.tables.read import read_table
from lendwood.tables.table import Table
from lendwood.validation.skill import skill
from lendwood.wording.display import Displayed
from lendwood.wording.findings import Finding
from lendwood.wording.messages import Message, speaking, words
from lendwood.wording.plain import plain
from lendwood.wording.words import Words

BASE_COLUMN = "base_value"
_REFERRED = DECISIONS.index(REFER)
_REASON_BLOCK_CELLS = 2_000_000  # contributions held at a time


@dataclass(frozen=True)
class Reason:
    column: str
    text: str
    contribution: float


@dataclass(frozen=True)
class Score:
    """One applicant's result. Without reasons, the last three fields are empty."""

    pd: float | None  # None, like the grade, for a firm that gives no figures
    grade: str | None
    decision: str
    flags: str
    doubts: Mapping[str, str]  # the flags as codes, by column
    decisive: tuple[str, ...] = ()  # the columns that a referral hangs on
    reasons: tuple[Reason, ...] = ()
    contributions: Mapping[str, float] = field(default_factory=dict)  # as `explain` gives them
    base: float | None = None

    def to_json(self) -> dict[str, Any]:
        return dict(plain(self))


@dataclass(frozen=True, eq=False, repr=False)
class CreditModel(ModelParts, Displayed):
    """A model from `lendwood.train`, `lendwood.recalibrate` or `lendwood.load`.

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
    recalibration : Recalibration or None
        Likewise, all that the report of `recalibrate` shows.
    """

    training: Any = None
    recalibration: Any = None

    def __repr__(self) -> str:
        return f"<{Message('model.with_verdict', about=self.describe(), verdict=self.verdict)}>"

    @property
    def verdict(self) -> Finding:
        """On the ranking, as training found it."""
        figures = self.validation
        return skill(figures["auc"], figures["auc_interval"], bool(figures.get("doubtful")))

    @property
    def predictions(self) -> pl.DataFrame | None:
        """Each training row's PD, grade and decision, out of fold. They are not saved."""
        return None if self.training is None else pl.DataFrame(self.training.predictions)

    @property
    def parent(self) -> str | None:
        """The id of the model that this one was recalibrated from."""
        return self.provenance.get("parent")

    def describe(self) -> str:
        """The model's id, and what its PD and decision mean."""
        line = self.calibration
        id = "model.anchored" if line.anchored else "model.not_anchored"
        about = {"id": self.id, "method": self.method, "months": self.horizon}
        level = Message(id, rate=line.default_rate)
        text = Message("model.about", **about, level=level, cutoff=self.cutoff)
        return str(
            Message("model.with_parent", about=text, id=self.parent) if self.parent else text
        )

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
            The input's rows and columns, then `pd`, `grade`, `decision`, the reasons, `flags`
            and `horizon_months`.
            It is a pandas frame if `data` is one, and otherwise a polars frame.
        """
        data, table = request.data, _read(request)
        results = self.results(table, request, words(self.lang))
        scored = scored_rows.beside(table, results)
        if not scored_rows.is_pandas(data):
            return scored
        added = scored_rows.to_pandas(scored, data, results.columns)
        return data.rename(columns=displaced(data.columns)).assign(**added)

    def results(self, table: Table, scoring: Scoring, t: Words) -> pl.DataFrame:
        """Only the columns that scoring adds."""
        encoded = self.schema.encode(table, scoring.skip_bad_rows)
        pd, decisions, decisive = self.decide(encoded)
        grades = pl.Series(self.grades.names).gather(self.grades.positions(pd))
        results = pl.DataFrame({"pd": pd, "grade": grades, "decision": decision_names(decisions)})
        if scoring.reasons:
            results = results.with_columns(self._reason_columns(encoded.values, t))
        if encoded.unscored.any():
            is_scored = pl.Series(~encoded.unscored)
            results = results.with_columns(
                pl.when(is_scored).then(pl.exclude("decision")).name.keep()
            )
        return results.with_columns(
            encoded.flags(t, decisive), pl.lit(self.horizon, pl.Int64).alias(HORIZON)
        )

    def decide(self, encoded: Encoded) -> tuple[Floats, Ints, Bools | None]:
        """Each row's PD, its decision's place in `DECISIONS`, and any cells that it hangs on."""
        scores = self.ensemble.log_odds(encoded.values)
        pd = self.calibration.pd(scores)
        decisions = (pd >= self.cutoff).astype(np.uint32)
        if not encoded.doubts:
            return pd, decisions, None
        rows = np.flatnonzero((decisions == 0) & (encoded.doubt_counts > 0) & ~encoded.unscored)
        log_odds = self.calibration.log_odds(scores[rows])
        overturning = self._referee.decisive(encoded.values[rows], encoded.doubtful[rows], log_odds)
        overturning |= encoded.doubtful[rows] & encoded.in_other_units[rows, None]
        decisive = np.zeros_like(encoded.doubtful)
        decisive[rows] = overturning
        decisions[rows[overturning.any(axis=1)]] = decisions[encoded.unscored] = _REFERRED
        return pd, decisions, decisive

    def score_one(
        self, applicant: Mapping[str, Any], reasons: bool = True, lang: str | None = None
    ) -> Score:
        """Score one firm, given as a mapping of column to value, just as `score` would."""
        with speaking(lang):
            t, encoded = words(self.lang), self.schema.encode_record(applicant)
        values, names = encoded.values, encoded.names
        pd, decisions, decisive = self.decide(encoded)
        grade = self.grades.names[self.grades.positions(pd)[0]]
        score = Score(float(pd[0]), grade, DECISIONS[decisions[0]], "", {})
        if decisive is not None:
            score = replace(
                score,
                flags=encoded.flags(t, decisive).item(),
                doubts={names[column]: doubt for column, doubt in encoded.doubts},
                decisive=tuple(compress(names, decisive[0])),
            )
            if encoded.unscored[0]:
                return replace(score, pd=None, grade=None)
        if not reasons:
            return score
        parts, base = self.contributions(values)
        cells, claims = self._candidates(values, parts)
        columns, writer = strongest(claims), self._writer(t)
        texts = writer.sentences(cells, columns)
        given = tuple(
            Reason(writer.names[column], text, float(claims[0, column]))
            for column, text in zip(columns[0], texts, strict=True)
            if column != NO_REASON
        )
        contributions = dict(zip(names, parts[0].tolist(), strict=True))
        return replace(score, reasons=given, contributions=contributions, base=base)

    @method_takes(ExplainRequest)
    def explain(self, request: ExplainRequest) -> Any:
        """Each input column's contribution to each row's risk.

        Returns
        -------
        data frame
            A column for each predictor, and last `base_value`. A row adds up to the log-odds of
            its PD before the floor. It is a pandas frame if `data` is one.
        """
        data, encoded = request.data, self.schema.encode(_read(request))
        parts, base = self.contributions(encoded.values)
        parts[encoded.unscored] = np.nan
        base_column = BASE_COLUMN
        while base_column in self.schema.names:
            base_column += "_"
        frame = pl.DataFrame(parts, schema=self.schema.names, orient="row").fill_nan(None)
        frame = frame.with_columns(pl.lit(base, pl.Float64).alias(base_column))
        is_pandas = scored_rows.is_pandas(data)
        return scored_rows.to_pandas(frame, data, frame.columns) if is_pandas else frame

    def contributions(self, values: Floats) -> tuple[Floats, float]:
        """`explain` for rows that the schema has encoded."""
        parts, base = self.ensemble.contributions(values)
        return parts * self.calibration.slope, float(self.calibration.log_odds(np.array(base)))

    @method_takes(SaveRequest)
    def save(self, request: SaveRequest) -> None:
        """Write the model file, which appears whole or not at all."""
        check_outputs([Output(request.path, is_model_file)], overwrite=request.overwrite)
        with atomic_path(request.path) as draft:
            draft.write_bytes(to_bytes(self)[0])

    def _reason_columns(self, values: Floats, t: Words) -> pl.DataFrame:
        blocks, step = [], max(1, _REASON_BLOCK_CELLS // values.shape[1])
        for start in range(0, len(values), step):
            block = values[start : start + step]
            cells, claims = self._candidates(block)
            texts = self._writer(t).sentences(cells, strongest(claims))
            ranks = enumerate(REASON_COLUMNS)
            blocks.append(
                {name: texts.slice(rank * len(block), len(block)) for rank, name in ranks}
            )
        return pl.concat(map(pl.DataFrame, blocks))

    def _candidates(self, values: Floats, parts: Floats | None = None) -> tuple[Floats, Floats]:
        """The values and contributions of all that can be a reason.

        A derived ratio stands for itself: its halves would blame a firm for its high revenue.
        """
        if not (ratios := self.ensemble.features.ratios):
            return values, self.contributions(values)[0] if parts is None else parts
        cells = np.column_stack([values, *(ratio.of(values) for ratio in ratios)])
        return cells, self.ensemble.feature_contributions(values) * self.calibration.slope

    def _writer(self, t: Words) -> ReasonWriter:
        if t.lang not in self._writers:
            ratios = self.ensemble.features.ratios
            self._writers[t.lang] = ReasonWriter(self.schema.predictors, ratios, t)
        return self._writers[t.lang]

    @cached_property
    def _referee(self) -> Referee:
        return Referee(self)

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


def decision_names(decisions: Ints | Bools) -> pl.Series:
    """From places in `DECISIONS`, or from whether each row is refused."""
    return pl.Series(DECISIONS).gather(decisions.astype(np.uint32))


def as_model(model: CreditModel | str | Path) -> CreditModel:
    return model if isinstance(model, CreditModel) else load(model)
