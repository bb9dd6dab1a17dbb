"""Give a file's columns of text their types, without damaging a value on the way."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from laal_widgets.data.read import numerals
from laal_widgets.data.read.numerals import Strings, all_match, any_match

WORD_GAPS = ("?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "<NA>", "\\N")
# Among numbers these are gaps too. Among words they could be meant.
NUMBER_GAPS = (
    *WORD_GAPS,
    *("", "-", "--", "–", "—", ".", "na", "n.a.", "N.A.", "NAN", "null", "Null", "None", "none"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
PROSE_WORDS = 3

# Postcodes, telephone numbers and long serial numbers: arithmetic would change how they read.
_CODE = r"^0\d+$|^\+\d[\d ]{6,}$|^-?\d{19,}$|^\d+[eE]\d{3,}$"
# (1), or 555 123 456: numbers only when they stand among others that don't look like this.
_REFERENCE = r"[)-]$|^\d{3}([ .]\d{3}){2,}$"
_PLAIN = r"^-?(0|[1-9]\d{0,14})(\.\d+)?(e[+-]\d\d?)?$"
_TRUTH_VALUE = "(?i)^(true|false)$"


def typed_frame(
    columns: Mapping[Hashable, Strings],
    decimal: str | None,
    likely_decimal: str | None,
    gaps: Collection[str] | None,
) -> tuple[pd.DataFrame, str]:
    """And its decimal mark. `likely_decimal` settles 1.234 when nothing else in the file does."""
    number_gaps = NUMBER_GAPS if gaps is None else ("", *gaps)
    # Most columns of numbers are as a computer wrote them, and one pass can show it.
    may_be_plain = gaps is None and (decimal or likely_decimal) == "."
    plain = {name for name, cells in columns.items() if may_be_plain and all_match(cells, _PLAIN)}
    digits, marks = {}, {}
    for name, cells in columns.items():
        if name in plain and len(cells):
            digits[name] = cells
            marks[name] = ".," if not decimal and all_match(cells, numerals.pattern(",")) else "."
        else:
            digits[name] = _numerals(cells, number_gaps)
            marks[name] = _decimal_marks(digits[name], decimal or ".,")
    proven = {mark for mark in marks.values() if len(mark) == 1}
    if len(proven) == 2 and likely_decimal == ".":
        # Beside columns with decimal points, 3,10 is more likely a list of two.
        marks = {name: "" if mark == "," else mark for name, mark in marks.items()}
    usual = proven.pop() if len(proven) == 1 else likely_decimal
    typed = {}
    for name, cells in columns.items():
        if marks[name]:
            mark = marks[name] if len(marks[name]) == 1 else usual
            mark = mark or _only_reading(name, digits[name])
            is_bare = name in plain and mark == "."
            typed[name] = _numbers(cells if is_bare else numerals.bare(digits[name], mark))
        else:
            typed[name] = _words(cells, gaps)
    return pd.DataFrame(typed, copy=False), usual or "."


def from_arrow(table: Any) -> pd.DataFrame:
    """An Arrow table in pandas. Whole numbers with gaps stay whole, since floats round long ids."""
    frame: pd.DataFrame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_integer(column.type) and column.null_count and name in frame:
            frame[name] = pd.array(column.to_pylist())
    return frame


def _without(cells: Strings, gaps: Collection[str]) -> Strings:
    is_gap = pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(gaps, cells.type))
    return pc.if_else(is_gap, None, cells)


def _numerals(cells: Strings, gaps: Collection[str]) -> Strings | None:
    """The cells tidied for reading as numbers, or None if a glance shows that they aren't."""
    glance = _without(cells[: numerals.GLANCE], gaps)
    if any_match(glance, "[a-dghj-mo-su-xz]"):  # letters that no number has, even 1e5 or infinity
        return None
    if glance.null_count < len(glance) and all_match(_without(cells, gaps), _REFERENCE):
        return None
    return numerals.plain_signs(pc.utf8_trim_whitespace(_without(cells, gaps)))


def _decimal_marks(cells: Strings | None, candidates: str) -> str:
    """Those of `candidates` under which every cell is a number."""
    if cells is None or cells.null_count == len(cells):
        return ""
    marks = "".join(mark for mark in candidates if all_match(cells, numerals.pattern(mark)))
    return "" if marks and any_match(cells, _CODE) else marks


def _only_reading(name: Hashable, cells: Strings) -> str:
    doubtful = pc.filter(cells, numerals.matches(cells, "[.,]"))
    if len(doubtful):
        raise ValueError(
            f"In column {name!r}, {doubtful[0].as_py()} could have a decimal mark or a thousands "
            'mark. Say which is the decimal mark: lw.read_table(path, decimal=",") or decimal=".".'
        )
    return "."


def _numbers(cells: Strings) -> "pd.Series[Any]":
    whole = all_match(cells, r"^-?\d{1,18}$")
    nullable = {pa.int64(): pd.Int64Dtype()} if cells.null_count else {}
    numbers = pc.cast(cells, pa.int64() if whole else pa.float64())
    return pd.Series(numbers.to_pandas(types_mapper=nullable.get))


def _words(cells: Strings, gaps: Collection[str] | None) -> "pd.Series[Any]":
    words = pc.utf8_trim_whitespace(_without(cells, ("", *(gaps or ()))))
    if words.null_count == len(words):
        return pd.Series(float("nan"), index=range(len(words)))
    if pc.mean(pc.count_substring(words, " ")).as_py() + 1 >= PROSE_WORDS:
        # Prose comes back to the letter. Spaces round a category would split it in two.
        words = pc.if_else(pc.is_null(words), None, cells)
    elif gaps is None:
        words = _without(words, _gaps_among(words))
    if all_match(words, _TRUTH_VALUE) and words.null_count < len(words):
        nullable = {pa.bool_(): pd.BooleanDtype()} if words.null_count else {}
        return pd.Series(
            pc.equal(pc.utf8_lower(words), "true").to_pandas(types_mapper=nullable.get)
        )
    return pd.Series(words.to_pandas())


def _gaps_among(words: Strings) -> Collection[str]:
    """The markers that mean "unknown" in a column of short values."""
    others = pc.drop_null(_without(words, WORD_GAPS))
    if all_match(others, rf"{_TRUTH_VALUE}|^\d"):
        return WORD_GAPS
    if pc.count_distinct(others).as_py() == len(others):
        return ()  # names or remarks, not categories
    if all_match(others, "^[A-Z]{2,5}$"):
        return [gap for gap in WORD_GAPS if gap != "NA"]  # Namibia, or North America
    return WORD_GAPS
