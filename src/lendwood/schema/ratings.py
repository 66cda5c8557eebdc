"""The scale of credit ratings."""

import re
from collections.abc import Collection

from lendwood.schema.texts import category_key

# Best first. Chinese agencies also use AAA+, AAA- and signs on CCC.
RATINGS = (
    *(
        grade + sign
        for grade in ("AAA", "AA", "A", "BBB", "BB", "B", "CCC")
        for sign in ("+", "", "-")
    ),
    *("CC", "C", "D"),
)
UNRATED = frozenset({"nr", "wr", "wd", "unrated", "not rated", "无", "无评级", "未评级"})

_MOODYS = {"aa": "AA", "a": "A", "baa": "BBB", "ba": "BB", "b": "B", "caa": "CCC"}
_BY_KEY = {category_key(rating): rating for rating in RATINGS} | {"ca": "CC", "sd": "D", "rd": "D"}
_BY_KEY |= {
    f"{grade}{notch}": same + sign
    for grade, same in _MOODYS.items()
    for notch, sign in enumerate(("+", "", "-"), 1)
}
_GRADE = re.compile(r"([a-z]{1,2}?) ?([0-9]*)([-+]?)级?")


def as_rating(text: str) -> str | None:
    """The entry of RATINGS that a cell spells, in any case or width, if it spells one."""
    return _BY_KEY.get(category_key(text).replace(" ", "").removesuffix("级"))


def grade_order(keys: Collection[str]) -> list[str] | None:
    """Grades such as A to E, or G1 to G12, in their plain order, if they all have one."""
    parts = {key: match.groups() for key in keys if (match := _GRADE.fullmatch(key))}
    letters = {letter for letter, _, _ in parts.values()}
    if not 1 < len(parts) == len(keys) or (len(letters) > 1 and max(map(len, letters)) > 1):
        return None
    return sorted(
        parts, key=lambda k: (parts[k][0], int(parts[k][1] or 0), "+ -".index(parts[k][2] or " "))
    )
