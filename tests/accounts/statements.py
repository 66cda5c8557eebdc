"""Made-up statements, and a slow, obvious version of the indicators to check them by."""

import calendar
from datetime import date

import polars as pl

import lendwood

ITEMS = [
    *("cash", "receivables", "inventory", "current_assets", "total_assets"),
    *("current_liabilities", "equity", "revenue", "total_profit", "net_profit"),
]
FIGURES = {
    "2022-03-31": (40, 80, 60, 300, 1000, 200, 500, 100, 12, 10),
    "2022-06-30": (42, 85, 62, 310, 1020, 205, 510, 220, 26, 21),
    "2022-09-30": (44, 90, 64, 320, 1050, 210, 520, 350, 41, 33),
    "2022-12-31": (46, 100, 66, 340, 1100, 215, 540, 500, 60, 48),
    "2023-03-31": (50, 120, 70, 390, 1200, 250, 560, 130, 18, 15),
}
# Worked by hand for 2023-03-31. Trailing revenue is 130 + 500 − 100, profit before tax
# 18 + 60 − 12, and net profit 15 + 48 − 10.
LAST_QUARTER = {
    "R1": 390 / 250,
    "R2": 320 / 250,
    "R3": 50 / 250,
    "R4": 530 / 120,
    "R5": 53 / 530,
    "R6": 53 / 530,
    "R7": 66 / 1100,
    "R8": 0.2,
    "R14": 360 / 5.3,
    "R15": 530 / 100,
}


def statements(firm="A", **changes):
    """The figures above as records. A change is a dict by period."""
    return [
        {"firm": firm, "period": period, **dict(zip(ITEMS, figures, strict=True))}
        | {name: values[period] for name, values in changes.items() if period in values}
        for period, figures in FIGURES.items()
    ]


def build(records, **options):
    return lendwood.indicators(pl.DataFrame(records, infer_schema_length=None), **options).frame


def row_of(frame, period="2023-03-31", firm=None):
    rows = frame.filter(pl.col("period").cast(pl.String) == period)
    return (rows.filter(firm=firm) if firm else rows).to_dicts()[0]


def month_end(year, month):
    return date(year, month, calendar.monthrange(year, month)[1])


def naive(records, now, known_on):
    """The indicators of the statement `now`, from its firm's records public on `known_on`."""
    public = {r["period"]: r for r in records if r["firm"] == now["firm"]}
    public = {period: r for period, r in public.items() if r["published"] <= known_on}
    year, month = now["period"].year, now["period"].month
    year_ago, year_end = (public.get(month_end(year - 1, m)) for m in (month, 12))
    trailing = month == 12 or (year_ago and year_end)
    opening = (year_ago if trailing else year_end) or now

    def flow(item):
        if month == 12 or not trailing:
            return now[item] * 12 / month
        return now[item] + year_end[item] - year_ago[item]

    def over(top, *bottoms):
        if top is None or min(bottoms) < 0 or sum(bottoms) == 0:
            return None
        return top / (sum(bottoms) / len(bottoms))

    def over_average(top, item):
        return over(flow(top), opening[item], now[item])

    capital = [r["current_assets"] - r["current_liabilities"] for r in (opening, now)]
    turnover = over_average("revenue", "receivables")
    growth = year_ago and over(now["total_assets"], year_ago["total_assets"])
    return {
        "R1": over(now["current_assets"], now["current_liabilities"]),
        "R2": over(now["current_assets"] - now["inventory"], now["current_liabilities"]),
        "R3": over(now["cash"], now["current_liabilities"]),
        "R4": over(flow("revenue"), *capital),
        "R5": over_average("net_profit", "equity"),
        "R6": over(flow("net_profit"), flow("revenue")),
        "R7": over_average("total_profit", "total_assets"),
        "R8": None if growth is None else growth - 1,
        "R11": over_average("revenue", "total_assets"),
        "R14": None if turnover is None else over(360, turnover),
        "R15": turnover,
    }
