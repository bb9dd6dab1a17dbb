"""Rows with identical features."""

import numpy as np
import pandas as pd
from scipy import sparse

from laal_widgets.arrays import Ints, Matrix


def find_originals(features: Matrix) -> Ints:
    """For each row, the first row with the same features (itself, if there is none before it)."""
    n = features.shape[0]
    originals = np.arange(n)
    if sparse.issparse(features):
        suspects = originals.copy()
        spans = map(slice, features.indptr[:-1], features.indptr[1:])
        keys = [features.indices[span].tobytes() + features.data[span].tobytes() for span in spans]
    else:
        # Most data has no copies, and one column is enough to show it.
        suspects = np.flatnonzero(pd.Series(features[:, 0]).duplicated(keep=False))
        keys = [row.tobytes() for row in features[suspects] + 0.0]  # + 0.0 turns −0.0 into 0.0
    first: dict[bytes, int] = {}
    originals[suspects] = [first.setdefault(*pair) for pair in zip(keys, suspects, strict=True)]
    return originals


def copy_rank(originals: Ints) -> Ints:
    """0 for an original, 1 for its first copy, and so on."""
    rank = np.zeros(len(originals), dtype=np.intp)
    copies = np.flatnonzero(originals != np.arange(len(originals)))
    rank[copies] = pd.Series(copies).groupby(originals[copies]).cumcount() + 1
    return rank
