import numpy as np
import pytest

import laal_widgets as lw
from laal_widgets.learner.learner import engine_of

TOYS = ["xor", "moons", "rings", "spiral", "pocket", "rare_class", "bridge"]


@pytest.mark.parametrize("name", TOYS)
def test_a_toy_follows_its_size_and_seed(name):
    make = getattr(lw.datasets, name)
    X, y = make(n=300, seed=1)
    assert (X.shape, y.shape, len(set(y)) > 1) == ((300, 2), (300,), True)
    np.testing.assert_array_equal(X, make(n=300, seed=1)[0])
    assert not np.array_equal(X, make(n=300, seed=2)[0])


def test_xor_changes_class_from_each_cell_to_the_next():
    X, y = lw.datasets.xor(2000, cells=3, dimensions=3)
    board = np.full((3, 3, 3), -1)
    board[tuple((X * 3).astype(int).T)] = y
    assert all((np.abs(np.diff(board, axis=axis)) == 1).all() for axis in range(3))


def test_digits_show_as_images():
    X, y = lw.datasets.digits()
    item = engine_of(lw.Learner(X, truth=y)).task.dataset.item(0)
    assert item["image"].startswith("data:image/")
