"""What each column of a table is: a number, a category, a date, a text, an id."""

import re
import warnings
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from laal_widgets.arrays import Floats
from laal_widgets.data.features.text import UNSPACED
from laal_widgets.data.images import SUFFIXES
from laal_widgets.data.read import numerals
from laal_widgets.data.read.cells import NUMBER_GAPS, PROSE_WORDS
from laal_widgets.data.values import parsed, shown

ROLES = ("number", "category", "date", "text", "image", "id", "ignore")
MOST_LEVELS = 50
# Below this many rows, distinct or consecutive values are no sign of an id.
FEW_ROWS = 20
NEARLY_ALL = 0.9

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z](ID|Id)$")
_COUNTER_NAME = re.compile(
    r"(?i:(.*[\W_])?(no|nr|num|number|key|ref|index|row|serial)\.?|.*[#№]|unnamed: \d+)"
    r"|.*[a-z](No|Nr|Num|Number|Key|Ref)|(?i:(?!.*(paid|valid|acid|bid|liquid|solid)$).{3,}id)"
)
LABEL_NAME = re.compile(r"(?i)(.*[\W_])?labels?")
_AXIS_NAME = re.compile(r"(?i)[a-z]\d*|year|age|day|time(stamp)?")
_TEXT_NAME = re.compile(r"(?i)text|body|message|description|comments?|subject|title|review")
_YES_NO = {"yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0}
_MONTH = r"(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*"
# A year, a month and a day. Whether the whole value is a date is for pandas to say.
_DATE = re.compile(
    r"(?i)([a-z]{3,9},? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    rf"|\d{{1,4}}[a-z]{{0,2}}\W*{_MONTH}\W*\d{{2,4}}|{_MONTH}\W+\d\d?[a-z]{{0,2}}\W+\d{{2,4}})"
    r"(([ T,:]+|,? at )\d\d?[:.].{2,55}|:\d\d.{5,25}|,? \d\d? ?[ap]m.{0,25})?"
)
# After a time: EST, Europe/Paris, (Central European Time), or the GMT of GMT+0200.
_ZONE_NAME = re.compile(
    r"(?<=[\dMm]) ?([(\[].*[)\]]|[A-Z]\w+(/[A-Za-z_-]+)+|([A-Z][a-z]+ )+Time)"
    r"|(?<=[\dMm]) (?![AP]M\b)[A-Z]{2,5}(?=$|[+-]\d| \d{4}$| [+(-])"
)


class Role(NamedTuple):
    name: str
    reason: str = ""


def as_texts(column: "pd.Series[Any]") -> "pd.Series[str]":
    """Each cell as the card shows it, so that a gap is empty."""
    if isinstance(column.dtype, pd.StringDtype):
        return pd.Series(column.fillna("").to_numpy(dtype=object), dtype=object)
    return pd.Series([shown(value) for value in column], dtype=object)


def guess_role(name: Hashable, column: "pd.Series[Any]", is_first: bool) -> Role:
    """Only the column's name and its set of values count, never the order of the rows."""
    present = column.dropna()
    if present.dtype == object and not all(map(pd.api.types.is_scalar, present)):
        return Role("ignore", "holds lists or objects; for vectors, name it in features=")
    if present.dtype.kind == "c":
        return Role("ignore", "holds complex numbers")
    distinct = present.nunique()
    if distinct == 0:
        return Role("ignore", "empty")
    if distinct == 1 and len(column) > 1 and (len(present) == len(column) or _is_number(present)):
        return Role("ignore", "the same in every row")
    if _ID_NAME.search(str(name)) and not _has_fractions(present):
        is_shared = 2 * distinct <= len(present) and distinct <= MOST_LEVELS
        return Role("category", "an id that rows share") if is_shared else Role("id", "by its name")
    if isinstance(column.dtype, pd.CategoricalDtype) and distinct <= MOST_LEVELS:
        return Role("category")
    if present.dtype.kind == "M" or isinstance(present.dtype, pd.PeriodDtype):
        return Role("date")
    if _is_number(present):
        return _numeric_role(name, present, distinct, is_first)
    return _role_of_words(name, as_texts(present).str.strip())


def _is_number(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "biufm"


def _has_fractions(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind == "f" and bool((column != column.round()).any())


def _numeric_role(name: Hashable, values: "pd.Series[Any]", distinct: int, is_first: bool) -> Role:
    if values.dtype.kind in "bm" or _has_fractions(values) or distinct < NEARLY_ALL * len(values):
        return Role("number")
    is_many = len(values) >= FEW_ROWS
    is_run = distinct == len(values) == float(values.max()) - float(values.min()) + 1
    if _COUNTER_NAME.fullmatch(str(name)) and (is_run or is_many):
        return Role("id", "a row number" if is_run else "a serial number")
    if is_first and is_many and is_run and not _AXIS_NAME.fullmatch(str(name)):
        return Role("id", "a row number")
    if is_many and _is_serial(values, is_first) and not _AXIS_NAME.fullmatch(str(name)):
        return Role("id", "a serial number")
    is_unnamed = name == "0" or not isinstance(name, str)  # an export writes 0 as a name
    if is_first and is_many and is_unnamed and values.min() >= 10_000:
        return Role("id", "long whole numbers, nearly all different, in an unnamed first column")
    return Role("number")


def _is_serial(values: "pd.Series[Any]", is_first: bool) -> bool:
    """Whether whole numbers go up at an even step, but for a few that were deleted."""
    ordered = np.sort(values.to_numpy(dtype=float))
    steps = np.diff(ordered.clip(-1e18, 1e18))
    is_even = steps.min() > 0 and np.mean(steps == steps.min()) >= NEARLY_ALL
    are_years = ordered[0] >= 1800 and ordered[-1] <= 2100
    # Settings of an experiment are evenly spaced too, but they are small and start at or below 0.
    return bool(is_even and not are_years and ordered[0] >= (1 if is_first else 100))


def _role_of_words(name: Hashable, texts: "pd.Series[str]") -> Role:
    texts = texts[~texts.isin(("", "?"))]
    values = sorted(set(texts))
    if not values:
        return Role("ignore", "empty")
    glance = values[:: -(-len(values) // 500)]
    if {value.casefold() for value in glance} <= _YES_NO.keys():
        return Role("number")
    dates = pd.Series([value for value in glance if _DATE.fullmatch(" ".join(value.split()))])
    if len(dates) >= NEARLY_ALL * len(glance) and np.isfinite(_days(dates)).mean() > 0.5:
        return Role("date")
    if all(isinstance(parsed(value), list | dict) for value in glance):
        return Role("ignore", "lists or objects, written as JSON")
    if np.mean([value.lower().endswith(SUFFIXES) for value in glance]) >= NEARLY_ALL:
        return Role("ignore", "names image files; name it in images= to see and use them")
    is_code = any(re.fullmatch(r"0\d+|\+\d{7,}|\d{16,}", value) for value in glance)
    if not is_code and _are_mostly_numbers(glance):
        return Role("number")
    words = float(np.mean([_count_words(value) for value in glance]))
    repeats = 2 * len(values) <= len(texts)
    if words >= PROSE_WORDS and not (repeats and len(values) <= MOST_LEVELS and words < 6):
        return Role("text")
    if not repeats and _TEXT_NAME.fullmatch(str(name)):
        return Role("text")
    if repeats or len(texts) < FEW_ROWS:
        return Role("category")
    if len(values) == len(texts) and not any(" " in value for value in glance):
        return Role("id", "different in every row")
    return Role("ignore", f"{len(values):,} different short values, too many for categories")


def _count_words(text: str) -> float:
    # Some scripts put no spaces between words, which run to two characters or more.
    return len(text.split()) + len(re.findall(f"[{UNSPACED}]", text)) / 2


def _are_mostly_numbers(values: list[str]) -> bool:
    readable = np.isfinite(as_numbers(pd.Series(values, dtype=object))[0])
    slips = sum(v not in NUMBER_GAPS for v, fine in zip(values, readable, strict=True) if not fine)
    return bool(readable.any()) and slips <= (1 - NEARLY_ALL) * len(values) + (len(values) > 4)


class Spelling(NamedTuple):
    """How a column of text writes its numbers."""

    mark: str = "."
    unit: str | None = None


class Numbers(NamedTuple):
    values: Floats
    """NaN where there is none."""
    note: str = ""
    spelling: Spelling = Spelling()


def as_numbers(column: "pd.Series[Any]", usual: Spelling | None = None) -> Numbers:
    """`usual` is the spelling of an earlier part of the column. It holds wherever it fits."""
    if column.dtype.kind == "m":
        return Numbers(column.dt.total_seconds().to_numpy(dtype=float), "in seconds")
    if _is_number(column):
        return Numbers(column.to_numpy(dtype=float, na_value=np.nan, copy=True))
    codes, values = pd.factorize(as_texts(column).str.strip())
    answers = [_YES_NO.get(value.casefold(), np.nan) for value in values]
    if np.isfinite(answers).any() and not any(map(str.isdecimal, values)):
        return Numbers(np.array(answers)[codes], "yes as 1, no as 0")
    cells, unit = numerals.without_unit(
        pa.array(list(values), pa.string()), usual.unit if usual else None
    )
    cells = numerals.plain_signs(cells)
    fits = {mark: numerals.matches(cells, numerals.pattern(mark)) for mark in ".,"}
    mark = usual.mark if usual else max(fits, key=lambda mark: pc.sum(fits[mark]).as_py())
    readings = (
        pc.cast(numerals.bare(pc.if_else(fits[one], cells, None), one), pa.float64())
        for one in (mark, *(fits if usual else ()))
    )
    numbers = pc.coalesce(*readings)
    note = f"read without {unit!r}" if unit else "read from text"
    return Numbers(numbers.to_numpy(zero_copy_only=False)[codes], note, Spelling(mark, unit))


def as_days(name: Hashable, column: "pd.Series[Any]", usual: str = "") -> tuple[Floats, str]:
    """The column's dates as days since 1970, NaN where there is none, and a note.

    `usual` is the note on an earlier part of the column, whose order of day and month then holds.
    """
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return _days(column), ""
    codes, values = pd.factorize(as_texts(column).str.strip())
    parts = [re.match(r"(\d\d?)([-/.])(\d\d?)\2\d\d", value) for value in values]
    pairs = [(int(p[1]), int(p[3]), p[2], p.string) for p in parts if p]
    if not pairs:
        return _days(pd.Series(values))[codes], ""
    day_first = usual.startswith("day") if usual else all(pair[1] <= 12 for pair in pairs)
    order = "day first" if day_first else "month first"
    if day_first and not usual and all(first <= 12 and mark != "." for first, _, mark, _ in pairs):
        order += ", a guess"
        warnings.warn(
            f"In column {name!r}, dates such as {min(p[3] for p in pairs)} could put the day or "
            "the month first. They were read day first. If that is wrong, convert the column with "
            "pd.to_datetime(..., dayfirst=False).",
            stacklevel=2,
        )
    # dayfirst would also turn 2024-01-02 round.
    is_short = np.array([part is not None for part in parts])
    days = _days(pd.Series(values).where(~is_short))
    days[is_short] = _days(pd.Series(values[is_short]), day_first)
    return days[codes], order


def _days(column: "pd.Series[Any]", day_first: bool = False) -> Floats:
    """An offset such as +0200 counts. A zone's name doesn't, since CST or IST could be anywhere."""
    if column.dtype.kind != "M":
        column = column.map(lambda text: _ZONE_NAME.sub("", " ".join(text.split())), "ignore")
        column = column.replace(r"(?<=/\d{4}):", " ", regex=True)  # as in web servers' logs
    times = pd.to_datetime(column, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    elapsed = times.dt.tz_localize(None).to_numpy("datetime64[ms]") - np.datetime64(0, "ms")
    days: Floats = elapsed / np.timedelta64(1, "D")
    return days
