"""Looks in the store for colleagues' answers, for as long as a view is open."""

import logging
import threading
import time
from contextlib import suppress

from laal_widgets.learner.database import StoreError
from laal_widgets.learner.state import State
from laal_widgets.session.scheduler import Scheduler
from laal_widgets.session.state import SessionState

LOOK_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Lookout:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        is_running = self._thread is not None and self._thread.is_alive()
        if self._scheduler.state.task.annotator and not is_running:
            self._thread = threading.Thread(
                target=self._keep_looking, name="laal-widgets lookout", daemon=True
            )
            self._thread.start()

    def _keep_looking(self) -> None:
        while self._scheduler.viewer:
            try:
                with suppress(StoreError):  # the person hears of it when they next answer
                    if not self._scheduler.stopped:
                        _take_in(self._scheduler.state)
            except Exception:  # from a user's observer, for instance; a thread has no caller
                _log.exception("Taking in colleagues' answers failed")
            time.sleep(LOOK_SECONDS)


def _take_in(state: SessionState) -> None:
    run = state.lineup.tracks[0].run
    if run.journal.has_news():
        with state.changing("session"), run.changing():
            state.question()  # so that it is the card that stays
            old = run.moment().state
            run.journal.catch_up()
            state.version += _has_other_ids(old, run.state)


def _has_other_ids(old: State, new: State) -> bool:
    """The page names a class by its colour, which a colleague's undo can hand to another class."""
    colours = dict(zip(new.classes, new.colours, strict=True))
    pairs = zip(old.classes, old.colours, strict=True)
    is_undone = new.events[: len(old.events)] != old.events
    return is_undone and any(colours.get(label, colour) != colour for label, colour in pairs)
