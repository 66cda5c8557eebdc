"""Independent tasks on threads, with results in order, progress and a prompt stop."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any

from lendwood.wording.messages import LendwoodError, Message

Watcher = Callable[[Message, int, int], None]  # called with a label, the tasks done and their total
Runner = Callable[[Callable[[Any], Any], Iterable[Any]], Generator[Any]]  # like `map`

_GLANCE = 0.2  # seconds
_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_runner: ContextVar[Runner | None] = ContextVar("runner", default=None)
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


def thread_count() -> int:
    """How many threads the calling code may use."""
    return _threads.get() or _cores()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _holding[Item](variable: ContextVar[Item], value: Item) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Limit the work in the block to `n_jobs` threads. None and -1 mean all, -2 all but one."""
    if n_jobs == 0:
        raise LendwoodError("runtime.no_jobs")
    count = n_jobs if n_jobs and n_jobs > 0 else max(1, thread_count() + 1 + (n_jobs or -1))
    with _holding(_threads, count):
        yield


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Tell `watcher` how each labelled, outermost `run` in the block advances."""
    with _holding(_watcher, watcher):
        yield


@contextmanager
def delegating(runner: Runner) -> Iterator[None]:
    """Hand each `stream` and each labelled, outermost `run` in the block to `runner`.

    Their tasks may then run in other processes, so they must return all that they produce.
    """
    with _holding(_runner, runner):
        yield


def checkpoint() -> None:
    """End the calling task if its run was interrupted or another task of it failed."""
    if any(stop.is_set() for stop in _stops.get()):
        raise CancelledError


def run[Item, Result](
    task: Callable[[Item], Result], items: Iterable[Item], label: Message | None = None
) -> list[Result]:
    """Return `task(item)` for each item. Tasks that call `run` again share out the threads."""
    work = list(items)
    watcher = _watcher.get() if label else None
    results: list[Result] = []
    if watcher and label:
        watcher(label, 0, len(work))
    runner = _runner.get() if label else None
    started = closing(runner(task, work)) if runner else _started(task, work)
    with _holding(_watcher, None), started as outcomes:
        for outcome in outcomes:
            results.append(outcome)
            if watcher and label:
                watcher(label, len(results), len(work))
    return results


def stream[Item, Result](task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `task(item)` in order, holding only a few of the items at a time."""
    runner = _runner.get()
    return runner(task, items) if runner else map(task, items)


@contextmanager
def _started[Item, Result](
    task: Callable[[Item], Result], work: list[Item]
) -> Iterator[Iterator[Result]]:
    count = thread_count()
    if count == 1 or len(work) <= 1:
        yield map(task, work)
        return
    stops = (*_stops.get(), threading.Event())

    def in_thread(item: Item) -> Result:
        _threads.set(-(-count // len(work)))
        _stops.set(stops)
        return task(item)

    pool = ThreadPoolExecutor(min(count, len(work)))
    try:
        yield map(_awaited, [pool.submit(in_thread, item) for item in work])
    finally:
        stops[-1].set()
        pool.shutdown(wait=False, cancel_futures=True)


def _awaited[Result](future: Future[Result]) -> Result:
    while not wait([future], _GLANCE).done:  # on Windows, Ctrl-C cannot break into a wait
        pass
    return future.result()


def run_blocks(task: Callable[[int, int], object], rows: int, smallest: int) -> None:
    """Call `task(start, stop)` on blocks that cover `rows`, none shorter than `smallest`."""
    blocks = max(1, min(rows // smallest, 4 * thread_count()))
    run(lambda block: task(rows * block // blocks, rows * (block + 1) // blocks), range(blocks))
