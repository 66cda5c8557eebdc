"""A local cluster of two worker processes, on loopback."""

import os
import signal
import socket
import sys
import threading
from contextlib import contextmanager

import polars as pl
import pytest
from distributed import LocalCluster, SchedulerPlugin

import lendwood
from lendwood.runtime import cluster as module
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.parallel import run, stream
from tests.applicants import simulate

if sys.platform == "win32" and "WINEPREFIX" in os.environ:
    pytest.skip("Dask waits for ever for a clock as coarse as Windows'", allow_module_level=True)

COLUMNS = {"risky": 1, "categorical": ["region"]}


def two_workers():
    return LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


@pytest.fixture(scope="module")
def cluster():
    with two_workers() as started:
        yield started


@contextmanager
def one_worker_killed():
    """The address of a cluster of its own, whose worker that is given the third task is killed."""
    killed = threading.Event()

    class Killer(SchedulerPlugin):
        started = 0

        def transition(self, key, start, finish, *_, **__):
            if finish == "processing" and key.startswith("_work"):
                self.started += 1
                if self.started == 3:
                    worker = cluster.scheduler.tasks[key].processing_on
                    os.kill(pids[worker.address], signal.SIGKILL)
                    killed.set()

    with two_workers() as cluster:
        pids = {nanny.worker_address: nanny.pid for nanny in cluster.workers.values()}
        cluster.scheduler.add_plugin(Killer())
        yield cluster.scheduler_address
    assert killed.is_set()


def test_labelled_runs_and_streams_leave_this_process(cluster):
    with on_cluster(cluster.scheduler_address):
        away = run(lambda item: (item, os.getpid()), range(9), "Folds")
        streamed = list(stream(lambda _: os.getpid(), range(3)))
        here = run(lambda _: os.getpid(), range(3))
    assert [item for item, _ in away] == list(range(9))
    assert os.getpid() not in [pid for _, pid in away] + streamed
    assert here == [os.getpid()] * 3


def test_a_stream_reads_only_a_little_ahead(cluster):
    items = iter(range(1000))
    with on_cluster(cluster.scheduler_address):
        assert next(stream(abs, items)) == 0
    assert next(items) <= 4


def test_train_gives_the_local_bytes_though_a_worker_is_killed(tmp_path):
    lendwood.train(simulate(), output=tmp_path / "local", **COLUMNS)
    with one_worker_killed() as address:
        lendwood.train(simulate(), output=tmp_path / "away", scheduler=address, **COLUMNS)
    assert (tmp_path / "away").read_bytes() == (tmp_path / "local").read_bytes()


def test_compare_gives_the_local_result(cluster):
    options = {"method": ["dt", "rs"], "folds": 3, **COLUMNS}
    local = lendwood.compare(simulate(200), **options)
    away = lendwood.compare(simulate(200), scheduler=cluster.scheduler_address, **options)
    assert away.to_json() == local.to_json()
    assert away.predictions.equals(local.predictions)


def test_score_gives_the_local_bytes_though_a_worker_is_killed(cli, tmp_path):
    model = lendwood.train(simulate(), method="dt", output=tmp_path / "model", **COLUMNS)
    (tmp_path / "book").mkdir()
    for part in range(8):
        simulate(500, seed=part).write_parquet(tmp_path / "book" / f"{part}.parquet")
    lendwood.score(model, tmp_path / "book", tmp_path / "local.csv")
    with one_worker_killed() as address:
        cli("score", "model", "book", "-o", "away.csv", "--scheduler", address)
    assert (tmp_path / "away.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()


def test_a_workers_complaint_reaches_the_user(cluster, tmp_path):
    model = lendwood.train(simulate(), method="dt", **COLUMNS)
    data = simulate(5).with_columns(x0=pl.lit("many"))
    with pytest.raises(lendwood.LendwoodError, match="column 'x0': 'many' is not a number"):
        lendwood.score(model, data, tmp_path / "out.csv", scheduler=cluster.scheduler_address)
    assert not list(tmp_path.iterdir())


def test_workers_of_another_version_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(module, "__version__", "99.0")
    refusal = pytest.raises(lendwood.LendwoodError, match=r"Install 99\.0 on every worker")
    with refusal, on_cluster(cluster.scheduler_address):
        pass


def test_a_scheduler_that_is_not_there_is_a_plain_error(monkeypatch):
    monkeypatch.setattr(module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:  # bound and not listening, so nothing else can be at the port
        ours.bind(("127.0.0.1", 0))
        refusal = pytest.raises(lendwood.LendwoodError, match="Cannot reach a Dask scheduler")
        with refusal, on_cluster(f"tcp://127.0.0.1:{ours.getsockname()[1]}"):
            pass


def test_a_missing_extra_says_how_to_install_it(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    refusal = pytest.raises(lendwood.LendwoodError, match=r'pip install "\.\[dask\]"')
    with refusal, on_cluster(cluster.scheduler_address):
        pass
