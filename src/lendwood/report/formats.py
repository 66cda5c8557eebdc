"""Figures as a reader wants them. What could not be measured is a dash."""

import math

from lendwood.wording.messages import words

ABSENT = "–"


def is_absent(value: float | None) -> bool:
    return value is None or not math.isfinite(value)


def fixed(value: float | None, decimals: int = 3) -> str:
    if value is None or is_absent(value):
        return ABSENT
    return f"{value:z,.{decimals}f}".replace("-", "−")


def whole(value: float | None) -> str:
    return fixed(value, 0)


def percent(value: float | None, decimals: int = 1) -> str:
    return ABSENT if value is None or is_absent(value) else f"{fixed(100 * value, decimals)}%"


def number(value: float | None, digits: int = 4) -> str:
    """A value of unknown size, to `digits` significant digits or to the unit."""
    if value is None or is_absent(value):
        return ABSENT
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return whole(value)
    return f"{value:z.{digits}g}".replace("-", "−")


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else fixed(value)


def short(value: float, digits: int = 3) -> str:
    """A value that has to fit under a tick."""
    for sign, power in (each.split("=") for each in words()("terms.magnitudes").split()):
        if (size := 10 ** int(power)) <= abs(value) < 1e15:
            return number(value / size, digits) + sign
    return number(value, digits)
