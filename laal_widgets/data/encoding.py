"""Turn one column into features, and put the columns' features side by side.

Sums run over sorted values, so that a re-sorted table gets the same features to the last bit.
"""

import hashlib
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from laal_widgets import cache
from laal_widgets.arrays import Floats, Matrix
from laal_widgets.data import limits
from laal_widgets.data.names import counted
from laal_widgets.data.roles import MOST_LEVELS, as_days, as_numbers, as_texts

MIXED_DIMENSIONS = 128
MOST_FITTED_ROWS = 20_000


class Block(NamedTuple):
    """The features made from one column, or from all the text columns together."""

    features: Matrix
    note: str
    words: list[str] | None = None
    """Each feature's word, where it is one."""


def encode(name: Hashable, column: "pd.Series[Any]", role: str) -> Block:
    if role == "category":
        return _one_hot(column)
    values, note = as_days(name, column) if role == "date" else as_numbers(column)
    return _scaled(values, [note] if note else [])


def filled(values: Floats) -> Floats:
    """`values` with their median in each gap."""
    known = np.isfinite(values)
    return np.where(known, values, np.median(values[known]))


def _scaled(values: Floats, notes: list[str]) -> Block:
    known = np.isfinite(values)
    if not known.any():
        return Block(np.empty((len(values), 0)), "holds no value of this kind")
    # Scaling a rare 0/1 column would throw its few ones far from every other row.
    if np.isin(values[known], (0, 1)).all():
        notes.append("0/1, not scaled")
        values = filled(values)
    else:
        notes.append("z-scored")
        values = filled(values)
        values = np.ldexp(values, -np.frexp(np.abs(values).max())[1])  # squares can't overflow
        ordered = np.sort(values)
        is_constant = ordered[0] == ordered[-1]
        values = np.zeros_like(values) if is_constant else (values - ordered.mean()) / ordered.std()
    if gaps := int((~known).sum()):
        notes.append(f"{counted(gaps, 'gap')} imputed with the median")
    return Block(values[:, None], "; ".join(notes))


def _one_hot(column: "pd.Series[Any]") -> Block:
    codes, spellings = pd.factorize(as_texts(column))
    tidy = [_level(spelling) for spelling in spellings]
    levels, merged = np.unique(np.array(tidy, dtype=object), return_inverse=True)
    codes = merged[codes]
    counts = np.bincount(codes)
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    note = f"one-hot, {counted(len(kept), 'value')}"
    if len(levels) > len(kept):
        note += f", the commonest of {len(levels):,}"
    if levels[0] == "":
        note += f"; {counted(int(counts[0]), 'gap')} counted as one value"
    return Block(codes[:, None] == kept, note)


def _level(spelling: str) -> str:
    """The same for "Card", "card " and "card.". In short codes, case is meant."""
    level = " ".join(unicodedata.normalize("NFKC", spelling).split())
    return level.casefold().removesuffix(".") if len(level) > 2 else level


def joined(plain: Sequence[Matrix], wide: Sequence[Floats]) -> Floats:
    """All the blocks side by side. Each wide one varies as much as the plain ones together."""
    blocks = [*plain, *wide]
    limits.require_cells(len(blocks[0]), sum(block.shape[1] for block in blocks))
    if wide:
        target = max(sum(map(_variance, plain)), 1.0)
        blocks[len(plain) :] = [block * np.sqrt(target / (_variance(block) or 1)) for block in wide]
    return np.ascontiguousarray(np.concatenate(blocks, axis=1, dtype=np.float64))


def _variance(block: Matrix) -> float:
    return float(sum(np.sort(column).var(dtype=np.float64) for column in block.T))


def narrowed(features: Matrix, dimensions: int = MIXED_DIMENSIONS) -> Floats:
    """`features` as a dense array: sparse ones in their leading singular directions."""
    if not sparse.issparse(features):
        return np.asarray(features)
    if features.shape[1] <= dimensions:
        return np.asarray(features.toarray())
    limits.require_cells(features.shape[0], dimensions)

    def compute() -> cache.Arrays:
        from sklearn.utils.extmath import randomized_svd

        spans = map(slice, features.indptr[:-1], features.indptr[1:])
        contents = (features.indices[s].tobytes() + features.data[s].tobytes() for s in spans)
        by_content = np.argsort([hashlib.sha256(content).hexdigest() for content in contents])
        sample = features[by_content[:MOST_FITTED_ROWS]]
        _, _, directions = randomized_svd(sample, dimensions, n_iter=4, random_state=0)
        return {"features": features @ directions.T}

    return cache.cached(cache.content_key("svd", dimensions, features), compute)["features"]
