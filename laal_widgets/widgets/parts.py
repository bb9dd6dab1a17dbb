"""The parts of a view, as widgets of their own. Each works alone, in any box, in several cells."""

from typing import Any

from laal_widgets.checks import require_count
from laal_widgets.figures.charts import NEED_TRUTH, TITLES, chart_titles
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.widgets.base import SessionWidget
from laal_widgets.widgets.session import Session, hub_of


class Map(SessionWidget):
    """One learner's map, with its legend. A click sets `selected`, and the lasso `selection`.

    Args:
        learner: Its place in `session.learners`.
        height: In pixels.
        layout: An ipywidgets layout.
    """

    def __init__(
        self, session: Session, learner: int = 0, *, height: int = 380, layout: Any = None
    ) -> None:
        place = _checked(session, learner)
        super().__init__(session, "map", learner=place, height=height, layout=layout)


class Card(SessionWidget):
    """The asked or selected row, with the classes to give it.

    Args:
        height: In pixels. By default it fits its contents.
        layout: An ipywidgets layout.
    """

    def __init__(self, session: Session, *, height: int | None = None, layout: Any = None) -> None:
        super().__init__(session, "card", height=height, layout=layout)


class Timeline(SessionWidget):
    """Play, and a track of the steps that shows why each row was asked.

    Args:
        layout: An ipywidgets layout.
    """

    def __init__(self, session: Session, *, layout: Any = None) -> None:
        super().__init__(session, "timeline", layout=layout)


class Chart(SessionWidget):
    """A chart that follows the run and the timeline.

    Args:
        name: "accuracy", "causes", "borders", "reached", "flips", or one that a strategy offers,
            such as AMS's "sigma".
        learner: Whose chart. By default, the first learner that has one of this name.
        height: In pixels.
        layout: An ipywidgets layout.
    """

    def __init__(
        self,
        session: Session,
        name: str,
        learner: int | None = None,
        *,
        height: int = 200,
        layout: Any = None,
    ) -> None:
        place = None if learner is None else _checked(session, learner)
        if isinstance(session, Session):
            if name in NEED_TRUTH and hub_of(session).context.session.task.truth is None:
                raise ValueError(f"The chart {name!r} needs the true labels: pass truth=.")
            if name not in TITLES:
                names = {one for shown in _results(session, place) for one in chart_titles(shown)}
                if name not in names:
                    raise ValueError(
                        f"There is no chart {name!r} for these strategies. Choose from "
                        f"{', '.join(sorted(names))}."
                    )
        super().__init__(session, "chart", chart=name, learner=place, height=height, layout=layout)


class Diffusion(SessionWidget):
    """How the last answer spread, in a few small pictures. Click one to see it on the map.

    Args:
        learner: Whose. By default, the first learner whose strategy offers its stages.
        height: In pixels.
        layout: An ipywidgets layout.
    """

    def __init__(
        self, session: Session, learner: int | None = None, *, height: int = 200, layout: Any = None
    ) -> None:
        place = None if learner is None else _checked(session, learner)
        super().__init__(session, "diffusion", learner=place, height=height, layout=layout)


def _checked(session: Session, learner: int) -> int:
    require_count("learner", learner, least=0)
    if isinstance(session, Session) and learner >= len(session.learners):
        raise ValueError(
            f"There is no learner {learner}: this session has {len(session.learners)}, from 0. "
            "Give it more with strategies=."
        )
    return int(learner)


def _results(session: Session, place: int | None) -> list[Snapshot]:
    tracks = hub_of(session).context.session.lineup.tracks
    if not all(track.result for track in tracks):
        session.wait()
    chosen = tracks if place is None else [tracks[place]]
    return [track.result.snapshot for track in chosen if track.result]
