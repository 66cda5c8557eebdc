import polars as pl
import pytest

from lendwood.schema.firms import firm_keys


@pytest.mark.parametrize(
    ("first", "second", "is_one_firm"),
    [
        ("万 科A", "万科Ａ", True),
        ("Acme Co", "ACMECO", True),
        ("000035.SZ", "sz000035", True),
        ("600000.SS", "600000", True),
        ("SZ100001", "SH100001", False),
        ("SZ000001", "SH000001", False),
        ("002415", "2415", False),
        ("0700.HK", "00700", True),
        ("00700.hk", "0700.HK", True),
        ("600001.0", "600001.SH", True),
        ("1.10", "1.1", False),
    ],
)
def test_which_spellings_are_one_firm(first, second, is_one_firm):
    assert (firm_keys(pl.Series([first, second])).n_unique() == 1) == is_one_firm
