"""Starting from no labels, finding rare classes, and coping with wrong answers."""

from collections.abc import Sequence

import numpy as np

from benchmarks.labels.ours import Ours
from benchmarks.labels.protocol import ONE_BY_ONE, accuracy
from benchmarks.labels.sets import DataSet
from laal_widgets.arrays import Ints

BUDGET = ONE_BY_ONE.budget
ROWS = 1000
RARE_SHARE = 0.01
WRONG_SHARE = 0.1
NOBODY = np.empty(0, dtype=int)


def with_rare_classes(data: DataSet, rng: np.random.Generator) -> DataSet:
    """A third of the classes (at least one), drawn at random, cut to 1 % of the rest each."""
    classes = np.unique(data.truth)
    rare = rng.choice(classes, max(1, len(classes) // 3), replace=False)
    common = np.flatnonzero(~np.isin(data.truth, rare))
    size = max(2, round(RARE_SHARE * len(common)))
    few = [rng.permutation(np.flatnonzero(data.truth == label))[:size] for label in rare]
    rows = rng.permutation(np.concatenate([common, *few]))
    return DataSet(data.name, data.features[rows], data.truth[rows])


def with_mistakes(truth: Ints, rng: np.random.Generator) -> Ints:
    classes = truth.max() + 1
    others = (truth + rng.integers(1, classes, len(truth))) % classes
    return np.where(rng.random(len(truth)) < WRONG_SHARE, others, truth)


def mean_accuracy(strategy: str, data: DataSet, oracle: Ints, seed: int) -> float:
    """From no labels and no list of classes. A wrong answer counts as a wrong row."""
    ours = Ours(strategy, data, NOBODY, NOBODY, seed)
    rows, curve = NOBODY, []
    for _ in range(BUDGET):
        asked = ours.ask(1)
        ours.tell(asked, oracle[asked])
        rows = np.concatenate([rows, asked])
        curve.append(accuracy(ours.predict(), data.truth, rows, oracle[rows]))
    return 100 * float(np.mean(curve))


def answers_to_meet_all(strategy: str, data: DataSet, seed: int) -> float:
    """How many answers it takes to meet every class; the budget, if that is not enough."""
    unmet = set(data.truth.tolist())
    ours = Ours(strategy, data, NOBODY, NOBODY, seed)
    for answers in range(1, BUDGET):
        asked = ours.ask(1)
        unmet.discard(data.truth[asked[0]])
        if not unmet:
            return answers
        ours.tell(asked, data.truth[asked])
    return BUDGET


def table_row(data: DataSet, strategies: Sequence[str], seeds: int) -> dict[str, float]:
    """Each seed draws its own rows, since from no labels LAAL's queries don't depend on a seed."""
    figures: dict[str, list[float]] = {}
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        rows = rng.permutation(len(data.truth))[: min(ROWS, int(0.9 * len(data.truth)))]
        part = DataSet(data.name, data.features[rows], data.truth[rows])
        rare, wrong = with_rare_classes(part, rng), with_mistakes(part.truth, rng)
        for name in strategies:
            for column, figure in {
                "no labels": mean_accuracy(name, part, part.truth, seed),
                "10 % wrong": mean_accuracy(name, part, wrong, seed),
                "rare": answers_to_meet_all(name, rare, seed),
            }.items():
                figures.setdefault(f"{column}: {name}", []).append(figure)
    return {column: float(np.mean(figures[column])) for column in sorted(figures)}
