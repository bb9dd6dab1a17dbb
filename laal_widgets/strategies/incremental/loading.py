"""When the fast path repays loading numba, and getting it without stalling an answer."""

import importlib
import threading
from functools import cache

from laal_widgets.arrays import Sparse
from laal_widgets.strategies.protocol import Problem

# Edges times classes. Here a plain answer takes some 30 ms, and loading numba about a second.
WORTH_COMPILING = 400_000

_loaded = threading.Event()


def is_worthwhile(weights: Sparse, problem: Problem) -> bool:
    """Whether to use the fast path now. Both paths give the same results, so it may change.

    A learner's first call waits for the compiler. One that grows into the fast path by gaining
    classes keeps answering by the plain path while a thread loads it.
    """
    first_call = "laal has run" not in problem.scratch
    problem.scratch["laal has run"] = True
    if weights.nnz * max(2, problem.n_classes) < WORTH_COMPILING:
        return False
    if first_call:
        _load()
    elif not _loaded.is_set():
        _load_in_background()
    return _loaded.is_set()


def _load() -> None:
    importlib.import_module("laal_widgets.strategies.incremental.classifier")
    _loaded.set()


@cache
def _load_in_background() -> None:
    threading.Thread(target=_load, name="laal-widgets compiler").start()
