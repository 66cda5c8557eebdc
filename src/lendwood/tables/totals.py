"""Rows of totals. A name only raises the question, since a firm may be called Total."""

from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Bools, Floats
from lendwood.tables.layout import MISFIT, ROW
from lendwood.tables.numerals import are_numerals, parse_plain, parse_written

_SUM = r"(?i)total|\bsum\b|[合总小]\s*计|汇总|总[和额]"
_STATISTIC = r"^\s*(maximum|minimum|median|最[大小]值|中位数|标准差)[\s:：]*$"
_MEAN = rf"(?i)\b(average|avg|mean)\b|平均|{_STATISTIC}"
_NO_FIRM = (
    r"(?i)^\s*(sub[- ]?total|grand total|[合总小]\s*计|汇总|总和|平均值?)s?([\s:：(（]|$)"
    rf"|{_STATISTIC}"
)
_LAST_ROWS = 10  # where a mean, or a total with no name, is looked for
_FIRST_ROWS = 200
_STALE = 0.2  # how far off a total is still taken for one, as when a loan was since deleted
_ROUNDING = 1e-4  # a sheet sums its figures before it rounds them


def suspects(block: pl.DataFrame, is_last: bool) -> Bools:
    """The rows that are named like a total, or that end the table without a name."""
    names = _names(block)
    found = names.str.contains(_SUM).fill_null(False).to_numpy(writable=True)
    if is_last:
        firsts = block.to_series(0)
        is_nameless = firsts.tail(_LAST_ROWS).is_null() & (not firsts.head(-_LAST_ROWS).has_nulls())
        found[-_LAST_ROWS:] |= (
            names.tail(_LAST_ROWS).str.contains(_MEAN).fill_null(False) | is_nameless
        ).to_numpy()
        found[-_LAST_ROWS:] |= _are_large(block)
    if found.sum() > _LAST_ROWS:  # a name that many rows share is a category, such as "total loss"
        is_rare = names.to_frame().select(5 * pl.len().over(pl.first()) < len(names)).to_series()
        found &= is_rare.to_numpy() | _is_no_firm(names)
    return found


def _are_large(block: pl.DataFrame) -> Bools:
    """Whether each last row has a figure as large as the first rows' together, as a sum has."""
    count = min(_LAST_ROWS, block.height)
    ends = pl.concat([block.head(min(_FIRST_ROWS, max(block.height - 3, 0))), block.tail(count)])
    digits = pl.exclude(ROW, MISFIT).cast(pl.String).str.replace_all(r"[^0-9.eE-]", "")
    sizes = np.nan_to_num(
        ends.select(digits.cast(pl.Float64, strict=False).abs().clip(0, 1e100)).to_numpy()
    )
    first, last = sizes[:-count], sizes[-count:]
    is_large = (last >= 0.9 * first.sum(axis=0)) & (last > 1.5 * first.max(axis=0, initial=0))
    is_large &= last > 1.5 * np.median(last, axis=0)  # unlike the end of a serial number
    return np.asarray((is_large & (np.count_nonzero(first, axis=0) >= 3)).any(axis=1))


def plainly_totals(block: pl.DataFrame, suspected: Bools, decimal: str | None) -> Bools:
    """Of the suspects, those that no firm is named like, or that have a figure and little else."""
    rows, cells = block.filter(suspected), pl.exclude(ROW, MISFIT)
    usual, own = (
        frame.select(pl.sum_horizontal(cells.is_not_null())).to_series().to_numpy()
        for frame in (block.head(1000), rows)
    )
    names, has_figure = _names(rows), np.isfinite(_numbers(rows, decimal)).any(axis=1)
    is_named = names.str.contains(_SUM).fill_null(False).to_numpy()
    return np.asarray(
        _is_no_firm(names)
        | (is_named & has_figure & (own <= min(np.median(usual) / 2, max(2, np.median(usual) / 5))))
    )


def adding_up(blocks: Iterable[tuple[pl.DataFrame, bool]], decimal: str | None) -> set[int]:
    """The numbers of the suspects whose figures are the sums or means of other rows."""
    found: list[tuple[int, bool, bool, Floats]] = []
    before: list[Floats] = []  # at each suspect, the sums, counts and sizes of the unsuspected rows
    whole: Floats = np.zeros(1)
    for block, is_last in blocks:
        values, suspected = _numbers(block, decimal), suspects(block, is_last)
        parts = _as_sums(values)
        parts[suspected] = 0
        running = whole + parts.cumsum(axis=0)
        before, whole = [*before, *running[suspected]], running[-1]
        if not suspected.any():
            continue
        rows = block.filter(suspected)
        is_named = _names(rows).str.contains(f"{_SUM}|{_MEAN}").fill_null(False)
        is_plain = plainly_totals(block, suspected, decimal)
        found += zip(rows[ROW], is_named, is_plain, values[suspected], strict=True)
    totals, firms, closed = set(), np.zeros_like(whole), np.zeros_like(whole)
    for (row, named, plain, figures), above, upto in zip(
        found, before, [*before[1:], whole], strict=True
    ):
        stretches = above + firms - closed, above + firms, whole + firms, upto - above
        if plain or any(_sums_up(figures, *stretch, is_named=named) for stretch in stretches):
            totals.add(row)
            closed = above + firms
        else:
            firms = firms + _as_sums(figures)
    return totals


def _sums_up(
    figures: Floats, sums: Floats, counts: Floats, sizes: Floats, *, is_named: bool
) -> bool:
    """One sum that is right to four digits settles it. Rougher figures need to be a majority."""
    given = np.isfinite(figures) & (figures != 0)
    if not given.any() or counts.max() < (1 if is_named else 3):
        return False
    is_stale = (abs(figures - sums) <= _STALE * sizes) & (abs(sums) > 0.9 * sizes) & (counts >= 10)
    if is_named and is_stale[given].any():
        return True
    shown = [Decimal(f"{figure:.15g}").normalize().as_tuple() for figure in figures[given]]
    digits = np.array([len(figure.digits) for figure in shown])
    last_place = np.array([10.0 ** min(int(figure.exponent), 0) for figure in shown])
    figures, sums, counts = figures[given], sums[given], counts[given]
    leeway = np.maximum(last_place / 2, _ROUNDING * abs(figures))
    is_sum = abs(figures - sums) <= leeway
    is_mean = is_named & (digits > 1) & (abs(figures - sums / counts.clip(1)) <= leeway)
    agreeing = np.count_nonzero(is_sum | is_mean)
    is_majority = 2 * agreeing > len(figures) and (is_named or agreeing > 1)
    is_telling = (digits >= 4) | (is_named & (abs(figures) >= 100))
    return bool(is_majority or (is_sum & is_telling & (counts > 1)).any())


def _as_sums(values: Floats) -> Floats:
    """Each figure, or 0; a 1 where there is one; and its size."""
    known = abs(values) < 1e100
    return np.stack([figures := np.where(known, values, 0), known, abs(figures)], axis=-2)


def _is_no_firm(names: pl.Series) -> Bools:
    return names.str.contains(_NO_FIRM).fill_null(False).to_numpy()


def _names(block: pl.DataFrame) -> pl.Series:
    """Each row's first text, which a blank serial number may precede."""
    texts = block.drop(ROW, MISFIT)[:, :3].select(pl.col(pl.String))
    if not texts.width:
        return pl.repeat(None, block.height, dtype=pl.String, eager=True)
    first = texts.to_series()
    return texts.select(pl.coalesce(pl.all())).to_series() if first.has_nulls() else first


def _numbers(block: pl.DataFrame, decimal: str | None) -> Floats:
    values = np.full((block.height, block.width - 2), np.nan)
    for place, cells in enumerate(block.drop(ROW, MISFIT)):
        if cells.dtype.is_numeric():
            values[:, place] = cells.cast(pl.Float64).to_numpy()
        elif cells.dtype == pl.String:
            parsed = parse_plain(cells, decimal or ".")
            rest = (parsed.is_null() & cells.is_not_null()).arg_true()
            if len(rest) and are_numerals(cells.gather(rest.head(20))).any():
                parsed = parsed.scatter(rest, parse_written(cells.gather(rest), decimal or "."))
            values[:, place] = parsed.to_numpy()
    return values
