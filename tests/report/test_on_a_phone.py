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


def long_named(seed=0):
    return simulate(seed=seed).rename({"x0": LONG})


def training(**options):
    lendwood.train(long_named(), risky=1, **options)


def book(**options):
    lendwood.portfolio(random_book(0), scenarios=2000, **SIZES, **options)


def offers(**options):
    lendwood.price(random_book(0), **SIZES, **options)


def comparison(**options):
    lendwood.compare(long_named(), risky=1, method=["dt", "rs", "rab"], folds=2, **options)


def monitoring(**options):
    lendwood.monitor(lendwood.train(long_named(), risky=1), long_named(1), **options)


def recalibration(**options):
    lendwood.recalibrate(lendwood.train(long_named(), risky=1), long_named(1), **options)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("write", [training, book, offers, comparison, monitoring, recalibration])
def test_a_report_is_dated_and_fits_a_phone_and_a4(tmp_path, visit, write, lang):
    write(report=tmp_path / "report.html", lang=lang)
    page = visit(tmp_path / "report.html")
    page.set_viewport_size({"width": 390, "height": 800})
    assert str(date.today()) in page.inner_text("header")
    assert page.evaluate(SCROLLING) == []
    assert page.evaluate(SMALLEST_TEXT) >= 9
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 673, "height": 990})  # within the margins
    assert page.evaluate(SCROLLING) == []
