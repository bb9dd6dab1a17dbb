"""Guesses from a codebook: which class's description each text is nearest to."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from laal_widgets.arrays import Floats, Matrix, Sparse
from laal_widgets.graph.neighbours import unit_rows
from laal_widgets.strategies.laal import diffusion

SHARPNESS = 4
SMOOTHING_STEPS = 4
ROUNDS = 3
# The share of a class's score that comes from its rows' centre, and not from its description.
CENTRE_SHARE = 2 / 3


def description(name: Any, definition: str) -> str:
    words = str(name).replace("_", " ")
    return f"{words}: {definition}" if definition.strip() else words


def chances_of(texts: Matrix, descriptions: Matrix, weights: Sparse) -> Floats:
    """(rows, classes), from the embeddings of both and the graph of the rows.

    A description reads unlike the texts of its class. So each class then moves towards the centre
    of the rows that it has won, and the rows are shared out again.
    """
    texts, descriptions = unit_rows(texts)[0], unit_rows(descriptions)[0]
    transition = diffusion.kernel(weights)
    products = texts @ descriptions.T
    products = products.toarray() if sparse.issparse(products) else products
    # A vague description is near every text, but so is that of a large class: remove half of it.
    by_description = _standardised(products - products.mean(axis=0) / 2)
    chances = _smoothed(by_description, transition)
    mean = np.asarray(texts.mean(axis=0))
    for _ in range(ROUNDS):
        centres = unit_rows((texts.T @ chances).T - np.outer(chances.sum(axis=0), mean))[0]
        by_centre = _standardised(texts @ centres.T - centres @ mean)
        scores = (1 - CENTRE_SHARE) * by_description + CENTRE_SHARE * by_centre
        chances = _smoothed(scores, transition)
    return np.asarray(chances * (abs(texts).sum(axis=1) > 0)[:, None])


def _standardised(scores: Floats) -> Floats:
    scores = scores - scores.mean(axis=1, keepdims=True)
    return np.asarray(scores / (scores.std() or 1))


def _smoothed(scores: Floats, transition: Sparse) -> Floats:
    chances: Floats = softmax(SHARPNESS * scores, axis=1)
    for _ in range(SMOOTHING_STEPS):
        chances = (chances + transition @ chances) / 2
    return chances
