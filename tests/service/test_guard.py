import asyncio

import httpx2
import pytest

import lendwood
from lendwood.service.application import create_app
from lendwood.service.guard import Access
from lendwood.service.server import access_for

BEARER = {"authorization": "Bearer test-token"}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("scoring.test", 200),
        ("other.test", 400),
        ("localhost.other.test", 400),
        ("[", 400),
    ],
)
def test_the_host_header_is_checked(guarded, host, status):
    assert guarded.client.get("/health", headers={"host": host}).status_code == status


@pytest.mark.parametrize("path", ["/model", "/openapi.json", "/score", "/score/file"])
@pytest.mark.parametrize("authorization", ["", "Bearer wrong", "Basic test-token"])
def test_the_model_is_behind_the_token(guarded, path, authorization):
    answer = guarded.client.get(path, headers={"authorization": authorization})
    assert answer.status_code == 401
    assert "Authorization: Bearer" in answer.json()["detail"]


def test_the_token_admits(guarded, applicants):
    answer = guarded.client.post("/score", json=applicants.row(0, named=True), headers=BEARER)
    assert answer.status_code == 200


@pytest.mark.parametrize("declared", [True, False])
def test_a_large_body_is_refused_whether_or_not_it_says_its_size(guarded, declared):
    body = b" " * 1_000_001
    answer = guarded.client.post(
        "/score", content=body if declared else iter([body]), headers=BEARER
    )
    assert answer.status_code == 413
    assert "limit of 1 MB" in answer.json()["detail"]


# These only work out the rules for an address. Nothing listens on it.
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "scoring.test"])
def test_an_address_beyond_loopback_needs_a_token(host):
    with pytest.raises(lendwood.LendwoodError, match="needs a token"):
        access_for(host, None, (), 20)
    with pytest.raises(lendwood.LendwoodError, match="token must be"):
        access_for(host, "", (), 20)
    access = access_for(host, "test-token", (), 20)
    assert access.knows("192.0.2.1:8000")
    assert not access.knows("other.test")


def test_a_port_in_use_is_a_plain_error(cli, service, served_model):
    port = service.client.base_url.port
    message = cli("serve", served_model, "--port", port, status=1).stderr
    assert f"Cannot listen on 127.0.0.1:{port}: Address already in use" in message


def test_a_fault_is_logged_without_the_data(served_model, applicants, monkeypatch, caplog):
    def fail(self, applicant, **options):
        raise RuntimeError(str(applicant))

    model = lendwood.load(served_model)
    client = httpx2.AsyncClient(transport=httpx2.ASGITransport(create_app(model, Access())))
    monkeypatch.setattr(type(model), "score_one", fail)
    row = applicants.row(0, named=True) | {"sector": "confidential"}
    assert asyncio.run(client.post("http://localhost/score", json=row)).status_code == 500
    assert "RuntimeError in" in caplog.text
    assert "confidential" not in caplog.text
