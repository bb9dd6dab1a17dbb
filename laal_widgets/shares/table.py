"""The table of shares, for all rows together or for the groups of a column."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.arrays import Ints
from laal_widgets.checking.attempts import DEFAULT_CONFIDENCE, goal_in
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.features.encoding import level_of
from laal_widgets.data.names import distinct
from laal_widgets.data.values import shown
from laal_widgets.learner.given import aligned, is_column_name
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.labels import Label
from laal_widgets.proof.shares import Checked, Counts, counts

COLUMNS = ("label", "share", "low", "high")
MOST_CELLS, MOST_OFFERED = 1_000_000, 100
NO_CHECKS = (
    "These shares are the labels' own, with no interval: that takes more rows that were checked "
    "at random. Answer an audit (the Audit tab, or start_audit(200)), or a target's checks."
)


class Groups(NamedTuple):
    name: Hashable
    values: list[Any]
    """In order, with None last if some rows have no value."""
    numbers: Ints
    """For each row, its place in `values`."""

    @property
    def titles(self) -> list[str]:
        return ["(blank)" if value is None else shown(value) for value in self.values]

    @classmethod
    def of(cls, by: Any, dataset: Dataset) -> "Groups":
        """Spellings that differ in case or spacing are one group, under the commonest."""
        column = _column(by, dataset)
        try:
            codes, values = pd.factorize(column, sort=True)
        except TypeError:
            raise TypeError("by= needs one plain value for each row, such as a name.") from None
        tidy = pd.Series([level_of(shown(value)) for value in values], dtype=object)
        sizes = pd.Series(np.bincount(codes[codes >= 0], minlength=len(values)))
        commonest = sizes.groupby(tidy).transform("idxmax").where(tidy != "", len(values))
        merged = np.append(commonest.to_numpy(int), len(values))[codes]
        used, numbers = np.unique(merged, return_inverse=True)
        known = [*values.tolist(), None]
        return cls(
            "group" if column.name is None else column.name, [known[i] for i in used], numbers
        )


class Shares(NamedTuple):
    classes: list[Label]
    groups: Groups | None
    rows: Ints
    """Of each group."""
    checks: Ints
    """The rows of each group that were checked at random."""
    shares: Counts
    """As parts of each group's rows. `low` and `high` are NaN without checks."""
    confidence: float

    @classmethod
    def of(cls, snapshot: Snapshot, checked: Checked, groups: Groups | None = None) -> "Shares":
        has_labels, goal = (snapshot.predicted >= 0).any(), goal_in(snapshot.state)
        classes = snapshot.state.classes if has_labels else []
        numbers = groups.numbers if groups else np.zeros(len(checked.labels), dtype=np.intp)
        rows, confidence = np.bincount(numbers), goal.confidence if goal else DEFAULT_CONFIDENCE
        if groups and len(rows) * len(classes) > MOST_CELLS:
            raise ValueError(too_many(groups))
        estimate, low, high = counts(checked, numbers, len(classes), confidence)
        if not checked.is_drawn.any() and (checked.answers < 0).any():
            low = high = np.full(estimate.shape, np.nan)
        shares = Counts(*((part / rows[:, None]).clip(0, 1) for part in (estimate, low, high)))
        checks = np.bincount(numbers[checked.is_drawn], minlength=len(rows))
        return cls(list(classes), groups, rows, checks, shares, confidence)

    @property
    def largest_first(self) -> list[int]:
        """The class numbers."""
        return [*map(int, np.argsort(-(self.rows @ self.shares.estimate), kind="stable"))]

    @property
    def lacks_intervals(self) -> bool:
        return bool(np.isnan(self.shares.low).any())

    def frame(self) -> pd.DataFrame:
        """A row for each class of each group."""
        labels = pd.Series(self.classes * len(self.rows), dtype=object)
        table = pd.DataFrame(dict(zip(COLUMNS, [labels, *map(np.ravel, self.shares)], strict=True)))
        if groups := self.groups:
            values = pd.Series(groups.values).repeat(len(self.classes)).reset_index(drop=True)
            table.insert(0, distinct([*COLUMNS, groups.name])[-1], values)
        return table


def is_of_groups(column: "pd.Series[Any]") -> bool:
    """Whether it is worth offering: it has a few values, which repeat."""
    try:
        return 1 < column.nunique(dropna=False) <= min(MOST_OFFERED, len(column) / 3)
    except TypeError:  # it holds lists or objects
        return False


def too_many(groups: Groups) -> str:
    return (
        f"{groups.name!r} has {len(groups.values):,} different values, which is too many for a "
        "table of shares. Choose a column of groups, or cut numbers into bands."
    )


def _column(by: Any, dataset: Dataset) -> "pd.Series[Any]":
    if is_column_name(by):
        return dataset.column(by)
    if isinstance(by, pd.Series):
        return pd.Series(aligned("by", by, dataset), name=by.name)
    if np.shape(by) != (dataset.n,):
        raise ValueError(
            f"by= takes the name of one column, or a value for each of the {dataset.n:,} rows. To "
            'cross two columns, join them: by=table["region"] + ", " + table["age"].'
        )
    return pd.Series(by)
