"""What surrounds the UMAP fit: its sample, the rows that it leaves out, and its orientation."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from laal_widgets.arrays import Bools, Floats
from laal_widgets.cache import Arrays
from laal_widgets.graph.neighbours import Neighbours
from laal_widgets.graph.space import Space
from laal_widgets.graph.weights import listed_graph
from laal_widgets.graph.worker import Report, pack_matrix, unpack_matrix

FITTED_ROWS = 30_000
SETTLING_STEPS = 3
SETTLING_NEIGHBOURS = 4
# Placed rows are scattered by this share of the map's spread, so that none hides another.
SCATTER = 0.004

Fit = Callable[[Neighbours, Floats, int], Floats]


def pack(space: Space, pca: Floats) -> Arrays:
    """All that `lay_out` needs, as plain arrays."""
    arrays: Arrays = {**space.neighbours()._asdict(), "pca": pca, "seed": np.array(space.seed)}
    if space.n > FITTED_ROWS:
        sample = np.sort(np.random.default_rng(space.seed).permutation(space.n)[:FITTED_ROWS])
        arrays |= pack_matrix(space.features[sample])
        arrays |= {"sample": sample, "metric": np.array(space.metric)}
    return arrays


def lay_out(arrays: Arrays, fit: Fit, report: Report) -> Floats:
    """Every row's position. `fit(neighbours, start, seed)` may leave rows at NaN."""
    neighbours = Neighbours(arrays["indices"], arrays["distances"])
    pca: Floats = arrays["pca"]
    seed = int(arrays["seed"])
    sample, among_sample = np.arange(len(pca)), neighbours
    if "sample" in arrays:
        report("Finding neighbours in a sample", None)
        sample = arrays["sample"]
        among_sample = Space(unpack_matrix(arrays), arrays["metric"].item(), seed=seed).neighbours()
    if not (among_sample.indices >= 0).any():
        return pca
    layout = np.full(pca.shape, np.nan)
    layout[sample] = fit(among_sample, pca[sample], seed)
    fitted = np.isfinite(layout).all(axis=1)
    if not fitted.all():
        report("Placing the other rows", None)
        layout = _place_rest(layout, fitted, neighbours, pca, seed)
    return aligned(layout, pca)


def _place_rest(
    layout: Floats, fitted: Bools, neighbours: Neighbours, pca: Floats, seed: int
) -> Floats:
    """Start each row at the fitted row nearest along the graph, then settle among neighbours."""
    indices, distances = neighbours
    n, anchors, rest = len(layout), np.flatnonzero(fitted), np.flatnonzero(~fitted)
    listed = indices >= 0
    lengths = listed_graph(indices, distances[listed])
    *_, source = dijkstra(lengths, False, anchors, return_predecessors=True, min_only=True)
    cut_off = source < 0
    source[cut_off] = anchors[KDTree(pca[anchors]).query(pca[cut_off])[1]]
    layout[rest] = layout[source[rest]]

    near = np.where(listed, indices, np.arange(n)[:, None])[rest, :SETTLING_NEIGHBOURS]
    for _ in range(SETTLING_STEPS):
        # A mean would strand rows in the gaps between clusters.
        layout[rest] = np.median(layout[near], axis=1)
    scatter = SCATTER * layout.std(axis=0).max()
    layout[rest] += np.random.default_rng(seed).normal(0, scatter, (len(rest), 2))
    return layout


def aligned(layout: Floats, target: Floats) -> Floats:
    """`layout`, turned or mirrored to lie closest to `target`, with its centre and spread."""
    centre = target.mean(axis=0)
    layout, target = layout - layout.mean(axis=0), target - centre
    turn, _ = orthogonal_procrustes(layout, target)
    scale = (np.linalg.norm(target) or 1.0) / (np.linalg.norm(layout) or 1.0)
    moved: Floats = layout @ turn * scale + centre
    return moved
