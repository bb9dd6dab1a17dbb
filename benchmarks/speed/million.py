"""1,000,000 × 18: memory, scaling from a tenth of the rows, pynndescent's graph, and resuming."""

import resource
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

import laal_widgets as lw
from benchmarks.speed import answers, graph
from benchmarks.speed.measuring import Row, answer, in_fresh_process, noise_18, row, seconds
from laal_widgets.graph.descent_worker import SHORTEST_LIST
from laal_widgets.learner.learner import run_of

ROWS, ANSWERS, STORED_ANSWERS = 1_000_000, 30, 5000
AT_MOST_TIMES_A_TENTH = 12


class Costs(NamedTuple):
    idle_mb: float
    """The interpreter with every library loaded."""
    peak_mb: float
    lines: list[Row]


def _peak_mb(who: int) -> float:
    return resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def _costs(n: int, bare_seconds: float | None) -> Costs:
    import laal_widgets.strategies.laal.incremental.compiled  # noqa: F401

    idle = psutil.Process().memory_info().rss / 1e6
    points, truth = noise_18(n)
    learner = lw.Learner(points, truth=truth)
    space = run_of(learner).task.space
    building = seconds(space.neighbours)
    searching = _peak_mb(resource.RUSAGE_SELF)
    if bare_seconds is not None:  # pynndescent ran in a process of its own
        searching += _peak_mb(resource.RUSAGE_CHILDREN)
    building += seconds(space.weights)
    for _ in range(ANSWERS // 3):
        answer(learner, truth)
    peak = max(searching, _peak_mb(resource.RUSAGE_SELF))  # before the baseline adds its own
    lines = answers.against_plain(f"{n:,} × 18", learner, truth, 2, ANSWERS)
    if bare_seconds is not None:
        lines += graph.graph_rows(f"{n:,} × 18, pynndescent", space, building, bare_seconds)
        lines.append(_resuming(learner, truth))
    return Costs(idle, peak, lines)


def _resuming(learner: lw.Learner, truth: np.ndarray) -> Row:
    points = run_of(learner).task.space.features
    rows = np.random.default_rng(0).choice(len(truth), STORED_ANSWERS, replace=False)
    learner.tell_many(dict(zip(rows.tolist(), truth[rows].tolist(), strict=True)))
    with tempfile.TemporaryDirectory() as folder:
        learner.save(store := Path(folder) / "answers.laal")
        taken = seconds(lambda: lw.Learner(points, truth=truth, store=store).ask())
    return row(f"reopening {len(truth):,} × 18 with {STORED_ANSWERS:,} answers", taken, None, "s")


def _bare_search(n: int) -> float:
    """Already imported and compiled, which ours is not. It also fills numba's cache for ours."""
    from pynndescent import NNDescent

    points = noise_18(n)[0]
    NNDescent(points[:5000], n_neighbors=SHORTEST_LIST, random_state=0)
    return seconds(lambda: NNDescent(points, n_neighbors=SHORTEST_LIST, random_state=0))


def measure(folder: Path | None) -> list[Row]:
    whole = in_fresh_process(_costs, ROWS, in_fresh_process(_bare_search, ROWS))
    tenth = in_fresh_process(_costs, ROWS // 10, None)
    memory = (costs.peak_mb - costs.idle_mb for costs in (whole, tenth))
    times = (costs.lines[0]["ours"] for costs in (whole, tenth))
    return [
        *tenth.lines,
        *whole.lines,
        row(f"peak memory, {ROWS:,} × 18, against the limit", whole.peak_mb, 4000, "MB", 1),
        _growth("memory above idle", *memory, unit="MB"),
        _growth("an answer", *times, unit="ms"),
    ]


def _growth(what: str, *sizes: float, unit: str) -> Row:
    whole, tenth = sizes
    title = f"{what}, {ROWS:,} × 18 against a tenth of the rows"
    return row(title, whole, tenth, unit, 1 / AT_MOST_TIMES_A_TENTH)
