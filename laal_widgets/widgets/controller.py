"""Answers the front end's requests. It knows nothing of how they travel."""

import logging
import threading
import weakref
from collections.abc import Callable
from typing import Any

from laal_widgets.widgets import wire
from laal_widgets.widgets.actions import CHANGES, QUESTIONS, Action, steering
from laal_widgets.widgets.cards import Json
from laal_widgets.widgets.frames import Frames
from laal_widgets.widgets.scene import Scene

Send = Callable[[Any, list[bytes]], None]

_log = logging.getLogger(__name__)


class Controller:
    """Views ask for the state when they open, so a reload restores it and no notebook stores it."""

    def __init__(self, scene: Scene, send: Send) -> None:
        self.scene = scene
        self.changes: dict[str, Action] = {**CHANGES, "hello": _hello}
        self.questions: dict[str, Action] = dict(QUESTIONS)
        self._send = send
        self._frames = Frames()
        self._lock = threading.RLock()
        self._views_are_current = False

    def handle(self, request: Json) -> None:
        # A receipt first, so that a view can tell a slow answer from a dead kernel.
        self._send({"received": request["id"]}, [])
        action, reply = request["action"], {"id": request["id"]}
        with self._lock, self.scene.board.locked():
            changing = action in self.changes
            if changing:
                self._views_are_current = False
            try:
                if request.get("stamp") not in (None, self.scene.board.stamp):
                    reply["outdated"] = True
                else:
                    perform = (self.changes if changing else self.questions)[action]
                    reply["result"] = perform(self.scene, **request.get("args", {}))
            except Exception as error:
                reply["error"] = _explain(error)
            if changing:
                try:
                    reply["frame"] = self._frames.next(self.scene, whole=action == "hello")
                except Exception as error:
                    reply["error"] = reply.get("error") or _explain(error)
                self._listen()
            self._send(*wire.pack(reply))

    def _listen(self) -> None:
        self._views_are_current = True
        listener = weakref.WeakMethod(self._on_change)
        for pane in self.scene.board.panes:
            if listener not in pane.learner._listeners:
                pane.learner._listeners.append(listener)

    def _on_change(self) -> None:
        """A cell changed a learner. Say so once; the views ask for a frame when they are ready."""
        if self._views_are_current:
            self._views_are_current = False
            self._send({"stale": True}, [])


def _hello(scene: Scene) -> None:
    scene.positions.start()
    steering.refresh(scene)


def _explain(error: Exception) -> str:
    _log.debug("A widget action failed", exc_info=error)
    expected = isinstance(error, ValueError | TypeError | OSError)
    return str(error) if expected else f"{type(error).__name__}: {error}"
