"""A thread that runs jobs one at a time, and exists only while there are any."""

import atexit
import ctypes
import logging
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Job: TypeAlias = Callable[[], None]

# At exit, a job that is inside a call into C gets this long to come out.
EXIT_SECONDS = 5

_log = logging.getLogger(__name__)
_workers: "weakref.WeakSet[Worker]" = weakref.WeakSet()


class AbortedError(BaseException):
    """Raised inside a job, as Ctrl-C would be. It passes a strategy's own handlers."""


class Worker:
    def __init__(self, next_job: Callable[[], Job | float | None]) -> None:
        """`next_job` gives a job, the seconds until it is worth asking again, or None."""
        self._next_job = next_job
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._woken = False
        self._abortable = False
        self._retired = False
        _workers.add(self)

    @property
    def running(self) -> bool:
        return self._thread is not None

    @property
    def is_current_thread(self) -> bool:
        return self._thread is threading.current_thread()

    def wake(self) -> None:
        with self._changed:
            self._woken = True
            self._changed.notify_all()
            if self._thread is None and not self._retired:
                thread = threading.Thread(
                    target=self._work, name="laal-widgets worker", daemon=True
                )
                thread.start()
                self._thread = thread

    def abort(self) -> None:
        """End the present job, if it is in an `abortable` part. A call into C finishes first."""
        with self._changed:
            if self._abortable and self._thread and not self.is_current_thread:
                self._abortable = False
                _raise_in(self._thread, AbortedError)

    def retire(self) -> None:
        """Stop for good, and wait for the thread to end."""
        with self._changed:
            self._retired, thread = True, self._thread
            self._changed.notify_all()
        self.abort()
        if thread:
            thread.join(EXIT_SECONDS)

    @contextmanager
    def abortable(self) -> Iterator[None]:
        """For computing only: never round a write to the store, or a message."""
        self._abortable = True
        try:
            yield
        finally:
            with self._changed:
                aborted, self._abortable = not self._abortable, False
                if aborted:  # the exception is on its way, and must not land any later
                    _raise_in(threading.current_thread(), None)
                    raise AbortedError

    def _work(self) -> None:
        while True:
            try:
                with self._changed:
                    self._woken = False
                job = None if self._retired else self._next_job()
                if callable(job):
                    job()
                    continue
            except AbortedError:
                continue
            except Exception:  # from a user's observer, for instance; a thread has no caller
                _log.exception("A job in the background failed")
                job = None
            with self._changed:
                if self._woken:
                    continue
                if job is None:
                    self._thread = None
                    return
                self._changed.wait(job)


@atexit.register
def _retire_all() -> None:
    """A thread that computes while Python shuts down can make the process fail."""
    for worker in list(_workers):
        worker.retire()


def _raise_in(thread: threading.Thread, error: type[BaseException] | None) -> None:
    """None withdraws an exception that hasn't arrived yet."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(error) if error else None
    )
