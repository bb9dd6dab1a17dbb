"""Letting go of the widgets that a cell made the last time it ran.

ipywidgets keeps every widget alive until it is closed, and each of ours holds a whole data set.
"""

import warnings
import weakref

from IPython.core.getipython import get_ipython
from ipywidgets import Widget

_origins: "weakref.WeakKeyDictionary[Widget, tuple[str, str]]" = weakref.WeakKeyDictionary()


def replace_earlier(widget: Widget) -> None:
    request = getattr(get_ipython(), "parent_header", None) or {}
    cell, execution = request.get("metadata", {}).get("cellId"), request.get("msg_id", "")
    if not cell:
        return
    # A closed child would leave its box, and every other widget, unable to load after a reload.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        boxes = list(Widget.widgets.values())  # deprecated in 8, which offers nothing instead
    boxed = {id(child) for box in boxes for child in getattr(box, "children", ())}
    for earlier, origin in list(_origins.items()):
        if origin[0] == cell and origin[1] != execution and id(earlier) not in boxed:
            del _origins[earlier]
            earlier.close()
    _origins[widget] = cell, execution
