"""1,000,000 × 18: memory, scaling from a tenth of the rows, the graph, and resuming."""

import resource
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

import laal_widgets as lw
from benchmarks.speed import answers
from benchmarks.speed.measuring import Row, answer, in_fresh_process, noise_18, recall, row, seconds
from laal_widgets.learner.learner import engine_of

ROWS, ANSWERS, STORED_ANSWERS = 1_000_000, 30, 5000
AT_MOST_TIMES_A_TENTH = 12


class Costs(NamedTuple):
    idle_mb: float
    """The interpreter with every library loaded."""
    peak_mb: float
    lines: list[Row]


def _peak_mb() -> float:
    in_a_megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / in_a_megabyte


def _costs(n: int, whole: bool) -> Costs:
    import laal_widgets.strategies.laal.incremental.compiled  # noqa: F401

    idle = psutil.Process().memory_info().rss / 1e6
    points, truth = noise_18(n)
    learner = lw.Learner(points, truth=truth)
    space = engine_of(learner).task.space
    building = seconds(space.weights)
    for _ in range(ANSWERS // 3):
        answer(learner, truth)
    peak = _peak_mb()  # before the baseline adds its own
    target = 3 if whole else 1.5
    lines = answers.against_plain(f"{n:,} × 18", learner, truth, target, ANSWERS)
    if whole:
        what = f"building the graph, {n:,} × 18 (recall {recall(space):.3f})"
        lines.append(row(what, building, None, "s"))
        lines.append(_resuming(learner, truth))
    return Costs(idle, peak, lines)


def _resuming(learner: lw.Learner, truth: np.ndarray) -> Row:
    points = engine_of(learner).task.space.features
    rows = np.random.default_rng(0).choice(len(truth), STORED_ANSWERS, replace=False)
    learner.tell_many(dict(zip(rows.tolist(), truth[rows].tolist(), strict=True)))
    with tempfile.TemporaryDirectory() as folder:
        learner.save(store := Path(folder) / "answers.laal")
        taken = seconds(lambda: lw.Learner(points, truth=truth, store=store).ask())
    return row(f"reopening {len(truth):,} × 18 with {STORED_ANSWERS:,} answers", taken, None, "s")


def measure(folder: Path | None) -> list[Row]:
    whole = in_fresh_process(_costs, ROWS, True)
    tenth = in_fresh_process(_costs, ROWS // 10, False)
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
