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
from typing import Any

import pandas as pd
import pyarrow as pa

from laal_widgets.checks import require_choice, require_count
from laal_widgets.data import limits
from laal_widgets.data.read import delimited, exports, records, workbook
from laal_widgets.data.read.cells import from_arrow, typed_frame
from laal_widgets.data.read.grid import Row, table_columns
from laal_widgets.data.read.source import Layout, Reading, Source
from laal_widgets.data.values import Style, text_frame

_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FORMATS = "CSV, TSV, xlsx, Parquet, JSON or RIS"
# How each begins. Most are text, and would otherwise be read as a row a line.
_OTHER_FORMATS = {
    "an old .xls workbook, or one with a password": r"\xd0\xcf\x11\xe0",
    "a PDF or RTF document": r"%PDF|\{\\rtf",
    "an image": r"\x89PNG|\xff\xd8\xff",
    "a NumPy, HDF5, Arrow or SQLite file": r"\x93NUMPY|\x89HDF|ARROW1\0|SQLite format",
    "an SPSS or Stata file": r"\$FL[23]@|<stata_dta>",
    "HTML or XML": r"(?i:<(!doctype|html|\?xml))",
    "MEDLINE (PubMed) tagged text": r"PMID- *\d",
    "Web of Science tagged text": r"FN .*\s+VR \d|PT [A-Z]\s+[A-Z]{2} ",
    "EndNote tagged text": r"%0 .*\s+%[A-Z] ",
    "BibTeX": r"(.*\n){0,9}@[A-Za-z]+\{.*,\s+[\w-]+\s*=",
    "a mailbox, calendar or address book": r"From \S+ .*\d\s+[\w-]+: |BEGIN:V[A-Z]+\s",
    "a file of subtitles": r"WEBVTT|1\s+[\d:,]+ --> ",
}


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
    """Read a CSV, TSV, xlsx, Parquet, JSON or RIS file, gzipped or not, into a pandas frame.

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


def read_source(path: str | PathLike[str], layout: Layout) -> Source:
    path = Path(path).expanduser().absolute()
    (raw, suffix), reading = _contents(path), Reading(path)
    if raw.startswith(b"PAR1") or suffix == ".parquet":
        return Source.of(_read_parquet(raw), reading)
    if raw.startswith(b"PK\x03\x04"):
        return _from_sheet(workbook.read_sheet(raw, layout.sheet, reading), layout, reading)
    _refuse_other_formats(raw[:2000].decode("latin-1"), path, layout)
    text = decoded(raw, layout.encoding, reading)
    _refuse_other_formats(text[:2000], path, layout)
    if suffix in (".jsonl", ".ndjson", ".json") or (layout.sep is None and text.startswith('{"')):
        return records.read_json(text, suffix in (".jsonl", ".ndjson"), reading)
    if layout.sep is None and suffix != ".csv" and records.RIS_START.search(text[:2000]):
        return records.read_ris(text, reading)
    return _from_text(text, suffix == ".txt", layout, reading)


def _refuse_other_formats(start: str, path: Path, layout: Layout) -> None:
    for kind, beginning in _OTHER_FORMATS.items() if layout.sep != delimited.WHOLE_LINES else ():
        if re.match(beginning, start.lstrip()):
            raise ValueError(f"{path.name} is {kind}, not a table. Save it as {_FORMATS}.")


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
    decimal, quotes, count = layout.decimal, layout.quotes, delimited.filled_lines(text)
    lines, sep = delimited.split_lines(text)
    sep = (
        layout.sep or sep or delimited.find_separator(lines[layout.skip :], decimal, quotes, is_txt)
    )
    is_list = is_txt and sep == delimited.WHOLE_LINES
    rows = delimited.rows(lines, sep, not is_list and quotes, reading)
    found = table_columns(rows, layout._replace(is_list=is_list), reading, count)
    columns = exports.as_given(found.columns)
    # Semicolons are the mark of a country that writes 1.234 for a thousand and more.
    has_commas = sep != "," and "," in text and re.search(r"\d,\d{3}", text)
    frame, mark = typed_frame(
        columns, decimal, None if sep == ";" or has_commas else ".", layout.gaps
    )
    style = Style(sep, mark, found.headers)
    return Source(frame, text_frame(columns), reading, is_text=True, style=style)


def _from_sheet(sheet: workbook.Sheet, layout: Layout, reading: Reading) -> Source:
    grid, used = sheet.values, sorted({column for row in sheet.values.values() for column in row})
    rows = (Row(n, [workbook.as_text(row.get(i, "")) for i in used]) for n, row in grid.items())
    texts, headers, lines, places = table_columns(rows, layout, reading)
    frame, cells, formats = typed_frame(texts, layout.decimal, ".", layout.gaps)[0], {}, {}
    for name, place in zip(texts, places, strict=True):
        cells[name] = pd.Series([grid[line].get(used[place]) for line in lines], dtype=object)
        if used[place] in sheet.formats:
            formats[name] = [*map(sheet.formats[used[place]].get, lines)]
        present = cells[name][frame[name].notna()]
        if len(present) and all(isinstance(value, datetime.date) for value in present):
            parsed = pd.to_datetime(frame[name], format="ISO8601", errors="coerce")
            frame[name] = parsed if parsed.count() == len(present) else frame[name]
    return Source(
        frame, pd.DataFrame(cells), reading, style=Style(headers=headers, formats=formats)
    )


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
