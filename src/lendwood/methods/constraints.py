"""Columns with which risk may only rise, or only fall."""

from collections.abc import Iterable, Mapping, Sequence

from lendwood.runtime.arrays import Ints
from lendwood.wording.messages import LendwoodError, Option


def directions(
    names: Sequence[str],
    category_counts: Ints,
    increasing: Iterable[str],
    decreasing: Iterable[str],
    ratings: Mapping[str, int] | None = None,
) -> tuple[int, ...]:
    """For each of `names`, 1, -1 or 0; or nothing, if no column is constrained.

    `ratings` keep their own signs, unless the user says otherwise.
    """
    signs: dict[str, int] = {}
    for option, columns, sign in (("increasing", increasing, 1), ("decreasing", decreasing, -1)):
        for column in columns:
            named = {"option": Option(option), "column": column}
            if column not in names:
                raise LendwoodError("methods.not_a_predictor", **named)
            if category_counts[names.index(column)]:
                raise LendwoodError("methods.no_order", **named)
            if signs.setdefault(column, sign) != sign:
                raise LendwoodError("methods.both_ways", column=column)
    signs = {**(ratings or {}), **signs}
    return tuple(signs.get(name, 0) for name in names) if signs else ()
