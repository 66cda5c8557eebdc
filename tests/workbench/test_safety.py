"""Who gets in, what can be reached, and what a step leaves behind."""

import html
import json
import os
import re
import signal
import socket
import time

import httpx2
import polars as pl
import pytest

import lendwood
from lendwood.wording.messages import speaking
from lendwood.workbench.sheets import heading_of, shown_rows
from tests.applicants import simulate


def test_only_a_fresh_link_lets_a_browser_in(bench):
    with httpx2.Client(trust_env=False, follow_redirects=True) as stranger:
        for address in (bench.address, bench.used_link, f"{bench.address}download?name=loans.csv"):
            refusal = stranger.get(address)
            assert refusal.status_code == 401
            assert "loans" not in refusal.text
            assert bench.folder.name not in refusal.text
        assert "loans.csv" in stranger.get(bench.next_link()).text


def test_it_listens_on_loopback_alone(bench):
    with socket.socket() as other:  # this could not be bound if every address were taken
        other.bind(("127.0.0.2", bench.port))
        assert other.getsockname() == ("127.0.0.2", bench.port)


def test_other_origins_and_host_names_are_refused(bench):
    for headers in (
        {"Host": "lender.test"},
        {"Origin": "http://lender.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
    ):
        assert bench.client.get("/download?name=loans.csv", headers=headers).status_code == 403
        assert bench.client.put("/file?name=a.csv", headers=headers).status_code == 403
        assert bench.client.post("/new/demo", headers=headers).status_code == 403
    assert bench.files() == ["loans.csv"]


def test_no_name_leads_out_of_the_folder(bench, tmp_path):
    secret = tmp_path / "secret.csv"
    secret.write_text("grade,upper\nhush,1\n")
    names = [
        "../secret.csv",
        str(secret),
        "..\\secret.csv",
        ".workbench/a.csv",
        "nul.csv",
        "a\0.csv",
    ]
    if os.name != "nt":
        (bench.folder / "link.csv").symlink_to(secret)
        (bench.folder / "forms").mkdir()
        (bench.folder / "forms" / "a.csv").symlink_to(secret)
        names += ["link.csv", "forms/a.csv"]
        assert "leads out" in bench.start("indicators", statements="forms").text
    for name in names:
        for path in ("/download", "/view", "/rows", "/selection", "/model"):
            assert bench.client.get(path, params={"name": name}).status_code == 422
        assert "hush" not in bench.client.get("/columns", params={"data": name}).text
        put = bench.client.put("/file", params={"name": name, "taken": "replace"}, content=b"x")
        assert put.status_code == 422
        for field in ("data", "grades", "output")[
            : 2 if name in ("link.csv", "forms/a.csv") else 3
        ]:
            fields = {"data": "loans.csv", "risky": "1", field: name}
            assert bench.start("train", **fields).status_code == 422
    assert "link.csv" not in bench.client.get("/").text
    assert secret.read_text() == "grade,upper\nhush,1\n"


def test_a_step_replaces_no_file_unasked_and_history_knows_when_it_did(bench):
    training = {"data": "loans.csv", "risky": "1", "output": "first", "method": "dt"}
    first = bench.start("train", **training, scheduler="nowhere")
    assert "scheduler" not in bench.ended(first)
    before = (bench.folder / "first.lendwood").read_bytes()
    training["method"] = "scorecard"
    assert "already a file named first.lendwood" in bench.start("train", **training).text
    assert (bench.folder / "first.lendwood").read_bytes() == before
    bench.ended(bench.start("train", **training, overwrite="True"))
    assert lendwood.load(bench.folder / "first.lendwood").method == "scorecard"
    earlier = bench.client.get(first.url).text
    assert "has been changed" in earlier
    assert "<iframe" not in earlier


@pytest.mark.parametrize("ending", ["cancelled", "killed"])
def test_a_step_that_is_stopped_while_it_writes_leaves_nothing(bench, ending):
    lendwood.train(simulate(), risky=1, output=bench.folder / "model.lendwood")
    pl.concat([simulate()] * 400).write_parquet(bench.folder / "many.parquet")
    before = bench.files()
    started = bench.start("score", model="model.lendwood", data="many.parquet", output="out.xlsx")
    while not any(path.is_dir() for path in bench.folder.glob(".lendwood-*")):
        time.sleep(0.01)
    assert "uses many.parquet" in bench.client.put("/file?name=many.parquet&taken=replace").text
    if ending == "cancelled":
        bench.client.post(f"{started.url.path}/cancel")
    else:
        (record,) = (bench.folder / ".workbench").glob("*.json")
        os.kill(json.loads(record.read_text())["process"], getattr(signal, "SIGKILL", 9))
    page = bench.ended(started)
    assert {"cancelled": "was cancelled", "killed": "stopped without a result"}[ending] in page
    assert bench.files() == before


def test_models_roles_and_commands_are_there_after_a_restart(bench, start):
    bench.ended(bench.start("train", data="loans.csv", risky="1", ignore="x0", method="dt"))
    bench.close()
    (bench.folder / ".workbench" / "damaged.json").write_text("[")
    (bench.folder / "damaged.lendwood").write_text("no model")
    client = start().client
    listed = client.get("/models").text
    assert lendwood.load(bench.folder / "loans.lendwood").validation["rows"] == len(simulate())
    assert "loans.lendwood" in listed
    assert "damaged.lendwood is not" in listed
    assert "--method dt" in client.get("/model?name=loans.lendwood").text
    assert "--ignore x0" in client.get("/columns?data=loans.csv").text


def test_rows_sort_by_size_with_blanks_last(bench):
    (bench.folder / "t.csv").write_text('firm,sales\nA,9\nB,\nC,"1,200"\nD,80\nE,n/a\n')

    def firms(**query):
        text = bench.client.get("/selection", params={"name": "t.csv", **query}).text
        return "".join(line[0] for line in text.splitlines()[1:])

    assert firms(sort="sales") == "ADCBE"
    assert firms(sort="sales", descending=True) == "CDABE"
    assert firms(search="a") == "AE"
    assert firms(search="(") == ""
    (bench.folder / "t.csv").write_text(
        "firm,day,rating\nA,01.03.2022,A\nB,25.05.2021,AAA\nC,02.01.2023,AA\n"
    )
    assert (firms(sort="day"), firms(sort="rating")) == ("BAC", "BCA")
    (bench.folder / "t.csv").write_text(
        "firm,pd,grade,decision\nA,0.049703,G7,refuse\nB,0.002,G3,approve\n"
    )
    assert firms(search="拒绝", lang="zh") == firms(search="4.97%") == "A"


def test_a_link_into_a_file_that_has_since_changed_says_so(bench):
    bench.ended(bench.start("train", data="loans.csv", risky="1", method="dt"))
    listed = bench.client.get("/rows?name=loans.csv").text
    link = html.unescape(re.search(r'href="(/row\?[^"]*)', listed)[1])
    assert bench.client.get(link).status_code == 200
    simulate(seed=1).write_csv(bench.folder / "loans.csv")
    assert "has changed since" in bench.client.get(link).text
    assert "Changed since then: loans.csv" in bench.client.get("/model?name=loans.lendwood").text


def test_a_number_is_read_as_typed_or_refused(bench):
    (bench.folder / "a.csv").write_text("firm,pd,申请金额(万元)\nA,0.01,350\n", "utf-8")
    for budget, said in (("5,000万", "plain number"), ("1.000", "could mark thousands")):
        assert said in bench.start("price", scored="a.csv", budget=budget).text
    page = bench.ended(bench.start("price", scored="a.csv", budget="1.000.000", hurdle="12,5%"))
    assert "--budget 1000000" in page
    assert "--hurdle 0.125" in page
    assert "unit of the column &#39;申请金额(万元)" in (bench.folder / "a-offers.html").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_figure_of_an_offer_and_a_loan_has_its_words(lang):
    book = {"loan": ["L1"], "firm": ["A"], "pd": [0.02], "exposure": [1234.5], "lgd": [0.45]}
    loans, offers = lendwood.portfolio(book).loans, lendwood.price(book).offers
    with speaking(lang):
        for kind, frame in (("loans", loans), ("offers", offers)):
            assert [column for column in frame.columns if not heading_of(kind, column)] == []
        assert shown_rows(loans, "loans")[0]["ecl"] == "11.11"
        assert shown_rows(offers, "offers")[0]["funding"] == "3.00%"
        assert heading_of("scored", "title") is heading_of("table", "pd") is None
