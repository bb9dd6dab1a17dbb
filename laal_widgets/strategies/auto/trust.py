"""How far to trust each model, and each column."""

from typing import NamedTuple

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.graph.space import Space
from laal_widgets.strategies.auto.columns import columns_of, weighted_kernels
from laal_widgets.strategies.auto.forest import Forest
from laal_widgets.strategies.auto.kernels import Blend
from laal_widgets.strategies.auto.likelihood import CONSTANT, Likelihood, inverted
from laal_widgets.strategies.auto.models import FAMILIES, Model, models_of

PRIOR_NOISE = 0.06
LEAST_NOISE = 0.003
NEGLIGIBLE = 0.01
TRUST_ANSWERS = 512
# Of the linear and the Matérn kernel on weighted columns.
COLUMN_PRIORS = (0.25, 0.35)
# Trees learn slowly. They wait for this many answers a class, and then their prior share rises:
# with two classes, it is halfway to `TREES_PRIOR` at `TREES_RAMP` answers.
TREES_ANSWERS = 3
TREES_PRIOR, TREES_RAMP = 0.5, 50
TREES_PRIOR_STRENGTH = 8.0
LEAST_TREES, MOST_TREES = 0.05, 0.9


class Trust(NamedTuple):
    kernel: Blend
    noise: float
    relevance: Floats
    """The weight of each column in the family "columns". Empty if there is no such family."""
    families: dict[str, float]
    """Each family's share of the prediction."""


def centred(labels: Ints) -> Floats:
    """One-hot labels over the classes that occur, each row summing to 0."""
    classes = np.unique(labels)
    return np.asarray((labels[:, None] == classes).astype(np.float32) - 1 / max(1, len(classes)))


def learn_trust(space: Space, rows: Ints, labels: Ints, seed: int) -> Trust:
    rows, targets = rows[:TRUST_ANSWERS], centred(labels[:TRUST_ANSWERS]).astype(float)
    models, columns = models_of(space), columns_of(space) if targets.shape[1] > 1 else None
    priors = np.array([*(() if columns is None else COLUMN_PRIORS), *(m.prior for m in models)])
    weights = np.append(priors / priors.sum(), PRIOR_NOISE)
    relevance: Floats = np.ones(0 if columns is None else len(columns.variances))
    if targets.shape[1] > 1:
        grams = np.array([*(model.kernel.block(rows, rows) for model in models), np.eye(len(rows))])
        answered = None if columns is None else columns._replace(values=columns.values[rows])
        likelihood = Likelihood(grams, targets, weights / weights.sum(), answered)
        weights, relevance = likelihood.likeliest()
    if columns is not None:
        kernels = zip(COLUMN_PRIORS, weighted_kernels(columns.values, relevance), strict=True)
        models = [*(Model("columns", prior, kernel) for prior, kernel in kernels), *models]

    shares = np.where(weights[:-1] < NEGLIGIBLE * weights[:-1].sum(), 0, weights[:-1])
    noise = max(LEAST_NOISE, float(weights[-1] / shares.sum()))
    kept = [(float(w), model) for w, model in zip(shares / shares.sum(), models, strict=True) if w]
    kernel = Blend([(w, model.kernel) for w, model in kept], CONSTANT)

    trees = 0.0
    if columns is not None and len(rows) >= TREES_ANSWERS * targets.shape[1]:
        forest = Forest(columns.values[rows], targets, seed)
        gram = kernel.block(rows, rows) + noise * np.eye(len(rows))
        by_trees = forest.out_of_bag(columns.values[rows], targets)
        trees = share_of_trees(targets, left_out(gram, targets), by_trees)
    families = {
        name: (1 - trees) * sum(w for w, model in kept if model.family == name) for name in FAMILIES
    }
    return Trust(kernel, noise, relevance, families | {"trees": trees})


def left_out(gram: Floats, targets: Floats) -> Floats:
    """Each target as the process would predict it from all the others."""
    inverse = inverted(gram)[0]
    return np.asarray(targets - inverse @ targets / inverse.diagonal()[:, None])


def share_of_trees(targets: Floats, by_process: Floats, by_trees: Floats) -> float:
    """The mixture of two held-out predictions with the least squared error, held near a prior."""
    answers, classes = targets.shape
    prior = TREES_PRIOR * answers**2 / (answers**2 + TREES_RAMP**2 * classes / 2)
    gaps = by_trees - by_process
    pull = (gaps * (targets - by_process)).sum() + TREES_PRIOR_STRENGTH * prior
    share = float(pull / (np.square(gaps).sum() + TREES_PRIOR_STRENGTH))
    return 0.0 if share < LEAST_TREES else min(share, MOST_TREES)
