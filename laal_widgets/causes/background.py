"""Fills in the histories that a page shows, on a thread that gives way to the cards."""

import time
from collections.abc import Callable, Hashable
from functools import partial

from laal_widgets.causes.history import History
from laal_widgets.session.worker import Job, Worker

# A page keeps asking for an unfinished chart. Once it stops, the chart is no longer on show.
WANTED_SECONDS = 2.0
PAUSE_SECONDS = 0.03


class Background:
    def __init__(self, is_busy: Callable[[], bool]) -> None:
        """No step is begun while `is_busy`."""
        self._is_busy = is_busy
        self._wanted: dict[Hashable, tuple[History, float]] = {}
        self._failures: dict[Hashable, Exception] = {}
        self._worker: Worker[None] = Worker(self._next_job)

    def want(self, chart: Hashable, history: History) -> None:
        """Work on this history, in place of the chart's last. Raises what that one raised."""
        if failure := self._failures.pop(chart, None):
            raise failure
        self._wanted[chart] = history, time.monotonic() + WANTED_SECONDS
        self._worker.wake()

    def _next_job(self) -> Job | float | None:
        for chart, (history, until) in self._wanted.copy().items():
            if time.monotonic() < until and chart not in self._failures and history.missing():
                return PAUSE_SECONDS if self._is_busy() else partial(self._advance, chart, history)
        return None

    def _advance(self, chart: Hashable, history: History) -> None:
        try:
            history.advance()
        except Exception as error:
            self._failures[chart] = error
