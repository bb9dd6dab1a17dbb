"""Letting go of the widgets that a cell made the last time it ran, and of its boxes round them.

ipywidgets keeps every widget alive until it is closed, and each of ours holds a whole data set.
"""

import warnings
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

from IPython.core.getipython import get_ipython
from ipywidgets import Box, Widget


class _Origin(NamedTuple):
    cell: str | None
    execution: str


_ours: "weakref.WeakKeyDictionary[Widget, _Origin]" = weakref.WeakKeyDictionary()
_boxes: "weakref.WeakKeyDictionary[Widget, _Origin]" = weakref.WeakKeyDictionary()
_outdated: "weakref.WeakSet[Widget]" = weakref.WeakSet()


def replace_earlier(widget: Widget) -> None:
    if not (now := _now()).cell:
        return
    events: Any = getattr(get_ipython(), "events", None)
    if events and _after_cell not in events.callbacks["post_run_cell"]:
        events.register("post_run_cell", _after_cell)
        _boxes.update(dict.fromkeys(_open_boxes(), _Origin(None, "")))
    _ours[widget] = now
    _close_outdated(now, {**_boxes, **_ours})


def _after_cell(_: object) -> None:
    """Nothing tells us of a new box, so it is put down to the cell that has just run."""
    now = _now()
    new = [box for box in _open_boxes() if box not in _boxes]
    _boxes.update(dict.fromkeys(new, now))
    if now.cell and any(map(_holds_ours, new)):
        _close_outdated(now, _boxes)


def _close_outdated(now: _Origin, origins: Mapping[Widget, _Origin]) -> None:
    """A widget that an open box holds stays open: a closed child keeps the page from reloading."""
    for widget, origin in [*origins.items()]:
        if origin.cell == now.cell and origin != now and _holds_ours(widget):
            _outdated.add(widget)
    while _outdated:
        held = {id(child) for box in _open_boxes() for child in box.children}
        if not (free := [widget for widget in _outdated if id(widget) not in held]):
            return
        for widget in free:
            _outdated.discard(widget)
            _ours.pop(widget, None)
            _boxes.pop(widget, None)
            widget.close()
            if isinstance(widget, Box):  # IPython keeps a cell's result, in `Out`
                widget.children = ()


def _holds_ours(widget: Widget) -> bool:
    children = (one for one in getattr(widget, "children", ()) if isinstance(one, Widget))
    return widget in _ours or any(map(_holds_ours, children))


def _open_boxes() -> list[Widget]:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        widgets = list(Widget.widgets.values())  # deprecated in 8, which offers nothing instead
    return [one for one in widgets if isinstance(getattr(one, "children", None), tuple | list)]


def _now() -> _Origin:
    request = getattr(get_ipython(), "parent_header", None) or {}
    metadata = request.get("metadata") or {}
    cell = metadata.get("cellId") or (metadata.get("colab") or {}).get("cell_id")
    return _Origin(cell, request.get("msg_id", ""))
