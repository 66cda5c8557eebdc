"""The main paths, in a browser."""

import shlex
import subprocess
import sys

import polars as pl
import pytest
from playwright.sync_api import expect

import lendwood
from tests.applicants import simulate

SIDEWAYS = "document.documentElement.scrollWidth - innerWidth"


def past_loans(rows=400, seed=0):
    frame = simulate(rows, seed=seed)
    status = pl.when(pl.col("risky") == 1).then(pl.lit("违约")).otherwise(pl.lit("正常"))
    return frame.select(status.alias("状态"), pl.exclude("risky"), written_off=9 * pl.col("risky"))


def fits_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 390, "height": 800})
    overflow = page.evaluate(SIDEWAYS)
    page.set_viewport_size(size)
    return overflow <= 0


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_from_a_table_to_offers(start, sit, tmp_path, lang):
    past_loans().write_csv(tmp_path / "past loans.csv")
    later = past_loans(300, seed=1).with_columns(金额=1000.0 + pl.int_range(300))
    later.write_csv(tmp_path / "later.csv")
    bench = start()
    user = sit(bench, lang)
    page, t = user.page, user.t
    assert t("welcome") in user.text()

    user.bring("bring_files", tmp_path / "past loans.csv")
    page.get_by_label(t("which_outcome")).select_option("状态")
    page.get_by_role("group", name="违约").get_by_role("radio").check()
    expect(page.get_by_role("row", name="written_off").last).to_contain_text(t("leak"))
    page.get_by_label("written_off").select_option("ignore")
    expect(page.get_by_text(t("leak"), exact=True)).to_have_count(0)
    assert fits_a_phone(page)
    user.press("do.train")
    page.get_by_label(t("options.default_rate.label")).fill("3%")
    assert fits_a_phone(page)
    user.run("train")
    model = lendwood.load(bench.folder / "past loans.lendwood")
    assert (model.calibration.default_rate, model.lang) == (0.03, lang)
    assert "written_off" not in model.schema.names
    expect(page.frame_locator("iframe").locator("header")).to_contain_text(model.id)
    assert fits_a_phone(page)

    # The command that it shows gives the same file.
    line = shlex.split(page.inner_text(".command code"))
    subprocess.run([sys.executable, "-m", *line], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "past loans.lendwood").read_bytes() == (
        bench.folder / "past loans.lendwood"
    ).read_bytes()

    user.press("do.score")
    user.bring("from_computer", tmp_path / "later.csv")
    expect(page.locator("#data")).to_have_value("later.csv")
    user.run("score")
    user.press("see_rows")
    scored = pl.read_csv(bench.folder / "later-scored.csv")
    refused = scored.filter(decision="refuse").sort("pd", descending=True)
    page.locator("#decision-refuse").check()
    expect(page.locator("#pager")).to_contain_text(f"{len(refused)}")
    for order in ("ascending", "descending"):
        user.press("heading.pd")
        page.wait_for_selector(f"[aria-sort={order}]")
    with page.expect_download() as download:
        user.press("as_csv")
    assert pl.read_csv(download.value.path())["pd"].to_list() == refused["pd"].to_list()
    assert fits_a_phone(page)
    page.locator("tbody td").first.click()
    expect(page.locator(".tiles")).to_contain_text(f"{refused['pd'][0]:.2%}")
    assert refused["reason_1"][0] in user.text()
    user.press("to_list")

    # The amounts are under a header that is not known, and the error stands where that is mended.
    user.press("do.price")
    user.run("price", "failed")
    expect(page.locator(".field:has(#column-exposure) > #problem")).to_be_focused()
    page.get_by_label(t("holds.exposure")).select_option("exposure=金额")
    page.wait_for_url("**/new/price*")
    user.run("price")
    expected = lendwood.price(bench.folder / "later-scored.csv", mapping={"exposure": "金额"})
    offers = pl.read_csv(bench.folder / "later-offers.csv")
    assert offers["limit"].to_list() == expected.offers["limit"].to_list()

    user.press("tab.results")
    page.locator("li", has_text="later-scored.csv").get_by_text(t("do.portfolio")).click()
    page.get_by_label(t("holds.exposure")).select_option("exposure=金额")
    user.settled()
    user.run("portfolio")
    expect(page.frame_locator("iframe").locator("h1")).to_have_text(t("portfolio.title"))

    for command, title in (("monitor", "monitoring"), ("recalibrate", "recalibration")):
        user.press("tab.models")
        page.get_by_role("link", name="past loans.lendwood").click()
        user.press(f"do.{command}")
        page.locator("#data").select_option("later.csv")
        user.settled()
        user.run(command)
        expect(page.frame_locator("iframe").locator("h1")).to_have_text(t(f"{title}.title"))

    user.press("tab.models")
    for box in (1, 2):
        page.locator(f"#pick-{box}").check()
        user.settled()
    expect(page.locator("#compared")).to_contain_text(t("parent"))
    assert fits_a_phone(page)

    page.get_by_role("link", name="past loans.lendwood").click()
    user.press("one_firm")
    firm = later.row(0, named=True)
    for name in model.schema.names:
        control = page.locator(f"[data-column='{name}']")
        enter = control.select_option if name in ("sector", "grade") else control.fill
        enter("" if firm[name] is None else str(firm[name]))
    expect(page.locator("#pd")).to_have_text(f"{scored['pd'][0]:.2%}")


def test_from_the_demo_to_indicators_and_the_papers_comparison(start, sit):
    bench = start()
    user = sit(bench, "zh")
    page = user.page
    user.press("do.demo")
    page.get_by_text(user.t("demo_done")).wait_for(timeout=180_000)
    user.press("tab.data")
    user.press("do.indicators")
    for field in ("statements", "links", "events"):
        page.locator(f"#{field}").select_option(f"demo/{field}.csv")
        user.settled()
    user.run("indicators")
    made, demo = (
        pl.read_csv(bench.folder / name).drop("flags")
        for name in ("statements-indicators.csv", "demo/indicators.csv")
    )
    assert made.equals(demo)
    user.press("learn_from")
    page.get_by_role("group", name="1").get_by_role("radio").check()
    user.press("do.compare")
    page.get_by_label("DT", exact=True).check()
    user.run("compare")
    expect(page.frame_locator("iframe").locator("table").first.locator("tbody tr")).to_have_count(1)


def test_a_model_is_trained_by_keyboard_alone(bench, sit):
    user = sit(bench, expected_error="422")
    page = user.page

    def go_to(selector):
        page.wait_for_selector(selector)
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("each => document.activeElement.matches(each)", selector):
                return
        raise AssertionError(selector)

    go_to("a[href^='/columns']")
    page.keyboard.press("Enter")
    go_to("[name=sole_risky]")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".bar")).to_contain_text("Ready")
    expect(page.locator("[name=sole_risky][value='1']")).to_be_focused()
    go_to("[value=train]")
    page.keyboard.press("Enter")
    go_to("#horizon")
    page.keyboard.type("six\n")
    expect(page.locator(".field:has(#horizon) #problem")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("6\n")
    page.wait_for_selector("iframe", timeout=120_000)
    model = lendwood.load(bench.folder / "loans.lendwood")
    assert (model.horizon, model.schema.risky_labels) == (6, ("1",))


def test_an_upload_replaces_a_file_only_when_told_to(bench, sit, tmp_path):
    before = (bench.folder / "loans.csv").read_bytes()
    simulate(50).write_csv(new := tmp_path / "loans.csv")
    user = sit(bench, expected_error="409")
    user.bring("bring_files", new)
    user.press("skip")
    user.bring("bring_files", new)
    user.press("keep_both")
    expect(user.page.locator("h1")).to_have_text("loans-2.csv")
    assert (bench.folder / "loans.csv").read_bytes() == before
    user.press("tab.data")
    user.bring("bring_files", new)
    user.press("replace")
    expect(user.page.locator("main")).to_contain_text("50 rows")
    assert bench.files() == ["loans-2.csv", "loans.csv"]


def test_two_tabs_keep_their_own_choices_and_results(bench, sit):
    first, second = sit(bench), sit(bench)
    for user, method in ((first, "dt"), (second, "scorecard")):
        user.page.goto(f"{bench.address}new/train?data=loans.csv&risky=1")
        user.page.locator("#method").select_option(method)
    second.page.click(".language")
    expect(second.page.locator("h1")).to_have_text("训练模型")
    second.page.click("form button.primary")
    second.page.wait_for_url("**/steps/*")
    first.run("train")
    second.page.wait_for_selector("iframe", timeout=120_000)
    models = (lendwood.load(bench.folder / f"loans{n}.lendwood") for n in ("", "-2"))
    assert [(model.method, model.lang) for model in models] == [("scorecard", "zh"), ("dt", "en")]


def test_users_text_stays_text(bench, sit):
    trap = "<img src=x onerror=alert(1)>"
    frame = simulate().with_columns(pl.lit(trap).alias(trap + "!"))
    frame.select(pl.exclude("risky"), "risky").write_csv(bench.folder / "a&b #1%.csv")
    (bench.folder / "other.html").write_text("<p>words</p><script>document.write('ran')</script>")
    user = sit(bench, expected_error="script")
    user.page.get_by_role("link", name="a&b #1%.csv").click()
    expect(user.page.locator("#rows")).to_contain_text(trap + "!")
    user.press("learn_from")
    expect(user.page.locator(".roles")).to_contain_text(trap + "!")
    user.page.goto(f"{bench.address}report?name=other.html")
    expect(user.page.frame_locator("iframe").locator("body")).to_have_text(
        "words", use_inner_text=True
    )


def test_a_second_folder_of_one_name_stands_apart(bench, sit, tmp_path):
    user = sit(bench)
    for quarter, folder in (("q1", "forms"), ("q2", "forms-2")):
        (tmp_path / quarter / "forms").mkdir(parents=True)
        (tmp_path / quarter / "forms" / f"{quarter}.csv").write_text("a\n1\n")
        user.page.goto(f"{bench.address}new/indicators")
        user.bring("bring_folder", tmp_path / quarter / "forms")
        expect(user.page.locator("#statements")).to_have_value(folder)
    assert bench.files() == ["forms", "forms-2", "forms-2/q2.csv", "forms/q1.csv", "loans.csv"]


def test_settings_outlast_a_look_at_the_columns_a_reload_and_the_other_language(bench, sit):
    user = sit(bench)
    page = user.page
    page.goto(f"{bench.address}new/train?data=loans.csv&risky=1")
    page.locator("#method").select_option("scorecard")
    page.fill("#default_rate", "2%")
    page.reload()
    user.press("change")
    page.get_by_label("x0").select_option("ignore")
    user.press("do.train")
    page.fill("#horizon", "6")
    page.click(".language")
    expect(page.locator("h1")).to_have_text("训练模型")
    typed = [page.input_value(f"#{name}") for name in ("method", "default_rate", "horizon")]
    assert typed == ["scorecard", "2%", "6"]
    assert "x0" in page.inner_text(".settled")
