"""`Session`: learners and what is on show of them, as traits."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import traitlets

from laal_widgets.checks import require_count
from laal_widgets.experiments.oracle import Oracle
from laal_widgets.figures.layers import DEFAULT_LAYER, LAYERS
from laal_widgets.figures.painting import as_column
from laal_widgets.learner.given import checked_row
from laal_widgets.learner.labels import plain_label
from laal_widgets.learner.learner import Learner
from laal_widgets.session.lineup import Mode
from laal_widgets.session.opening import hidden_parts, open_lineup
from laal_widgets.session.scheduler import Scheduler
from laal_widgets.session.simulation import can_simulate, simulate
from laal_widgets.session.state import SessionState, Source
from laal_widgets.strategies.registry import StrategyLike

Render = Callable[[int], Any]

TWO_WAY = ("step", "layer", "selected", "selection", "playing")
# `answers` comes first, so that an observer can raise a slider's maximum before `step` moves it.
READ_ONLY = ("answers", "query", "busy")
# Small data is ready within this, and so appears whole. Larger data appears at once, and fills in.
OPENING_SECONDS = 1.5

for_display: ContextVar[bool] = ContextVar("for_display", default=False)
"""Set while a ready-made view builds its session, whose notices the view will show."""


class InvalidValueError(traitlets.TraitError, ValueError):
    """A trait was given a value that it can't take."""


class Inside(NamedTuple):
    """What the widgets use of a session."""

    state: SessionState
    scheduler: Scheduler
    render: Render | None
    hidden: frozenset[str]
    attached: dict[object, Any]
    """What they keep for as long as the session lives."""


class _ExactQuery(traitlets.Any):
    def get(self, obj: Any, cls: Any = None) -> Any:
        obj._wait_for_query()
        return super().get(obj, cls)


class Session(traitlets.HasTraits):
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

    step = traitlets.Any(0, help="The step on show, from 0. At the last one it follows the run.")
    layer = traitlets.Any(DEFAULT_LAYER, help="The name of the layer that colours the maps.")
    selected = traitlets.Any(None, help="The row that was clicked, or None.")
    selection = traitlets.Any(help="A list of rows, as from the lasso.")
    playing = traitlets.Any(
        False, help="Whether the past replays, or the simulated oracle answers."
    )
    query = _ExactQuery(
        None,
        read_only=True,
        help="The asked row, or None. After a change from Python, reading it waits for the result.",
    )
    answers = traitlets.Any(0, read_only=True, help="How many rows have an answer now.")
    busy = traitlets.Any(False, read_only=True, help="Whether a map is catching up.")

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
        lineup = open_lineup(data, strategies, mode, options, shown=for_display.get())
        self._state = state = SessionState(lineup, oracle, coords)
        self._scheduler = Scheduler(state, self._publish_or_log)
        self._inside = Inside(state, self._scheduler, render, hidden, {})
        self._publishing = threading.RLock()
        self._from_state: dict[str, tuple[threading.Thread, Any]] = {}
        super().__init__()
        state.listeners.append(self._on_change)
        self._scheduler.worker.wake()
        try:
            self._scheduler.wait(OPENING_SECONDS, lineup.tracks)
        except KeyboardInterrupt:
            self.close()
            raise
        self._publish()

    @property
    def learners(self) -> list[Learner]:
        """A learner for each map, branches included."""
        return [track.learner for track in self._state.lineup.tracks]

    def tell(self, row: int, label: Any) -> None:
        """Answer a row as a click does: every learner gets it, and nothing waits for a model."""
        answer = {checked_row(row, self._state.task.space.n): plain_label(label)}
        with self._state.changing("session"):
            self._state.tell(answer)

    def run(self, n: int) -> None:
        """Let the simulated oracle answer `n` queries, and return when all results are ready."""
        require_count("n", n, least=0)
        if self._state.task.truth is None:
            raise ValueError("A simulated oracle needs the true labels: pass truth=.")
        if not can_simulate(self._state):
            raise ValueError("In a game, a person picks the points.")
        with self._state.changing("session"):
            self._state.playing = False
            self._state.seek(None)
        for _ in range(n):
            if not simulate(self._state):
                break
        self.wait()

    def wait(self) -> None:
        """Return when every map has the result of the step on show."""
        self._scheduler.compute_now(self._state.lineup.tracks)
        self._publish()

    def add_layer(self, name: str, values: Any) -> None:
        """Colour the maps by `values`, and list them under `name`.

        Args:
            name: A layer of yours with this name is replaced.
            values: A number or a category for each row, or a function that makes those from the
                `Belief` on show. NaN and None are gaps. A Series goes by its index.
        """
        if not isinstance(name, str) or not name.strip():
            raise TypeError(f"A layer's name is some text, not {name!r}.")
        if name in LAYERS:
            raise ValueError(f"{name!r} is a built-in layer. Choose another name.")
        state = self._state
        index, n = state.task.dataset.index, state.task.space.n
        if callable(values):
            as_column(name, values(state.lineup.lead.learner.belief), n)  # fail here, in the cell
            source = values
        else:
            column = as_column(name, values, n)
            if isinstance(values, pd.Series) and index.is_unique and index.isin(values.index).all():
                column = column.loc[index]

            def source(belief: object) -> Any:
                return column

        with state.changing("session"):
            state.own_layers[name], state.layer = source, name

    def close(self) -> None:
        """Stop all work in the background. The learners stay usable."""
        self._state.positions.cancel()
        self._scheduler.close()

    def __repr__(self) -> str:
        return "\n".join(["<Session", *(f"  {learner!r}" for learner in self.learners)]) + ">"

    @traitlets.validate(*TWO_WAY)
    def _validate(self, proposal: Any) -> Any:
        name, value = proposal["trait"].name, proposal["value"]
        if self._is_from_state(name, value):
            return value
        try:
            return getattr(self, f"_checked_{name}")(value)
        except (TypeError, ValueError) as error:
            raise InvalidValueError(f"{name}: {error}") from None

    def _checked_step(self, step: Any) -> int:
        last = self._state.lineup.last_step
        if isinstance(step, bool) or not isinstance(step, Integral) or not 0 <= int(step) <= last:
            raise ValueError(f"it is a whole number from 0 to {last}, not {step!r}.")
        if int(step) < last and self._state.blind_row() is not None:
            raise ValueError("the past is hidden until the audit or the blind checks end.")
        return int(step)

    def _checked_layer(self, layer: Any) -> str:
        if layer not in [entry.name for entry in self._state.layer_menu()]:
            self.wait()  # a strategy offers its layers with its first result
        names = [entry.name for entry in self._state.layer_menu()]
        if layer not in names:
            raise ValueError(f"there is no layer {layer!r}. Choose from {', '.join(names)}.")
        return str(layer)

    def _checked_selected(self, row: Any) -> int | None:
        return None if row is None else checked_row(row, self._state.task.space.n)

    def _checked_selection(self, rows: Any) -> list[int]:
        n = self._state.task.space.n
        if isinstance(rows, str) or not isinstance(rows, Iterable):
            raise TypeError(f"it takes rows, or a boolean for each row, not {rows!r}.")
        given = np.asarray(rows if hasattr(rows, "__array__") else list(rows))
        if given.dtype == bool and given.shape == (n,):
            return [int(row) for row in np.flatnonzero(given)]
        return list(dict.fromkeys(checked_row(row, n) for row in given.tolist()))

    def _checked_playing(self, playing: Any) -> bool:
        if not isinstance(playing, bool | np.bool_):
            raise TypeError(f"it is True or False, not {playing!r}.")
        if playing and not (self._state.lineup.in_past or can_simulate(self._state)):
            raise ValueError("there is nothing to play. Pass truth=, or go to an earlier step.")
        return bool(playing)

    @traitlets.observe(*TWO_WAY)
    def _steer(self, change: Any) -> None:
        if self._is_from_state(change.name, change.new):
            del self._from_state[change.name]
            return
        with self._state.changing("session"):
            if change.name == "step":
                self._state.seek(change.new)
                self._state.playing = False
            else:
                setattr(self._state, change.name, change.new)

    def _is_from_state(self, name: str, value: Any) -> bool:
        thread, published = self._from_state.get(name, (None, None))
        return thread is threading.current_thread() and published is value

    def _on_change(self, source: Source) -> None:
        if source == "page":
            self._publish_or_log()
        else:
            self._publish()

    def _publish_or_log(self) -> None:
        """A user's failing observer must neither stop the worker nor make an answer look lost."""
        try:
            self._publish()
        except Exception:
            logging.getLogger(__name__).exception("An observer of the session raised")

    def _publish(self) -> None:
        """Each value is read just before it is set, as an observer may have changed the state."""
        with self._publishing:
            for name in (READ_ONLY[0], *TWO_WAY, *READ_ONLY[1:]):
                value = self._value(name)
                self._from_state[name] = threading.current_thread(), value
                try:
                    if name != "query" or value is not None or not self._query_is_due():
                        self.set_trait(name, value)
                finally:
                    self._from_state.pop(name, None)

    def _value(self, name: str) -> Any:
        state = self._state
        with state.lock:
            match name:
                case "step":
                    return state.lineup.step
                case "answers":
                    return len(state.lineup.lead.run.state.answers)
                case "query":
                    return question.row if (question := state.question()) else None
                case "busy":
                    return self._scheduler.busy
                case "layer" if not self._scheduler.busy:
                    if state.layer not in [entry.name for entry in state.layer_menu()]:
                        state.layer = DEFAULT_LAYER  # its strategy has gone
            return getattr(state, name)

    def _query_is_due(self) -> bool:
        lead, moment = self._state.lineup.lead, self._state.lineup.moment()
        return not (lead.shows(moment) or lead.failure(moment) or self._state.question())

    def _wait_for_query(self) -> None:
        if self._query_is_due():
            self._scheduler.compute_now([self._state.lineup.lead])
        if self._scheduler.viewer is None:
            self._scheduler.pursue_now()
        self._publish()


def inside_of(session: Session) -> Inside:
    """The seam for the widgets. It is a function, to stay out of the user's way."""
    return session._inside
