"""The order of the questions while a class is sought: the likeliest hits, and some far rows."""

import warnings
from collections.abc import Iterator
from itertools import count

import numpy as np
from scipy import sparse
from scipy.special import logit

from laal_widgets.arrays import Bools, Floats, Matrix
from laal_widgets.graph.neighbours import unit_rows
from laal_widgets.graph.space import Space
from laal_widgets.guesses.guided import Details
from laal_widgets.learner import bulk
from laal_widgets.log.state import State
from laal_widgets.strategies.auto import reach, views
from laal_widgets.strategies.auto.posterior import Posterior
from laal_widgets.strategies.ordering import ascending, near_crowd, spread_out
from laal_widgets.strategies.protocol import Belief, Problem, Query

# One question in so many looks for another kind of hit: before the first is known, and after.
FIRST_PERIOD, PERIOD = 3, 16
# The linear model learns from every hit, and from at most this many other answers.
MOST_MISSES = 2000


def queries(
    state: State, problem: Problem, belief: Belief, own: Iterator[Query]
) -> Iterator[Query]:
    """Every open row once. `own` is the strategy's ranking."""
    scores, has_hit = hit_scores(state, problem, belief), bool(state.is_hit.any())
    far = _far_rows(problem, own if problem.known_classes < 2 else iter(()))
    likely = far if scores is None else _likely_rows(state, problem, scores)
    period, left = PERIOD if has_hit else FIRST_PERIOD, state.open_rows()
    for turn in count(len(state.rows) + 1):
        sources = (far, likely, own) if turn % period == 0 else (likely, own)
        query = next((one for source in sources for one in source if left[one.row]), None)
        if query is None:
            return
        left[query.row] = False
        yield query


def hit_scores(state: State, problem: Problem, belief: Belief) -> Floats | None:
    """Higher for a likelier hit. None while nothing says what a hit is like."""
    assert state.sought is not None
    has_hit, guided = (problem.labels == state.sought).any(), belief.details
    if not isinstance(guided, Details):
        return _by_answers(state.sought, problem, belief) if has_hit else _by_definition(state)
    guessed = logit(guided.chances[:, state.sought].clip(1e-4, 1 - 1e-4))
    if not has_hit:
        return guessed if (state.guessed == state.sought).any() else _by_definition(state)
    own = _by_answers(state.sought, problem, guided.own)
    return _blended(guessed, guided.verdict.use, own, problem)


def _by_answers(sought: int, problem: Problem, belief: Belief) -> Floats:
    is_hit, details, space = problem.labels == sought, belief.details, problem.space
    scores = np.asarray(belief.scores[:, sought], dtype=float)
    if is_hit.all():
        return np.asarray(scores + reach.evidence(space, problem.rows))
    if isinstance(details, Posterior):
        # Its probabilities lean to one half wherever it is unsure, which puts outliers first.
        scores = details.means[np.searchsorted(details.classes, sought)].astype(float)
        is_text = space.metric == "cosine"
        return _blended(scores, 1, _linear_scores(problem, is_hit), problem) if is_text else scores
    if np.ptp(belief.evidence) < 1e-6:  # a classifier with a probability for every row
        return scores
    # Labels that spread along a graph say nothing of the rows that no hit is near.
    return _blended(scores + belief.evidence, 0.5, _linear_scores(problem, is_hit), problem)


def _blended(first: Floats, weight: float, second: Floats, problem: Problem) -> Floats:
    """Each in units of its spread among the candidates. `weight` is the first's."""
    both = np.array([first, second])
    among = both[:, problem.candidates] if problem.candidates.any() else both
    return np.asarray([weight, 1] / np.maximum(among.std(axis=1), 1e-12) @ both)


def _linear_scores(problem: Problem, is_hit: Bools) -> Floats:
    """A few hits among many misses are learnt best by a linear model that weighs both alike."""
    from sklearn.svm import LinearSVC

    space = problem.space
    points = space.memo("seeking points", lambda: _points(space))
    misses = problem.rng().permutation(np.flatnonzero(~is_hit))[:MOST_MISSES]
    used = np.sort(np.append(np.flatnonzero(is_hit), misses))
    model = LinearSVC(C=0.3, class_weight="balanced", dual=False)
    model.fit(points[problem.rows[used]], is_hit[used])
    return np.asarray(points @ model.coef_[0].astype(points.dtype), dtype=float)


def _points(space: Space) -> Matrix:
    """At a length of about 1, which suits the linear model's penalty."""
    if space.metric == "cosine" or sparse.issparse(space.features):
        return unit_rows(space.features)[0]
    return views.standardised(space.features)


def _by_definition(state: State) -> Floats | None:
    """Each text's likeness to the class's name and definition."""
    dataset = state.task.dataset
    if dataset.fitted.texts is None or state.sought is None:
        return None
    encode, name = dataset.fitted.texts[1], str(state.classes[state.sought]).replace("_", " ")
    words = f"{name}: {state.table.definitions[state.sought]}".removesuffix(": ")

    def compute() -> Floats:
        with warnings.catch_warnings(action="ignore"):  # a few words are no sample of a language
            wanted = encode([words])
        wanted = wanted.toarray() if sparse.issparse(wanted) else wanted
        texts = dataset.features[:, -wanted.shape[1] :]  # they follow any other columns
        return np.asarray(texts @ wanted[0], dtype=float)

    likeness = state.task.space.memo(("likeness", words), compute)
    return likeness if np.ptp(likeness) else None


def _likely_rows(state: State, problem: Problem, scores: Floats) -> Iterator[Query]:
    """Copies of hits, and hits labelled in bulk, teach nothing. But they have to be seen."""
    assert state.sought is not None
    name, is_open = state.classes[state.sought], state.open_rows()
    originals = problem.space.originals
    copies = is_open & np.isin(originals, originals[state.rows[state.is_hit]])
    for row in np.flatnonzero(copies & (problem.space.graph is None)).tolist():
        yield Query(row, "refinement", f"It looks just like a row that is “{name}”.")
    in_bulk = [row for row, label in state.unread.items() if label.number == state.sought]
    yield from (Query(row, "refinement", bulk.REASON) for row in in_bulk)
    reason = f"It is among the likeliest to be “{name}”."
    if state.sought not in problem.labels and state.sought not in state.guessed:
        reason = f"Its text is near the name and definition of “{name}”."
    for among in (problem.candidates, is_open):
        yield from (Query(row, "refinement", reason) for row in ascending(-scores, among))


def _far_rows(problem: Problem, own: Iterator[Query]) -> Iterator[Query]:
    """The strategy's `own`, which explore while it knows one class, then the least reached."""
    yield from own
    weights, evidence = problem.space.weights(), reach.evidence(problem.space, problem.rows)
    # Among rows that are all out of range, the densest comes first.
    cost = np.where(evidence > 2 * reach.FAINTEST, evidence, -weights.sum(axis=1))
    for row in spread_out(ascending(cost, problem.candidates), near_crowd(weights)):
        yield Query(row, "exploration", "It is far from every answer, so it may be a new kind.")
