"""The PD that a rating stands for."""

import math

from lendwood.requests.declaration import Pairs, read_pairs
from lendwood.schema.ratings import as_rating
from lendwood.wording.messages import LendwoodError

# One-year PDs for a core enterprise that has only a rating. They are our own round figures for
# an international scale, starting at Basel's floor of 0.05%.
RATING_PDS = {
    **dict.fromkeys(("AAA+", "AAA", "AAA-", "AA+", "AA", "AA-"), 0.0005),
    **{"A+": 0.0006, "A": 0.0008, "A-": 0.001, "BBB+": 0.0015, "BBB": 0.0025, "BBB-": 0.004},
    **{"BB+": 0.006, "BB": 0.01, "BB-": 0.016, "B+": 0.025, "B": 0.045, "B-": 0.08},
    **{"CCC+": 0.15, "CCC": 0.25, "CCC-": 0.35, "CC": 0.5, "C": 0.7, "D": 1.0},
}


# Livingston, Poon and Zhou (2018) set domestic AAA, AA+ and AA near international A, BBB and BB.
# The steps beyond those are our own.
_CHINA = {"AAA+": "A+", "AAA": "A", "AAA-": "BBB+", "AA+": "BBB", "AA": "BB", "AA-": "B+"}
_CHINA |= {"A+": "B", "A": "B-", "A-": "CCC+"} | dict.fromkeys(("BBB+", "BBB", "BBB-"), "CCC")
SCALES = {
    "international": RATING_PDS,
    "china": {
        rating: RATING_PDS[_CHINA[rating]] if rating in _CHINA else max(pd, RATING_PDS["CCC-"])
        for rating, pd in RATING_PDS.items()
    },
}


def rating_name(text: str) -> str:
    """`aa＋` is AA+. A rating of another scale keeps its spelling."""
    return as_rating(text) or text


def own_pds(changes: Pairs) -> dict[str, float]:
    scale = {}
    for rating, text in read_pairs(changes, "rating_pds", "AA=0.002"):
        try:
            pd = float(text)
        except ValueError:
            pd = math.nan
        if not 0 <= pd <= 1:
            raise LendwoodError("book.rating_pd", rating=rating, text=text)
        scale[rating_name(rating)] = pd
    return scale
