"""The real service, in a process of its own on a free loopback port."""

import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import httpx2
import pytest

import lendwood
from tests.applicants import simulate


@pytest.fixture(scope="session")
def served_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "model.lendwood"
    lendwood.train(simulate(), risky=1, categorical=["region"], output=path)
    return path


@contextmanager
def running(path, log, *options):
    command = [sys.executable, "-m", "lendwood", "serve", path, "--port", "0", *options]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, log.read_text()
            with httpx2.Client(base_url=address[0], trust_env=False, timeout=60) as client:
                model = lendwood.load(path)
                yield SimpleNamespace(address=address[0], client=client, model=model, log=log)
        finally:
            process.terminate()
        assert "/score" not in process.stdout.read()  # no access log


@pytest.fixture(scope="session")
def service(served_model):
    with running(served_model, served_model.with_name("open.log")) as started:
        yield started


@pytest.fixture(scope="session")
def guarded(served_model):
    options = "--token", "test-token", "--max-body", "1", "--allow-host", "Scoring.test"
    with running(served_model, served_model.with_name("guarded.log"), *options) as started:
        yield started


@pytest.fixture
def applicants():
    return simulate(30, seed=1).drop("risky")
