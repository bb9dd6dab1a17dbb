"""A journal and a strategy, and what follows from them: the belief, the queries, the measures."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from laal_widgets.arrays import Bools, Ints
from laal_widgets.data.dataset import Dataset
from laal_widgets.graph.space import Space
from laal_widgets.learner.journal import Journal
from laal_widgets.learner.labels import LabelColumn
from laal_widgets.learner.state import State
from laal_widgets.learner.tally import NO_CLASS, NO_TRUTH, Tally
from laal_widgets.strategies.protocol import Belief, Problem, Query, Strategy

Measures = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Setting:
    """What a learner shares with its branches."""

    dataset: Dataset
    space: Space
    truth: LabelColumn | None
    pool: Bools
    seed: int
    closed_classes: bool
    reserved: tuple[Any, ...]
    """The names of the columns that hold labels."""


class Run:
    """Computes lazily, and again only when the journal or the strategy has changed."""

    def __init__(self, setting: Setting, journal: Journal, strategy: Strategy) -> None:
        self.setting = setting
        self.journal = journal
        self._flips: dict[int, int] = {}
        self._truth: tuple[Hashable, Ints, int] | None = None
        self._eras: list[tuple[int, Strategy]] = []
        self.use(strategy)

    def use(self, strategy: Strategy) -> None:
        self.strategy = strategy
        self._eras.append((len(self.journal.events) if self._eras else 0, strategy))
        self._scratch: dict[Hashable, Any] = {}
        self._tally = Tally(self.setting.space.n)
        self._problem: tuple[int, Problem] | None = None
        self._belief: tuple[tuple[int, ...], Belief] | None = None
        self._queries: list[Query] = []

    def strategy_at(self, step: int) -> Strategy:
        """The strategy that was in use after `step` steps, when the next one was taken."""
        if step >= len(self.state.steps):
            return self.strategy
        taken = self.state.steps[step].id
        return next(strategy for since, strategy in reversed(self._eras) if since < taken)

    def variant(self, strategy: Strategy) -> "Run":
        """The same answers under a close relative of the strategy, reusing its scratch.

        Only for strategies that keep no more than a cache there, and never overwrite a belief.
        """
        twin = Run(self.setting, self.journal, strategy)
        twin._scratch = self._scratch
        return twin

    def follow(self, journal: Journal) -> None:
        """Move to another journal, keeping the scratch that makes a nearby state quick."""
        self.journal = journal
        self._problem, self._belief = None, None
        self._flips.clear()

    @property
    def state(self) -> State:
        return self.journal.state

    @property
    def problem(self) -> Problem:
        if self._problem is None or self._problem[0] != len(self.journal.events):
            self._problem = len(self.journal.events), self._pose()
            self._queries = []
        return self._problem[1]

    @property
    def belief(self) -> Belief:
        """Valid until the next change: a strategy may reuse its arrays."""
        steps = self.state.steps
        last = steps[-1].id if steps else 0
        version = (len(steps), last, self.journal.start.id, len(self.state.classes))
        if self._belief is None or self._belief[0] != version or self._others_intervened():
            forward = self._belief is not None and self._belief[0][0] == len(steps) - 1
            problem = self.problem
            try:
                belief = _checked(self.strategy.classify(problem), problem)
                flips = self._tally.update(problem, belief)
            except BaseException:
                self.use(self.strategy)  # an interrupt may have left the scratch half-updated
                raise
            if forward and steps[-1].kind != "rename":
                self._flips[last] = flips
            self._belief, self._classified = (version, belief), problem
        return self._belief[1]

    @property
    def predicted(self) -> Ints:
        """A class number for each row, or −1. Valid until the next change."""
        self.belief  # noqa: B018 - brings the tally up to date
        return self._tally.predicted

    def queries(self, count: int) -> list[Query]:
        problem = self.problem
        if len(self._queries) < count:
            self._queries = list(islice(self._ranked(problem), count))
        return self._queries[:count]

    def query(self) -> Query | None:
        return next(iter(self.queries(1)), None)

    def measures(self) -> Measures:
        """The present point of every curve, ready for JSON."""
        traces = {
            name: np.asarray(v, dtype=float).tolist() for name, v in self.belief.traces.items()
        }
        steps = self.state.steps
        return {
            "answers": len(self.state.answers),
            "reached": self._tally.share_reached(),
            "margin": self._tally.least_margin(),
            "accuracy": self._tally.accuracy(*self.truth_numbers()) if self.setting.truth else None,
            "flips": self._flips.get(steps[-1].id) if steps else None,
            "traces": traces,
        }

    def curve(self) -> list[Measures]:
        """The measures after 0, 1, 2, … steps."""
        return [*(dict(step.before) for step in self.state.steps), self.measures()]

    def truth_numbers(self) -> tuple[Ints, int]:
        """Each row's true class number (or `NO_TRUTH`, `NO_CLASS`), and how many have a truth."""
        truth, state = self.setting.truth, self.state
        assert truth is not None
        found = (state.number(state.current_name(value)) for value in truth.values)
        numbers = (*(NO_CLASS if number is None else number for number in found), NO_TRUTH)
        if self._truth is None or self._truth[0] != numbers:
            by_row = np.array(numbers, dtype=np.int32)[truth.codes]
            self._truth = numbers, by_row, int(np.count_nonzero(truth.codes >= 0))
        return self._truth[1:]

    def open_rows(self) -> Bools:
        """The rows of the pool that are neither answered nor skipped."""
        rows = self.setting.pool.copy()
        rows[[*self.state.answers, *self.state.skipped]] = False
        return rows

    def _others_intervened(self) -> bool:
        """Whether the answers differ although the last step doesn't: another kernel's doing."""
        now, then = self.problem, self._classified
        return now is not then and not (
            np.array_equal(now.rows, then.rows) and np.array_equal(now.labels, then.labels)
        )

    def _pose(self) -> Problem:
        state, space = self.state, self.setting.space
        rows = np.fromiter(state.answers, dtype=np.intp)
        candidates = self.open_rows()
        if (originals := self._originals()) is not None:
            seen = np.zeros(space.n, dtype=bool)
            seen[originals[[*state.answers, *state.skipped]]] = True
            fresh = candidates & ~seen[originals]
            candidates = fresh if fresh.any() else candidates
        return Problem(
            space=space,
            rows=rows,
            labels=np.fromiter((answer.number for answer in state.answers.values()), dtype=np.intp),
            n_classes=max(1, len(state.classes)),
            candidates=candidates,
            seed=self.setting.seed,
            previous=state.steps[-1].before.get("traces", {}) if state.steps else {},
            scratch=self._scratch,
        )

    def _originals(self) -> Ints | None:
        """Each row's first copy, or None where there are no copies to avoid."""
        space = self.setting.space
        if space.graph is not None:
            return None
        copies = space.memo("has copies", lambda: (space.originals != np.arange(space.n)).any())
        return space.originals if copies else None

    def _ranked(self, problem: Problem) -> Iterator[Query]:
        """The strategy's order, with copies of earlier rows put last."""
        originals = self._originals()
        taken: dict[int, int] = {}
        for query in self._valid_queries(problem):
            original = query.row if originals is None else int(originals[query.row])
            if original not in taken:
                taken[original] = query.row
                yield query
        if originals is not None:
            rest = self.open_rows()
            rest[list(taken.values())] = False
            yield from self._valid_queries(replace(problem, candidates=rest))

    def _valid_queries(self, problem: Problem) -> Iterator[Query]:
        if not problem.candidates.any():
            return
        given: set[int] = set()
        for query in self.strategy.rank(problem, self.belief):
            if not isinstance(query, Query) or not 0 <= query.row < problem.space.n:
                raise TypeError(
                    f"rank() must yield lw.Query objects for rows of the data: {query!r}"
                )
            if problem.candidates[query.row] and query.row not in given:
                given.add(query.row)
                yield replace(query, row=int(query.row))


def _checked(belief: Belief, problem: Problem) -> Belief:
    if not isinstance(belief, Belief):
        raise TypeError(f"classify() must return an lw.Belief, not {type(belief).__name__}.")
    shape = (problem.space.n, problem.n_classes)
    if belief.scores.shape != shape:
        raise ValueError(f"classify() gave scores of shape {belief.scores.shape}, not {shape}.")
    return belief
