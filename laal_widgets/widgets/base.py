"""What every widget shares: its session's traits, and a way to its controller."""

import threading
from collections.abc import Iterable
from typing import Any

import anywidget
import ipywidgets
import traitlets

from laal_widgets.checks import require_count
from laal_widgets.session.traits import READ_ONLY, TWO_WAY
from laal_widgets.strategies.registry import describe
from laal_widgets.widgets import outputs, reruns, static
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.messages import Options, PartName, View
from laal_widgets.widgets.portrait import Portrait
from laal_widgets.widgets.session import Session, hub_of

# A longer selection reaches the page in messages alone: large widget state fails to restore.
MOST_SYNCED_ROWS = 10_000


def default_view(context: Context) -> View:
    """Labelling for data with items, debugging for a strategy of the user's own, else teaching."""
    tracks, task = context.session.lineup.tracks, context.session.task
    if len(tracks) > 1:
        return "teach"
    if not task.dataset.is_bare or context.render:
        return "label"
    return "teach" if describe(tracks[0].engine.strategy) else "debug"


class _SessionQuery(traitlets.Any):
    def get(self, obj: Any, cls: Any = None) -> Any:
        return obj.session.query


class SessionWidget(anywidget.AnyWidget):
    """A widget that shows a session, and mirrors its traits."""

    # As text: given a path, anywidget watches it, and its watcher keeps every widget alive.
    _esm = static.LOADER
    _options = traitlets.Dict().tag(sync=True)
    _touched = traitlets.Int(0).tag(sync=True)
    """The page raises it after each change. marimo reruns cells only for what the page sets."""

    step = traitlets.Any().tag(sync=True)
    layer = traitlets.Any().tag(sync=True)
    selected = traitlets.Any().tag(sync=True)
    selection = traitlets.Any().tag(
        sync=True, to_json=lambda rows, _: rows if len(rows) <= MOST_SYNCED_ROWS else None
    )
    playing = traitlets.Any().tag(sync=True)
    query = _SessionQuery(read_only=True)
    steps = traitlets.Any(read_only=True).tag(sync=True)
    answers = traitlets.Any(read_only=True).tag(sync=True)
    busy = traitlets.Any(read_only=True).tag(sync=True)

    def __init__(
        self,
        session: Session,
        part: PartName,
        *,
        view: View | None = None,
        height: int | None = None,
        hidden: Iterable[str] = (),
        learner: int | None = None,
        chart: str = "",
        layout: Any = None,
    ) -> None:
        if not isinstance(session, Session):
            raise TypeError(
                f"{type(self).__name__} takes a lw.Session, not {type(session).__name__}. "
                "A ready-made view has one, as .session."
            )
        if height is not None:
            require_count("height", height, least=60)
        self.session = session
        """The `Session` on show."""
        self._hub, self._mirroring = hub_of(session), threading.local()
        options = Options(
            session=self._hub.id,
            bundle=static.bundle().version,
            part=part,
            view=view or default_view(self._hub.context),
            height=height and int(height),
            hidden=sorted({*hidden, *self._hub.hidden}),
            learner=learner,
            chart=chart,
        )
        self._options = options._asdict()
        for name in (*TWO_WAY, "steps", "answers", "busy"):
            self._mirror({"name": name, "new": getattr(session, name)})
        super().__init__(layout=layout or {"width": "100%", "min_width": "0"})
        session.observe(self._mirror, [*TWO_WAY, *READ_ONLY])
        self._hub.open_widgets += 1
        self.on_msg(self._receive)
        reruns.replace_earlier(self)
        outputs.register(self, Portrait(self._hub.context, [options]))

    def close(self) -> None:
        """Closing a session's last widget stops its work in the background."""
        if getattr(self, "comm", None) is not None:
            self.session.unobserve(self._mirror, [*TWO_WAY, *READ_ONLY])
            self._hub.controller.channels.pop(self, None)
            outputs.forget(self)
            self._hub.open_widgets -= 1
            if not self._hub.open_widgets:
                self.session.close()
        super().close()

    def __repr__(self) -> str:
        return f"<laal-widgets {type(self).__name__}: use it in Jupyter>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """For hosts that ask for one output. IPython calls `_ipython_display_` instead."""
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return outputs.picture_now(self) | data, metadata

    def _ipython_display_(self, **options: Any) -> None:
        outputs.show(self, *(super()._repr_mimebundle_() or ({}, {})))

    def _mirror(self, change: Any) -> None:
        self._mirroring.value = change["name"], change["new"]
        try:
            self.set_trait(change["name"], change["new"])
        finally:
            self._mirroring.value = None

    @traitlets.validate(*TWO_WAY)
    def _pass_on(self, proposal: Any) -> Any:
        name, value = proposal["trait"].name, proposal["value"]
        mirrored = getattr(self._mirroring, "value", None)
        if mirrored and mirrored[0] == name and mirrored[1] is value:
            return value
        setattr(self.session, name, value)
        return getattr(self.session, name)

    def _receive(self, widget: ipywidgets.Widget, request: Any, buffers: object) -> None:
        if not isinstance(request, dict):
            return
        if "bundle" in request:
            script, style, version = static.bundle()
            files = [script.encode(), style.encode()] if request["bundle"] else []
            self.send({"bundle": version}, files)
        elif "action" in request:
            self._hub.controller.handle(self, self._send_to_page, request)

    def _send_to_page(self, content: Any, buffers: list[bytes]) -> None:
        self.send(content, buffers)
