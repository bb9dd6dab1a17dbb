"""`Session`: what a program holds of learners on show, and what their widgets share."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any, cast

import pandas as pd

from laal_widgets.api import Learner
from laal_widgets.checks import require_count
from laal_widgets.figures import layers
from laal_widgets.figures.layers import LAYERS
from laal_widgets.figures.painting import as_column
from laal_widgets.learner.given import checked_row
from laal_widgets.learner.oracle import Oracle
from laal_widgets.log.labels import plain_label
from laal_widgets.session.lineup import Mode
from laal_widgets.session.model import SessionModel
from laal_widgets.session.scheduler import Scheduler
from laal_widgets.session.simulation import can_simulate, simulate
from laal_widgets.session.traits import SessionTraits
from laal_widgets.strategies.registry import StrategyLike
from laal_widgets.widgets.cards import Render
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.controller import Controller
from laal_widgets.widgets.opening import hidden_parts, open_lineup, with_learners_keywords


class Hub:
    """What the widgets of one session share."""

    def __init__(self, scheduler: Scheduler, render: Render | None, hidden: frozenset[str]) -> None:
        self.id, self.hidden, self.open_widgets = uuid.uuid4().hex, hidden, 0
        self.context = Context(scheduler.session, scheduler, render)
        self.controller = Controller(self.context, scheduler)


class Session(SessionTraits):
    """One or more learners on the same data. Parts show it, and traits follow and steer it.

    Args:
        data: A `Learner`, or anything that `Learner` takes.
        strategies: Up to four names, functions or objects. Without it there is one learner.
        mode: "shared": one learner asks, and all get the answer. "race": each puts its own
            questions to the simulated oracle. "game": you pick the points on a map of your own.
        coords: Your own (n, 2) layout, in place of UMAP's.
        render: Draws a custom card from a row's position. It may return text, an image, a
            matplotlib figure, or anything that Jupyter shows as HTML.
        hide: Tools and controls to leave out, by name; "tools" is all the tools.
        oracle_noise: The share of rows that the simulated oracle gets wrong.
        **options: `Learner`'s keywords, such as `strategy`, `classes`, `truth` and `store`.
            A store keeps the first learner's answers.
    """

    @with_learners_keywords
    def __init__(
        self,
        data: Any,
        *,
        strategies: Sequence[StrategyLike] | None = None,
        mode: Mode = "shared",
        coords: Any = None,
        render: Render | None = None,
        hide: str | Iterable[str] = (),
        oracle_noise: float = 0.0,
        **options: Any,
    ) -> None:
        if render is not None and not callable(render):
            raise TypeError("render= takes a function of a row's position.")
        hidden, oracle = hidden_parts(hide), Oracle(oracle_noise)
        lineup = open_lineup(data, strategies, mode, options)
        super().__init__(SessionModel(lineup, oracle, coords))
        self._hub = Hub(self._scheduler, render, hidden)

    @property
    def learners(self) -> list[Learner]:
        """A learner for each map, branches included."""
        return [cast(Learner, track.learner) for track in self._session.lineup.tracks]

    @property
    def lead(self) -> Learner:
        """The learner whose question is on the card. After an answer in the past, the branch."""
        return cast(Learner, self._session.lineup.lead.learner)

    def tell(self, row: int, label: Any) -> None:
        """Answer a row as a click does: every learner gets it, and nothing waits for a model."""
        answer = {checked_row(row, self._session.task.space.n): plain_label(label)}
        with self._session.changing("session"):
            self._session.tell(answer)

    def run(self, n: int) -> None:
        """Let the simulated oracle answer `n` queries, and return when all results are ready."""
        require_count("n", n, least=0)
        if self._session.task.truth is None:
            raise ValueError("A simulated oracle needs the true labels: pass truth=.")
        if not can_simulate(self._session):
            raise ValueError("In a game, a person picks the points.")
        with self._session.changing("session"):
            self._session.playing = False
            self._session.seek(None)
        for _ in range(n):
            if not simulate(self._session):
                break
        self.wait()

    def add_layer(self, name: str, values: Any) -> None:
        """Colour the maps by `values`, and list them under `name`.

        Args:
            name: A layer of yours with this name is replaced.
            values: A number or a category for each row, or a function that makes those from the
                `Belief` on show. NaN and None are gaps. A Series goes by its index.
        """
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"A layer's name is some text, not {name!r}.")
        if name in LAYERS and name != "causes":  # released programs may have a layer of that name
            raise ValueError(f"{name!r} is a built-in layer. Choose another name.")
        session = self._session
        index, n = session.task.dataset.index, session.task.space.n
        if callable(values):
            as_column(name, values(session.lineup.lead.learner.belief), n)  # fail here, in the cell
            source = values
        else:
            column = as_column(name, values, n)
            if isinstance(values, pd.Series) and index.is_unique and index.isin(values.index).all():
                column = column.loc[index]

            def source(belief: object) -> Any:
                return column

        with session.changing("session"):
            session.own_layers[name], session.layer = source, name

    def __repr__(self) -> str:
        return "\n".join(["<Session", *(f"  {learner!r}" for learner in self.learners)]) + ">"

    def _layer_names(self) -> list[str]:
        return [entry.name for entry in layers.menu(self._session)]


def hub_of(session: Session) -> Hub:
    """For where a user hands a session in. It is a function, to stay out of the public API."""
    return session._hub
