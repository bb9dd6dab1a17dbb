"""Each class's rows in each group. A classifier's counts are biased, and checks correct them.

A row that was drawn with chance π stands for 1 / π − 1 undrawn ones (Horvitz and Thompson). In each
group, the checks estimate two rates for a class: at which the rows with its label belong elsewhere,
and at which the other rows belong to it. Each has a weighted beta interval, and the two are joined
in squares (Zou and Donner's method of variance estimates recovery).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from laal_widgets.arrays import Bools, Floats, Ints

# An upper limit allows for this much of one more error, in an ordinary undrawn row. Jeffreys's half
# would miss 8 % of the time at the worst rate of errors, and this misses 6 %.
UNSEEN = 0.6
RAKING_ROUNDS = 30


class Checked(NamedTuple):
    """An entry for each row. A class number is negative for none."""

    labels: Ints
    """Made without the answers of the drawn rows."""
    answers: Ints
    is_drawn: Bools
    chances: Floats
    """Of having been drawn. 0 for a row that the draw had no part in."""

    @property
    def stands_for(self) -> Floats:
        return np.where(self.chances > 0, 1 / np.maximum(self.chances, 1e-12) - 1, 0)


class Counts(NamedTuple):
    """Each is (groups, classes)."""

    estimate: Floats
    low: Floats
    high: Floats


class _Weights(NamedTuple):
    """What some drawn rows stand for, and the variance of that number."""

    total: Floats
    variance: Floats


def counts(checked: Checked, groups: Ints, classes: int, confidence: float) -> Counts:
    """`groups` has a number for each row. Their estimates add up to those of all rows as one."""
    found = _corrected(checked, groups, classes, confidence)
    known = tally(groups, checked.answers, classes)
    unread = np.bincount(groups, checked.answers < 0)[:, None].astype(float)
    spare = _scaled((found.estimate - known).clip(0), unread)
    if len(spare) > 1:
        whole = counts(checked, np.zeros_like(groups), classes, confidence).estimate
        for _ in range(RAKING_ROUNDS):
            spare = _scaled(_scaled(spare.T, (whole - known.sum(axis=0)).T).T, unread)
    estimate = known + spare
    low, high = (end.clip(known, known + unread) for end in found[1:])
    return Counts(estimate, np.minimum(low, estimate), np.maximum(high, estimate))


def tally(
    groups: Ints, labels: Ints, classes: int, weights: Floats | Bools | None = None
) -> Floats:
    """(groups, classes): the rows, or the sum of their weights."""
    cells = groups * (classes + 1) + labels.clip(-1) + 1
    sums = np.bincount(cells, weights, (groups.max(initial=0) + 1) * (classes + 1))
    return sums.reshape(-1, classes + 1)[:, 1:].astype(float)


def _corrected(checked: Checked, groups: Ints, classes: int, confidence: float) -> Counts:
    labels, answers, is_drawn, chances = checked
    weights, tail = checked.stands_for, (1 - confidence) / 2
    is_read, is_undrawn = answers >= 0, (chances > 0) & ~is_drawn

    def by(numbers: Ints, values: Floats | Bools) -> Floats:
        return tally(groups, numbers, classes, values)

    def by_others(numbers: Ints, values: Floats | Bools) -> Floats:
        """For each class, over the rows that don't have it."""
        return (np.bincount(groups, values)[:, None] - by(numbers, values)).clip(0)

    moments = [weights * is_drawn, weights * (weights + 1) * is_drawn]
    is_error = is_read & (answers != labels)
    flows = []
    for side, errors_of in ((by, labels), (by_others, answers)):
        rows = side(labels, is_undrawn)
        usual = side(labels, weights * is_undrawn) / np.maximum(rows, 1)
        drawn = _Weights(*(side(labels, one) for one in moments))
        errors = _Weights(*(by(errors_of, one * is_error) for one in moments))
        # A drawn row that was passed over may have been wrong.
        most = _Weights(*np.add(errors, [side(labels, one * ~is_read) for one in moments]))
        low = _rate(errors, drawn, usual, 1 - UNSEEN, tail) * (errors.total > 0)
        high = _rate(most, drawn, usual, UNSEEN, 1 - tail)
        high[most.total >= drawn.total - 1e-9] = 1
        middle = (errors.total / np.maximum(drawn.total, 1e-9)).clip(low, high)
        flows.append((errors, rows * middle, rows * (middle - low), rows * (high - middle)))
    (lost, loss, loss_below, loss_above), (gained, gain, gain_below, gain_above) = flows

    # The sample stands for undrawn rows that were answered later too, so they count by label.
    frozen = by(labels, is_undrawn) + by(answers, ~is_undrawn)
    unknown = np.bincount(groups, ~is_undrawn & ~is_read)[:, None]
    low = frozen + gain - loss - np.hypot(gain_below, loss_above)
    high = frozen + gain - loss + np.hypot(gain_above, loss_below) + unknown

    mended = by(answers, is_undrawn) - by(labels, is_undrawn & is_read)
    net, noise = gained.total - lost.total - mended, gained.variance + lost.variance + mended**2
    # A correction that is no larger than its own noise would add error, so it is shrunk.
    kept = net * (1 - noise / np.maximum(net**2, 1e-9)).clip(0)
    estimate = tally(groups, np.where(is_read, answers, labels), classes) + kept
    return Counts(estimate, np.round(low), np.round(high))


def _rate(errors: _Weights, drawn: _Weights, usual: Floats, unseen: float, level: float) -> Floats:
    """A quantile of A / (A + B), where A is the errors' weight and B the rest's, each a gamma.

    One more row, of the `usual` weight, is shared between the two.
    """
    extra = np.array([usual, usual * (usual + 1)]) + 1e-9
    a, a_variance = np.array(errors) + unseen * extra
    b, b_variance = np.subtract(drawn, errors).clip(0) + (1 - unseen) * extra
    share = betaincinv(a**2 / a_variance, b**2 / b_variance, level)
    ours, theirs = share * a_variance / a, (1 - share) * b_variance / b
    return np.asarray(ours / (ours + theirs))


def _scaled(table: Floats, sums: Floats) -> Floats:
    """With each row brought to its sum. One of zeros is shared out evenly."""
    table = table + 1e-9
    return np.asarray(table * sums / table.sum(axis=1, keepdims=True))
