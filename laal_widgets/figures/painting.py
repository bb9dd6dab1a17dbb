"""Any values, one for each row, as shades with their legend."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.arrays import Floats
from laal_widgets.figures import palette, shading
from laal_widgets.figures.shading import Shades
from laal_widgets.log.labels import key
from laal_widgets.log.state import State
from laal_widgets.strategies.offers import Layer
from laal_widgets.strategies.protocol import Belief

SMALLEST_SHOWN = 1e-12


class Key(NamedTuple):
    label: str
    shade: int


class Ramp(NamedTuple):
    low: str
    high: str


class Legend(NamedTuple):
    caption: str = ""
    hues: Literal["belief", "classes", "other"] = "other"
    """For a "belief", hues are classes, paled where faint and greyed where contested."""
    gap: str = ""
    """What a small grey dot means."""
    keys: tuple[Key, ...] = ()
    ramp: Ramp | None = None


class Picture(NamedTuple):
    shades: Shades
    legend: Legend


class Unpainted(NamedTuple):
    """Values whose scale is still open, so that maps under one legend can share it."""

    values: "pd.Series[Any]"
    paint: Callable[["pd.Series[Any]"], Picture]


def unpainted(layer: Layer, values: Any, state: State, n: int) -> Picture | Unpainted:
    if isinstance(values, Belief):
        return paint_belief(values, state, layer.caption)
    return Unpainted(as_column(layer.title, values, n), partial(_column, layer, state))


def on_one_scale(maps: Sequence[Picture | Unpainted]) -> list[Picture]:
    """One layer of several maps, in which a shade means the same on each."""
    columns = [one for one in maps if isinstance(one, Unpainted)]
    parts = []
    if columns:
        whole = columns[0].paint(pd.concat([one.values for one in columns], ignore_index=True))
        parts = [Picture(part, whole.legend) for part in np.split(whole.shades, len(columns))]
    return [parts.pop(0) if isinstance(one, Unpainted) else one for one in maps]


def paint_belief(belief: Belief, state: State, caption: str = "") -> Picture:
    legend = Legend(caption, "belief", "unreached")
    return Picture(shading.by_agreement(belief, state.colours), legend)


def as_column(title: str, values: Any, n: int) -> "pd.Series[Any]":
    wanted = f"The layer {title!r} needs a number or a category for each of the {n:,} rows"
    if isinstance(values, str | dict | set) or not hasattr(values, "__len__"):
        raise TypeError(f"{wanted}, not {type(values).__name__}.")
    shape = getattr(values, "shape", (len(values),))
    if tuple(shape) != (n,):
        raise ValueError(f"{wanted}, but has the shape {tuple(shape)}.")
    column: pd.Series[Any] = pd.Series(values, copy=True).infer_objects()
    if column.dtype.kind == "c" or not pd.api.types.is_scalar(column.iloc[0]):
        raise TypeError(f"{wanted}, not {column.iloc[0]!r}.")
    return column


def _column(layer: Layer, state: State, column: "pd.Series[Any]") -> Picture:
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return _numbers(layer, column.to_numpy(dtype=float, na_value=np.nan))
    return _categories(layer, column, state)


def _numbers(layer: Layer, values: Floats) -> Picture:
    shown = np.isfinite(values)
    if layer.log:
        shown &= values > SMALLEST_SHOWN * values[shown].max(initial=0)
        values = np.log10(np.where(shown, values, 1))
    shades, *ends = shading.by_quantity(values, shown)
    low, high = (f"{10**end:.0e}" if layer.log else f"{end:,.4g}" for end in ends)
    caption = f"{layer.caption} Log scale.".strip() if layer.log else layer.caption
    gap, ramp = "" if shown.all() else layer.gap, Ramp(low, high) if shown.any() else None
    return Picture(shades, Legend(caption, "other", gap, ramp=ramp))


def _categories(layer: Layer, column: "pd.Series[Any]", state: State) -> Picture:
    """Names of classes take the classes' colours. Of other categories, the rarest share one."""
    codes, found = pd.factorize(column)
    names, shown = found.tolist(), codes >= 0
    gap = "" if shown.all() else layer.gap
    colours = {
        key(label): colour for label, colour in zip(state.classes, state.colours, strict=True)
    }
    if names and all(key(name) in colours for name in names):
        slots = shading.class_slots([colours[key(name)] for name in names], codes)
        return Picture(shading.shades(slots, 1.0, shown), Legend(layer.caption, "classes", gap))
    last = palette.CATEGORY_SLOTS - 1
    commonest = np.argsort(-np.bincount(codes[shown], minlength=1), kind="stable")[: len(names)]
    own = sorted(commonest[:last].tolist())
    places = np.full(len(names) + 1, last)
    places[own] = range(len(own))
    labels = [str(names[code]) for code in own]
    if len(names) > last:
        labels.append(
            f"{len(names) - last:,} more" if len(names) > last + 1 else str(names[commonest[-1]])
        )
    keys = (Key(name, palette.own_shade(palette.CATEGORIES + i)) for i, name in enumerate(labels))
    shades = shading.shades(palette.CATEGORIES + places[codes], 1.0, shown)
    return Picture(shades, Legend(layer.caption, "other", gap, tuple(keys)))
