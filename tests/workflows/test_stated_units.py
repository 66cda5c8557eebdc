"""A model takes amounts only in the unit that its training file stated."""

import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from tests.applicants import simulate


@pytest.fixture
def titled(tmp_path):
    def save(title="", footer="", rows=400):
        path = tmp_path / "firms.csv"
        path.write_text(f"{title}\n{simulate(rows).write_csv()}{footer}".lstrip(), "utf-8")
        return path

    lendwood.train(
        save("单位：万元"), risky=1, method="scorecard", output=tmp_path / "model", log=len
    )
    return save


@pytest.mark.parametrize(
    "use", [lendwood.CreditModel.score, lendwood.monitor, lendwood.recalibrate]
)
def test_another_unit_or_currency_stops_the_run(titled, tmp_path, use):
    model = lendwood.load(tmp_path / "model")
    for title in ("单位：千元", "单位：万美元"):
        with pytest.raises(LendwoodError, match="learned from amounts in '万元'"):
            use(model, titled(title))
    with pytest.raises(LendwoodError, match="has its amounts in '元'"):
        use(model, simulate().with_columns(金额单位=pl.lit("元")))


def test_the_same_unit_or_none_is_scored(titled, tmp_path):
    model = lendwood.load(tmp_path / "model")
    plain = model.score(titled())
    assert "amount_unit" not in plain
    for lines in ({"title": "单位：人民币万元"}, {"footer": "单位：万元"}):
        scored = model.score(titled(**lines), log=len)
        assert scored["amount_unit"][0].startswith("万元")
        assert scored["pd"].equals(plain["pd"])
