"""Accuracy for the same number of answers, with TF-IDF and with sentence embeddings.

python benchmarks/text_features.py banking77.csv.gz:300 news20_rec.csv.gz:100

Each file has the columns `text` and `label`, and is followed by its budget of answers.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import laal_widgets as lw

FEATURES = {"TF-IDF": None, "MiniLM": True}
SCORED_EVERY = 10


def measure(table: pd.DataFrame, embed: bool | None, budget: int) -> dict[str, float]:
    started = time.process_time()
    learner = lw.Learner(table, text="text", truth="label", embed=embed)
    seconds = time.process_time() - started
    truth = table["label"].to_numpy()
    curve = []
    for answers in range(1, budget + 1):
        if query := learner.ask():
            learner.tell(query.row, truth[query.row])
        if answers % SCORED_EVERY == 0 or answers == budget:
            curve.append(100 * np.mean(learner.predict() == truth))
    return {"mean %": float(np.mean(curve)), "final %": curve[-1], "set-up CPU s": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", metavar="FILE:ANSWERS")
    parser.add_argument("--rows", type=int, default=2000, help="size of each random sample")
    parser.add_argument("--samples", type=int, default=3)
    arguments = parser.parse_args()
    results = []
    for job in arguments.jobs:
        path, budget = job.rsplit(":", 1)
        table = lw.read_table(path)
        for seed in range(arguments.samples):
            sample = table.sample(min(arguments.rows, len(table)), random_state=seed)
            for name, embed in FEATURES.items():
                figures = measure(sample, embed, int(budget))
                results.append({"set": Path(path).name, "features": name, **figures})
                sys.stderr.write(f"{results[-1]}\n")
    summary = pd.DataFrame(results).groupby(["set", "features"], sort=False)
    sys.stdout.write(summary.agg(["median", "min", "max"]).round(1).to_string() + "\n")


if __name__ == "__main__":
    # An empty cache, so that the times are those of a first run.
    with tempfile.TemporaryDirectory() as cache:
        os.environ["LAAL_WIDGETS_CACHE"] = cache
        main()
