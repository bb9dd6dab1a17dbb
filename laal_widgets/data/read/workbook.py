"""Read the cells of an xlsx workbook, each with its own value and type."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from typing import Any, NamedTuple

from laal_widgets.data import limits
from laal_widgets.data.names import listed, resolve
from laal_widgets.data.read.exports import REPORT_TITLE
from laal_widgets.data.read.source import Reading
from laal_widgets.data.values import Padded


class Sheet(NamedTuple):
    values: dict[int, dict[int, Any]]
    """Of the cells that aren't empty, by line and then by column."""
    formats: dict[int, dict[int, str]]
    """Of the numbers and dates that have one, by column and then by line."""


# pandas writes the text =1+1 as a formula that nothing has worked out yet.
_NO_SAVED_VALUE = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")


def read_sheet(raw: bytes, sheet: str | int | None, reading: Reading) -> Sheet:
    """`sheet`, or the visible sheet with most in it. Formulas give their values."""
    try:
        with warnings.catch_warnings():
            # openpyxl remarks on styles and extensions, none of which bears on the values.
            warnings.filterwarnings("ignore", module="openpyxl")
            sheets = _sheets(raw, sheet)
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError):
        raise ValueError(
            "The file is a damaged workbook, or a zip archive of something else. Unpack it, or "
            "save it again as .xlsx or CSV."
        ) from None
    if not sheets:
        raise ValueError(
            "The workbook has no sheet that can be read: it may be Strict Open XML. Save it as an "
            "ordinary Excel Workbook (.xlsx) or as CSV."
        )
    tables = {name: one for name, one in sheets.items() if one.values.get(1) != {0: REPORT_TITLE}}
    sheets = tables or sheets
    reading.sheet = max(sheets, key=lambda name: sum(map(len, sheets[name].values.values())))
    if others := [
        name for name in sheets if name != reading.sheet and len(sheets[name].values) > 1
    ]:
        reading.leave_out(f"the smaller sheet {listed(others)}", "sheet=...")
    return sheets[reading.sheet]


def _sheets(raw: bytes, sheet: str | int | None) -> dict[str, Sheet]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.require_bytes(sum(member.file_size for member in archive.infolist()))
        pages = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        has_unsaved = any(_NO_SAVED_VALUE.search(archive.read(name)) for name in pages)
    book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
    names = [page.title for page in book.worksheets]
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        names = [names[sheet]]
    elif sheet is not None and names:
        names = [str(resolve(sheet, names, "sheet"))]
    else:
        names = [name for name in names if book[name].sheet_state == "visible"] or names
    typed = openpyxl.load_workbook(io.BytesIO(raw), read_only=True) if has_unsaved else None
    return {name: _sheet(book[name], typed and typed[name]) for name in names}


def _sheet(page: Any, formulas: Any) -> Sheet:
    """`formulas` is the same sheet as it was typed, if some formulas have no saved value."""
    for sheet in filter(None, (page, formulas)):
        sheet.reset_dimensions()  # some programs record the wrong size
    found, typed_rows = Sheet({}, {}), formulas and formulas.iter_rows()
    for line, cells in enumerate(page.iter_rows(), start=1):
        if typed_rows:
            pairs = zip(cells, next(typed_rows), strict=True)
            cells = [t if c.value is None and c.data_type == "n" else c for c, t in pairs]
        for i, cell in enumerate(cells):
            if cell.value not in (None, ""):
                found.values.setdefault(line, {})[i] = _value(cell)
                if cell.data_type in "nd" and cell.number_format != "General":
                    found.formats.setdefault(i, {})[line] = cell.number_format
    return found


def _value(cell: Any) -> Any:
    is_object = cell.data_type == "f" and not isinstance(cell.value, str)  # an array formula
    value = getattr(cell.value, "text", "=") if is_object else cell.value
    if isinstance(value, str):
        # xlsx spells control characters as _x000D_, and a literal underscore as _x005F_.
        return re.sub("_x(00[01][0-9A-F]|005F|FFF[EF])_", lambda m: chr(int(m[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return Padded(value, len(cell.number_format))
    return value


def as_text(value: Any) -> str:
    return value.isoformat() if isinstance(value, datetime.date) else str(value)
