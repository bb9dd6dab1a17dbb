"""Splitting work that releases the GIL over the machine's cores.

Plain threads, because numba's own pools are either unsafe to call from two threads or to fork.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

MOST_THREADS = 8


@cache
def thread_count() -> int:
    """The usable cores, or fewer if OMP_NUM_THREADS says so, as it does in joblib's workers."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(asked) if asked.isdigit() else MOST_THREADS))


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One for each process: a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="laal-widgets")


def in_chunks(work: Callable[[slice], object], length: int, chunk: int) -> None:
    """Call `work` on each `chunk` of range(length), in any order and on several threads."""
    starts = iter(range(0, length, chunk))

    def drain() -> None:
        for start in starts:
            work(slice(start, min(start + chunk, length)))

    extra = min(thread_count(), length // chunk) - 1
    helpers = [_pool(os.getpid()).submit(drain) for _ in range(extra)]
    try:
        drain()
    finally:
        for _ in starts:  # after an interrupt, leave the helpers nothing to go on with
            pass
        for helper in helpers:
            if not helper.cancel():
                helper.result()


def together(*tasks: Callable[[], Any]) -> list[Any]:
    """The results of `tasks`, run side by side."""
    results: list[Any] = [None] * len(tasks)

    def run(one: slice) -> None:
        results[one.start] = tasks[one.start]()

    in_chunks(run, len(tasks), 1)
    return results


class _SerialBlas:
    """The limit holds for the whole process, so only the last thread to leave may lift it."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


serial_blas = _SerialBlas()
"""Within `with serial_blas():`, a matrix product is rounded alike whatever the number of cores."""
