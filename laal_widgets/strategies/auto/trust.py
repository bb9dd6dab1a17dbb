"""How far to trust each model: the blend under which the answers are likeliest."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.auto.kernels import Blend
from laal_widgets.strategies.auto.models import FAMILIES, Model

CONSTANT = 0.3
PRIOR_NOISE = 0.03
LEAST_NOISE = 0.003
PRIOR_STRENGTH = 2.0
ITERATIONS = 10
NEGLIGIBLE = 0.01
TRUST_ANSWERS = 512


class Trust(NamedTuple):
    kernel: Blend
    noise: float
    families: dict[str, float]
    """Each family's share of the blend."""


def learn_trust(models: list[Model], rows: Ints, labels: Ints) -> Trust:
    rows, labels = rows[:TRUST_ANSWERS], labels[:TRUST_ANSWERS]
    priors = np.array([model.prior for model in models])
    weights = np.append(priors / priors.sum(), PRIOR_NOISE)
    classes = np.unique(labels)
    if len(classes) > 1:
        grams = np.array([*(model.kernel.block(rows, rows) for model in models), np.eye(len(rows))])
        targets = (labels[:, None] == classes) - 1 / len(classes)
        weights = likeliest_weights(grams, targets, weights / weights.sum())
    shares = np.where(weights[:-1] < NEGLIGIBLE * weights[:-1].sum(), 0, weights[:-1])
    noise = max(LEAST_NOISE, float(weights[-1] / shares.sum()))
    kept = [(float(w), model) for w, model in zip(shares / shares.sum(), models, strict=True) if w]
    families = {name: sum((w for w, m in kept if m.family == name), 0.0) for name in FAMILIES}
    return Trust(Blend([(w, model.kernel) for w, model in kept], CONSTANT), noise, families)


def likeliest_weights(grams: Floats, targets: Floats, prior: Floats) -> Floats:
    """Climb the marginal likelihood of `targets` under Σ weight · gram, held near `prior`.

    The gradient in each log weight is a gain minus a cost, and each step multiplies the weight by
    their ratio. The C columns of one-hot targets are far from independent, so they count as √(C−1).
    """
    m, columns = len(targets), np.sqrt(targets.shape[1] - 1)
    flat, weights = grams.reshape(len(grams), -1), prior
    for _ in range(ITERATIONS):
        inverse = _inverse((weights @ flat).reshape(m, m) + CONSTANT)
        duals = inverse @ targets
        fit = flat @ (duals @ duals.T).ravel() * m / (duals * targets).sum()
        complexity = flat @ inverse.ravel()
        gain = columns * weights * np.maximum(fit, 0) + PRIOR_STRENGTH * prior / np.sqrt(weights)
        cost = columns * weights * np.maximum(complexity, 0) + PRIOR_STRENGTH * np.sqrt(weights)
        weights = weights * gain / cost
        weights /= weights.sum()
    return weights


def _inverse(gram: Floats) -> Floats:
    factor, failed = lapack.dpotrf(gram + LEAST_NOISE / 10 * np.eye(len(gram)), lower=True)
    if failed:  # rounding in single precision can leave a gram of near copies indefinite
        values, vectors = np.linalg.eigh(gram)
        return np.asarray(vectors / np.maximum(values, LEAST_NOISE) @ vectors.T)
    root = lapack.dtrtri(factor, lower=True)[0]
    return np.asarray(root.T @ root)
