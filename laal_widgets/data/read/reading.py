"""Read a table from a file, as people save them."""

import bz2
import datetime
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Collection
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from laal_widgets.checks import require_choice, require_count
from laal_widgets.data import limits
from laal_widgets.data.read import delimited, exports, workbook
from laal_widgets.data.read.cells import from_arrow, typed_frame
from laal_widgets.data.read.grid import USUAL_NAME, Row, is_figure, table_columns
from laal_widgets.data.read.records import read_json
from laal_widgets.data.read.source import Reading, Source
from laal_widgets.data.values import text_frame

_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_OTHER_FORMAT = re.compile(
    rb"%PDF|\x89PNG|\xff\xd8\xff|\x93NUMPY|SQLite format|(?i:<(!doctype|html|\?xml))"
)
_FORMATS = "CSV, TSV, xlsx, Parquet or JSON Lines"


class Layout(NamedTuple):
    """The keywords of `read_table`."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip: int | None = None
    gaps: Collection[str] | None = None
    quotes: bool | str = True
    sheet: str | int | None = None


def read_table(
    path: str | PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    gaps: Collection[str] | None = None,
    quotes: bool | str = True,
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
    quotes: the mark round values, such as "'"; False if quotation marks are ordinary text.
    sheet: a worksheet's name or position.
    """
    if not isinstance(path, str | PathLike):
        raise TypeError(f"read_table takes a file's path, not a {type(path).__name__}.")
    if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r'):
        raise ValueError(f'sep must be one character, such as ";" or "\\t", not {sep!r}.')
    require_choice("decimal", decimal, (None, ".", ","))
    require_choice("quotes", quotes, (True, False, '"', "'"))
    if header is not None and not isinstance(header, bool):
        raise TypeError(f"header must be True or False, not {header!r}. For titles, use skip=.")
    require_count("skip", 0 if skip is None else skip, least=0)
    gaps = [gaps] if isinstance(gaps, str) else gaps
    layout = Layout(sep, decimal, encoding, header, skip, gaps, quotes, sheet)
    return read_source(path, layout).lend_frame()


def read_source(path: str | PathLike[str], layout: Layout | None = None) -> Source:
    path, layout = Path(path).expanduser().absolute(), layout or Layout()
    (raw, suffix), reading = _contents(path), Reading(path)
    if raw.startswith(b"PAR1") or suffix == ".parquet":
        return Source.of(_read_parquet(raw), reading)
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("This is an old .xls workbook, or has a password. Save it as plain .xlsx.")
    if raw.startswith(b"PK\x03\x04"):
        return _from_sheet(workbook.read_sheet(raw, layout.sheet, reading), layout, reading)
    if _OTHER_FORMAT.match(raw):
        raise ValueError(f"{path.name} is not a table. Give a file of {_FORMATS}.")
    text = decoded(raw, layout.encoding, reading)
    if suffix in (".jsonl", ".ndjson", ".json") or (layout.sep is None and text.startswith('{"')):
        return read_json(text, reading)
    return _from_text(text, suffix == ".txt", layout, reading)


def decoded(raw: bytes, encoding: str | None, reading: Reading) -> str:
    import chardet

    detect = partial(chardet.detect, encoding_era=chardet.EncodingEra.MODERN_WEB)
    name = encoding or detect(raw, max_bytes=len(raw) + 1, prefer_superset=True)["encoding"]
    try:
        text = raw.decode(name or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"The file can't be read as text: {error}. If it is a table, name its encoding, as in "
            'lw.read_table(path, encoding="cp1252").'
        ) from None
    is_guess = not encoding and str(name).lower() not in ("none", "utf-8", "utf-8-sig", "utf-16")
    if is_guess and not text.isascii():
        word = re.findall(r"\w{0,20}[^\0-\x7f]\w{0,20}", text[:100_000])[:1]
        example = f", which gives {word[0]!r}" if word else ""
        reading.doubt(f"The file is not UTF-8, so it was read as {name}{example}", "encoding=...")
    return text.removeprefix("\ufeff")


def _from_text(text: str, is_txt: bool, layout: Layout, reading: Reading) -> Source:
    sep, decimal, _, header, skip, gaps, quotes, _ = layout
    lines, declared = delimited.split_lines(text)
    sep = sep or declared or delimited.find_separator(lines[skip:], decimal, quotes, is_txt)
    if sep == delimited.WHOLE_LINES and is_txt:  # a list of texts, not a table of one column
        first, *rest = [*filter(str.strip, lines[skip:][:50])] or [""]
        is_named = USUAL_NAME.fullmatch(first.strip()) or (rest and all(map(is_figure, rest)))
        quotes, skip, header = False, skip or 0, header if is_named else bool(header)
    rows = delimited.rows(lines, sep, quotes, reading)
    columns = exports.as_given(table_columns(rows, header, skip, reading)[0])
    # Semicolons are the mark of a country that writes 1.234 for a thousand and more.
    has_commas = sep != "," and "," in text and re.search(r"\d,\d{3}", text)
    frame = typed_frame(columns, decimal, None if sep == ";" or has_commas else ".", gaps)
    return Source(frame, text_frame(columns), reading, is_text=True)


def _from_sheet(sheet: workbook.Sheet, layout: Layout, reading: Reading) -> Source:
    used = sorted({column for values in sheet.values() for column in values})
    rows = (Row(n, [workbook.as_text(row.get(i, "")) for i in used]) for n, row in sheet.items())
    texts, lines, places = table_columns(rows, layout.header, layout.skip, reading)
    frame, cells = typed_frame(texts, layout.decimal, ".", layout.gaps), {}
    for name, place in zip(texts, places, strict=True):
        cells[name] = pd.Series([sheet[line].get(used[place]) for line in lines], dtype=object)
        present = cells[name][frame[name].notna()]
        if len(present) and all(isinstance(value, datetime.date) for value in present):
            parsed = pd.to_datetime(frame[name], format="ISO8601", errors="coerce")
            frame[name] = parsed if parsed.count() == len(present) else frame[name]
    return Source(frame, pd.DataFrame(cells), reading)


def _contents(path: Path) -> tuple[bytes, str]:
    """The file's bytes, unpacked, and the suffix that says what they are."""
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise MissingFileError(f"{path} {problem}. Give the path of a file of {_FORMATS}.")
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
