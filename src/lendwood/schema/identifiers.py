"""Numbers that are no amounts: those that count or name rows, that are codes, or that are days."""

import numpy as np

from lendwood.runtime.arrays import Floats
from lendwood.schema.names import hints_at_an_id, is_code_name, is_date_name, is_number_name

_EXCEL_DAYS = 32_874, 49_310  # 1990 to 2035


def are_whole(values: Floats) -> bool:
    return all(
        not (part != np.floor(part))[~np.isnan(part)].any() for part in (values[:99], values)
    )


def count_rows(known: Floats) -> bool:
    """Evenly spaced, or so crowded that amounts would repeat, as birthdays do in a class."""
    rows, span = len(known), np.ptp(known)
    if rows < 10 or span + 1 < rows:
        return False
    steps = np.diff(known)
    return bool(
        (steps == steps[0]).all() or (span < max(1.5 * rows, rows**2 / 20) and _never_repeat(known))
    )


def name_rows(known: Floats, name: str, is_first: bool) -> bool:
    """Amounts differ in their number of digits. Ids do not, and show one more sign besides."""
    least, most, digits = known.min(), known.max(), _digits(known)
    if least >= 1e15:
        return True
    is_rising = bool((np.diff(known) > 0).all())
    is_long = digits >= 10 or (digits == 9 and least > most / 2)
    by_shape = (is_rising and (is_first or digits >= 7)) or is_long
    is_shown = digits >= 4 and (by_shape or hints_at_an_id(name, bool(least > most / 2)))
    is_id = is_code_name(name) or is_number_name(name) or (is_shown and not _are_round(known))
    return len(known) >= 10 and is_id and _never_repeat(known)


def could_be_ids(values: Floats) -> bool:
    """Whether numbers that tell firms apart were given out to do so."""
    if not are_whole(values) or (known := np.unique(values[~np.isnan(values)]))[0] < 0:
        return False
    # Ids are spread evenly over their range, where amounts crowd at its low end.
    is_even = np.ptp(known) < 4 * (np.median(known) - known[0])
    return bool((_digits(known) >= 4 or is_even) and (not _are_round(known)))


def are_codes(known: Floats) -> bool:
    """Such as industry or postal codes: of one length, and repeating though far apart."""
    codes = known[known != 0]
    if len(codes) < 20 or not 4 <= _digits(codes) <= 6 or _are_round(codes):
        return False
    different = np.unique(codes)
    return bool(3 <= len(different) <= len(codes) / 3 and np.ptp(different) > 20 * len(codes))


def are_days(known: Floats, name: str) -> bool:
    """Day numbers as Excel or SAS count them, or seconds."""
    if _EXCEL_DAYS[0] <= known.min() and known.max() <= _EXCEL_DAYS[1] and len(known) >= 20:
        return is_date_name(name) or (are_whole(known) and not _are_round(known))
    if not is_date_name(name):
        return False
    low, high = np.quantile(known, [0.1, 0.9])
    return bool(low >= 1000 and high < 3 * low)


def are_months(known: Floats) -> bool:
    """Written as 202003 or 2020.03, or leading a time such as 20200318093000."""
    months = np.round(known * 100, 6) if known.max() < 2100 else known
    months = months // 10**8 if months.min() > 1e13 else months
    if months.min() < 195_001 or months.max() > 210_000:
        return False
    return bool(np.isin(months % 100, np.arange(1, 13)).all())


def _digits(known: Floats) -> int:
    """How many all the numbers have, or 0 if they differ."""
    least, most = (len(f"{end:.0f}") for end in (known.min(), known.max()))
    return least if least == most and known.min() > 0 else 0


def _are_round(known: Floats) -> bool:
    return bool(np.mean(known % 100 == 0) > 0.8)


def _never_repeat(known: Floats) -> bool:
    return len(np.unique(known)) == len(known)
