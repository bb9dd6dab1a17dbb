"""Kushnir, KDD 2014: Figs. 4 to 6."""

import numpy as np
import pandas as pd

import laal_widgets as lw
from benchmarks.labels.sets import DataSet
from benchmarks.papers import sets
from benchmarks.papers.study import Effort, Result, maps, race
from laal_widgets.arrays import Bools, Floats
from laal_widgets.strategies import baselines

STAGES = (20, 50, 240)
CELLS = 4
BOUNDARY_WIDTH = 0.02
# The default kernel is wider than a square, and would make straw men of the SVMs. This one has
# σ ≈ 0.1 on the unit board.
BOARD_GAMMA = 8.0


def near_boundary(points: Floats) -> Bools:
    lines = np.arange(1, CELLS) / CELLS
    return np.asarray((np.abs(points[:, :, None] - lines) < BOUNDARY_WIDTH).any(axis=(1, 2)))


def figure_4(effort: Effort) -> Result:
    """LAAL Fig. 4: exploration, then refinement, on XOR"""
    seeds, stages, figures = effort.seeds(10), [], []
    for seed in range(seeds):
        points, truth = lw.datasets.xor(6400, CELLS, seed)
        result = lw.compare(points, truth, "laal", STAGES[-1], [seed], start=0)
        learner, curve = result.learner("laal", seed), result.frame.set_index("answers")
        for begin, end in zip((0, *STAGES), STAGES, strict=False):
            asked = learner.history.iloc[begin:end]
            stages.append(
                {
                    "seed": seed,
                    "answers": f"{begin + 1} to {end}",
                    "accuracy": curve["accuracy"][end],
                    "reached": curve["reached"][end],
                    "exploring": (asked["phase"] == "exploration").mean(),
                    "near a boundary": near_boundary(points[asked["row"]]).mean(),
                    "by chance": near_boundary(points).mean(),
                }
            )
        if seed == 0:
            figures.append(maps(points, {f"{end} answers": learner.branch(end) for end in STAGES}))
    measured = pd.DataFrame(stages)
    table = 100 * measured.drop(columns="seed").groupby("answers", sort=False).mean()
    method = (
        f"Per cent, on {seeds} boards of 6,400 points, from no answers. Accuracy and reach are at "
        f"the stage's end; the rest are shares of its queries. Near is within {BOUNDARY_WIDTH}."
    )
    return Result(method, table.round(1), measured, figures)


def figure_5(effort: Effort) -> Result:
    """LAAL Fig. 5: XOR, scored on 100 held-out points"""
    strategies = {
        **{name: name for name in ("laal", "laal-unadapted", "random")},
        "simple": baselines.Simple(gamma=BOARD_GAMMA),
        "kff": baselines.FarthestFirst(gamma=BOARD_GAMMA),
        "comb": baselines.COMB(gamma=BOARD_GAMMA),
        "osugi": baselines.Osugi(gamma=BOARD_GAMMA),
    }
    board = DataSet("xor", *lw.datasets.xor(1000, CELLS))
    return race({"XOR": board}, strategies, effort, seeds=50, budget=250, holdout=100)


def figure_6(effort: Effort) -> Result:
    """LAAL Fig. 6: five UCI sets"""
    sizes = {"musk1": 476, "mushroom": 8124, "magic": 7762, "ionosphere": 351, "segmentation": 2310}
    tasks = {
        name: sets.read(name, effort.folder, min(size, effort.most_rows))
        for name, size in sizes.items()
    }
    strategies = ["laal", "laal-unadapted", "random", "plus-explore", "bayes", "simple"]
    return race(tasks, strategies, effort, seeds=20, budget=50)
