"""A session's state as traits, which follow it and steer it."""

import logging
import threading
from abc import abstractmethod
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import traitlets

from laal_widgets.learner.given import checked_row
from laal_widgets.session.model import DEFAULT_LAYER, SessionModel, Source
from laal_widgets.session.scheduler import Scheduler
from laal_widgets.session.simulation import can_simulate

TWO_WAY = ("step", "layer", "selected", "selection", "playing")
# The first two are set first, so that they can raise a slider's maximum before `step` moves it.
READ_ONLY = ("answers", "steps", "query", "busy")
# Small data is ready within this, and so appears whole. Larger data appears at once, and fills in.
OPENING_SECONDS = 1.5


class InvalidValueError(traitlets.TraitError, ValueError):
    """A trait was given a value that it can't take."""


class _ExactQuery(traitlets.Any):
    def get(self, obj: Any, cls: Any = None) -> Any:
        obj._wait_for_query()
        return super().get(obj, cls)


class SessionTraits(traitlets.HasTraits):
    """The base of `lw.Session`, which adds the constructor and the layers."""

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
    steps = traitlets.Any(0, read_only=True, help="The last step, for a slider's `max`.")
    answers = traitlets.Any(0, read_only=True, help="How many rows have an answer now.")
    busy = traitlets.Any(False, read_only=True, help="Whether a map is catching up.")

    def __init__(self, session: SessionModel) -> None:
        self._session = session
        self._scheduler = Scheduler(session, self._publish_or_log)
        self._publishing = threading.RLock()
        self._from_state: dict[str, tuple[threading.Thread, Any]] = {}
        super().__init__()
        session.listeners.append(self._on_change)
        self._scheduler.worker.wake()
        try:
            self._scheduler.wait(OPENING_SECONDS, session.lineup.tracks)
        except KeyboardInterrupt:
            self.close()
            raise
        self._publish()

    def wait(self) -> None:
        """Return when every map has the result of the step on show."""
        self._scheduler.compute_now(self._session.lineup.tracks)
        self._publish()

    def close(self) -> None:
        """Stop all work in the background. The learners stay usable."""
        self._session.positions.cancel()
        self._scheduler.close()

    @abstractmethod
    def _layer_names(self) -> list[str]: ...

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
        last = self._session.lineup.last_step
        if isinstance(step, bool) or not isinstance(step, Integral) or not 0 <= int(step) <= last:
            raise ValueError(f"it is a whole number from 0 to {last}, not {step!r}.")
        if int(step) < last and self._session.is_blind:
            raise ValueError("the past is hidden until the audit or the blind checks end.")
        return int(step)

    def _checked_layer(self, layer: Any) -> str:
        if layer not in self._layer_names():
            self.wait()  # a strategy offers its layers with its first result
        names = self._layer_names()
        if layer not in names:
            raise ValueError(f"there is no layer {layer!r}. Choose from {', '.join(names)}.")
        return str(layer)

    def _checked_selected(self, row: Any) -> int | None:
        return None if row is None else checked_row(row, self._session.task.space.n)

    def _checked_selection(self, rows: Any) -> list[int]:
        n = self._session.task.space.n
        if isinstance(rows, str) or not isinstance(rows, Iterable):
            raise TypeError(f"it takes rows, or a boolean for each row, not {rows!r}.")
        given = np.asarray(rows if hasattr(rows, "__array__") else list(rows))
        if given.dtype == bool and given.shape == (n,):
            return [int(row) for row in np.flatnonzero(given)]
        return list(dict.fromkeys(checked_row(row, n) for row in given.tolist()))

    def _checked_playing(self, playing: Any) -> bool:
        if not isinstance(playing, bool | np.bool_):
            raise TypeError(f"it is True or False, not {playing!r}.")
        if playing and not (self._session.lineup.in_past or can_simulate(self._session)):
            raise ValueError("there is nothing to play. Pass truth=, or go to an earlier step.")
        return bool(playing)

    @traitlets.observe(*TWO_WAY)
    def _steer(self, change: Any) -> None:
        if self._is_from_state(change.name, change.new):
            del self._from_state[change.name]
            return
        with self._session.changing("session"):
            if change.name == "step":
                self._session.seek(change.new)
                self._session.playing = False
            else:
                setattr(self._session, change.name, change.new)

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
            for name in (*READ_ONLY[:2], *TWO_WAY, *READ_ONLY[2:]):
                value = self._value(name)
                self._from_state[name] = threading.current_thread(), value
                try:
                    if name != "query" or value is not None or not self._query_is_due():
                        self.set_trait(name, value)
                finally:
                    self._from_state.pop(name, None)

    def _value(self, name: str) -> Any:
        session = self._session
        with session.steady():
            match name:
                case "step":
                    return session.lineup.step
                case "steps":
                    return session.lineup.last_step
                case "answers":
                    return len(session.lineup.lead.engine.state.answers)
                case "query":
                    return question.row if (question := session.question()) else None
                case "busy":
                    return self._scheduler.busy
                case "layer" if not self._scheduler.busy:
                    if session.layer not in self._layer_names():
                        session.layer = DEFAULT_LAYER  # its strategy has gone
            return getattr(session, name)

    def _query_is_due(self) -> bool:
        lead, state = self._session.lineup.lead, self._session.lineup.state()
        return not (lead.shows(state) or lead.failure(state) or self._session.question())

    def _wait_for_query(self) -> None:
        if self._query_is_due():
            self._scheduler.compute_now([self._session.lineup.lead])
        lead, state = self._session.lineup.lead, self._session.lineup.state()
        if self._scheduler.viewer is None and state.log.proofs and not lead.failure(state):
            lead.learner.ask()  # begins a proof that is due, whatever the worker's pace
        self._publish()
