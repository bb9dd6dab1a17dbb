"""Read the cells of an xlsx workbook."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from laal_widgets.data import limits
from laal_widgets.data.layout import Row
from laal_widgets.data.names import listed, resolve

# pandas writes the text =1+1 as a formula that nothing has worked out yet.
_NO_SAVED_VALUE = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")


class DateCell(str):
    """A date in ISO form that the workbook held as a date, not as text."""

    __slots__ = ()


def sheet_rows(raw: bytes, sheet: str | int | None) -> list[Row]:
    """The rows of `sheet`, or of the visible sheet with most in it. Formulas give their values."""
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.require_bytes(sum(member.file_size for member in archive.infolist()))
        pages = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        has_unsaved = any(_NO_SAVED_VALUE.search(archive.read(name)) for name in pages)
    with warnings.catch_warnings():
        # openpyxl remarks on styles and extensions, none of which bears on the values.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
        names = [page.title for page in book.worksheets]
        if isinstance(sheet, int) and 0 <= sheet < len(names):
            names = [names[sheet]]
        elif sheet is not None:
            names = [str(resolve(sheet, names, "sheet"))]
        else:
            names = [name for name in names if book[name].sheet_state == "visible"] or names
        typed = openpyxl.load_workbook(io.BytesIO(raw), read_only=True) if has_unsaved else None
        sheets = {name: list(_rows(book[name], typed and typed[name])) for name in names}
        book.close()
    chosen = max(names, key=lambda name: sum(len(row.filled) for row in sheets[name]))
    if others := [name for name in names if name != chosen and len(sheets[name]) > 1]:
        warnings.warn(
            f"The workbook's largest sheet, {chosen!r}, was read. For another ({listed(others)}), "
            "use lw.read_table(path, sheet=...).",
            stacklevel=2,
        )
    width = max((len(row.cells) for row in sheets[chosen]), default=0)
    return [Row(line, cells + [""] * (width - len(cells))) for line, cells in sheets[chosen]]


def _rows(page: Any, formulas: Any) -> Iterator[Row]:
    """`formulas` is the same sheet as it was typed, if some formulas have no saved value."""
    for sheet in filter(None, (page, formulas)):
        sheet.reset_dimensions()  # some programs record the wrong size
    typed_rows = formulas and formulas.iter_rows()
    for line, cells in enumerate(page.iter_rows(), start=1):
        if typed_rows:
            pairs = zip(cells, next(typed_rows), strict=True)
            cells = [t if c.value is None and c.data_type == "n" else c for c, t in pairs]
        texts = [_text(cell) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            yield Row(line, texts)


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        # xlsx spells control characters as _x000D_, and a literal underscore as _x005F_.
        return re.sub("_x(00[01][0-9A-F]|005F|FFF[EF])_", lambda m: chr(int(m[1], 16)), value)
    if isinstance(value, datetime.date):
        return DateCell(value.isoformat())
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # a postcode, shown with its zeros
    return str(value)
