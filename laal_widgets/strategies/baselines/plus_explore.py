"""+EXPLORE (Begleiter, El-Yaniv and Pechyony), from its outline in the LAAL paper."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import qr

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.checks import require_count
from laal_widgets.graph.space import DEFAULT_K
from laal_widgets.strategies.ams.solvers import ConjugateGradients
from laal_widgets.strategies.baselines.rules import least_certain
from laal_widgets.strategies.protocol import Belief, Problem, Query

ALPHA = 0.99
MOST_CLUSTERS = 20
ROUNDS, PRODUCTS_A_ROUND = 8, 25


@dataclass(frozen=True)
class PlusExplore:
    """Ask in any spectral cluster that has no answer, and otherwise the least certain row.

    The clusters are found afresh for each query, on a graph edited by the answers. Chosen here:
    the locally scaled kNN graph; LLGC at α = 0.99; from 2 to 20 clusters, by the largest gap
    between eigenvalues; the largest cluster first, and its row of highest degree.

    Args:
        k: Neighbours of each row in the graph.
    """

    k: int = DEFAULT_K

    def __post_init__(self) -> None:
        require_count("k", self.k)

    def classify(self, problem: Problem) -> Belief:
        solver = ConjugateGradients(normalised(problem.space.weights(self.k)), ALPHA)
        mass = solver.solve(problem.one_hot())
        return Belief.from_mass((1 - ALPHA) * np.where(mass > solver.noise, mass, 0))

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        weights = problem.space.weights(self.k)
        clusters = spectral_clusters(edited(weights, problem), problem.seed)
        degrees, left = weights.sum(axis=1), problem.candidates.copy()
        for cluster in np.argsort(-np.bincount(clusters), kind="stable"):
            members = np.flatnonzero(left & (clusters == cluster))
            if len(members) and cluster not in clusters[problem.rows]:
                row = int(members[np.argmax(degrees[members])])
                left[row] = False
                yield Query(row, "exploration", "It is the densest of a cluster with no answer.")
        reason = "Its score is the closest to zero."
        yield from least_certain(replace(problem, candidates=left), belief, belief.scores, reason)


def edited(weights: Sparse, problem: Problem) -> Sparse:
    """Cut the edges between unlike answers, and join each answer to the last of its class."""
    labels = np.full(problem.space.n, -1)
    labels[problem.rows] = problem.labels
    edges = weights.tocoo(copy=True)
    heads, tails = labels[edges.row], labels[edges.col]
    edges.data[(heads >= 0) & (tails >= 0) & (heads != tails)] = 0
    rows = problem.rows[np.argsort(problem.labels, kind="stable")]
    alike = labels[rows[:-1]] == labels[rows[1:]]
    strengths = np.full(alike.sum(), weights.data.max(initial=0))
    links = sparse.csr_array((strengths, (rows[:-1][alike], rows[1:][alike])), shape=weights.shape)
    return edges.tocsr().maximum(links + links.T)


def normalised(weights: Sparse) -> Sparse:
    """S = D^−½ W D^−½."""
    degrees = weights.sum(axis=1)
    roots = sparse.diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
    return sparse.csr_array(roots @ weights @ roots)


def spectral_clusters(weights: Sparse, seed: int) -> Ints:
    """Ng, Jordan and Weiss's embedding, split by pivoted QR, which needs no restarts."""
    values, vectors = _leading_eigenpairs(normalised(weights), seed)
    if len(values) < 3:
        return np.arange(len(vectors))
    vectors = vectors[:, : 2 + np.argmax(values[1:-1] - values[2:])]
    anchors = qr(vectors.T, mode="r", pivoting=True)[1][: vectors.shape[1]]
    left, _, right = np.linalg.svd(vectors[anchors].T)
    return np.asarray(np.abs(vectors @ left @ right).argmax(axis=1))


def _leading_eigenpairs(smoother: Sparse, seed: int) -> tuple[Floats, Floats]:
    """By subspace iteration. Lanczos would miss the repeated 1s of a graph in several parts."""
    n = smoother.shape[0]
    lazy = (sparse.eye_array(n, format="csr") + smoother) / 2
    basis = np.random.default_rng(seed).normal(size=(n, min(n, MOST_CLUSTERS + 5)))
    for _ in range(ROUNDS):
        for _ in range(PRODUCTS_A_ROUND):
            basis = lazy @ basis
        basis = np.linalg.qr(basis)[0]
    values, rotation = np.linalg.eigh(basis.T @ (smoother @ basis))
    return values[::-1][: MOST_CLUSTERS + 1], basis @ rotation[:, ::-1]
