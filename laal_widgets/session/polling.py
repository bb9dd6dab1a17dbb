"""A thread that looks in the store for colleagues' answers, for as long as a view is open."""

import logging
import threading
import time
from contextlib import suppress

from laal_widgets.log.database import StoreError
from laal_widgets.session.scheduler import Scheduler

POLL_SECONDS = 1.0

_log = logging.getLogger(__name__)


class StorePoller:
    """It isn't one of the worker's jobs, so that answers also arrive while a strategy is slow."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        is_running = self._thread is not None and self._thread.is_alive()
        if self._scheduler.session.task.annotator and not is_running:
            self._thread = threading.Thread(
                target=self._keep_polling, name="laal-widgets poller", daemon=True
            )
            self._thread.start()

    def _keep_polling(self) -> None:
        while self._scheduler.viewer:
            try:
                with suppress(StoreError):  # the person hears of it when they next answer
                    if not self._scheduler.stopped:
                        self._scheduler.session.take_in_colleagues()
            except Exception:  # from a user's observer, for instance; a thread has no caller
                _log.exception("Taking in colleagues' answers failed")
            time.sleep(POLL_SECONDS)
