"""What validation finds, as data for the terminal, JSON and the reports. Rates are fractions.

A row counts as many times as its weight.
"""

from dataclasses import dataclass

from lendwood.runtime.arrays import Floats
from lendwood.validation.confusion import Counts


@dataclass(frozen=True)
class Performance:
    """How well scores rank and predict the outcomes of rows that their model did not see."""

    rows: float
    risky_rows: float
    auc: float
    auc_interval: tuple[float, float]  # 95%, from resampling firms
    gini: float  # 2 AUC − 1, the accuracy ratio of the CAP curve
    ks: float
    log_loss: float
    brier: float
    mean_pd: float
    risky_rate: float


@dataclass(frozen=True, eq=False)
class Curves:
    """Shares refused as the cut-off falls, each from 0 to 1, at some 200 points.

    ROC is `risky` against `non_risky`, CAP is `risky` against `everyone`, and KS is the widest
    gap between `risky` and `non_risky`.
    """

    everyone: Floats
    risky: Floats
    non_risky: Floats


@dataclass(frozen=True)
class CalibrationBin:
    rows: float
    mean_pd: float
    risky_rate: float
    risky_rate_interval: tuple[float, float]  # 95%, Jeffreys


@dataclass(frozen=True)
class GradeRow:
    """A grade's back-test. All after `share` is None where the grade is empty."""

    grade: str
    upper_pd: float
    rows: float
    share: float
    risky_rows: float | None = None
    mean_pd: float | None = None  # as scored
    expected_rate: float | None = None  # what is tested: `mean_pd`, with any anchoring undone
    risky_rate: float | None = None
    jeffreys_p: float | None = None  # small when the PD is too low
    critical_count: float | None = None  # binomial test: this many risky rows reject the PD at 1%


@dataclass(frozen=True)
class Backtest:
    grades: tuple[GradeRow, ...]
    jeffreys_p: float  # all grades together
    hosmer_lemeshow: float
    hosmer_lemeshow_p: float


@dataclass(frozen=True)
class Concentration:
    """The ECB's measure of crowding into few grades: the index is 0 if even, 1 if all in one."""

    coefficient_of_variation: float
    index: float


@dataclass(frozen=True)
class CutoffRow:
    """What a cut-off does. `refused` and `cost` are at the portfolio's default rate."""

    cutoff: float
    refused: float
    type_i_error: float  # non-risky firms refused
    type_ii_error: float  # risky firms passed
    cost: float  # for each applicant; refusing one non-risky firm costs 1


@dataclass(frozen=True)
class Decisions:
    """The model's own cut-off, and the same figures over a range of others."""

    cost_ratio: float  # a missed risky firm costs this many refused non-risky ones
    counts: Counts
    chosen: CutoffRow
    by_cutoff: tuple[CutoffRow, ...]


@dataclass(frozen=True)
class PeriodRow:
    period: str
    rows: float
    mean_pd: float
    risky_rows: float | None = None  # None before outcomes arrive
    risky_rate: float | None = None
    auc: float | None = None  # None also where a period has one class only


@dataclass(frozen=True)
class OutOfTime:
    """A model trained on earlier periods and tested on the latest. Firms may recur."""

    period: str  # or a stretch, such as 2023Q1–2023Q4
    training_rows: float
    dropped_rows: float  # earlier rows whose horizon reaches into the test period
    performance: Performance


@dataclass(frozen=True)
class Lead:
    """One method's AUC less another's, on the same rows."""

    method: str
    over: str
    difference: float
    interval: tuple[float, float]  # 95%, paired, from resampling firms
    within_noise: bool


@dataclass(frozen=True)
class Stability:
    """The population stability index of the score or of one column."""

    name: str
    psi: float
    noise: float  # what an unchanged population of this size stays under 99 times in 100
    status: str  # "stable", "shifted" (over 0.10 and the noise) or "alarm" (0.25, `alarm_noise`)
    bins: tuple[str, ...]  # ranges or categories, and `stability.OTHER` and `stability.MISSING`
    expected: tuple[float, ...]  # each bin's share in training
    actual: tuple[float, ...]
    alarm_noise: float  # the same, with the 1% shared among all the columns
    values: tuple[float, float]  # how many independent ones there were in training, and are now
    without: str | None = None  # a bin that holds most rows, if the PSI is that of the others


@dataclass(frozen=True)
class Migration:
    """How the firms seen in both of two periods moved between grades."""

    from_period: str
    to_period: str
    firms: int
    counts: tuple[tuple[int, ...], ...]  # [grade then][grade now], best grade first
    downgraded: float
    upgraded: float
    downgrade_bandwidth: float  # the ECB's weighted bandwidth above the diagonal
    upgrade_bandwidth: float


@dataclass(frozen=True)
class AucTest:
    """The ECB's test of today's AUC against development's, both on grades."""

    development: float
    now: float
    standard_error: float
    p: float  # small when the AUC has fallen


@dataclass(frozen=True)
class EvidenceBin:
    bin: str
    rows: float
    share: float
    risky_rows: float
    risky_rate: float
    woe: float  # ln(share of the non-risky rows / share of the risky), so higher is safer


@dataclass(frozen=True)
class Evidence:
    """A column by itself, on all the training rows."""

    column: str
    information_value: float
    noise: float  # what a column that tells nothing stays under 99 times in 100
    bins: tuple[EvidenceBin, ...]


@dataclass(frozen=True)
class Swap:
    """The rows that get one pair of decisions. Outcomes count where they are known."""

    decision: str
    benchmark_decision: str
    rows: float
    risky_rows: float | None
    risky_rate: float | None


@dataclass(frozen=True)
class Benchmark:
    """The model against the lender's present rating or score, on the rows that have one."""

    column: str
    rows: float
    higher_is_riskier: bool
    refused_from: str  # the value that refuses about as many rows as the model does
    swaps: tuple[Swap, ...]
    auc: float | None  # the model's; None, like the next two, without both outcomes
    benchmark_auc: float | None
    lead: Lead | None
