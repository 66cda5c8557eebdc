import io

import openpyxl
import polars as pl
import pytest
from playwright.sync_api import expect

from lendwood.tables.write import write_table
from tests.applicants import MARKUP, QUOTED
from tests.workbooks import write_book


def fill(page, applicant):
    for name, value in applicant.items():
        field = page.locator("#fields [data-column]").nth(list(applicant).index(name))
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option("" if value is None else str(value))
        else:
            field.fill("" if value is None else repr(value))


@pytest.mark.parametrize(
    ("lang", "decisions", "moves"),
    [
        (
            "en",
            {"approve": "Approve", "refer": "Refer", "refuse": "Refuse"},
            "from {:.2%} to {:.2%}",
        ),
        ("zh", {"approve": "批准", "refer": "转人工", "refuse": "拒绝"}, "由 {:.2%} 变为 {:.2%}"),
    ],
)
def test_an_officer_scores_a_firm_and_changes_a_value(
    service, visit, applicants, lang, decisions, moves
):
    page = visit(f"{service.address}?lang={lang}")
    applicant = applicants.row(0, named=True)
    fill(page, applicant)
    before = service.model.score_one(applicant, lang=lang)
    expect(page.locator("#pd")).to_have_text(f"{before.pd:.2%}")
    expect(page.locator("#grade")).to_have_text(before.grade)
    expect(page.locator("#decision")).to_have_text(decisions[before.decision])

    page.get_by_label(QUOTED).fill("９９００％")
    after = service.model.score_one(applicant | {QUOTED: 99}, lang=lang)
    expect(page.locator("#effect")).to_contain_text(moves.format(before.pd, after.pd))
    expect(page.locator("#reasons li")).to_have_text([reason.text for reason in after.reasons])
    expect(page.locator("#flags")).to_contain_text(QUOTED)
    expect(page.locator("#chart")).to_contain_text(MARKUP)
    assert page.locator("main img, main script").count() == 0


def test_a_typo_takes_the_result_away_and_marks_the_field(service, visit):
    page = visit(service.address, expected_error="422")
    page.get_by_role("button", name="Fill blanks").click()
    expect(page.locator("#result")).to_be_visible()
    page.get_by_label("x0").fill("1.5x")
    expect(page.locator("#message")).to_contain_text("such as 0.125 or 12.5%, for: x0")
    expect(page.locator("#result")).to_be_hidden()
    expect(page.get_by_label("x0")).to_have_attribute("aria-invalid", "true")


def test_a_spreadsheet_is_scored_behind_a_token(guarded, visit, applicants, tmp_path):
    write_table(applicants, tmp_path / "客户.csv")
    page = visit(guarded.address, expected_error="401")
    page.get_by_label("Access token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#token-text")).to_have_text("That token was not accepted.")
    page.get_by_label("Access token").fill("test-token")
    page.keyboard.press("Enter")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    with page.expect_download() as download:
        chooser.value.set_files(tmp_path / "客户.csv")
    assert download.value.suggested_filename == "客户-scored.csv"
    scored = pl.read_csv(download.value.path())
    assert scored["pd"].to_list() == guarded.model.score(applicants)["pd"].to_list()


def test_a_referral_names_its_field(service, visit, applicants):
    tries = (row | {name: None} for row in applicants.to_dicts() for name in applicants.columns)
    applicant = next(row for row in tries if service.model.score_one(row).decision == "refer")
    page = visit(service.address)
    fill(page, applicant)
    expect(page.locator("#decision")).to_have_text("Refer")
    expect(page.locator("#hangs-on")).to_contain_text(
        service.model.score_one(applicant).decisive[0]
    )


def test_an_upload_accounts_for_every_row_and_sheet(service, visit, applicants, tmp_path):
    rows = [applicants.columns, *applicants.rows()]
    write_book(tmp_path / "two.xlsx", north=[*rows, ["Source: us"]], south=rows[:5])
    page = visit(service.address)
    page.locator("#file").set_input_files(tmp_path / "two.xlsx")
    for text in ("30 rows: ", "Passed over row 32", "not read: 'south'"):
        expect(page.locator("#upload-status")).to_contain_text(text)
    page.get_by_text("If the file is misread").click()
    page.locator("[name=sheet]").fill("all")
    page.locator("#file").set_input_files(tmp_path / "two.xlsx")
    expect(page.locator("#upload-status")).to_contain_text("34 rows: ")


def scored_page(visit, service, applicants, **options):
    applicant = next(
        row for row in applicants.to_dicts() if service.model.score_one(row).decision == "approve"
    )
    page = visit(service.address, **options)
    fill(page, applicant)
    expect(page.locator("#decision")).to_have_text("Approve")
    expect(page.locator("#result")).to_be_visible()
    return page


def test_a_hung_service_leaves_no_old_result(service, visit, applicants):
    page = scored_page(visit, service, applicants)
    page.route("**/score?*", lambda route: None)
    page.get_by_label("x0").fill("7")
    assert page.locator("#result").is_hidden()
    assert "Approve" not in page.locator("#brief").text_content()


def test_a_proxys_error_can_be_retried(service, visit, applicants):
    page = scored_page(visit, service, applicants, expected_error="502")
    page.route(
        "**/score?*", lambda route: route.fulfill(status=502, body="<h1>Bad gateway"), times=1
    )
    page.get_by_label("x0").fill("7")
    expect(page.locator("#message")).to_have_text("The service cannot be reached.")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#result")).to_be_visible()


def test_an_outage_is_no_wrong_token(service, visit):
    page = visit(service.address, expected_error="502")
    expect(page.locator("#applicant")).to_be_visible()
    page.route("**/model?*", lambda route: route.fulfill(status=502, body=""), times=1)
    page.reload()
    expect(page.locator("#outage")).to_be_visible()
    expect(page.locator("#sign-in")).to_be_hidden()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#applicant")).to_be_visible()


def test_a_replaced_model_is_shown_under_its_own_id(service, visit):
    def earlier(route):
        answer = route.fetch()
        route.fulfill(response=answer, json=answer.json() | {"model_id": "earlier", "cutoff": 0.99})

    page = visit(service.address)
    expect(page.locator("#about")).to_contain_text(service.model.id)  # or this load takes the route
    page.route("**/model?*", earlier, times=1)
    page.reload()
    expect(page.locator("#about")).to_contain_text("earlier")
    page.get_by_role("button", name="Fill blanks").click()
    expect(page.locator("#result")).to_be_visible()
    assert service.model.id in page.inner_text("#about")
    assert f"{service.model.cutoff:.2%}" in page.inner_text("#cutoff")


def test_typical_values_are_marked_and_win_no_approval(service, visit, applicants):
    page = scored_page(visit, service, applicants)
    page.get_by_label("x0").fill("")
    page.get_by_role("button", name="Fill blanks").click()
    expect(page.locator("#assumed")).to_be_visible()
    assert page.inner_text("#decision") != "Approve"
    page.reload()
    expect(page.locator("[data-mark=assumed] [data-column=x0]")).to_be_visible()


def test_what_was_typed_outlasts_a_change_of_language(service, visit, applicants):
    page = scored_page(visit, service, applicants)
    page.locator("#firm").fill("甲公司")
    pd = page.inner_text("#pd")
    page.locator(".language").click()
    expect(page.locator("#decision")).to_have_text("批准")
    assert (page.inner_text("#pd"), page.input_value("#firm")) == (pd, "甲公司")
    assert service.model.id in page.inner_text("#record")


def test_a_chinese_browser_gets_chinese(service):
    chinese = {"Accept-Language": "zh-CN,zh;q=0.9"}
    assert 'data-lang="zh"' in service.client.get("/", headers=chinese).text
    assert 'data-lang="en"' in service.client.get("/?lang=en", headers=chinese).text


def test_the_template_has_the_models_columns(service, visit):
    page = visit(service.address)
    with page.expect_download() as download:
        page.get_by_role("button", name="Get a template").click()
    sheet = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active
    assert next(sheet.values) == ("firm", *service.model.schema.names)
