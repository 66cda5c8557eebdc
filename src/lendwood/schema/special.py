"""Special codes, such as -9 or 99999999: values that stand for a case, and not for an amount."""

import numpy as np

from lendwood.runtime.arrays import Floats, Ints

MOST_CODES = 12  # in a column
_MOST_AT_AN_END = 6
_FEWEST_ROWS = 5
_NEIGHBOURS = 10
_SAMPLE_ROWS = 20_000


def sorted_sample(values: Floats) -> Floats:
    """Known values at evenly spaced ranks, so that the order of the rows does not matter."""
    known = np.sort(values[~np.isnan(values)])
    step = max(1, -(-len(known) // _SAMPLE_ROWS))
    return known[step // 2 :: step]


def find_codes(sample: Floats) -> tuple[float, ...]:
    """The values that repeat at either end of a column, apart from the rest."""
    distinct, counts = np.unique(sample, return_counts=True)
    distinct = distinct.clip(-1e300, 1e300)
    found: list[float] = []
    for sign in (1, -1, 1):  # a code at one end can hide how narrow the rest is, and so the other
        rising, rows = sign * distinct[::sign], counts[::sign]
        kept = len(rising) - _codes_at_the_top(rising, rows)
        found += (sign * rising[kept:]).tolist()
        distinct, counts = sign * rising[:kept][::sign], rows[:kept][::sign]
    if 1 in found and sample[-1] == 1:  # the whole, in a column of shares
        found.remove(1)
    return tuple(sorted(found))[:MOST_CODES]


def _codes_at_the_top(values: Floats, rows: Ints) -> int:
    for count in range(min(_MOST_AT_AN_END, len(values) - 2), 0, -1):
        codes, rest = values[-count:], values[:-count]
        # Zero is an amount, however often it comes.
        could_be = codes.all() and all(map(_is_spelt_as_a_code, codes)) and rows[-count:].min() > 1
        if could_be and rows[-count:].max() >= _FEWEST_ROWS:
            near = rest[-_NEIGHBOURS:]
            gap, spacing = codes[0] - rest[-1], (near[-1] - near[0]) / (len(near) - 1)
            has_other_sign = codes[0] > 0 >= rest[-1] and len(rest) > count and gap > 1.5 * spacing
            is_spike = rows[-count:].min() >= 5 * np.median(rows[:-count][-_NEIGHBOURS:])
            stands_out = is_spike and len(rest) >= _NEIGHBOURS and gap >= 10 * spacing
            is_remote = len(rest) > count and gap >= 8 * (rest[-1] - rest[0])
            if has_other_sign or stands_out or is_remote:
                return count
    return 0


def _is_spelt_as_a_code(value: float) -> bool:
    return value % 1 == 0 or not repr(abs(float(value))).replace(".", "").strip("9")
