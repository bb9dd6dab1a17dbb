"""Read a table from a file, as people save them."""

import bz2
import gzip
import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from laal_widgets.checks import require_choice, require_count
from laal_widgets.data import delimited, limits
from laal_widgets.data.cells import from_arrow, typed_frame
from laal_widgets.data.layout import table_columns
from laal_widgets.data.workbook import DateCell, sheet_rows

_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_OTHER_FORMAT = re.compile(
    rb"%PDF|\x89PNG|\xff\xd8\xff|\x93NUMPY|SQLite format|(?i:<(!doctype|html|\?xml))"
)
_FORMATS = "CSV, TSV, xlsx, Parquet or JSON Lines"


def read_table(
    path: str | PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    gaps: Collection[str] | None = None,
    quotes: bool = True,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, Parquet or JSON Lines file, gzipped or not, into a pandas frame.

    The layout is worked out from the file. The keywords settle it where the file is ambiguous.

    sep: the character between values; " " for runs of spaces, "\\n" for one value a line.
    decimal: "." or ",".
    encoding: a name that Python knows, such as "cp1250".
    header: whether the first row holds names. Without them, the columns are 0, 1, 2, …
    skip: the number of lines above the table.
    gaps: the texts that mean "no value", in place of ?, NA and the like. Empty cells always do.
    quotes: False if quotation marks are ordinary text.
    sheet: a worksheet's name or position.
    """
    _check_keywords(sep, decimal, header, skip)
    if not isinstance(path, str | PathLike):
        raise TypeError(f"read_table takes a file's path, not a {type(path).__name__}.")
    gaps = [gaps] if isinstance(gaps, str) else gaps
    raw, suffix = _contents(Path(path).expanduser())
    if raw.startswith(b"PAR1") or suffix == ".parquet":
        return _read_parquet(raw)
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(
            "This is an old .xls workbook, or one with a password. Save it as plain .xlsx or CSV."
        )
    if raw.startswith(b"PK\x03\x04"):
        return _read_workbook(raw, sheet, header, skip, decimal, gaps)
    if _OTHER_FORMAT.match(raw):
        raise ValueError(f"{Path(path).name} is not a table. Give a file of {_FORMATS}.")
    raw = delimited.as_utf8(raw, encoding)
    if suffix in (".jsonl", ".ndjson", ".json") or (sep is None and raw.startswith(b'{"')):
        return _read_json(raw)
    sep = sep or delimited.find_separator(raw, decimal, skip or 0)
    whole_lines = sep == delimited.WHOLE_LINES
    if whole_lines and suffix == ".txt":  # a list of texts, not a CSV file of one column
        quotes = False
        if header is None and not skip and len(next(delimited.lines(raw), "").split()) > 1:
            header = False
    columns = table_columns(delimited.rows(raw, sep, quotes), header, skip, whole_lines)
    # Semicolons are the mark of a country that writes 1.234 for a thousand and more.
    has_commas = sep != "," and b"," in raw and re.search(rb"\d,\d{3}", raw)
    return typed_frame(columns, decimal, None if sep == ";" or has_commas else ".", gaps)


def _check_keywords(sep: object, decimal: object, header: object, skip: object) -> None:
    if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r'):
        raise ValueError(f'sep must be one character, such as ";" or "\\t", not {sep!r}.')
    require_choice("decimal", decimal, (None, ".", ","))
    if header is not None and not isinstance(header, bool):
        raise TypeError(
            f"header must be True or False, not {header!r}. For lines above the header, use skip=."
        )
    if skip is not None:
        require_count("skip", skip, least=0)


def _contents(path: Path) -> tuple[bytes, str]:
    """The file's bytes, unpacked, and the suffix that says what they are."""
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise MissingFileError(
            f"{path.absolute()} {problem}. Give the path of a file of {_FORMATS}."
        )
    limits.require_bytes(path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix not in _UNPACKERS:
        return path.read_bytes(), suffix
    unpacked = io.BytesIO()
    try:
        with _UNPACKERS[suffix](path) as file:
            while block := file.read(1 << 24):
                limits.require_bytes(unpacked.tell() + len(block))
                unpacked.write(block)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise ValueError(f"{path.name} can't be unpacked: {error}. Fetch it again.") from None
    return unpacked.getvalue(), Path(path.stem).suffix.lower()


class MissingFileError(FileNotFoundError, ValueError):
    """Bad input like any other, and also what a missing file raises everywhere else."""


def _read_parquet(raw: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(raw))
        limits.require_table(file.metadata.num_rows, len(file.schema_arrow))
        return from_arrow(file.read())
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"The file can't be read as Parquet: {error} Save it again.") from None


def _read_workbook(
    raw: bytes,
    sheet: str | int | None,
    header: bool | None,
    skip: int | None,
    decimal: str | None,
    gaps: Collection[str] | None,
) -> pd.DataFrame:
    try:
        rows = sheet_rows(raw, sheet)
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError):
        raise ValueError(
            "The file is a damaged workbook, or a zip archive of something else. Unpack it, or "
            "save it again as .xlsx or CSV."
        ) from None
    frame = typed_frame(table_columns(rows, header, skip), decimal, ".", gaps)
    dates = {cell for row in rows for cell in row.cells if isinstance(cell, DateCell)}
    for name in frame.columns if dates else []:
        if frame[name].notna().any() and frame[name].dropna().isin(dates).all():
            parsed = pd.to_datetime(frame[name], format="ISO8601", errors="coerce")
            if parsed.count() == frame[name].count():
                frame[name] = parsed
    return frame


def _read_json(utf8: bytes) -> pd.DataFrame:
    limits.require_rows(utf8.count(b"\n{"))
    records = _records(utf8)
    if not records:
        raise ValueError("The file is empty: it has no rows. Save or export it again.")
    if len(records) == 1 and _is_by_column(records[0]):
        columns = {n: c.values() if isinstance(c, dict) else c for n, c in records[0].items()}
        records = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
    if all(isinstance(record, str) for record in records):
        records = [{"text": record} for record in records]
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise ValueError(f'Record {number} is not an object such as {{"text": "…"}}. Mend it.')
    names = list(dict.fromkeys(name for record in records for name in record))
    limits.require_table(len(records), len(names))
    return pd.DataFrame({name: _json_column([r.get(name) for r in records]) for name in names})


def _records(utf8: bytes) -> list[Any]:
    """One JSON value a line, one list of them, or values laid out over several lines."""
    text, decoder, space = utf8.decode(), json.JSONDecoder(strict=False), re.compile(r"[\s,]*")
    records: list[Any] = []
    position = 0
    try:
        while (blank := space.match(text, position)) and blank.end() < len(text):
            record, position = decoder.raw_decode(text, blank.end())
            records.append(record)
            limits.require_rows(len(records))
    except json.JSONDecodeError as error:
        raise ValueError(
            f"Line {error.lineno} is not valid JSON ({error.msg}). Mend or remove it."
        ) from None
    return records[0] if len(records) == 1 and isinstance(records[0], list) else records


def _is_by_column(record: Any) -> bool:
    """Whether this is a whole table, a column under each name, as pandas' to_json writes one."""
    columns = list(record.values()) if isinstance(record, dict) else []
    return all(isinstance(c, list | dict) for c in columns) and len(set(map(len, columns))) == 1


def _json_column(values: list[Any]) -> "pd.Series[Any]":
    kinds = {type(value) for value in values if value is not None}
    if kinds in ({int}, {bool}) and None in values:
        is_huge = any(abs(value or 0) >= 2**63 for value in values)
        return pd.Series(values, dtype=object) if is_huge else pd.Series(pd.array(values))
    if kinds == {str}:
        # Half an emoji, left where a text was cut short, can't be stored.
        values = [value and value.encode(errors="replace").decode() for value in values]
    return pd.Series(values)
