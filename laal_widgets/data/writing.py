"""Write a table that is safe to open in a spreadsheet, without losing any of it."""

import datetime
import io
import math
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from laal_widgets.data.names import distinct
from laal_widgets.data.read.exports import REPORT_SHEET, disarmed
from laal_widgets.data.values import Padded, Style, is_midnight, parsed, written

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
XLSX_ROWS, XLSX_COLUMNS, XLSX_CHARACTERS = 1_048_576, 16_384, 32_767

# A semicolon separates values in many countries' spreadsheets, whatever the file's own does.
_NEEDS_QUOTES = {sep: re.compile(f'[{sep};"\r\n]') for sep in ",;\t"}
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Share(float):
    """A worksheet shows it as a percentage."""


class Sheet(NamedTuple):
    """One that a workbook has besides its labels."""

    name: str
    lines: Sequence[list[Any]]
    finish: Callable[[Any], None] = lambda sheet: None
    """It gets openpyxl's worksheet."""


def write_table(frame: pd.DataFrame, path: str | PathLike[str], *, verbatim: bool = False) -> None:
    write_file(table_bytes(frame, Path(path).suffix, verbatim=verbatim), path)


def write_file(contents: bytes, path: str | PathLike[str]) -> None:
    """Replace the file at `path` in one step, so that a failure leaves the old one whole."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise ValueError(f"The folder {target.parent} does not exist. Make it, or choose another.")
    draft = target.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    finally:
        if draft.exists():
            draft.unlink()


def table_bytes(
    frame: pd.DataFrame,
    suffix: str,
    *,
    verbatim: bool = False,
    report: Sequence[list[Any]] = (),
    more: Sequence[Sheet] = (),
    style: Style | None = None,
) -> bytes:
    """`frame` as a file's contents. `verbatim` leaves CSV cells that look like formulas alone.

    A workbook gets the rows of `report` on a second sheet, and then any `more`. `style` is that
    of the data's file.
    """
    suffix = "." + suffix.lower().removeprefix(".")
    if suffix not in SUFFIXES:
        raise ValueError(f"Can't write {suffix!r} files. Use one of {', '.join(SUFFIXES)}.")
    if suffix == ".parquet":
        return _parquet(frame)
    frame = _with_index_as_columns(frame)
    if suffix == ".jsonl":
        return _json_lines(frame)
    style = style or Style()
    if suffix == ".xlsx":
        return _xlsx(frame, [Sheet(REPORT_SHEET, report), *more] if report else more, style)
    sep = "\t" if suffix == ".tsv" else ";" if style.sep == ";" else ","
    return _delimited(frame, sep, verbatim, style)


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.index.name is None and frame.index.equals(pd.RangeIndex(len(frame))):
        return frame
    levels = ["index" if name is None else name for name in frame.index.names]
    names = distinct([*frame.columns, *levels])[frame.shape[1] :]
    return frame.reset_index(names=names)


def _values(column: "pd.Series[Any]") -> list[Any]:
    """The column as Python's own values, with None for each gap."""
    if column.dtype == np.float32:
        column = column.astype(str).astype(float)  # 0.1, not 0.10000000149
    return [
        None if gap else value for value, gap in zip(column.tolist(), column.isna(), strict=True)
    ]


def _delimited(frame: pd.DataFrame, sep: str, verbatim: bool, style: Style) -> bytes:
    needs_quotes = _NEEDS_QUOTES[sep].search
    decimal = style.decimal if sep == style.sep != "," else "."

    def cell(value: Any) -> str:
        if type(value) in (int, float):
            return str(value).replace(".", decimal)
        text = "" if value is None else written(value)
        text = disarmed(text) if isinstance(value, str) and not verbatim else text
        is_quoted = needs_quotes(text) or (not text and frame.shape[1] == 1)
        return '"' + text.replace('"', '""') + '"' if is_quoted else text

    columns = ([style.headers.get(n, n), *_in_one_format(_values(c))] for n, c in frame.items())
    text = "".join(sep.join(map(cell, row)) + "\r\n" for row in zip(*columns, strict=True))
    # Without a byte-order mark, Excel takes UTF-8 for the local code page.
    return text.encode("utf-8" if verbatim or text.isascii() else "utf-8-sig", "backslashreplace")


def _in_one_format(values: list[Any]) -> list[Any]:
    """Dates get a time of day only if one in their column has it, and fractions of it likewise."""
    dates = [value for value in values if isinstance(value, datetime.date)]
    times = [value for value in dates if isinstance(value, datetime.datetime)]
    if not times:
        return values
    are_days = all(map(is_midnight, times))
    precision: Any = "microseconds" if any(time.microsecond for time in times) else "seconds"
    precision = "nanoseconds" if any(getattr(t, "nanosecond", 0) for t in times) else precision

    def text(date: datetime.date) -> str:
        return date.isoformat()[:10] if are_days else pd.Timestamp(date).isoformat(" ", precision)

    return [text(value) if isinstance(value, datetime.date) else value for value in values]


def _json_lines(frame: pd.DataFrame) -> bytes:
    def plain(value: Any) -> Any:
        is_infinite = isinstance(value, float) and math.isinf(value)  # JSON has no such number
        return str(value) if is_infinite or isinstance(value, Padded) else value

    names = distinct(map(str, frame.columns))
    columns = (map(plain, _in_one_format(_values(column))) for _, column in frame.items())
    records = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
    return "".join(written(record) + "\n" for record in records).encode(errors="backslashreplace")


def _xlsx(frame: pd.DataFrame, others: Sequence[Sheet], style: Style) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(frame) >= XLSX_ROWS or frame.shape[1] > XLSX_COLUMNS:
        raise ValueError(
            f"A worksheet holds {XLSX_ROWS - 1:,} rows of {XLSX_COLUMNS:,} columns, and this table "
            f"has {len(frame):,} of {frame.shape[1]:,}. Export to .csv or .parquet."
        )
    columns = {name: [*map(_xlsx_value, _values(column))] for name, column in frame.items()}
    for name, values in columns.items():
        for row, value in enumerate(values):
            if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * XLSX_CHARACTERS:
                raise ValueError(
                    f"Row {row} of column {name!r} is longer than the {XLSX_CHARACTERS:,} "
                    "characters that an xlsx cell holds. Export to .csv or .parquet."
                )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("labels")
    sheet.freeze_panes = "A2"

    def cell(value: Any, number_format: str | None = None) -> Any:
        if isinstance(value, Padded):
            made = WriteOnlyCell(sheet, int(value))
            made.number_format = "0" * value.digits
        elif isinstance(value, Share):
            made = WriteOnlyCell(sheet, float(value))
            made.number_format = "0.0%"
        elif isinstance(value, str | float):
            # openpyxl would make a formula of =1+1 and an error of #N/A, and cut a float's digits.
            made = WriteOnlyCell(sheet, str(value).removesuffix(".0" * isinstance(value, float)))
            made.data_type = "s" if isinstance(value, str) else "n"
        elif isinstance(value, datetime.date) or number_format:
            made = WriteOnlyCell(sheet, value)
        else:
            return value
        made.number_format = number_format or made.number_format
        return made

    def formats(name: Any, values: list[Any]) -> Iterator[str | None]:
        """The data's own, if it has any. Dates show a time only if one in their column has it."""
        times = [value for value in values if isinstance(value, datetime.datetime)]
        are_days = all(map(is_midnight, times))
        for value, own in zip(
            values, chain(style.formats.get(name, ()), repeat(None)), strict=False
        ):
            yield own or ("yyyy-mm-dd" if are_days and isinstance(value, datetime.date) else None)

    headers = (style.headers.get(name, name) for name in columns)
    sheet.append([None if name == "" else cell(_xlsx_value(name)) for name in headers])
    made = (map(cell, values, formats(name, values)) for name, values in columns.items())
    for cells in zip(*made, strict=True):
        sheet.append(cells)
    for other in others:
        sheet = book.create_sheet(other.name)
        sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = 36, 20
        for line in other.lines:
            sheet.append([cell(_xlsx_value(value)) for value in line])
        other.finish(sheet)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _xlsx_value(value: Any) -> Any:
    """`value` if a worksheet can hold it exactly, else its text."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if value is None or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, int) and abs(value) < 10**15:
        return value
    if isinstance(value, datetime.timedelta) or (type(value) is datetime.time and not value.tzinfo):
        return value
    if (
        isinstance(value, datetime.date)
        and value.year >= 1900
        and not getattr(value, "tzinfo", None)
    ):
        return value
    text = written(value).encode(errors="backslashreplace").decode()
    return _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _fits_parquet(array: Any, values: list[Any]) -> bool:
    """Parquet has no empty object, and Arrow gives each object the keys of all the others."""
    if "struct<" not in (kind := str(array.type)):
        return True
    return "struct<>" not in kind and parsed(written(array.to_pylist())) == parsed(written(values))


def _parquet(frame: pd.DataFrame) -> bytes:
    def one_type(column: "pd.Series[Any]") -> "pd.Series[Any]":
        """A Parquet column has one type, so a mixture such as 1 and "billing" becomes text."""
        if column.dtype != object and not isinstance(column.dtype, pd.CategoricalDtype):
            return column
        values = _values(column)
        kinds = {type(value) for value in values if value is not None}
        # Arrow would make a number of True, a date of a time, and 501 of 00501.
        is_mixed = len(kinds) > 1 and kinds & {bool, datetime.date, datetime.datetime}
        try:
            if _fits_parquet(pa.array(column), values) and not is_mixed and Padded not in kinds:
                return column
        except (pa.ArrowException, OverflowError, UnicodeError):
            pass
        texts = [
            v if v is None else written(v).encode(errors="backslashreplace").decode()
            for v in values
        ]
        return pd.Series(texts, dtype=object)

    columns = [one_type(column).reset_index(drop=True) for _, column in frame.items()]
    table = pd.DataFrame(dict(zip(distinct(map(str, frame.columns)), columns, strict=True)))
    table.index = frame.index
    if frame.index.nlevels == 1 and frame.index.dtype == object:
        table.index = pd.Index(one_type(frame.index.to_series()), name=frame.index.name)
    return table.to_parquet()
