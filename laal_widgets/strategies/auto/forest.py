"""A random forest that is grown now and then, and whose leaves count every answer."""

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints

TREES = 48
COLUMN_SHARE = 0.5
LEAST_LEAF = 2
MOST_DRAWS = 1024


class Forest:
    """Each tree's splits come from a bootstrap sample of the answers that it was grown on."""

    def __init__(self, values: Floats, targets: Floats, seed: int) -> None:
        # scikit-learn is slow to import, and its own forest takes thrice as long on so few rows.
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        answers = len(values)
        rng = np.random.RandomState(np.random.MT19937([seed, answers]))
        self.draws = rng.multinomial(min(answers, MOST_DRAWS), np.full(answers, 1 / answers), TREES)
        # Squared error on one-hot labels is Gini impurity. Of two classes, one says it all.
        marks = (targets[:, :1] if targets.shape[1] == 2 else targets) > 0
        grower = DecisionTreeRegressor(
            max_features=COLUMN_SHARE, min_samples_leaf=LEAST_LEAF, random_state=rng
        )
        with config_context(skip_parameter_validation=True):
            self.trees = [
                grower.fit(values[drawn], marks[drawn], draws[drawn], check_input=False).tree_
                for draws, drawn in zip(self.draws, self.draws > 0, strict=True)
            ]
        self._firsts = np.cumsum([0, *(tree.node_count for tree in self.trees)])

    def leaves(self, values: Floats) -> Ints:
        """(rows, trees): the leaf of each row, numbered across the whole forest."""
        found = np.empty((len(values), TREES), dtype=np.int32)
        for number, tree in enumerate(self.trees):
            found[:, number] = tree.apply(values) + self._firsts[number]
        return found

    def votes(self, leaves: Ints, targets: Floats) -> Floats:
        """Each leaf's mean target, given the leaves of all answers, those it grew on first."""
        counts = np.ones(leaves.shape, dtype=np.float32)
        counts[: self.draws.shape[1]] = self.draws.T
        members = self._members(leaves, counts).T
        return np.asarray(members @ targets / np.maximum(members.sum(axis=1), 1)[:, None])

    def means(self, leaves: Ints, votes: Floats) -> Floats:
        """(rows, classes): the mean vote of each row's leaves."""
        return np.asarray(self._members(leaves, np.ones(leaves.shape, np.float32)) @ votes / TREES)

    def out_of_bag(self, values: Floats, targets: Floats) -> Floats:
        """Each answer that it grew on, as predicted by the trees that didn't draw it."""
        leaves, unseen = self.leaves(values), self.draws.T == 0
        voters = unseen / np.maximum(unseen.sum(axis=1, keepdims=True), 1)
        return np.asarray(self._members(leaves, voters) @ self.votes(leaves, targets))

    def importances(self) -> Floats:
        """Each column's share of the impurity that the splits remove."""
        total = np.sum([tree.compute_feature_importances(False) for tree in self.trees], axis=0)
        return np.asarray(np.maximum(total, 0) / (total.sum() or 1))

    def _members(self, leaves: Ints, weights: Floats) -> sparse.csr_array:
        starts = np.arange(0, leaves.size + 1, TREES, dtype=np.int32)
        shape = len(leaves), self._firsts[-1]
        return sparse.csr_array((weights.ravel(), leaves.ravel(), starts), shape=shape)
