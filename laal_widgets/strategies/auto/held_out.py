"""What "auto"'s process and its trees make of each row, without that row's own label."""

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.auto.columns import columns_of
from laal_widgets.strategies.auto.forest import Forest
from laal_widgets.strategies.auto.likelihood import inverted
from laal_widgets.strategies.auto.trust import centred, learn_trust
from laal_widgets.strategies.protocol import Problem

# Beyond this many labels, both learn from a random sample of them.
MOST_LABELS = 2500
FORESTS = 4
CHUNK = 4096


def held_out(problem: Problem, wanted: Ints) -> list[Floats]:
    """For each of the two, (wanted rows, classes) estimates of the one-hot label."""
    space, classes = problem.space, np.unique(problem.labels)
    order = np.random.default_rng(problem.seed).permutation(len(problem.rows))[:MOST_LABELS]
    rows, targets = problem.rows[order], centred(problem.labels)[order]
    trust = learn_trust(space, rows, problem.labels[order], problem.seed)
    inverse = inverted(trust.kernel.block(rows, rows) + trust.noise * np.eye(len(rows)))[0]
    duals = inverse @ targets
    others = np.setdiff1d(wanted, rows)
    chunks = [others[start : start + CHUNK] for start in range(0, len(others), CHUNK)]

    by_process = np.zeros((space.n, len(classes)), dtype=np.float32)
    by_process[rows] = targets - duals / inverse.diagonal()[:, None]
    for chunk in chunks:
        by_process[chunk] = trust.kernel.block(rows, chunk).T @ duals.astype(np.float32)
    means: list[Floats] = [by_process]
    if columns := columns_of(space):
        values, by_trees = columns.values, np.zeros_like(by_process)
        for number in range(FORESTS):
            forest = Forest(values[rows], targets, FORESTS * problem.seed + number)
            by_trees[rows] += forest.out_of_bag(values[rows], targets)
            votes = forest.votes(forest.leaves(values[rows]), targets)
            for chunk in chunks:
                by_trees[chunk] += forest.means(forest.leaves(values[chunk]), votes)
        means.append(by_trees / FORESTS)
    shares = np.zeros((len(means), len(wanted), problem.n_classes), dtype=np.float32)
    shares[..., classes] = [one[wanted] + 1 / len(classes) for one in means]
    return list(shares.clip(0, 1))
