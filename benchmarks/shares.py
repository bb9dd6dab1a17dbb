"""The coverage and width of the shares by group, beside two other ways to get them.

    python -m benchmarks.shares FOLDER --out runs.jsonl

Each run is a job that is worked to its target, with five groups that are no feature. "job" is what
`shares(by=)` then gives, over several such groupings. The other figures draw the job's checks
again, from its frozen labels, after a part of one group has been moved to the smallest class.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

from benchmarks import target
from benchmarks.runs import Result, resumed
from laal_widgets.arrays import Floats, Ints
from laal_widgets.checking.evidence import evidence_of
from laal_widgets.learner.learner import engine_of
from laal_widgets.proof.betting import Sample, draw
from laal_widgets.proof.shares import Checked, counts, tally

SETS = ("waveform", "hypothyroid", "credit", "mlc_churn", "splice", "magic")
SIZES = [0.4, 0.25, 0.2, 0.13, 0.02]
BIASED, SMALL = 2, 4
BIASES = (0, 0.1, 0.3)
DRAWS, CONFIDENCE = 25, 0.95


def by_ppi(labels: Ints, truth: Ints, groups: Ints, rows: Ints, classes: int) -> Floats:
    """(2, groups, classes), by ppi-python on a uniform sample of as many checks."""
    from ppi_py import ppi_mean_ci

    ends, is_drawn = np.zeros((2, len(SIZES), classes)), np.isin(np.arange(len(truth)), rows)
    for group, number in np.ndindex(ends.shape[1:]):
        seen, rest = (groups == group) & is_drawn, (groups == group) & ~is_drawn
        ends[:, group, number] = 0, 1
        if seen.sum() > 1 and rest.sum() > 1:
            marks = (1.0 * (one == number) for one in (truth[seen], labels[seen], labels[rest]))
            with np.errstate(all="ignore"):
                found = np.ravel(ppi_mean_ci(*marks, alpha=1 - CONFIDENCE))
            ends[:, group, number] = found if np.isfinite(found).all() else (0, 1)
    return ends.clip(0, 1)


def by_a_plain_sample(truth: Ints, groups: Ints, rows: Ints, classes: int) -> Floats:
    """Wilson's interval, corrected for the part of each group that was drawn."""
    drawn = tally(groups, truth, classes, np.isin(np.arange(len(truth)), rows))
    size, whole = drawn.sum(axis=1, keepdims=True).clip(1e-9), np.bincount(groups)[:, None]
    share, pull = drawn / size, norm.ppf((1 + CONFIDENCE) / 2) ** 2 * (1 - size / whole) / size
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.asarray((share + pull / 2 + np.array([-half, half])) / (1 + pull))


def measured(folder: Path, name: str, strategy: str, seed: int) -> Result:
    job, rng = target.load(name, folder), np.random.default_rng(seed)
    learner, n, classes = (
        job.learner(strategy, seed, target=job.target),
        len(job.truth),
        job.truth.max() + 1,
    )
    while queries := learner.ask_many(target.BATCH):
        job.answer(learner, [query.row for query in queries])
    evidence = evidence_of(engine_of(learner).state)
    assert evidence is not None
    assert evidence.trial is not None
    trial, names = evidence.trial, np.array(learner.classes)
    population, weights, checks = trial.draw.order, trial.attempt.weights, trial.draw.done
    labels, rare = names[trial.labels], np.bincount(job.truth).argmin()
    figures = defaultdict(list)

    def note(method: str, ends: Floats, groups: Ints, truth: Ints) -> None:
        true = tally(groups, truth, classes) / np.bincount(groups)[:, None]
        covered = (ends[0] - 1e-9 <= true) & (true <= ends[1] + 1e-9)
        width = (ends[1] - ends[0])[:SMALL].mean()
        figures[method].append(
            [covered.mean(), covered[BIASED, rare], covered[SMALL].mean(), width]
        )

    for bias in BIASES * DRAWS:
        groups = rng.choice(len(SIZES), n, p=SIZES)
        if not bias:
            table = learner.shares(groups).sort_values(["group", "label"])
            note(
                "job",
                table[["low", "high"]].to_numpy().T.reshape(2, -1, classes),
                groups,
                job.truth,
            )
        truth = np.where((groups == BIASED) & (rng.random(n) < bias), rare, job.truth)
        order = draw(weights, int(rng.integers(2**62)))
        span = (1 / Sample(weights[order], np.zeros(checks, dtype=bool)).weight_left).sum()
        chances, is_drawn = np.zeros(n), np.isin(np.arange(n), population[order[:checks]])
        chances[population] = -np.expm1(-span * weights)
        checked = Checked(labels, np.where(is_drawn | (chances == 0), truth, -2), is_drawn, chances)
        ours = np.array(counts(checked, groups, classes, CONFIDENCE)[1:])
        note(f"ours, bias {bias}", ours / np.bincount(groups)[:, None], groups, truth)
        rows = rng.permutation(n)
        note(
            f"ppi, bias {bias}",
            by_ppi(labels, truth, groups, rows[:checks], classes),
            groups,
            truth,
        )
        plain = by_a_plain_sample(truth, groups, rows[: evidence.answered], classes)
        note(f"plain, bias {bias}", plain, groups, truth)
    return {"figures": {method: np.mean(all, axis=0).tolist() for method, all in figures.items()}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--methods", nargs="+", default=["auto"])
    parser.add_argument("--seeds", type=int, default=2)
    runs = resumed(parser.parse_args(), measured)
    lines = [
        (name, method, *values)
        for name, figures in zip(runs["set"], runs["figures"], strict=True)
        for method, values in figures.items()
    ]
    names = ["set", "method", "covered", "in the biased group", "in the small group", "width"]
    table = pd.DataFrame(lines, columns=names)
    print(table.drop(columns="set").groupby("method").mean().round(3).to_string())
    print(table.pivot_table("width", "set", "method").round(3).to_string())


if __name__ == "__main__":
    main()
