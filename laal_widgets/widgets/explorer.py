"""The widget that `explore`, `side_by_side` and `playground` return."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget

from laal_widgets.figures.layers import DEFAULT_LAYER
from laal_widgets.figures.palette import Theme
from laal_widgets.learner.learner import Learner
from laal_widgets.widgets import replay, reruns, stills
from laal_widgets.widgets.controller import Controller
from laal_widgets.widgets.scene import Scene
from laal_widgets.widgets.static import SCRIPT, STYLE

if TYPE_CHECKING:
    import plotly.graph_objects as go


class Explorer(anywidget.AnyWidget):
    """One or more learners on linked maps. It goes wherever an ipywidget does."""

    # As text: given paths, anywidget watches them, and its watcher keeps every widget alive.
    _esm = SCRIPT.read_text(encoding="utf-8")
    _css = STYLE.read_text(encoding="utf-8")

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._controller = Controller(scene, lambda content, buffers: self.send(content, buffers))
        super().__init__(layout={"width": "100%", "min_width": "0"})
        self.on_msg(self._receive)
        reruns.replace_earlier(self)

    @property
    def learner(self) -> Learner:
        """The first map's learner. What you tell it from Python shows in the widget."""
        return self.learners[0]

    @property
    def learners(self) -> list[Learner]:
        """A learner for each map, branches included."""
        return [pane.learner for pane in self._scene.board.panes]

    def to_html(self, path: str | PathLike[str], *, items: bool = False) -> None:
        """Write a page that replays the run offline. It holds the asked rows only if `items`."""
        with self._scene.board.locked():
            self._write(path, replay.page(self._scene, items).encode())

    def to_png(
        self,
        path: str | PathLike[str],
        step: int | None = None,
        *,
        layer: str = DEFAULT_LAYER,
        size: int = 900,
        theme: Theme = "light",
    ) -> None:
        """Write the maps, each `size` pixels wide, as they were after `step` steps or are now."""
        with self._scene.board.locked():
            self._write(path, stills.png(self._scene, step, layer, size, theme))

    def to_gif(
        self,
        path: str | PathLike[str],
        *,
        size: int = 480,
        seconds: float = 10,
        theme: Theme = "light",
    ) -> None:
        """Write the run so far as an animation."""
        with self._scene.board.locked():
            self._write(path, stills.gif(self._scene, size, seconds, theme))

    def figure(self, step: int | None = None, *, layer: str = DEFAULT_LAYER) -> "go.Figure":
        """The maps and charts as a static plotly figure, after `step` steps or now."""
        with self._scene.board.locked():
            return stills.figure(self._scene, step, layer)

    def close(self) -> None:
        self._scene.positions.cancel()
        super().close()

    def __repr__(self) -> str:
        """What a terminal or a converted notebook shows."""
        lines = ["laal-widgets explorer. Use it in Jupyter, or call .figure() or .to_html(path)."]
        return "\n".join([*lines, *(f"  {learner!r}" for learner in self.learners)])

    def _receive(self, widget: object, request: Any, buffers: object) -> None:
        if isinstance(request, dict) and "action" in request:
            self._controller.handle(request)

    def _write(self, path: str | PathLike[str], content: bytes) -> None:
        self.learner._refuse_own_files(path)
        Path(path).expanduser().write_bytes(content)
