"""Which guesses in one of our exports were typed over, though their `source` was left alone.

Nothing in the file shows that, so each export leaves hashes of its guesses in the cache. They only
ever lead to a notice: no label depends on whether the cache still has them.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from laal_widgets import cache
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.features.roles import as_numbers
from laal_widgets.data.identity.hashes import COARSE, Hashes, mix, of_cells

# An export is filed under its smallest hash of a row. That row may since have been deleted, so it
# is filed under the next few too.
KEYS = 3
# With fewer of its scores known, the file is an export of the same rows by someone else.
SAME_EXPORT = 0.9


def remember(dataset: Dataset, table: pd.DataFrame, guesses: pd.DataFrame) -> None:
    """`table` is the data's, or new rows for it. `guesses` has a `label` and a `score`, by row."""
    if len(guesses) and (rows := _rows(dataset, table)) is not None:
        for key in _keys(rows):
            old, new = cache.load(key) or {}, _hashes(rows, guesses)
            cache.save(key, {n: np.union1d(old.get(n, one), one) for n, one in new.items()})


def typed_over(dataset: Dataset, table: pd.DataFrame, guesses: pd.DataFrame) -> Iterator[int]:
    """The rows that were exported with this score and another label."""
    if guesses.empty or (rows := _rows(dataset, table)) is None:
        return
    for start, end in pairwise([0, *dataset.parts, dataset.n]):
        part = guesses.loc[start : end - 1]
        for old in filter(None, map(cache.load, _keys(rows[start:end]) if len(part) else ())):
            is_old = {name: np.isin(one, old[name]) for name, one in _hashes(rows, part).items()}
            if is_old["scores"].mean() >= SAME_EXPORT:
                yield from part.index[is_old["scores"] & ~is_old["labels"]].tolist()
                break


def _rows(dataset: Dataset, table: pd.DataFrame) -> Hashes | None:
    """Alike in every format, whatever the columns are called."""
    names = [name for name in dataset.content_columns if name in table]
    total = np.zeros(len(table), dtype=np.uint64)
    for name in names:
        column = table[name]
        if dataset.roles[name] == "number":  # one format keeps 1,50 as a text, and another doesn't
            column = pd.Series(as_numbers(column).values)
        total += mix(of_cells(column, COARSE))
    return total if names else None


def _hashes(rows: Hashes, guesses: pd.DataFrame) -> dict[str, Hashes]:
    scores = mix(rows[guesses.index] ^ of_cells(guesses["score"].round(3), COARSE))
    return {"scores": scores, "labels": mix(scores) ^ of_cells(guesses["label"], COARSE)}


def _keys(rows: Hashes) -> list[str]:
    return [cache.content_key("guesses", int(row)) for row in np.unique(rows)[:KEYS]]
