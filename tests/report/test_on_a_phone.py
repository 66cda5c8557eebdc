from datetime import date

import pytest

import lendwood
from tests.applicants import simulate
from tests.book.loans import SIZES, random_book

LONG = "核心企业最近十二个月经营活动产生的现金流量净额与流动负债之比" * 2
SCROLLING = """[document.documentElement, ...document.querySelectorAll('.table:not(:has(.heat))')]
    .filter(each => each.scrollWidth > each.clientWidth + 1)
    .map(each => each.innerText.slice(0, 40))"""
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll('svg')]
    .filter(each => each.checkVisibility())
    .map(each => 10.5 * each.clientWidth / each.viewBox.baseVal.width))"""


def training(**options):
    lendwood.train(simulate().rename({"x0": LONG}), risky=1, **options)


def book(**options):
    lendwood.portfolio(random_book(0), scenarios=2000, **SIZES, **options)


def offers(**options):
    lendwood.price(random_book(0), **SIZES, **options)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("write", [training, book, offers])
def test_a_report_is_dated_and_fits_a_phone(tmp_path, visit, write, lang):
    write(report=tmp_path / "report.html", lang=lang)
    page = visit(tmp_path / "report.html")
    page.set_viewport_size({"width": 390, "height": 800})
    assert str(date.today()) in page.inner_text("header")
    assert page.evaluate(SCROLLING) == []
    assert page.evaluate(SMALLEST_TEXT) >= 9
