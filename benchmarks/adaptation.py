"""python -m benchmarks.adaptation --data FOLDER: what LAAL's label-adapted kernel is worth."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import laal_widgets as lw
from benchmarks.labels import sets
from benchmarks.labels.ours import Ours
from benchmarks.labels.protocol import learning_curve
from laal_widgets.arrays import Floats

SEEDS = 10
VARIANTS: list[Any] = [lw.LAAL(adapt=False), lw.LAAL(adapt=True), lw.LAAL(adapt="agreement")]


def accuracies(data: sets.DataSet) -> Floats:
    """(variants, seeds): the mean of each learning curve, in per cent."""
    runs = [partial(learning_curve, partial(Ours, variant), data) for variant in VARIANTS]
    return np.array([[100 * run(seed).mean() for seed in range(SEEDS)] for run in runs])


def table_row(name: str, scores: Floats) -> str:
    gains = scores[1:] - scores[0]
    cells = [f"{gain.mean():+.1f} ± {gain.std(ddof=1) / SEEDS**0.5:.1f}" for gain in gains]
    return f"| {name} | {scores[0].mean():.1f} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder of NAME.csv.gz")
    folder = parser.parse_args().data
    print('| set | `False` | `True` | `"agreement"` |\n|---|--:|--:|--:|')
    every = []
    for name in filter(partial(sets.is_available, folder=folder), sets.DESIGN):
        every.append(accuracies(sets.load(name, folder)))
        print(table_row(name, every[-1]), flush=True)
    print(table_row("**mean**", np.mean(every, axis=0)))


if __name__ == "__main__":
    main()
