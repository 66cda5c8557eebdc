"""Folds, members and partitions on an existing Dask cluster, which does all the scheduling."""

import logging
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from lendwood import __version__
from lendwood.runtime.extras import require_extra
from lendwood.runtime.parallel import delegating, threads
from lendwood.wording.messages import LendwoodError, Message, Option

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60
TASKS_PER_THREAD = 2  # one running and one waiting: workers stay busy and memory stays bounded


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Run the block's parallel work through the Dask scheduler at that address, or here if None."""
    if scheduler is None:
        yield
        return
    require_extra("dask", Option("scheduler"))
    from distributed import Client

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise LendwoodError(
            "runtime.no_scheduler", scheduler=scheduler, error=str(error)
        ) from error
    try:
        _check_workers(client)
        with delegating(partial(_map, client)):
            yield
    finally:
        _close_quietly(client)


def _close_quietly(client: Any) -> None:
    """A client that has lost its scheduler logs a traceback as it closes."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        client.close()
    finally:
        logger.disabled = was_disabled


def _check_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError as error:
        raise LendwoodError("runtime.no_workers", address=client.scheduler.address) from error

    # Nested, so that it travels by value and reaches a worker that lacks Lendwood.
    def version() -> str:
        return str(__import__("lendwood").__version__)

    for worker, found in client.run(version, on_error="return").items():
        if isinstance(found, ImportError) or (isinstance(found, str) and found != __version__):
            has = found if isinstance(found, str) else Message("runtime.no_version")
            raise LendwoodError(
                "runtime.worker_version", worker=worker, has=has, wanted=__version__
            )


def _map(client: Any, task: Callable[[Any], Any], items: Iterable[Any]) -> Generator[Any]:
    from distributed.protocol.pickle import dumps

    def submit(function: Callable[..., Any], *arguments: object) -> Any:
        if client.status != "running":
            raise LendwoodError("runtime.scheduler_lost")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(function, *arguments, pure=False)

    # The task holds the data, so it is sent once. Unlike scattered data, the argument of a task
    # stays with the scheduler, which can then replace what a lost worker held.
    shared = submit(pickle.loads, dumps(task))
    window = TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))
    pending: deque[Any] = deque()  # Dask cancels the futures that are dropped with this
    for item in items:
        pending.append(submit(_work, shared, dumps(item)))
        if len(pending) >= window:
            yield _result(pending.popleft())
    while pending:
        yield _result(pending.popleft())


def _work(task: Callable[[Any], Any], item: bytes) -> Any:
    from distributed import get_worker

    with threads(get_worker().state.nthreads):
        return task(pickle.loads(item))


def _result(future: Any) -> Any:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker as error:
        raise LendwoodError("runtime.workers_killed") from error
    except CancelledError as error:
        raise LendwoodError("runtime.scheduler_lost") from error
