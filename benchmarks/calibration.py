"""The calibration error of `predict_proba()` after 200 answers, on everyday tables.

    python -m benchmarks.calibration FOLDER --out runs.jsonl

The prior in proof/calibration.py was fitted to `DESIGN`. `HELD_OUT` chose nothing.
"""

import argparse
from pathlib import Path

import numpy as np

import laal_widgets as lw
from benchmarks.labels import everyday, sets
from benchmarks.runs import Result, resumed
from laal_widgets.arrays import Bools, Floats

DESIGN = (
    *("mlc_churn", "hypothyroid", "credit", "hpc_jobs", "splice", "segmentation", "magic"),
    *("waveform", "mushroom", "modeldata.attrition", "AER.HMDA", "ISLR.OJ", "carData.Chile"),
    *everyday.LOPSIDED_DESIGN,
)
HELD_OUT = (*everyday.HELD_OUT, *everyday.LOPSIDED_HELD_OUT)
ANSWERS, BATCH, TARGET = 200, 10, 0.95


def calibration_error(chances: Floats, right: Bools) -> float:
    bins = np.array_split(np.argsort(chances, kind="stable"), 10)
    return float(sum(abs(chances[one].sum() - right[one].sum()) for one in bins) / len(right))


def measured(folder: Path, name: str, strategy: str, seed: int) -> Result:
    data = sets.load_table(name, folder)
    learner = lw.Learner(data.table, strategy=strategy, seed=seed, target=TARGET)
    inferred = np.ones(len(data.truth), dtype=bool)
    while queries := learner.ask_many(min(BATCH, ANSWERS - int((~inferred).sum()))):
        learner.tell_many({query.row: int(data.truth[query.row]) for query in queries})
        inferred[[query.row for query in queries]] = False
    chances = learner.predict_proba().max(axis=1)[inferred]
    right = (learner.predict() == data.truth)[inferred]
    return {
        "largest class": np.bincount(data.truth).max() / len(data.truth),
        "error": calibration_error(chances, right),
        "too modest by": right.mean() - chances.mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", default=HELD_OUT, choices=[*HELD_OUT, *DESIGN])
    parser.add_argument("--methods", nargs="+", default=["auto"])
    parser.add_argument("--seeds", type=int, default=3)
    runs = resumed(parser.parse_args(), measured).drop(columns="seed")
    print(runs.groupby(["method", "set"]).mean().round(3).to_string())
    is_lopsided = (runs["largest class"] > 0.8).rename("one class has over 80 %")
    for groups in (["method", is_lopsided], ["method"]):
        print(runs.groupby(groups)[["error", "too modest by"]].mean().round(3).to_string())


if __name__ == "__main__":
    main()
