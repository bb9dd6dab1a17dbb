"""The widget that `explore`, `side_by_side` and `playground` return: a view made of the parts."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ipywidgets
import traitlets

from laal_widgets.api import Learner
from laal_widgets.comparison import Comparison
from laal_widgets.export.exporting import refuse_own_files
from laal_widgets.figures.files import kind_of
from laal_widgets.figures.palette import Theme
from laal_widgets.session.model import DEFAULT_LAYER
from laal_widgets.widgets import gathering, pages, replay, stills
from laal_widgets.widgets import live as live_page
from laal_widgets.widgets.base import SessionWidget
from laal_widgets.widgets.messages import View
from laal_widgets.widgets.session import Session, hub_of

if TYPE_CHECKING:
    import plotly.graph_objects as go


class Explorer(SessionWidget):
    """One or more learners on linked maps. It goes wherever an ipywidget does."""

    _panels = traitlets.Dict().tag(sync=True, **ipywidgets.widget_serialization)

    def __init__(
        self, session: Session, view: View | None, height: int | None, hidden: Iterable[str] = ()
    ) -> None:
        super().__init__(session, "view", view=view, height=height, hidden=hidden)

    @property
    def learner(self) -> Learner:
        """The first map's learner. What you tell it from Python shows in the widget."""
        return self.learners[0]

    @property
    def learners(self) -> list[Learner]:
        """A learner for each map, branches included."""
        return self.session.learners

    def add_panel(self, title: str, widget: ipywidgets.DOMWidget) -> None:
        """Open any ipywidget beside the map, as a tool called `title`. It replaces its namesake."""
        if not isinstance(title, str) or not isinstance(widget, ipywidgets.DOMWidget):
            raise TypeError(
                "add_panel takes a title and an ipywidget, such as ipywidgets.Output()."
            )
        self._panels = {**self._panels, title: widget}

    def to_html(
        self,
        path: str | PathLike[str],
        *,
        items: bool = False,
        live: bool = False,
        title: str | None = None,
        captions: Mapping[int, str] | None = None,
    ) -> None:
        """Write one page that needs no Python and no network.

        Args:
            items: Whether the page holds the rows' contents: a replay those of the asked rows,
                and a live page all.
            live: Whether its reader can answer, as LAAL runs in the browser. Otherwise it replays
                the run.
            title: The page's heading.
            captions: Text to show from a step on, by that step.
        """
        self._refuse_own_files(path)
        if title is not None and not isinstance(title, str):
            raise TypeError(f"title= takes text, not {title!r}.")
        _write(path, pages.single_page(exhibit_of(self, live, items, captions), title).encode())

    def to_png(
        self,
        path: str | PathLike[str],
        step: int | None = None,
        *,
        layer: str = DEFAULT_LAYER,
        size: int = 900,
        theme: Theme = "light",
    ) -> None:
        """Write the maps, each `size` pixels wide, as they were after `step` steps or are now.

        A path that ends in .pdf or .svg gets that format.
        """
        self._refuse_own_files(path)
        kind, session = kind_of(path, bare="png"), self._hub.context.session
        _write(path, stills.picture(session, step, layer, size, theme, self._bordered, kind))

    def savefig(
        self,
        path: str | PathLike[str],
        step: int | None = None,
        *,
        layer: str | None = None,
        charts: Iterable[str] | None = None,
        width: float | None = None,
    ) -> None:
        """Write the maps and charts for a paper, as .pdf, .svg or .png.

        Args:
            step, layer: By default, those on show.
            charts: Their names, as for `Chart`. An empty list gives the maps alone.
            width: In inches. By default 3.4 for one map, and 7 for more.
        """
        self._refuse_own_files(path)
        kind, session = kind_of(path), self._hub.context.session
        if step is None and session.lineup.in_past:
            step = session.lineup.step
        shown = step, layer or session.layer, charts
        _write(path, stills.for_print(session, *shown, width, self._bordered, kind))

    def to_gif(
        self,
        path: str | PathLike[str],
        *,
        size: int = 480,
        seconds: float = 10,
        theme: Theme = "light",
    ) -> None:
        """Write the run so far as an animation."""
        self._refuse_own_files(path)
        kind_of(path, ["gif"], bare="gif")
        _write(path, stills.gif(self._hub.context.session, size, seconds, theme, self._bordered))

    def figure(self, step: int | None = None, *, layer: str = DEFAULT_LAYER) -> "go.Figure":
        """The maps and charts as a static plotly figure, after `step` steps or now."""
        return stills.figure(self._hub.context.session, step, layer, self._bordered)

    def gather(self, links: Mapping[Any, str]) -> Comparison:
        """Replay the links that students copied from this widget's live page, given by name.

        The result has each one's curve beside LAAL's, and `result.learner(name)` is one run. A link
        that is damaged, or of another page, is named in a warning and passed over.
        """
        return gathering.gather(self._hub.context, links)

    def _refuse_own_files(self, path: str | PathLike[str]) -> None:
        refuse_own_files(self._hub.context.session.lineup.tracks[0].engine.journal, path)

    @property
    def _bordered(self) -> bool:
        return "truth" not in self._options["hidden"]

    def __repr__(self) -> str:
        """What a terminal shows."""
        lines = ["laal-widgets explorer. Use it in Jupyter, or call .figure() or .to_html(path)."]
        return "\n".join([*lines, *(f"  {learner!r}" for learner in self.learners)])


def exhibit_of(
    widget: Explorer, live: bool, items: bool = False, captions: Mapping[int, str] | None = None
) -> pages.Exhibit:
    context, options = hub_of(widget.session).context, widget.get_state("_options")["_options"]
    arguments = context, options["view"], options["hidden"], items
    last = None if live else max(track.steps for track in context.session.lineup.tracks)
    checked = pages.checked_captions(captions, last)
    if live:
        return pages.Exhibit(None, live_page.live(*arguments), checked)
    return pages.Exhibit(replay.record(*arguments), None, checked)


def _write(path: str | PathLike[str], content: bytes) -> None:
    Path(path).expanduser().write_bytes(content)
