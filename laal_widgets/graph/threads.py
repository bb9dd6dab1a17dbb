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

from threadpoolctl import ThreadpoolController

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


class _BlasLimit:
    """Keeps BLAS on one thread while anyone is inside, then gives back the limits that it found.

    `run` calls a function on the thread that is to set and lift the limit.
    """

    def __init__(self, run: Callable[[Callable[[], None]], None]) -> None:
        self._run, self._lock, self._users, self._undo = run, threading.Lock(), 0, ExitStack()

    @contextmanager
    def on(self, libraries: ThreadpoolController) -> Iterator[None]:
        def limit() -> None:
            if paths := [one["filepath"] for one in libraries.info() if one["num_threads"] != 1]:
                threaded = libraries.select(filepath=paths)
                self._undo.enter_context(threaded.limit(limits=1))
                if all(one["num_threads"] != 1 for one in threaded.info()):
                    self._undo.close()  # another thread owns the limit, and will restore it

        with self._lock:
            if not self._users:
                self._run(limit)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._run(self._undo.close)


@cache
def _shared_limit(process_id: int) -> _BlasLimit:
    """From threadpoolctl 3.8, only the thread that set a process-wide limit can lift it.

    The first caller may not be the last to leave, so a thread of its own does both.
    """
    keeper = ThreadPoolExecutor(1, thread_name_prefix="laal-widgets-blas")
    return _BlasLimit(lambda change: keeper.submit(change).result())


class _Local(threading.local):
    """For a BLAS with a limit for each thread, and for one that the user's thread has limited."""

    def __init__(self) -> None:
        self.limit = _BlasLimit(lambda change: change())


_local = _Local()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Within it, a matrix product is rounded alike whatever the number of cores."""
    libraries = ThreadpoolController().select(user_api="blas")
    with _shared_limit(os.getpid()).on(libraries), _local.limit.on(libraries):
        yield
