"""Each class's share of the rows. A classifier's own counts are biased, and checks correct them."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from laal_widgets.arrays import Floats, Ints
from laal_widgets.proof.betting import Sample


class Counts(NamedTuple):
    estimate: Floats
    low: Floats
    high: Floats


def corrections(
    sample: Sample, guessed: Ints, answered: Ints, mended: Floats, confidence: float
) -> Counts:
    """The rows that each class is still to gain, or to lose.

    `guessed` and `answered` are the class numbers of the drawn rows, negative for none. `mended`
    is what each class has gained from the answers to rows that weren't drawn. An error that was
    drawn with chance π stands for 1 / π − 1 others (Horvitz and Thompson).
    """
    span, drawn = (1 / sample.weight_left).sum(), sample.weights[: len(guessed)]
    stands_for, at_most = (1 / np.expm1(r * span) for r in (drawn, sample.weights.min()))
    classes, tail = np.arange(len(mended))[:, None], (1 - confidence) / 2
    is_error, is_skipped = (answered >= 0) & (answered != guessed), answered < 0

    def flow(labels: Ints, unsure: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Its size, its variance, and how far below and above it the truth may lie."""
        weights = ((labels == classes) & is_error) * stands_for
        size, variance = weights.sum(axis=1), (weights * (weights + 1)).sum(axis=1)
        # Fay and Feuer's gamma interval allows for one more error, of the heaviest kind.
        most = _gamma(size + at_most, variance + at_most * (at_most + 1), 1 - tail) + unsure
        return size, variance, size - _gamma(size, variance, tail), most - size

    theirs = (guessed == classes)[:, is_skipped] @ stands_for[is_skipped]
    gain, gain_variance, gain_below, gain_above = flow(
        answered, stands_for[is_skipped].sum() - theirs
    )
    loss, loss_variance, loss_below, loss_above = flow(guessed, theirs)
    net = gain - loss - mended
    # A correction that is no larger than its own noise would add error, so it is shrunk.
    kept = net * (1 - (gain_variance + loss_variance + mended**2) / np.maximum(net**2, 1e-9)).clip(
        0
    )
    low, high = net - np.hypot(gain_below, loss_above), net + np.hypot(gain_above, loss_below)
    return Counts(kept, np.minimum(low, kept), np.maximum(high, kept))


def _gamma(mean: Floats, variance: Floats, quantile: float) -> Floats:
    scale = np.maximum(variance, 1e-9) / np.maximum(mean, 1e-9)
    return np.where(mean > 1e-9, gammaincinv(np.maximum(mean, 1e-9) / scale, quantile) * scale, 0)
