import polars as pl
import pytest

import lendwood
from tests.panels import firms

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    data, path = firms(300).rename({"debt": MARKUP}), tmp_path_factory.mktemp("notebook") / "m"
    model = lendwood.train(data, risky=1, output=path)
    return {
        "model": (model, 2),
        "loaded": (lendwood.load(path), 0),
        "comparison": (lendwood.compare(data, risky=1, method=["dt", "scorecard"]), 1),
        "monitoring": (lendwood.monitor(model, firms(300, 2).rename({"debt": MARKUP})), 3),
        "recalibrated": (lendwood.recalibrate(model, cutoff=0.5), 1),
        "portfolio": (
            lendwood.portfolio(
                model.score(data).with_columns(exposure=pl.lit(100)), scenarios=2000
            ),
            1,
        ),
        "inspection": (lendwood.inspect(data), 0),
    }


def test_each_result_draws_itself_and_leaves_the_notebook_alone(results, visit, tmp_path):
    cells = "".join(
        f"<div id={name}>{shown._repr_html_()}</div>" for name, (shown, _) in results.items()
    )
    (tmp_path / "n.html").write_text(
        f"<meta charset=utf-8><table><td id=own>1</table>{cells}", "utf-8"
    )
    page = visit(tmp_path / "n.html")
    for name, (_, charts) in results.items():
        assert page.locator(f"#{name} svg:visible").count() == charts
        assert (
            page.locator(f"#{name} .verdict").evaluate("e => getComputedStyle(e).borderLeftWidth")
            == "4px"
        )
    assert str(results["model"][0].verdict) == page.locator("#loaded .headline").inner_text()
    assert MARKUP in page.locator("#model").inner_text()
    assert page.locator("#own").evaluate("e => getComputedStyle(e).textAlign") == "start"


def test_a_result_s_text_is_its_verdict_and_findings(results):
    for name in ("comparison", "monitoring"):
        result = results[name][0]
        assert repr(result).splitlines()[0] == f"Verdict: {result.verdict}"
        assert len(repr(result).splitlines()) == 1 + len(result.findings)
