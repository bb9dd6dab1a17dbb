"""The only code that calls a strategy. It does so one thread at a time, and checks the results."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from laal_widgets.graph.space import Space
from laal_widgets.guesses.doubts import Doubt, Judge
from laal_widgets.guesses.guided import Guided
from laal_widgets.log.state import State
from laal_widgets.strategies.offers import Chart, Layer, Offers, Stage, offers_of
from laal_widgets.strategies.protocol import Belief, Problem, Query, Strategy, checked_belief
from laal_widgets.strategies.registry import title_of

# Nobody waits for a strategy that was replaced, once one call to it has lasted this long.
STUCK_SECONDS = 2.0


class StuckError(RuntimeError):
    """A strategy that is no longer in use has not returned from an earlier call."""


@dataclass
class _Turn:
    lock: "threading.RLock" = field(default_factory=threading.RLock)
    began: float = 0.0


class Caller:
    """Each strategy object has a lock of its own, so one that never returns holds up no other."""

    def __init__(self, strategy: Strategy, space: Space, is_in_use: bool) -> None:
        self.strategy, self.is_in_use = strategy, is_in_use
        self._turn = space.memo(("turn", id(strategy)), _Turn)  # a branch shares its origin's

    @contextmanager
    def turn(self) -> Iterator[None]:
        """No other thread calls the strategy meanwhile."""
        turn = self._turn
        while not turn.lock.acquire(timeout=0.05):
            if not self.is_in_use and time.monotonic() > turn.began + STUCK_SECONDS:
                raise StuckError(f"{title_of(self.strategy)} is still busy with an earlier call.")
        try:
            turn.began = time.monotonic()
            yield
        except SystemExit as error:  # it would end the kernel, or the worker without a word
            raise RuntimeError(f"{title_of(self.strategy)} called sys.exit().") from error
        finally:
            turn.lock.release()

    def if_free(self, work: Callable[[], Any]) -> Any:
        """`work()`, or None at once if another thread has the turn."""
        if not self._turn.lock.acquire(blocking=False):
            return None
        try:
            return work()
        finally:
            self._turn.lock.release()

    def classify(self, state: State, problem: Problem) -> Belief:
        with self.turn():
            return checked_belief(self._guided(state).classify(problem), problem)

    def rank(self, state: State, problem: Problem, belief: Belief) -> Iterator[Query]:
        """Each candidate once. The strategy ranks as this is read, so read it within a `turn`."""
        given: set[int] = set()
        for query in self._guided(state).rank(problem, belief) if problem.candidates.any() else ():
            if not isinstance(query, Query) or not 0 <= query.row < problem.space.n:
                raise TypeError(
                    f"rank() must yield lw.Query objects for rows of the data: {query!r}"
                )
            if problem.candidates[query.row] and query.row not in given:
                given.add(query.row)
                yield replace(query, row=int(query.row))

    def offers(self, state: State, problem: Problem, belief: Belief) -> Offers:
        """Each function among them takes the turn by itself, so that any view may call it."""
        with self.turn():
            offers: Offers = self._guarded(offers_of(self._guided(state), problem, belief))
        return offers

    def doubts(self, judge: Judge, state: State, problem: Problem) -> list[Doubt]:
        with self.turn():
            return judge(self._guided(state), problem)

    def _guided(self, state: State) -> Strategy:
        """The strategy, blended with the job's guesses if it has any."""
        if (guesses := state.task.guesses) is None:
            return self.strategy
        bulk = np.fromiter(state.unread, dtype=np.intp)
        return Guided(self.strategy, guesses, state.classes, state.guessed, state.assumed, bulk)

    def _guarded(self, offer: Any) -> Any:
        if callable(offer):
            return self.turn()(offer)
        if isinstance(offer, Offers | Layer | Chart | Stage):
            parts = (one.name for one in fields(offer) if one.name not in ("controls", "phases"))
            return replace(offer, **{name: self._guarded(getattr(offer, name)) for name in parts})
        if isinstance(offer, Mapping):
            return {name: self._guarded(one) for name, one in offer.items()}
        return tuple(map(self._guarded, offer)) if isinstance(offer, list | tuple) else offer
