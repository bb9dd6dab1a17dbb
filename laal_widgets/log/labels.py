"""Labels as the user gave them: text, whole numbers, floats or booleans."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from laal_widgets.arrays import Ints
from laal_widgets.data.values import Padded

Label: TypeAlias = str | int | float | bool
LabelKey: TypeAlias = tuple[bool, Label]
ClassId: TypeAlias = str
"""A class's first name, and how many classes had that name before it. No renaming changes it."""

LONGEST_DEFINITION = 2_000


def key(label: Label) -> LabelKey:
    """What makes two labels one class. Python says True == 1; a person doesn't."""
    return isinstance(label, bool), label


@lru_cache(4096, typed=True)
def class_id(first_name: Label, generation: int = 0) -> ClassId:
    """It isn't random, so that two people who each add "refund" to their copy add one class."""
    return f"{generation}:{json.dumps(first_name)}"


@lru_cache(4096)
def first_name(id: ClassId) -> Label:
    name: Label = json.loads(id.partition(":")[2])
    return name


def as_spelt_in(classes: Iterable[Label], label: Label) -> Label:
    """A text file can't tell the class 1 from "1", so the classes that are known decide."""
    names = {key(name): name for name in classes}
    alike = (name for name in names.values() if str(name) == str(label))
    return label if key(label) in names else next(alike, label)


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def plain_label(value: Any) -> Label:
    """`value` as a built-in type that the store gives back unchanged."""
    if is_missing(value):
        raise ValueError(f"{value!r} is no label. To pass over a row, call skip(row).")
    if isinstance(value, Padded):
        return str(value)
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if isinstance(value, float) and math.isinf(value):
        raise ValueError("A label can't be infinite. Use text or a finite number.")
    if not isinstance(value, str | int | float):
        raise TypeError(
            f"A label must be text, a number or a boolean, not {type(value).__name__}. "
            "Convert it with str()."
        )
    return value


def declared_classes(classes: Iterable[Any]) -> tuple[Label, ...]:
    if isinstance(classes, str) or not isinstance(classes, Iterable):
        raise TypeError(f"classes= takes a list of labels, such as [{classes!r}].")
    labels = [plain_label(value) for value in classes]
    if len(set(map(key, labels))) < len(labels):
        raise ValueError(f"classes= names a class twice: {labels}.")
    return tuple(in_order(labels) if isinstance(classes, set | frozenset) else labels)


def declared_definitions(classes: Any) -> dict[Label, str]:
    """Those of `classes={name: definition}`. Values that are no text, such as codes, are none."""
    given = classes.items() if isinstance(classes, Mapping) else ()
    found = {plain_label(name): text.strip() for name, text in given if isinstance(text, str)}
    for name in (name for name, text in found.items() if len(text) > LONGEST_DEFINITION):
        raise ValueError(
            f"Shorten the definition of {name!r} to {LONGEST_DEFINITION:,} characters."
        )
    return found


def in_order(labels: Iterable[Label]) -> list[Label]:
    """The distinct labels, sorted: numbers, then text."""
    distinct = {key(label): label for label in labels}.values()
    return sorted(distinct, key=lambda label: (isinstance(label, str), label))


def only_label(name: str, row: int, cell: Any) -> Any:
    """Labelling tools write a list for each row: ["bill"], or [] for none."""
    if not isinstance(cell, list | tuple | np.ndarray):
        return cell
    if len(cell) > 1:
        raise ValueError(
            f"{name}= has {len(cell)} labels for row {row}, but a row has one class. Keep one, or "
            "join them into one name."
        )
    return cell[0] if len(cell) else None


class LabelColumn(NamedTuple):
    """A label or a gap for every row: `values[codes[row]]`, with −1 for a gap."""

    values: list[Label]
    codes: Ints

    def at(self, row: int) -> Label | None:
        return self.values[self.codes[row]] if self.codes[row] >= 0 else None

    @classmethod
    def read(cls, name: str, column: Any, n: int) -> "LabelColumn":
        if isinstance(column, Mapping) or not hasattr(column, "__len__"):
            raise TypeError(f"{name}= takes a column's name, or a sequence with an entry a row.")
        if len(column) != n:
            raise ValueError(f"{name}= has {len(column):,} entries, but the data has {n:,} rows.")
        if getattr(column, "ndim", 1) != 1:
            raise ValueError(f"{name}= must be one-dimensional, but has shape {column.shape}.")
        if isinstance(column, np.ndarray) and column.dtype.kind in "biu":
            distinct, codes = np.unique(column, return_inverse=True)
            return cls(distinct.tolist(), codes)
        single = (only_label(name, row, cell) for row, cell in enumerate(column))
        cells = [None if is_missing(cell) else plain_label(cell) for cell in single]
        values = in_order(cell for cell in cells if cell is not None)
        numbers = {key(value): number for number, value in enumerate(values)}
        return cls(values, np.array([-1 if c is None else numbers[key(c)] for c in cells]))
