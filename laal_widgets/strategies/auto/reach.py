"""Where the answers reach in the graph, and how strongly."""

import math

import numpy as np
from scipy.sparse.csgraph import connected_components

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.graph.space import Space
from laal_widgets.strategies.laal import diffusion

FAINTEST = 1e-9


def components(space: Space) -> Ints:
    labels: Ints = space.memo("auto components", lambda: connected_components(space.weights())[1])
    return labels


def reached(space: Space, rows: Ints) -> Bools:
    """The rows that share a component of the graph with an answer."""
    return np.isin(components(space), components(space)[rows])


def evidence(space: Space, rows: Ints) -> Floats:
    """The answers diffused as LAAL diffuses them, but never zero where they reach."""
    transition = space.memo("auto transition", lambda: diffusion.kernel(space.weights()))
    start = np.zeros(space.n)
    start[rows] = 1
    diffused = diffusion.diffuse(transition, start, rows, max(1, round(math.log(space.n))))
    return np.where(reached(space, rows), np.maximum(diffused, FAINTEST), 0)


def island_centres(space: Space, allowed: Bools) -> Ints:
    """The densest allowed row of each component, the largest component first."""
    rows = np.flatnonzero(allowed)
    rows = rows[np.argsort(-space.weights().sum(axis=1)[rows], kind="stable")]
    islands, firsts = np.unique(components(space)[rows], return_index=True)
    sizes = np.bincount(components(space))[islands]
    return rows[firsts[np.argsort(-sizes, kind="stable")]]
