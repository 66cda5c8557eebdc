"""The one description of a result table. cli/terminal.py and templates/parts.html draw it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from lendwood.report.formats import fixed, number, p_value, percent, whole
from lendwood.wording.messages import words
from lendwood.wording.words import Words


@dataclass(frozen=True)
class Mark:
    """A cell that a page draws as a badge of that `level`, or else as a bar of that `length`."""

    text: str
    level: str = ""
    length: float = 0.0  # from 0 to 1

    def __str__(self) -> str:
        return self.text


Cell = str | Mark | list[tuple[str, str]]  # a list holds labelled figures


@dataclass(frozen=True)
class Grid:
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    text_columns: int  # how many are set left
    note: str  # how to read it; a terminal leaves this out
    remark: str  # what was cut from it
    row_styles: Mapping[int, str]  # "total" or "chosen"
    main_columns: list[int]  # those that a terminal has room for

    def __bool__(self) -> bool:
        return bool(self.rows)


_FINE_PERCENT, _FINE = partial(percent, decimals=2), partial(fixed, decimals=4)
# How each figure is written, in whichever table. Its name is also the id of its heading.
_FORMATS: dict[str, Callable[..., str]] = {
    name: style
    for style, names in (
        (str, "grade period from_period to_period"),
        (whole, "rows risky_rows critical_count firms"),
        (number, "rate risky_caught risky_missed non_risky_passed non_risky_refused"),
        (percent, "share refused type_i_error type_ii_error f_measure fp_rate downgraded upgraded"),
        (_FINE_PERCENT, "upper_pd mean_pd expected_rate risky_rate cutoff accuracy"),
        (fixed, "auc gini ks psi noise alarm_noise cost difference coefficient_of_variation index"),
        (fixed, "downgrade_bandwidth upgrade_bandwidth development now benchmark_auc woe"),
        (_FINE, "log_loss brier standard_error"),
        (p_value, "jeffreys_p p"),
    )
    for name in names.split()
}


def figures(t: Words, result: object, names: str) -> dict[str, Cell]:
    """Those fields of a result, as cells of a row."""
    values = {name: getattr(result, name) for name in names.split()}
    return {
        name: span(t, value) if name.endswith("interval") else _FORMATS[name](value)
        for name, value in values.items()
    }


def page_words(page: str) -> Words:
    """The words in force, with the short ids of one page and those that all reports share."""
    return replace(words(), topics=(page, "report"))


def grid(
    t: Words,
    caption: str,
    rows: Iterable[Mapping[str, Cell]],
    text_columns: int = 1,
    *,
    note: str = "",
    out_of: int = 0,
    styles: Mapping[int, str] | None = None,
    detail: Collection[str] = (),
) -> Grid:
    """Each row maps the id of a heading to its cell."""
    records = list(rows)
    keys = list(records[0]) if records else []
    return Grid(
        caption,
        [key and t(key) for key in keys],
        [list(record.values()) for record in records],
        text_columns,
        note,
        t("shown", shown=len(records), count=out_of) if len(records) < out_of else "",
        styles or {},
        [place for place, key in enumerate(keys) if key not in detail],
    )


def span(t: Words, ends: Sequence[float]) -> str:
    return t("from_to", low=fixed(ends[0]), high=fixed(ends[1]))
