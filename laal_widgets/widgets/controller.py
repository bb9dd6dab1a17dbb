"""Keeps a session's pages up to date, and answers them. It doesn't know how messages travel."""

import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from laal_widgets.learner.learner import notices_are_shown
from laal_widgets.session.model import Source
from laal_widgets.session.polling import StorePoller
from laal_widgets.session.scheduler import Request, Scheduler
from laal_widgets.session.track import Track
from laal_widgets.session.worker import Job
from laal_widgets.widgets import maps, status, wire
from laal_widgets.widgets.actions import CHANGES, JOBS, LOOKUPS, labelling
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.messages import Message, Reply

Send = Callable[[Any, list[bytes]], None]

# Changes from Python are passed on at once, but no oftener than this. The worker sends the last.
QUIET_SECONDS = 0.05
# A person asks for these jobs, and so must hear if they are dropped. The page repeats the others.
COMMANDED = ("simulate", "start_audit", "download", "next_wrong")
# These write to the store and call no strategy, so they always run to their end.
UNREPEATABLE = ("merge", "add_new")
INTERRUPTED = "That was not done, as the kernel was interrupted. Choose “go on” on the map first."

_log = logging.getLogger(__name__)


class Controller:
    """Pages ask for the state when they open, so a reload restores it and no notebook stores it."""

    def __init__(self, context: Context, scheduler: Scheduler) -> None:
        self.context, self._scheduler, self._session = context, scheduler, context.session
        self.channels: dict[object, Send] = {}
        """One for each widget through which a page has said hello."""
        self._maps = maps.Maps(self._session)
        self._poller = StorePoller(scheduler)
        self._sent: dict[str, object] = {}
        self._sent_at = 0.0
        self._changes_in_hand = 0
        self._overdue = False
        self._session.listeners.insert(0, self._on_change)  # ahead of the user's observers

    def handle(self, channel: object, send: Send, request: dict[str, Any]) -> None:
        id, name, arguments = request["id"], request["action"], request.get("args", {})
        if name in CHANGES:
            if name == "hello":
                self.channels[channel] = send
            self._change(id, name, arguments)
        elif name in JOBS:
            send(*wire.pack(Message(received=id)))
            error = INTERRUPTED if name in COMMANDED else None
            cancelled = partial(self._reply, send, Reply(id, error=error))
            self._scheduler.submit(
                Request(partial(self._job, send, id, name, arguments), cancelled)
            )
        else:
            self._reply(send, self._attempt(id, lambda: LOOKUPS[name](self.context, **arguments)))

    def next_job(self) -> Job | None:
        if self._overdue and not self._changes_in_hand:
            return self.refresh
        track = self._maps.due()
        return partial(self._draw, track) if track else None

    def refresh(self) -> None:
        if self._changes_in_hand:  # its reply will carry the status
            self._overdue = True
        else:
            self._send_status()

    def _change(self, id: str, name: str, arguments: dict[str, Any]) -> None:
        def act() -> object:
            with self._session.changing("page"):
                return CHANGES[name](self.context, **arguments)

        self._changes_in_hand += 1
        try:
            if name == "hello":
                self._scheduler.viewer = self
                self._poller.start()
                self._session.positions.start(self.refresh)
            reply = self._attempt(id, act)
            self._await_card(moving_on=name in labelling.MOVING_ON)
        finally:
            self._changes_in_hand -= 1
        self._send_status(reply, whole=name == "hello")
        self._scheduler.announce_traits()

    def _await_card(self, moving_on: bool) -> None:
        """Wait a moment for the exact query where it may come. Else go on with the next best."""
        session, lead = self._session, self._session.lineup.lead
        if session.question() is None and lead.seconds < status.PATIENCE_SECONDS:
            self._scheduler.wait(status.PATIENCE_SECONDS, [lead])
        with session.steady():
            if session.question() is None and (moving_on or lead.failure(session.lineup.state())):
                session.hold()

    def _job(self, send: Send, id: str, name: str, arguments: dict[str, Any]) -> None:
        with nullcontext() if name in UNREPEATABLE else self._scheduler.calling():
            reply = self._attempt(id, lambda: JOBS[name](self.context, **arguments))
        self._reply(send, reply)

    def _draw(self, track: Track) -> None:
        with self._scheduler.calling():
            drawn = self._maps.draw(track)
        with self._session.steady():
            self._maps.keep(drawn)
            self._broadcast(Message(maps=[drawn.update]))

    def _on_change(self, source: Source) -> None:
        if source == "learner" and not self._scheduler.stopped:
            self._overdue = True
        elif time.monotonic() > self._sent_at + QUIET_SECONDS or self._scheduler.stopped:
            self.refresh()
        else:
            self._overdue = True

    def _send_status(self, reply: Reply | None = None, whole: bool = False) -> None:
        self._overdue = False
        if not self.channels:
            return
        session = self._session
        with session.steady():
            self._sent_at = time.monotonic()
            self._maps.forget_closed()
            if whole:
                self._sent.clear()
            moved = self._is_news("points", session.positions.current[1])
            selection = self._is_news("selection", session.selection)
            self._broadcast(
                Message(
                    constants=maps.constants() if whole else None,
                    layout=maps.layout(session) if moved else None,
                    status=status.status(self.context),
                    maps=self._maps.whole() if whole else None,
                    selection=np.array(session.selection, dtype=np.uint32) if selection else None,
                    reply=reply,
                )
            )
            if upcoming := status.upcoming(self.context):
                self._broadcast(Message(upcoming=upcoming))

    def _is_news(self, name: str, value: object) -> bool:
        news, self._sent[name] = self._sent.get(name) is not value, value
        return news

    def _broadcast(self, message: Message) -> None:
        packed = wire.pack(message)
        for send in list(self.channels.values()):
            send(*packed)

    def _reply(self, send: Send, reply: Reply) -> None:
        send(*wire.pack(Message(reply=reply)))

    @staticmethod
    def _attempt(id: str, act: Callable[[], object]) -> Reply:
        shown = notices_are_shown.set(True)
        try:
            return Reply(id, act())
        except Exception as error:
            _log.debug("A widget action failed", exc_info=error)
            expected = isinstance(error, ValueError | TypeError | OSError)
            return Reply(id, error=str(error) if expected else f"{type(error).__name__}: {error}")
        finally:
            notices_are_shown.reset(shown)
