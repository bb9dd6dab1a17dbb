"""A widget's outputs in a notebook: the widget, and then a picture that is kept up to date.

They are two, because JupyterLab builds an output afresh when it is updated, which would take the
focus from a person at work. While a kernel answers, the widget hides the picture.
"""

import logging
import time
import uuid
from collections.abc import Iterator
from functools import partial
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display
from ipywidgets import Widget

from laal_widgets.session.model import Source
from laal_widgets.session.worker import Job, Worker
from laal_widgets.widgets.portrait import Portrait

PAUSE_SECONDS = 2.0
WITHOUT_JUPYTER = (
    "laal-widgets {}: run this cell in Jupyter to use it. If it was in use a moment ago, trust the "
    "notebook instead, which keeps the run."
)

_log = logging.getLogger(__name__)
_portraits: dict[Widget, Portrait] = {}
_pictures: dict[tuple[Widget, ...], "PictureOutput"] = {}


class PictureOutput:
    """It draws on a thread of its own after a pause, and drops what a change has overtaken."""

    def __init__(self, portrait: Portrait) -> None:
        self._portrait, self._session = portrait, portrait.context.session
        self._id = uuid.uuid4().hex
        self._worker: Worker[None] = Worker(self._next_job)
        self._due = self._drawn = 0.0
        """When the newest change may be drawn, and the same for the last one that was."""
        self._newest: dict[str, str] = {}
        self._mark = {"laal_picture": self._id}
        """By it js/src/link/picture.ts finds the output after a reload."""
        self._watched = False
        self._session.listeners.append(self._on_change)

    def show(self) -> None:
        self._watched = _is_watched()
        blank = {"text/html": f"<span {self._portrait.mark}></span>", "text/plain": ""}
        # This also updates the widget's earlier outputs, which mustn't go blank meanwhile.
        display(self._newest or blank, raw=True, metadata=self._mark, display_id=self._id)
        self._on_change("session")

    def finish(self) -> None:
        """A program that runs a notebook hears nothing once a cell has ended, so it must wait."""
        if not self._watched and self._drawn != self._due:
            self._drawn = self._due
            self._publish(_attempt(self._portrait, catch_up=True))

    def close(self) -> None:
        # Another thread may be going through the listeners.
        session = self._session
        session.listeners = [one for one in session.listeners if one != self._on_change]
        self._watched = False

    def _on_change(self, source: Source) -> None:
        self._due = time.monotonic() + PAUSE_SECONDS
        if self._watched:
            self._worker.wake()

    def _next_job(self) -> Job | float | None:
        due, session = self._due, self._session
        if due == self._drawn or not self._watched:
            return None
        if time.monotonic() < due:
            return due - time.monotonic()
        scheduler = self._portrait.context.scheduler
        is_busy = session.playing or (scheduler and scheduler.worker.running)
        return PAUSE_SECONDS / 4 if is_busy else partial(self._draw, due)

    def _draw(self, due: float) -> None:
        self._drawn, moving = due, self._session.positions.progress is not None
        output = _attempt(self._portrait, catch_up=False)
        self._publish(output if due == self._due else {})
        if moving:  # UMAP's arrival is no change of the state
            self._due = time.monotonic() + 5 * PAUSE_SECONDS

    def _publish(self, output: dict[str, str]) -> None:
        if output and output != self._newest:
            self._newest = output
            display(output, raw=True, metadata=self._mark, display_id=self._id, update=True)


def register(widget: Widget, portrait: Portrait) -> None:
    _portraits[widget] = portrait
    shell = get_ipython()
    if shell and _has_kernel() and _after_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _after_cell)


def forget(widget: Widget) -> None:
    _portraits.pop(widget, None)
    for widgets in [widgets for widgets in _pictures if widget in widgets]:
        _pictures.pop(widgets).close()


def picture_now(widget: Widget) -> dict[str, str]:
    portrait = _portraits.get(widget)
    if not portrait or not portrait.wanted:
        return {}
    output = _attempt(portrait, catch_up=True)
    return {kind: data for kind, data in output.items() if kind == "image/png"}


def show(widget: Widget, data: dict[str, Any], metadata: dict[str, Any]) -> None:
    if not _has_kernel() or widget not in _portraits:
        display({"text/plain": repr(widget)} | data, metadata=metadata, raw=True)
        return
    # The text can't be updated, so it must hold nothing that goes out of date.
    text = WITHOUT_JUPYTER.format(type(widget).__name__.lower())
    display(data | {"text/plain": text}, metadata=metadata, raw=True)
    _show_picture((widget,))


def _attempt(portrait: Portrait, catch_up: bool) -> dict[str, str]:
    try:
        if catch_up:
            portrait.catch_up()
        return portrait.output()
    except Exception as error:  # a user's strategy or layer: the widget itself shows its failure
        _log.debug("A widget's picture failed", exc_info=error)
        return {}


def _show_picture(widgets: tuple[Widget, ...]) -> None:
    """They are of one session."""
    parts = [part for widget in widgets for part in _portraits[widget].parts]
    portrait = _portraits[widgets[0]]._replace(parts=parts)
    if portrait.wanted:
        if widgets not in _pictures:
            _pictures[widgets] = PictureOutput(portrait)
        _pictures[widgets].show()


def _after_cell(outcome: Any) -> None:
    """A box doesn't tell its children that it is shown, so look into a cell's result."""
    result = getattr(outcome, "result", None)
    inside = [*_ours_within(result)] if isinstance(result, Widget) else []
    for session in dict.fromkeys(_portraits[widget].context.session for widget in inside):
        _show_picture(tuple(one for one in inside if _portraits[one].context.session is session))
    for picture in list(_pictures.values()):
        picture.finish()


def _ours_within(box: Widget) -> Iterator[Widget]:
    for child in getattr(box, "children", ()):
        yield from [child] if child in _portraits else _ours_within(child)


def _has_kernel() -> bool:
    return getattr(get_ipython(), "kernel", None) is not None


def _is_watched() -> bool:
    """Whether a person runs the cell. nbconvert, Quarto and papermill can't answer `input`."""
    request = getattr(get_ipython(), "parent_header", None) or {}
    return bool(request.get("content", {}).get("allow_stdin"))
