"""A server that is slow, hung, gone, restarted or hidden behind another's error page."""

import pytest
from playwright.sync_api import expect

FORM = "new/train?data=loans.csv&risky=1&method=dt"


def test_a_slow_answer_never_takes_the_place_of_a_later_one(bench, sit):
    page, held = sit(bench).page, []
    page.goto(f"{bench.address}rows?name=loans.csv")
    page.route("**/rows?*search=slow*", lambda route: held.append(route))
    with page.expect_request("**search=slow*"):
        page.fill("#search", "slow")
    expect(page.locator("main")).to_have_attribute("aria-busy", "true")
    page.fill("#search", "")
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    with page.expect_response("**search=slow*"):
        held[0].continue_()
    page.wait_for_timeout(200)
    expect(page.locator("#pager")).to_contain_text("Rows 1 to 50")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_hung_server_is_named_and_a_step_sent_twice_runs_once(bench, sit, lang):
    user = sit(bench, lang, "Blocked script")  # the test's clock, in the report's frame
    page = user.page
    page.clock.install()
    page.goto(bench.address + FORM)
    arrived = []
    page.route("**/new/train*", lambda route: arrived.append(route.fetch()), times=1)
    page.click("form button.primary")
    while not arrived:
        page.wait_for_timeout(50)
    page.clock.fast_forward(11_000)
    expect(page.locator("#outage")).to_contain_text(user.t("outage.slow"), use_inner_text=True)
    user.press("officer.retry")
    page.wait_for_selector("iframe", timeout=120_000)
    expect(page.locator("#outage")).to_be_hidden()
    assert bench.files() == ["loans.csv", "loans.html", "loans.lendwood"]


@pytest.mark.parametrize("status", [200, 502])
def test_anothers_page_is_an_outage_and_what_was_typed_stays(bench, sit, tmp_path, status):
    user = sit(bench, expected_error="502")
    page = user.page

    def proxy(route):
        route.fulfill(status=status, content_type="text/html", body="<main>Bad gateway</main>")

    (tmp_path / "more.csv").write_text("a,b\n1,2\n")
    page.route("**/file?*", proxy)
    user.bring("bring_files", tmp_path / "more.csv")
    expect(page.locator("#uploads")).to_contain_text("did not reach")
    page.goto(bench.address + FORM)
    page.fill("#horizon", "6")
    page.route("**/new/train*", proxy, times=1)
    page.click("form button.primary")
    expect(page.locator("#outage")).to_contain_text("cannot be reached", use_inner_text=True)
    expect(page.locator("#horizon")).to_have_value("6")
    user.press("officer.retry")
    expect(page.locator(".command code")).to_contain_text("--horizon 6")


def test_a_page_outlives_a_restart_and_says_what_became_of_its_step(bench, start, sit):
    user = sit(bench, expected_error="Failed to load resource")
    page = user.page
    page.goto(f"{bench.address}new/compare?data=loans.csv&risky=1&repeats=100")
    user.run("compare", "running")
    bench.process.kill()
    expect(page.locator("#outage")).to_contain_text("cannot be reached", use_inner_text=True)
    again = start(bench.port)
    expect(page.locator("#outage")).to_contain_text(
        "restarted", use_inner_text=True, timeout=15_000
    )
    sit(again)
    expect(page.locator("main")).to_contain_text(user.t("ended.interrupted"), timeout=15_000)
    assert "--repeats 100" in user.text()
    assert again.files() == ["loans.csv"]


def test_a_step_shows_its_progress_and_can_be_cancelled(bench, sit):
    user = sit(bench)
    user.page.goto(f"{bench.address}new/compare?data=loans.csv&risky=1&repeats=100")
    user.run("compare", "running")
    user.page.wait_for_selector("progress[value]", timeout=120_000)
    assert "loans.csv" in bench.client.get("/rows?name=loans.csv").text
    user.press("cancel")
    expect(user.page.locator("main")).to_contain_text(user.t("ended.cancelled"))
    assert bench.files() == ["loans.csv"]
