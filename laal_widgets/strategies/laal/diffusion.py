"""LAAL's classifier, equation by equation (Kushnir, KDD 2014): the plain reference path.

The paper diffuses one ±1 column a class. These functions diffuse one 0/1 column a class, the
*mass*, which carries more: its row sum is the evidence m, and χ = 2·mass − m.
"""

from collections import deque
from collections.abc import Iterator
from functools import reduce
from typing import Literal

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.graph.weights import SMALLEST_WEIGHT

EDGE_CHUNK = 4096


def degrees(weights: Sparse) -> Floats:
    """Each row's total weight. Like every sum here it runs left to right, as the fast path's do."""
    totals: Floats = weights @ np.ones(weights.shape[1])
    return totals


def kernel(weights: Sparse) -> Sparse:
    """Eq. 1: K = D⁻¹W. A row without edges stays empty."""
    return with_values(weights, weights.data / np.repeat(degrees(weights), np.diff(weights.indptr)))


def diffusion_steps(transition: Sparse, start: Floats, rows: Ints, t: int) -> Iterator[Floats]:
    """Fig. 1, DiffuseLabels: yield each of t averaging steps, with the answered `rows` reset."""
    values = start
    for _ in range(t):
        values = transition @ values
        values[rows] = start[rows]
        yield values


def diffuse(transition: Sparse, start: Floats, rows: Ints, t: int) -> Floats:
    return deque(diffusion_steps(transition, start, rows, t), maxlen=1)[0]


def evidence(mass: Floats) -> Floats:
    """m: how much label arrives at each row, whatever its class."""
    return reduce(np.add, mass.T, np.zeros(len(mass)))


def signed(mass: Floats) -> Floats:
    """The paper's χ: each class against the rest."""
    scores: Floats = 2 * mass - evidence(mass)[:, None]
    return scores


def guide(mass: Floats, relative: bool = False) -> Floats:
    """What the kernel adapts to: χ̄, or its share of the evidence if `relative`."""
    if not relative:
        return signed(mass)
    total = evidence(mass)[:, None]
    return signed(mass) / np.where(total > 0, total, 1)


def label_distances(weights: Sparse, guide: Floats, rows: Ints | None = None) -> Floats:
    """ρ₂² on each edge: the largest squared difference in any one class's column.

    A sum over classes would grow with their number and cut answers off from their neighbours.
    If `weights` holds only some rows of W, `rows` names them.
    """
    heads = np.repeat(np.arange(len(guide)) if rows is None else rows, np.diff(weights.indptr))
    if guide.shape[1] <= 2:  # the second column mirrors the first
        column = np.ascontiguousarray(guide[:, 0])
        squares: Floats = (column.take(heads) - column.take(weights.indices)) ** 2
        return squares
    gaps = np.empty(weights.nnz)
    for start in range(0, weights.nnz, EDGE_CHUNK):
        edges = slice(start, start + EDGE_CHUNK)
        gaps[edges] = np.abs(guide[heads[edges]] - guide[weights.indices[edges]]).max(axis=1)
    return gaps**2


def adapted_weights(
    weights: Sparse, guide: Floats, sigma2: float | Literal["median"], rows: Ints | None = None
) -> Sparse:
    """Eq. 15: W · exp(−ρ₂²/σ₂), which weakens the edges across which `guide` changes.

    "median" is the median of the non-zero ρ₂ over the edges, in the manner of Eq. 3.
    """
    squares = label_distances(weights, guide, rows)
    if sigma2 == "median":
        sigma2 = float(np.sqrt(np.median(squares[squares > 0]))) if squares.any() else 1.0
    factors = np.maximum(np.exp(-squares / sigma2), SMALLEST_WEIGHT)
    return with_values(weights, weights.data * factors)


def with_values(pattern: Sparse, values: Floats) -> Sparse:
    """A matrix with the edges of `pattern` and other values on them."""
    return sparse.csr_array((values, pattern.indices, pattern.indptr), shape=pattern.shape)
