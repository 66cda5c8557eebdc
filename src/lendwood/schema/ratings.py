"""The scale of credit ratings."""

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
UNRATED = frozenset({"nr", "wr", "unrated", "not rated", "无", "无评级", "未评级"})

_BY_KEY = {category_key(rating): rating for rating in RATINGS}


def as_rating(text: str) -> str | None:
    """The entry of RATINGS that a cell spells, in any case or width, if it spells one."""
    return _BY_KEY.get(category_key(text).replace(" ", ""))
