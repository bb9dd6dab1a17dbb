"""Seeded data sets that need no download. Each returns `(X, y)`."""

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.checks import require_count

__all__ = ["bridge", "digits", "moons", "pocket", "rare_class", "rings", "spiral", "xor"]

Labelled = tuple[Floats, Ints]


def xor(
    n: int = 6400, cells: int = 4, seed: int = 0, *, dimensions: int = 2, noise: float = 0.0
) -> Labelled:
    """Uniform points in the unit cube, classed 0 or 1 like a board with `cells` squares a side.

    `noise`, in squares, then moves each point, which blurs the borders.
    """
    require_count("cells", cells)
    require_count("dimensions", dimensions)
    rng = _generator(n, noise, seed)
    points = rng.random((n, dimensions))
    classes = (points * cells).astype(int).sum(axis=1) % 2
    return points + rng.normal(0, noise / cells, points.shape), classes


def moons(n: int = 500, noise: float = 0.08, seed: int = 0) -> Labelled:
    """Two interleaved half circles of radius 1, with Gaussian noise."""
    from sklearn.datasets import make_moons

    _generator(n, noise, seed)
    points, classes = make_moons(n, noise=noise, random_state=seed)
    return points, classes


def rings(n: int = 1500, noise: float = 0.08, seed: int = 0) -> Labelled:
    """Three concentric circles, each a class."""
    rng = _generator(n, noise, seed)
    classes = rng.choice(3, n, p=[1 / 6, 2 / 6, 3 / 6])
    return _polar(0.6 * (classes + 1), rng.uniform(0, 2 * np.pi, n), noise, rng), classes


def spiral(n: int = 1500, noise: float = 0.08, seed: int = 0) -> Labelled:
    """Two arms that wind round each other."""
    rng = _generator(n, noise, seed)
    classes, turns = np.arange(n) % 2, 1.75 * np.sqrt(rng.uniform(0.02, 1, n))
    return _polar(1.3 * turns, 2 * np.pi * turns + np.pi * classes, noise, rng), classes


def pocket(n: int = 2000, noise: float = 0.0, seed: int = 0) -> Labelled:
    """Two halves of a square, with an island of one deep in the other. Refinement misses it."""
    rng = _generator(n, noise, seed)
    points = rng.uniform(-1, 1, (n, 2))
    classes = (points[:, 0] > 0) | (np.hypot(*(points - [-0.6, 0.35]).T) < 0.2)
    return points + rng.normal(0, noise / 2, points.shape), classes.astype(int)


def rare_class(n: int = 2000, noise: float = 0.08, seed: int = 0) -> Labelled:
    """Two large clusters and, at the rim of one, a third with 1.5 % of the points."""
    rng = _generator(n, noise, seed)
    classes = np.where(np.arange(n) < np.ceil(0.015 * n), 2, np.arange(n) % 2)
    rng.shuffle(classes)
    centres = np.array([[-1, 0], [1, 0], [1.6, 0.95]])[classes]
    spread = np.array([0.33, 0.33, 0.0])[classes, None] + noise + 0.02
    return centres + spread * rng.normal(size=(n, 2)), classes


def bridge(n: int = 1500, noise: float = 0.04, seed: int = 0) -> Labelled:
    """Two clusters, and a dense strip of the first that runs into the second. Labels leak over."""
    rng = _generator(n, noise, seed)
    part = rng.choice(3, n, p=[0.43, 0.43, 0.14])
    points = rng.normal(0, 0.36, (n, 2)) + np.array([[-1.3, 0], [1.3, 0], [0, 0]])[part]
    points[part == 2] = np.outer(rng.uniform(-1.1, 1.1, (part == 2).sum()), [1, 0])
    return points + rng.normal(0, noise, points.shape), (part == 1).astype(int)


def digits() -> Labelled:
    """Alpaydin and Kaynak's 1,797 handwritten digits, from scikit-learn, as (n, 8, 8) images."""
    from sklearn.datasets import load_digits

    bunch = load_digits()
    return bunch.images, bunch.target


def _generator(n: int, noise: float, seed: int) -> np.random.Generator:
    require_count("n", n)
    if not noise >= 0:
        raise ValueError(f"noise must be 0 or more, not {noise}.")
    return np.random.default_rng(seed)


def _polar(radii: Floats, angles: Floats, noise: float, rng: np.random.Generator) -> Floats:
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    return points + rng.normal(0, noise, points.shape)
