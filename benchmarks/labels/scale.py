"""The cost of an answer as the rows and the answers grow."""

import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs

from benchmarks.labels import sets
from benchmarks.labels.ours import Ours
from benchmarks.labels.sets import DataSet

ANSWERS = (100, 500, 2000)
TIMED_ANSWERS = 8


def cases(folder: Path) -> Iterator[DataSet]:
    """From small to large, because the peak of memory is the whole process's."""
    if sets.is_available("banking77", folder):
        yield sets.load("banking77", folder, 5000)._replace(name="5,000 texts, 77 classes")
    for n, columns, classes in ((20_000, 50, 77), (100_000, 8, 10)):
        points, truth = make_blobs(n, columns, centers=classes, cluster_std=8, random_state=0)
        yield DataSet(f"{n:,} × {columns}, {classes} classes", points, truth)


def table_rows(data: DataSet, strategy: str) -> Iterator[tuple[str, dict[str, float]]]:
    """CPU seconds on one thread. "catch up" follows many answers at once, as after a resume."""
    unanswered = np.random.default_rng(0).permutation(len(data.truth)).tolist()
    start = time.process_time()
    ours = Ours(strategy, data, np.empty(0, dtype=int), np.empty(0, dtype=int), 0)
    ours.ask(1)
    setting_up = time.process_time() - start
    for answers in ANSWERS:
        missing = answers - (len(data.truth) - len(unanswered))
        start = time.process_time()
        ours.learner.tell_many({row: int(data.truth[row]) for row in unanswered[:missing]})
        del unanswered[:missing]
        asked = ours.ask(1)
        stamps = [time.process_time()]
        for _ in range(TIMED_ANSWERS):
            unanswered.remove(asked[0])
            ours.tell(asked, data.truth[asked])
            asked = ours.ask(1)
            stamps.append(time.process_time())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        yield (
            f"{data.name}; {answers:,} answers",
            {
                "first query, s": setting_up,
                "catch up, s": stamps[0] - start,
                "tell + ask, ms": 1000 * float(np.median(np.diff(stamps))),
                "peak, GB": peak / (1e9 if sys.platform == "darwin" else 1e6),
            },
        )
