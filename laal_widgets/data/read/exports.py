"""Know one of our own exports when it comes back as data."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from laal_widgets.data.names import loose
from laal_widgets.data.read.numerals import Strings
from laal_widgets.data.values import shown, text_frame

ANSWERED, INFERRED, UNKNOWN, CONFLICT = "answered", "inferred", "unknown", "conflict"
UNFAMILIAR, BULK = "unfamiliar", "bulk"
SOURCES = frozenset({ANSWERED, INFERRED, UNKNOWN, CONFLICT, UNFAMILIAR, BULK})
OPTIONAL = ("score", "probability", "annotator", "conflict")
# We write our columns last. A source whose header was retyped is sought among this many.
LAST_COLUMNS = 20
# Of six: three headers, the words answered and inferred, and few words but ours.
LEAST_SIGNS = 4
# Beside any of these, a label is a person's: we write none for an unknown row, nor a new row.
NO_GUESS = frozenset({ANSWERED, UNKNOWN, ""})
REPORT_SHEET, REPORT_TITLE = "report", "Labelling report (laal-widgets)"

_SHARE = re.compile(r"0[.,]\d+|[01]([.,]0*)?|\d([.,]\d+)?e-\d+")
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_HARMLESS = re.compile(r"'*\s*([+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?%?|[+-]+)\s*")


class Results(NamedTuple):
    """The columns that an export added, under the names that they have today."""

    label: Hashable
    source: Hashable
    optional: Mapping[str, Hashable]

    @property
    def columns(self) -> list[Hashable]:
        return [self.label, self.source, *self.optional.values()]


def earlier_results(table: pd.DataFrame) -> list[Results]:
    """Each set of our columns in the table, the newest last.

    They are known by the words in the source column, so headers and some cells may be retyped.
    """
    keys = [loose(name).replace(" ", "_") for name in table.columns]
    last = len(keys) - LAST_COLUMNS
    places = (i for i, key in enumerate(keys) if i >= last or key.endswith("source"))
    return [results for place in places if (results := _results_at(table, keys, place))]


def _results_at(table: pd.DataFrame, keys: list[str], place: int) -> Results | None:
    """Our columns, if this one is the source. A retyped label or score is the one beside it."""
    names, column = list(table.columns), table.iloc[:, place]
    if column.dtype.kind != "O" or SOURCES.isdisjoint(_words(column.iloc[:: 1 + len(table) // 99])):
        return None
    nearby = "".join(keys[place : place + 2] + keys[place - 1 : place])
    prefix = found[0] if (found := re.search("(laal_)+", nearby)) else ""
    if is_named := re.fullmatch("(laal_)*source", keys[place]):
        prefix = keys[place].removesuffix("source")
    label = keys.index(prefix + "label") if is_named and prefix + "label" in keys else place - 1
    # The user's own `annotator` would come before our columns.
    later = {key: names[i] for i, key in enumerate(keys) if i > place or key.endswith("score")}
    optional = {name: later[prefix + name] for name in OPTIONAL if prefix + name in later}
    for name in names[place + 1 : place + 2]:
        if all(map(_SHARE.fullmatch, _words(table[name].iloc[:99]))):
            optional.setdefault("score", name)
    words = Counter(filter(None, _words(column)))
    share = sum(words[word] for word in SOURCES) / words.total()
    telling = (ANSWERED in words) + (INFERRED in words)
    headers = bool(is_named) + (keys[label] == prefix + "label") + ("score" in optional)
    is_pure = share == 1 or (share > 0.5 and telling > 0)
    is_ours = label >= 0 and headers + telling + is_pure >= LEAST_SIGNS
    return Results(names[label], names[place], optional) if is_ours else None


def sources_of(table: pd.DataFrame, results: Results) -> list[str]:
    return _words(table[results.source])


def _words(column: "pd.Series[Any]") -> list[str]:
    return [
        cell.strip().lower() if isinstance(cell, str) else shown(cell) for cell in column.tolist()
    ]


def disarmed(text: str) -> str:
    """`text` with an apostrophe before it, if a spreadsheet would otherwise run it."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def as_given(columns: dict[Hashable, Strings]) -> dict[Hashable, Strings]:
    """A text file's columns, without the apostrophes that disarmed them if it is our export."""
    if not earlier_results(text_frame(columns)):
        return columns
    return {
        _restored(str(name)): pa.array(map(_restored, cells.to_pylist()), cells.type)
        for name, cells in columns.items()
    }


def _restored(text: str) -> str:
    return text[1:] if text[:1] == "'" and disarmed(text[1:]) == text else text
