"""Seeded data sets that need no download. Each returns `(X, y)`."""

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.checks import require_count

__all__ = ["digits", "moons", "xor"]


def xor(
    n: int = 6400, cells: int = 4, seed: int = 0, *, dimensions: int = 2
) -> tuple[Floats, Ints]:
    """Uniform points in the unit cube, classed 0 or 1 like a board with `cells` squares a side."""
    for name, value in {"n": n, "cells": cells, "dimensions": dimensions}.items():
        require_count(name, value)
    points = np.random.default_rng(seed).random((n, dimensions))
    return points, (points * cells).astype(int).sum(axis=1) % 2


def moons(n: int = 500, noise: float = 0.08, seed: int = 0) -> tuple[Floats, Ints]:
    """Two interleaved half circles of radius 1, with Gaussian noise."""
    from sklearn.datasets import make_moons

    require_count("n", n)
    points, classes = make_moons(n, noise=noise, random_state=seed)
    return points, classes


def digits() -> tuple[Floats, Ints]:
    """Alpaydin and Kaynak's 1,797 handwritten digits, from scikit-learn, as (n, 8, 8) images."""
    from sklearn.datasets import load_digits

    bunch = load_digits()
    return bunch.images, bunch.target
