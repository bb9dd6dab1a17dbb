"""Which incremental path suits a problem, and keeping its state in the problem's scratch.

All paths give the same results, so the choice may change from one answer to the next.
"""

import importlib.util
import threading
from functools import cache
from typing import Any

from laal_widgets.arrays import Sparse
from laal_widgets.strategies.laal.incremental.local import LocalClassifier
from laal_widgets.strategies.protocol import Belief, Problem

# Edges times classes. Here a plain answer takes some 30 ms, and loading numba about a second.
WORTH_COMPILING = 400_000
# The same, once something else has loaded the kernels.
WORTH_USING = 40_000
# The most memory that one learner spends on the steps of its diffusions.
KEPT_STEPS_BYTES = 2**30

_NOTHING: tuple[Any, Any] = (None, None)
_loaded = threading.Event()


def classify(
    problem: Problem, weights: Sparse, t: int, sigma2: float | str, adapt: bool | str
) -> Belief | None:
    """LAClassifier's belief, or None where only the plain path can give it."""
    is_resuming = "laal" not in problem.scratch and len(problem.rows) > 0
    # Taken out while in use, so that an interrupt can't leave it half updated.
    settings, classifier = problem.scratch.get("laal") or _NOTHING
    problem.scratch["laal"] = None
    if isinstance(sigma2, str):  # the median ties every edge to every answer
        return None
    work = weights.nnz * max(2, problem.n_classes)
    least = WORTH_USING if _loaded.is_set() else WORTH_COMPILING
    compiled = work >= least and _ready(wait=is_resuming)
    keeps_steps = 2 * t * problem.space.n * problem.n_classes * 8 <= KEPT_STEPS_BYTES
    if not compiled and not keeps_steps:
        return None
    method = problem.n_classes, t, sigma2, adapt
    if settings != (problem.space, id(weights), compiled, method):
        settings = problem.space, id(weights), compiled, method
        del classifier  # before its successor takes as much memory again
        if compiled:
            classifier = _compiled_classifier(problem, weights, *method, keeps_steps)
        else:
            classifier = LocalClassifier(weights, *method)
    belief: Belief = classifier.update(problem)
    problem.scratch["laal"] = settings, classifier
    return belief


def first_query(problem: Problem, belief: Belief) -> int | None:
    """The row that LAAL ranks first, if the compiled path's queue knows it."""
    _, classifier = problem.scratch.get("laal") or _NOTHING
    if getattr(classifier, "scores", None) is not belief.scores:
        return None
    row: int | None = classifier.queue.first(problem.candidates)
    return row


def _compiled_classifier(problem: Problem, weights: Sparse, *settings: Any) -> Any:
    from laal_widgets.strategies.laal.incremental.compiled import CompiledClassifier
    from laal_widgets.strategies.laal.incremental.ordered_graph import OrderedGraph

    graph = problem.space.memo(("ordered", id(weights)), lambda: OrderedGraph(weights))
    return CompiledClassifier(graph, *settings)


def _ready(wait: bool) -> bool:
    """Whether the kernels are loaded. With no answers yet, they load while the person reads."""
    if not _loaded.is_set() and importlib.util.find_spec("numba") is None:
        return False
    if wait:
        _load()
    elif not _loaded.is_set():
        _load_in_background()
    return _loaded.is_set()


def _load() -> None:
    importlib.import_module("laal_widgets.strategies.laal.incremental.compiled")
    _loaded.set()


@cache
def _load_in_background() -> None:
    threading.Thread(target=_load, name="laal-widgets compiler").start()
