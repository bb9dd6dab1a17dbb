"""A thread that runs jobs one at a time, and exists only while there are any."""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeAlias, TypeVar

Job: TypeAlias = Callable[[], None]
Subject = TypeVar("Subject")

# At exit, the jobs in hand get this long to end.
EXIT_SECONDS = 3

_log = logging.getLogger(__name__)


class DroppedError(BaseException):
    """Ends a job whose result nobody wants any more. It passes a strategy's own handlers."""


class _Thread(threading.Thread):
    is_dropped = False


def raise_if_dropped() -> None:
    """A dropped job runs on until it calls this, so call it before a result takes effect."""
    if getattr(threading.current_thread(), "is_dropped", False):
        raise DroppedError


class Worker(Generic[Subject]):
    def __init__(self, next_job: Callable[[], Job | float | None]) -> None:
        """`next_job` gives a job, the seconds until it is worth asking again, or None."""
        self._next_job = next_job
        self._changed = threading.Condition()
        self._thread: _Thread | None = None
        self._subject: Subject | None = None
        self._woken = False

    @property
    def running(self) -> bool:
        return self._thread is not None

    def wake(self) -> None:
        with self._changed:
            self._woken = True
            self._changed.notify_all()
            if self._thread is None and threading.main_thread().is_alive():
                thread = _Thread(target=self._work, name="laal-widgets worker", daemon=True)
                thread.start()
                self._thread = thread

    @contextmanager
    def droppable(self, subject: Subject) -> Iterator[None]:
        """For the part of a job that may never return. `subject` says what it is working on."""
        self._subject = subject
        try:
            yield
        finally:
            with self._changed:
                raise_if_dropped()
                self._subject = None

    def drop(self, is_unwanted: Callable[[Subject], bool]) -> Subject | None:
        """Leave an unwanted job to its thread, so that `wake` starts another. Gives its subject."""
        with self._changed:
            thread, subject = self._thread, self._subject
            is_another = thread is not threading.current_thread()
            if not (thread and is_another and subject is not None and is_unwanted(subject)):
                return None
            thread.is_dropped, self._thread, self._subject = True, None, None
            thread.name = "laal-widgets dropped job"
            return subject

    def _work(self) -> None:
        while True:
            try:
                raise_if_dropped()
                with self._changed:
                    self._woken = False
                if callable(job := self._next_job()):
                    job()
                    continue
            except DroppedError:
                return
            except BaseException:  # from a user's observer, for instance; a thread has no caller
                _log.exception("A job in the background failed")
                job = None
            with self._changed:
                if self._woken:
                    continue
                if job is None:
                    self._thread = None
                    return
                self._changed.wait(min(job, 1))  # no longer, so that it notices an exit


@atexit.register
def _await_threads() -> None:
    """A thread that computes while Python shuts down can make the process fail."""
    threads = [thread for thread in threading.enumerate() if isinstance(thread, _Thread)]
    deadline = time.monotonic() + EXIT_SECONDS
    for thread in threads:
        thread.is_dropped = True
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
