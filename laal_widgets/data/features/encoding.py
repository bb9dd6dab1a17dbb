"""Turn one column into features, and put the columns' features side by side.

Sums run over sorted values, so that a re-sorted table gets the same features to the last bit.
"""

import hashlib
import unicodedata
import warnings
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from laal_widgets import cache
from laal_widgets.arrays import Floats, Matrix
from laal_widgets.data import limits
from laal_widgets.data.features.fitted import Encoder
from laal_widgets.data.features.roles import MOST_LEVELS, Numbers, as_days, as_numbers, as_texts
from laal_widgets.data.names import counted
from laal_widgets.data.read.cells import NUMBER_GAPS

MIXED_DIMENSIONS = 128
MOST_FITTED_ROWS = 20_000
# A new row's number counts as at most about this many times the largest that was fitted.
FARTHEST = 1e6


class Block(NamedTuple):
    """The features made from one column, or from all the text columns together."""

    features: Matrix
    note: str
    words: list[str] | None = None
    """Each feature's word, where it is one."""
    again: Encoder | None = None
    """Makes the same features for other rows."""


def encode(name: Hashable, column: "pd.Series[Any]", role: str, keeps_zeros: bool = False) -> Block:
    if role == "category":
        return _one_hot(column)
    values, note, spelling = (
        Numbers(*as_days(name, column)) if role == "date" else as_numbers(column)
    )
    known = np.isfinite(values)
    if not known.any():
        return Block(np.empty((len(values), 0)), "holds no value of this kind")
    scale, how = _scaling(values, keeps_zeros)
    notes = [note, how] if note else [how]
    if gaps := int((~known).sum()):
        notes.append(f"{counted(gaps, 'gap')} imputed with the median")

    def again(new: "pd.Series[Any]") -> Floats:
        found = as_days(name, new, note)[0] if role == "date" else as_numbers(new, spelling)[0]
        if slips := sorted({*as_texts(new[np.isnan(found)]).str.strip()} - {*NUMBER_GAPS}):
            warnings.warn(
                f"In the new rows' column {name!r}, cells such as {slips[0]!r} hold no {role}. "
                "They count as gaps, and get the data's median.",
                stacklevel=2,
            )
        return scale(found)

    return Block(scale(values), "; ".join(notes), again=again)


def filled(values: Floats) -> Floats:
    """`values` with their median in each gap."""
    known = np.isfinite(values)
    return np.where(known, values, np.median(values[known]))


def _scaling(values: Floats, keeps_zeros: bool) -> tuple[Callable[[Floats], Floats], str]:
    known = values[np.isfinite(values)]
    median = np.median(known)
    # Scaling a rare 0/1 column would throw its few ones far from every other row.
    if (is_flag := np.isin(known, (0, 1)).all()) or keeps_zeros:
        exponent, mean, deviation = 0, 0.0, 1.0
    else:
        exponent = -np.frexp(np.abs(known).max())[1]  # so that squares can't overflow
        ordered = np.sort(np.ldexp(np.where(np.isfinite(values), values, median), exponent))
        mean, deviation = ordered.mean(), np.inf if ordered[0] == ordered[-1] else ordered.std()

    def scale(some: Floats) -> Floats:
        with np.errstate(over="ignore"):
            some = np.ldexp(np.where(np.isfinite(some), some, median), exponent)
        return np.asarray((some.clip(-FARTHEST, FARTHEST) - mean) / deviation + 0.0)[:, None]

    return scale, "0/1, not scaled" if is_flag else "not scaled" if keeps_zeros else "z-scored"


def _one_hot(column: "pd.Series[Any]") -> Block:
    codes, spellings = pd.factorize(as_texts(column))
    tidy = [level_of(spelling) for spelling in spellings]
    levels, merged = np.unique(np.array(tidy, dtype=object), return_inverse=True)
    codes = merged[codes]
    counts = np.bincount(codes)
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    note = f"one-hot, {counted(len(kept), 'value')}"
    if len(levels) > len(kept):
        note += f", the commonest of {len(levels):,}"
    if levels[0] == "":
        note += f"; {counted(int(counts[0]), 'gap')} counted as one value"
    places = {level: place for place, level in enumerate(levels[kept])}

    def again(new: "pd.Series[Any]") -> Matrix:
        """An unseen value is like one of the rare ones: it is none of the listed."""
        codes, spellings = pd.factorize(as_texts(new))
        found = np.array([places.get(level_of(spelling), -1) for spelling in spellings])
        return found[codes, None] == np.arange(len(places))

    return Block(codes[:, None] == kept, note, again=again)


def level_of(spelling: str) -> str:
    """The same for "Card", "card " and "card.". In short codes, case is meant."""
    level = " ".join(unicodedata.normalize("NFKC", spelling).split())
    return level.casefold().removesuffix(".") if len(level) > 2 else level


def joined(plain: Sequence[Matrix], wide: Sequence[Floats]) -> tuple[Floats, list[float]]:
    """All the blocks side by side, and the scale that was given to each wide one.

    Each wide one varies as much as the plain ones together.
    """
    blocks = [*plain, *wide]
    limits.require_cells(len(blocks[0]), sum(block.shape[1] for block in blocks))
    target = max(sum(map(_variance, plain)), 1.0) if wide else 1.0
    scales = [np.sqrt(target / (_variance(block) or 1)) for block in wide]
    blocks[len(plain) :] = [block * scale for block, scale in zip(wide, scales, strict=True)]
    return np.ascontiguousarray(np.concatenate(blocks, axis=1, dtype=np.float64)), scales


def _variance(block: Matrix) -> float:
    return float(sum(np.sort(column).var(dtype=np.float64) for column in block.T))


def dense(rows: Matrix) -> Floats:
    return np.asarray(rows.toarray() if sparse.issparse(rows) else rows)


def narrowing(features: Matrix, dimensions: int = MIXED_DIMENSIONS) -> Encoder:
    """Makes such features dense: sparse ones in their leading singular directions."""
    if not sparse.issparse(features) or features.shape[1] <= dimensions:
        return dense
    limits.require_cells(features.shape[0], dimensions)

    def compute() -> cache.Arrays:
        from sklearn.utils.extmath import randomized_svd

        spans = map(slice, features.indptr[:-1], features.indptr[1:])
        contents = (features.indices[s].tobytes() + features.data[s].tobytes() for s in spans)
        by_content = np.argsort([hashlib.sha256(content).hexdigest() for content in contents])
        sample = features[by_content[:MOST_FITTED_ROWS]]
        _, _, directions = randomized_svd(sample, dimensions, n_iter=4, random_state=0)
        return {"directions": directions}

    key = cache.content_key("directions", dimensions, features)
    directions = cache.cached(key, compute)["directions"]
    return lambda rows: rows @ directions.T
