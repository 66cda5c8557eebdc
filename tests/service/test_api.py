import io
import json
import os
import subprocess
import sys
from functools import partial

import polars as pl
import pytest

import lendwood
from lendwood.tables.write import write_table
from tests.applicants import MARKUP, QUOTED

JSON = {"content-type": "application/json"}


def test_one_applicant_and_a_batch_get_what_score_gives(service, applicants):
    rows = applicants.rows(named=True)
    rows[0] |= {"sector": "never seen", QUOTED: None}
    expected = service.model.score(rows).rows(named=True)
    batch = service.client.post("/score/batch", json=rows).json()
    assert batch["model_id"] == service.model.id
    assert "sector: unseen category" in batch["results"][0]["flags"]
    for row, scored, in_batch in zip(rows, expected, batch["results"], strict=True):
        result = {key: scored[key] for key in ("pd", "grade", "decision", "flags")}
        result["reasons"] = [scored[f"reason_{n}"] for n in "1234" if scored[f"reason_{n}"]]
        answer = service.client.post("/score", json=row).json()
        assert in_batch == result == {key: answer[key] for key in result}
        assert answer["model_id"] == service.model.id


def test_reasons_can_be_chinese_or_left_out(service, applicants):
    rows = applicants.rows(named=True)
    assert "典型值" in service.client.post("/score/batch?lang=zh", json=rows).text
    answer = service.client.post("/score?reasons=false", json=rows[0]).json()
    assert (answer["reasons"], answer["contributions"]) == ([], {})


def test_health_and_description_come_from_the_model(service):
    assert service.client.get("/health").json() == {"status": "ok", "model_id": service.model.id}
    applicant = service.client.get("/openapi.json").json()["components"]["schemas"]["Applicant"]
    assert list(applicant["properties"]) == applicant["required"] == service.model.schema.names


@pytest.mark.parametrize("value", ["12 or so", [1], {"a": 1}, "1_234", 10**400])
def test_a_bad_value_names_its_field(service, applicants, value):
    good = applicants.row(0, named=True)
    answer = service.client.post("/score", json=good | {MARKUP: value})
    assert (answer.status_code, answer.json()["fields"]) == (422, [MARKUP])
    answer = service.client.post("/score/batch", json=[good, good | {MARKUP: value}])
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith(f"applicant 2, {MARKUP}: ")


def test_an_absent_field_is_refused_and_not_taken_for_missing(service, applicants):
    answer = service.client.post("/score", json=applicants.drop("sector").row(0, named=True))
    assert answer.status_code == 422
    assert answer.json() == {"detail": "sector: Field required.", "fields": ["sector"]}


def test_nan_and_infinity_are_flagged(service, applicants):
    row = applicants.row(0, named=True) | {QUOTED: float("nan"), "x0": float("inf")}
    answer = service.client.post("/score", content=json.dumps(row), headers=JSON).json()
    assert answer["flags"] == f"{QUOTED}: missing; x0: infinite"


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 100_000, rb'{"sector": "\ud800"}'],
    ids=range(6),
)
def test_a_broken_body_gets_a_4xx(service, body):
    assert service.client.post("/score", content=body, headers=JSON).status_code in (400, 422)


def test_a_batch_has_a_limit(service, applicants):
    answer = service.client.post("/score/batch", json=[applicants.row(0, named=True)] * 10_001)
    assert answer.status_code == 422
    assert "at most 10000 items" in answer.json()["detail"]


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".parquet"])
def test_an_upload_comes_back_as_score_writes_it(service, applicants, tmp_path, extension):
    source, scored = tmp_path / f"firms{extension}", tmp_path / f"scored{extension}"
    write_table(applicants, source)
    lendwood.score(service.model, source, scored)
    upload = {"file": (f"../客户{extension}", source.read_bytes())}
    answer = service.client.post("/score/file", files=upload)
    assert answer.content == scored.read_bytes()
    assert answer.headers["x-model-id"] == service.model.id
    assert answer.headers["content-disposition"].endswith(f"''%E5%AE%A2%E6%88%B7-scored{extension}")


def test_a_bad_cell_is_named_to_its_sender_and_kept_from_the_log(service, applicants):
    cells = applicants.with_columns(x0=pl.Series(["1"] * 29 + ["confidential"]))
    upload = {"file": ("firms.csv", cells.write_csv().encode())}
    answer = service.client.post("/score/file", files=upload)
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("firms.csv, row 31, column 'x0': 'confidential'")
    service.client.post("/score?firm=confidential", json=cells.row(29, named=True))
    skipped = service.client.post("/score/file?skip_bad_rows=true", files=upload)
    assert pl.read_csv(io.BytesIO(skipped.content))["pd"].null_count() == 1
    assert "confidential" not in service.log.read_text()


def test_schemathesis_finds_no_server_error(service, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.address}openapi.json"]
    command += ["--checks", "not_a_server_error,response_schema_conformance"]
    command += ["--seed", "1", "--max-examples", "25", "--phases", "examples,coverage,fuzzing"]
    environment = os.environ | {"NO_PROXY": "127.0.0.1", "PYTHONUTF8": "1"}
    run = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", timeout=300
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 5" in run.stdout


def test_an_upload_takes_the_reading_options_and_names_them_as_its_sender_does(service, applicants):
    upload = {"file": ("firms.csv", applicants.write_csv().encode())}
    post = partial(service.client.post, "/score/file", files=upload)
    assert "so ?sheet= does not apply" in post(params={"sheet": "2"}).json()["detail"]
    on_page = post(params={"sheet": "2", "lang": "zh"}, headers={"x-lendwood-page": "1"})
    assert on_page.json()["detail"] == "firms.csv 不是 Excel 工作簿，“工作表” 不适用。"
    assert post(params={"encoding": "utf-8", "decimal": "point"}).status_code == 200


def test_errors_and_flags_follow_the_language(service, applicants):
    row = applicants.row(0, named=True)
    answer = service.client.post("/score?lang=zh-CN", json=row | {"x0": None}).json()
    assert (answer["flags"], answer["doubts"]) == ("x0: 缺失", {"x0": "missing"})
    assert "应为数字" in service.client.post("/score?lang=zh", json=row | {"x0": "a"}).text
    assert service.client.post("/score?lang=xx", json=row).status_code == 422
