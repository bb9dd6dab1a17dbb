"""The LAAL paper's Fig. 7: CPU time to reach 0.8 accuracy, against the number of rows.

As in the paper's large runs, a batch is the 20 rows of lowest |χ̂|. The time includes the graph.
"""

import time
from pathlib import Path

import laal_widgets as lw
from benchmarks.speed.measuring import Row, has_set, in_fresh_process, real_set, row
from laal_widgets.arrays import Floats, Ints
from laal_widgets.learner.learner import engine_of

GOAL, BATCH, MOST_ANSWERS = 0.8, 20, 20_000
XOR_ROWS = (5600, 17_500, 56_000, 175_000, 560_000)
COVERTYPE_ROWS = (10_000, 30_000, 92_962)


def _to_goal(name: str, points: Floats, truth: Ints) -> Row:
    import sklearn.neighbors  # noqa: F401 - loading libraries is no part of the method's time

    import laal_widgets.strategies.laal.incremental.compiled  # noqa: F401

    start = time.process_time()
    learner = lw.Learner(points, truth=truth, strategy=lw.LAAL(batch="lowest"))
    learner.ask()
    building, answers, accuracy = time.process_time() - start, 0, 0.0
    while accuracy < GOAL and answers < min(MOST_ANSWERS, len(truth) // 2):
        learner.tell_many({query.row: int(truth[query.row]) for query in learner.ask_many(BATCH)})
        answers, accuracy = answers + BATCH, engine_of(learner).snapshot().measures["accuracy"]
    what = (
        f"{name} {len(truth):,}: accuracy {accuracy:.2f} "
        f"after {answers:,} answers ({building:.1f} s for the graph)"
    )
    return row(what, time.process_time() - start, None, "s of CPU")


def measure(folder: Path | None) -> list[Row]:
    sets = [("XOR", *lw.datasets.xor(n)) for n in XOR_ROWS]
    if folder and has_set("covertype", folder):
        sets += [("covertype", *real_set("covertype", folder, n)) for n in COVERTYPE_ROWS]
    return [in_fresh_process(_to_goal, *data) for data in sets]
