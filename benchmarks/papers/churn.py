"""Kushnir's Table 2, with IBM's Telco set in place of the paper's."""

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier

import laal_widgets as lw
from benchmarks.papers import sets
from benchmarks.papers.laal_readings import READINGS
from benchmarks.papers.study import Effort, Result
from laal_widgets.arrays import Floats, Ints
from laal_widgets.experiments.statistics import mean_with_interval
from laal_widgets.learner.oracle import Oracle

# From the paper.
SPLITS, POOL, FEATURES, TEST_CHURN = 10, 5000, 25, 0.03
# Not in the paper.
TEST, TRAINING, QUERIES, BATCH = 1500, 200, 200, 10


def top_decile_lift(scores: Floats, churned: Ints) -> float:
    """The churn rate among the tenth with the highest scores, over the whole rate."""
    top = np.argsort(-scores, kind="stable")[: len(scores) // 10]
    return float(churned[top].mean() / churned.mean())


def split(churned: Ints, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Rows for testing (3 % churn), for training (half churn) and for the pool, each shuffled."""
    left, stayed = (rng.permutation(np.flatnonzero(churned == value)) for value in (1, 0))
    rare, half = round(TEST * TEST_CHURN), TRAINING // 2
    parts = zip(
        np.split(left, [rare, rare + half]),
        np.split(stayed, [TEST - rare, TEST - rare + half]),
        strict=True,
    )
    test, training, rest = (rng.permutation(np.concatenate(pair)) for pair in parts)
    return test, training, rest[:POOL]


def lifts(features: Floats, churned: Ints, seed: int) -> dict[str, float]:
    test, training, pool = split(churned, np.random.default_rng(seed))
    boosting = GradientBoostingClassifier(subsample=0.5, random_state=seed)
    importances = boosting.fit(features[training], churned[training]).feature_importances_
    chosen = features[:, np.argsort(-importances)[:FEATURES]]

    # The paper doesn't say whether boosting gets labels from the pool too.
    scores = {}
    for name, known in {
        "boosting": np.r_[training, pool[:QUERIES]],
        "boosting, first labels only": training,
    }.items():
        scores[name] = boosting.fit(chosen[known], churned[known]).decision_function(chosen[test])

    rows = np.concatenate([test, training, pool])
    for name, strategy in READINGS.items():
        learner = lw.Learner(
            chosen[rows],
            truth=churned[rows],
            strategy=strategy,
            pool=np.isin(rows, pool),
            seed=seed,
        )
        learner.tell_many(dict(enumerate(churned[training], len(test))))
        for _ in range(QUERIES // BATCH):
            Oracle().answer(learner, BATCH)
        scores[name] = learner.hypothesis[: len(test), 1]
    return {name: top_decile_lift(values, churned[test]) for name, values in scores.items()}


def table_2(effort: Effort) -> Result:
    """LAAL Table 2: churn lift"""
    data = sets.read("churn_telco", effort.folder)
    runs = effort.runs.results(
        data,
        f"lifts of {READINGS}",
        effort.seeds(SPLITS),
        lambda seeds: [lifts(data.features, data.truth, seed) for seed in seeds],
    )
    measured = pd.DataFrame(runs)
    leads = mean_with_interval(measured.sub(measured["boosting"], axis=0).T)
    table = pd.DataFrame({"lift": measured.mean()}).join(leads.add_prefix("lead, "))
    return Result({"Top-decile lift, and the lead over boosting": table.round(2)}, measured)
