"""Kushnir, KDD 2014: Figs. 4 to 6."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import laal_widgets as lw
from benchmarks.labels.sets import DataSet
from benchmarks.papers import drawing, sets
from benchmarks.papers.laal_readings import READINGS, UncertainLLGC
from benchmarks.papers.study import Effort, Entry, Result, mark, race, stacked, standings
from laal_widgets.arrays import Bools, Floats
from laal_widgets.experiments.statistics import summarise
from laal_widgets.strategies import baselines

STAGES = (20, 50, 240)
CELLS = 4
BOUNDARY_WIDTH = 0.02
# The default kernel is wider than a square, and would make straw men of the SVMs. This one has
# σ ≈ 0.1 on the unit board.
BOARD_GAMMA = 8.0
BOARD: dict[str, Any] = {"seeds": 50, "budget": 250, "holdout": 100}
# The paper gives no number of repeats for its UCI sets.
UCI: dict[str, Any] = {"seeds": 20, "budget": 50}
UCI_ROWS = {"musk1": 476, "mushroom": 8124, "magic": 7762, "ionosphere": 351, "segmentation": 2310}
# +EXPLORE clusters the whole graph for each query. Above this many rows it gets five repeats.
EXPLORE_ROWS = 2000


def near_boundary(points: Floats) -> Bools:
    lines = np.arange(1, CELLS) / CELLS
    return np.asarray((np.abs(points[:, :, None] - lines) < BOUNDARY_WIDTH).any(axis=(1, 2)))


def stages(seed: int) -> tuple[dict[str, list[Any]], lw.Learner]:
    points, truth = lw.datasets.xor(6400, CELLS, seed)
    result = lw.compare(points, truth, "laal", STAGES[-1], [seed], start=0)
    learner, curve = result.learner("laal", seed), result.frame.set_index("answers")
    rows = []
    for begin, end in zip((0, *STAGES), STAGES, strict=False):
        asked = learner.history.iloc[begin:end]
        rows.append(
            {
                "answers": f"{begin + 1} to {end}",
                "accuracy": curve["accuracy"][end],
                "reached": curve["reached"][end],
                "exploring": (asked["phase"] == "exploration").mean(),
                "near a boundary": near_boundary(points[asked["row"]]).mean(),
                "by chance": near_boundary(points).mean(),
            }
        )
    return {name: [row[name] for row in rows] for name in rows[0]}, learner


def figure_4(effort: Effort) -> Result:
    """LAAL Fig. 4: exploration, then refinement, on XOR"""
    points, truth = lw.datasets.xor(6400, CELLS, 0)
    runs = effort.runs.results(
        DataSet("xor", points, truth),
        "stages",
        effort.seeds(10),
        lambda seeds: [stages(seed)[0] for seed in seeds],
    )
    measured, learner = stacked(runs), stages(0)[1]
    table = 100 * measured.drop(columns="seed").groupby("answers", sort=False).mean()
    drawn = drawing.maps(points, {f"{end} answers": learner.branch(end) for end in STAGES})
    return Result({"Per cent, on boards of 6,400 points": table.round(1)}, measured, drawn)


def board(rows: int) -> DataSet:
    return DataSet("xor", *lw.datasets.xor(rows, CELLS))


def figure_5(effort: Effort) -> Result:
    """LAAL Fig. 5: XOR, scored on 100 held-out points"""
    rivals = {
        "SIMPLE": baselines.Simple(BOARD_GAMMA),
        "KFF": baselines.FarthestFirst(BOARD_GAMMA),
        "COMB": baselines.COMB(BOARD_GAMMA),
        "Osugi": baselines.Osugi(BOARD_GAMMA),
    }
    controls = {"unadapted": lw.LAAL(adapt=False), "random": "random"}
    others = {
        "Osugi, gamma = 2": Entry(baselines.Osugi(2.0), seeds=10),
        "LLGC": Entry(UncertainLLGC(), seeds=10),
    }
    small = race("XOR", board(1000), READINGS | controls | rivals | others, effort, **BOARD)
    # Table 1 has 1,000 points, but the text has 250 in each of the 16 squares.
    few: dict[str, Any] = {"LAAL": lw.LAAL(), "unadapted": controls["unadapted"]}
    few["Osugi"] = Entry(rivals["Osugi"], seeds=10)
    large = race("XOR", board(4000), few, effort, **BOARD)
    frame, main = pd.concat([small, large]), ["LAAL", *controls, *rivals]
    tables = {
        "Against the controls and rivals": standings(frame, main),
        "LAAL's readings against the best rival": standings(small, ["Osugi", *READINGS]),
        "Other readings of the rivals": standings(small, ["LAAL", *others]),
    }
    return Result(tables, frame, drawing.curves(small, ["LAAL", *rivals], ["LAAL", *controls]))


def uci_sets(effort: Effort) -> Iterator[DataSet]:
    for name, rows in UCI_ROWS.items():
        yield sets.read(name, effort.folder, min(rows, effort.most_rows))


def figure_6(effort: Effort) -> Result:
    """LAAL Fig. 6: five UCI sets"""
    rivals = {"random": "random", "Bayes": "bayes", "SVM": "simple"}
    frames = []
    for data in uci_sets(effort):
        explore = Entry("plus-explore", seeds=5 if len(data.truth) > EXPLORE_ROWS else None)
        strategies = READINGS | rivals | {"+EXPLORE": explore}
        frames.append(race(data.name, data, strategies, effort, **UCI))
    frame, main = pd.concat(frames), ["LAAL", *rivals, "+EXPLORE"]
    tables = {
        "Against the rivals": standings(frame, main),
        "LAAL's readings": standings(frame, list(READINGS)),
    }
    return Result(tables, frame, drawing.curves(frame, main))


def control(reading: lw.LAAL) -> lw.LAAL:
    """The paper's "NAdapt": the same graph and t, using only χ̄."""
    return lw.LAAL(adapt=False, k=reading.k, t=reading.t, scaling=reading.scaling)


def error_saved(frame: pd.DataFrame) -> str:
    """The share of the first strategy's error, along the curve, that the second avoids."""
    first, second = (row for _, row in summarise(frame, "accuracy").iterrows())
    return f"{100 * second['lead'] / (1 - first['mean']):+.1f}{mark(second)}".replace("-", "−")


def adaptation(effort: Effort) -> Result:
    """LAAL Figs. 5 and 6: what label adaptation is worth"""
    tasks = [(board(1000), BOARD), *((data, UCI) for data in uci_sets(effort))]
    frames, cells = [], {}
    for name, reading in READINGS.items():
        pair = {"unadapted": control(reading), "adapted": reading}
        runs = {data.name: race(data.name, data, pair, effort, **how) for data, how in tasks}
        cells[name] = {task: error_saved(frame) for task, frame in runs.items()}
        frames += [frame.assign(reading=name) for frame in runs.values()]
    table = pd.DataFrame(cells).T.rename_axis("reading")
    return Result({"Per cent of the error that adaptation removes": table}, pd.concat(frames))
