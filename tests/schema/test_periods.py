from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lendwood import LendwoodError
from lendwood.requests.data import ReadOptions
from lendwood.schema.periods import read_periods
from lendwood.tables.read import read_table


def periods(*cells, dates=None):
    return read_periods(read_table({"p": cells}, ReadOptions(dates=dates)), "p").tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *(2013, 2013.0, 20131231, 201312, 41639, date(2013, 12, 31), datetime(2013, 12, 31, 9)),
        *("2013Q4", "2013-q4", "Q4 2013", "4Q13", "FY2013", "2013H2", "2013-12", "2013M12"),
        *("2013/12/31", "2013.12.31", "2013-12-31T23:30:00+08:00", "12/31/2013 12:00 AM"),
        *("31/12/13", "31.12.2013", "31-Dec-13", "31DEC2013", "December 31, 2013", "Dec-13"),
        *("2013年12月31日", "2013年", "2013年第四季度", "2013年报", "２０１３－１２－３１"),
    ],
)
def test_spellings_of_the_end_of_2013(cell):
    assert periods(cell, None) == [date(2013, 12, 31), None]


def test_a_span_stands_for_its_last_day():
    assert periods("2020Q1", "2020-02", "2020中报", "N/A") == [
        *(date(2020, 3, 31), date(2020, 2, 29), date(2020, 6, 30), None)
    ]
    assert periods(2013.09, 2013.1) == [date(2013, 9, 30), date(2013, 10, 31)]


def test_day_or_month_first():
    with pytest.raises(LendwoodError, match=r"row 2.*'01/04/2024'.*dates=.dmy. or dates=.mdy."):
        periods("01/01/2024", "01/04/2024")
    assert periods("01/04/2024", dates="mdy") == [date(2024, 1, 4)]
    assert periods("01/04/2024", "31/01/2024")[0] == periods("1.4.2024")[0] == date(2024, 4, 1)
    with pytest.raises(LendwoodError, match=r"row 3.*not a date in the dmy order"):
        periods("31/01/2024", "30/01/2024", "01/31/2024")


@pytest.mark.parametrize("cell", ["2013Q5", "2023-02-30", "2013-13", "soon", "12"])
def test_an_unreadable_period_is_an_error(cell):
    with pytest.raises(LendwoodError, match=f"row 2, column 'p': '{cell}' is not a date"):
        periods("2013", cell)


@given(
    st.lists(st.dates(date(1970, 1, 1), date(2068, 1, 1)), max_size=10),
    st.sampled_from(["%Y%m%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y"]),
)
def test_any_day_in_any_usual_format(days, spelling):
    days = [*days, date(2024, 1, 31)]
    assert periods(*(day.strftime(spelling) for day in days)) == days
