"""Know one of our own exports when it comes back as data."""

import re
from collections.abc import Hashable
from itertools import takewhile
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from laal_widgets.data.read.numerals import Strings
from laal_widgets.data.values import shown, text_frame

ANSWERED, INFERRED, UNKNOWN, CONFLICT = "answered", "inferred", "unknown", "conflict"
UNFAMILIAR = "unfamiliar"
SOURCES = frozenset({ANSWERED, INFERRED, UNKNOWN, CONFLICT, UNFAMILIAR})
OPTIONAL = ("score", "probability", "annotator", "conflict")
# Beside any of these, a label is a person's: we write none for an unknown row, nor a new row.
NO_GUESS = frozenset({ANSWERED, UNKNOWN, ""})
REPORT_SHEET, REPORT_TITLE = "report", "Labelling report (laal-widgets)"

_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_HARMLESS = re.compile(r"'*\s*([+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?%?|[+-]+)\s*")


class Results(NamedTuple):
    """The names of the columns that hold an export's answers."""

    label: Hashable
    source: Hashable


def earlier_results(table: pd.DataFrame) -> list[Results]:
    """Each set of our columns in the table, the newest last."""
    found = []
    for name in table.columns:
        if prefix := re.fullmatch("((?:laal_)*)source", str(name)):
            names = Results(*(prefix[1] + field for field in Results._fields))
            if all(column in table for column in names):
                sources = set(sources_of(table, names)) - {""}
                is_telling = INFERRED in sources or prefix[1] + "score" in table
                found += [names] if is_telling and sources and sources <= SOURCES else []
    return found


def added_columns(table: pd.DataFrame, results: Results) -> list[Hashable]:
    """Those two, and the ones that an export may lack: its score, and what follows that."""
    prefix = str(results.source).removesuffix("source")
    names: list[Hashable] = list(table.columns)
    optional = {prefix + name for name in OPTIONAL}
    first = names.index(prefix + "score") if prefix + "score" in table else None
    rest = names[names.index(results.source) + 1 if first is None else first :]
    return [*results, *takewhile(optional.__contains__, rest)]


def sources_of(table: pd.DataFrame, results: Results) -> list[str]:
    return [shown(cell).strip().lower() for cell in table[results.source]]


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
