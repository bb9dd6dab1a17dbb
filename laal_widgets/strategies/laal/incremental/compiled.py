"""The incremental path for large data: changes spread step by step, as far as they alter a bit."""

from functools import partial
from itertools import pairwise

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.strategies.laal.incremental import kernels
from laal_widgets.strategies.laal.incremental.ordered_graph import OrderedGraph
from laal_widgets.strategies.laal.incremental.queue import QueryQueue
from laal_widgets.strategies.protocol import Belief, Problem

NO_LABEL = -1
NO_ROWS = np.empty(0, dtype=np.uint32)
CACHE_LINE = 64
# Larger tables are read with prefetching, which would only slow down smaller ones.
CORE_CACHE_BYTES = 2**20
# Once labels reach this share of the rows, it is quicker to average all than to skip the others.
WIDESPREAD = 0.45
# The factors of so many rows stay in the cache from one pass to the next.
REWEIGHTED_ROWS = 8192
# Reweighting an edge costs about as much as averaging this many more columns over it.
REWEIGHTING_COLUMNS = 8


class CompiledClassifier:
    """One learner's state, for a fixed number of classes. All rows are in the graph's order.

    Without `keeps_steps` it needs far less memory, but every answer sweeps all rows.
    """

    def __init__(
        self,
        graph: OrderedGraph,
        classes: int,
        t: int,
        sigma2: float,
        adapt: bool | str,
        keeps_steps: bool,
    ) -> None:
        self.graph, self.classes, self.t, self.sigma2, self.adapt = graph, classes, t, sigma2, adapt
        n = graph.n
        self._width = 2 if classes <= 2 else 4 if classes <= 4 else classes + -classes % 8
        self._fits_cache = n * self._width * 8 <= CORE_CACHE_BYTES
        self._labels = np.full(n, NO_LABEL, dtype=np.int32)
        self._answered: Ints = NO_ROWS
        self._hops = np.full(n, t + 1, dtype=np.uint32)
        self._seen = np.zeros(n, dtype=bool)
        self._listed = np.empty(n + 1, dtype=np.uint32)
        self._by_evidence: bool | None = None

        self._keeps_steps = keeps_steps
        start = self._table()
        self._first = [start, *self._tables()]
        if adapt:
            self._second = [start, *self._tables()]
            self._guide = np.zeros((n, 1)) if classes <= 2 else self._table()
            self._adapted = graph.kernel.copy()

        self.queue = QueryQueue(graph)
        self.scores = np.zeros((n, classes))
        self._evidence = np.zeros(n)
        self._reached = np.zeros(n, dtype=bool)

    def update(self, problem: Problem) -> Belief:
        """The belief for `problem`, whatever the answers were at the last call."""
        graph = self.graph
        moved = self._take_answers(problem)
        rehopped = self._mend_hops(moved)
        changed = self._diffuse(self._first, graph.kernel, moved, NO_ROWS)
        mass = self._first[-1]
        if self.adapt:
            changed = self._diffuse(self._second, self._adapted, moved, self._adapt(changed))
            mass = self._second[-1]

        rows = self._around(NO_ROWS, changed, *rehopped)
        if self._by_evidence != (problem.known_classes < 2):
            self._by_evidence, rows = problem.known_classes < 2, graph.everything
        inputs = mass, self._hops, self.t, graph.degrees, self._by_evidence, graph.order
        outputs = self.scores, self._evidence, self._reached, self.queue.costs
        graph.sweep(rows, 1, lambda part, _: kernels.publish(*inputs, *outputs, part))
        self.queue.touch(rows)
        listed = None if rows is graph.everything else graph.order[rows].astype(np.intp)
        return Belief(self.scores, self._evidence, self._reached, changed=listed)

    def _take_answers(self, problem: Problem) -> Ints:
        """Record the answers, and return the rows whose answer is new, different or gone."""
        answered = self.graph.position[problem.rows]
        either = np.concatenate([self._answered, answered])
        earlier = self._labels[either]
        self._labels[self._answered] = NO_LABEL
        self._labels[answered] = problem.labels
        self._answered = answered
        moved = np.unique(either[self._labels[either] != earlier])
        self._first[0][moved] = self._labels[moved, None] == np.arange(self._width)
        return moved

    def _mend_hops(self, moved: Ints) -> list[Ints]:
        """Relax distances until none changes. Returns the rows that each round changed."""
        graph = self.graph
        rows, rounds = moved, []
        while len(rows):
            # On one thread, because it reads the distances that it writes.
            flags = np.empty(len(rows), dtype=bool)
            kernels.relax_hops(
                graph.pointers, graph.tails, self._hops, self._labels, self.t + 1, rows, flags
            )
            rounds.append(rows[flags])
            rows = self._around(rounds[-1])
        return rounds

    def _diffuse(self, steps: list[Floats], kernel: Floats, moved: Ints, reweighted: Ints) -> Ints:
        """Mend each of `steps` from the one before. Returns the rows that changed in the last."""
        graph, changed = self.graph, moved
        if not len(moved):
            return NO_ROWS
        fixed = graph.pointers, graph.tails, kernel, self._hops, self._labels
        # Unless an answer is gone, the rows that no label reaches now were zero before too.
        keeps_zeros = self._keeps_steps and (self._labels[moved] != NO_LABEL).all()
        for step in range(1, self.t + 1):
            rows = (
                self._around(changed, moved, reweighted) if self._keeps_steps else graph.everything
            )
            if rows is graph.everything:
                reached = self._hops <= step
                if np.count_nonzero(reached) > WIDESPREAD * graph.n:
                    self._diffuse_everywhere(steps[step - 1 :], kernel)
                    return rows
                if keeps_zeros:
                    rows = np.flatnonzero(reached).astype(np.uint32)
            work = partial(kernels.average, *fixed, step, steps[step - 1], steps[step])
            changed = graph.sweep(rows, self._width, work)
        return changed if self._keeps_steps else graph.everything

    def _diffuse_everywhere(self, steps: list[Floats], kernel: Floats) -> None:
        """Compute each of `steps` from the one before, without looking for what changed."""
        graph, answered = self.graph, self._answered.astype(np.intp)
        fixed, marks = (
            (graph.pointers, graph.tails, kernel, self._fits_cache),
            self._first[0][answered],
        )
        for before, after in pairwise(steps):
            graph.share(graph.n, self._width, partial(kernels.average_all, *fixed, before, after))
            after[answered] = marks

    def _adapt(self, changed: Ints) -> Ints:
        """Mend the label-adapted kernel. Returns the rows whose weights changed."""
        graph, relative = self.graph, self.adapt == "agreement"
        fill = partial(kernels.fill_guide, self._first[-1], self.classes, relative, self._guide)
        graph.sweep(changed, 1, lambda part, _: fill(part))
        rows = self._around(changed, changed)
        return graph.sweep(rows, self._width + REWEIGHTING_COLUMNS, self._reweight)

    def _reweight(self, rows: Ints, changed: Bools) -> None:
        graph = self.graph
        edges = graph.pointers, graph.tails
        for start in range(0, len(rows), REWEIGHTED_ROWS):
            part = slice(start, start + REWEIGHTED_ROWS)
            some, flags = rows[part], changed[part]
            factors = np.empty(kernels.count_edges(graph.pointers, some))
            kernels.squared_gaps(*edges, self._fits_cache, self._guide, some, factors)
            kernels.decay(factors, self.sigma2)
            rest = np.flatnonzero(factors < 0)
            # NumPy's exp, as in the plain path: numba's may differ from it in the last bit.
            factors[rest] = np.exp(factors[rest])
            kernels.reweight(graph.pointers, graph.weights, factors, self._adapted, some, flags)

    def _around(self, rows: Ints, *others: Ints) -> Ints:
        """The neighbours of `rows` and all of `others`, or every row if that is quicker."""
        graph = self.graph
        if graph.is_most(max(map(len, (rows, *others)))):
            return graph.everything
        also = np.concatenate(others) if others else NO_ROWS
        count = kernels.widen(graph.pointers, graph.tails, rows, also, self._seen, self._listed)
        return graph.everything if graph.is_most(count // 3) else self._listed[:count].copy()

    def _tables(self) -> list[Floats]:
        """One for each step, or two that take turns."""
        tables = [self._table() for _ in range(self.t if self._keeps_steps else 2)]
        return [tables[step % len(tables)] for step in range(self.t)]

    def _table(self) -> Floats:
        """Zeros, placed so that no row straddles more cache lines than it must."""
        size = self.graph.n * self._width
        cells = np.zeros(size + CACHE_LINE // 8)
        first = -cells.ctypes.data % CACHE_LINE // 8
        return cells[first : first + size].reshape(-1, self._width)
