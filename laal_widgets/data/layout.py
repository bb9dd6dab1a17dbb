"""Find the table in a grid of cells: its titles, its header if it has one, its totals."""

import logging
import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, islice, pairwise
from statistics import median_low
from typing import NamedTuple

import pyarrow as pa

from laal_widgets.data import limits
from laal_widgets.data.cells import NUMBER_GAPS
from laal_widgets.data.names import distinct
from laal_widgets.data.numerals import Strings
from laal_widgets.progress import progress

SAMPLE_ROWS = 300
MOST_TITLE_ROWS = 50
CELLS_AT_A_TIME = 20_000

# A number or a date, however it is punctuated.
_FIGURE = re.compile(r"[-+−($€£]*[.,]?\d[\d.,:/'\s+-]*([eET][-+]?[\d:.+Z-]+)?[)%]?")
_COMMENT = re.compile(r"#\W|;;|% |//|```")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)

_log = logging.getLogger(__name__)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


def is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell.strip()) is not None


def table_columns(
    grid: Iterable[Row], header: bool | None, skip: int | None, whole_lines: bool = False
) -> dict[Hashable, Strings]:
    """The table's columns of text by name, or by position if it has no header."""
    rows: Iterator[Row] = (
        row
        for row in grid
        # In a table of one column, "" is how an empty value is told from a blank line.
        if row.line > (skip or 0)
        and (any(map(str.strip, row.cells)) or (whole_lines and row.cells == [""]))
    )
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise ValueError("The file is empty: it has no rows. Save or export it again.")
    if skip is None:
        titles = _count_titles(sample)
        for row in sample[:titles]:
            _log.info("Line %d (%s) was taken as a title.", row.line, _quoted(row.filled))
        sample = sample[titles:]
    if header is None:
        header = _is_header(sample[0], sample[1:])
    names = None
    if header:
        top, sample = _split_header(sample) if skip is None else (sample[0], sample[1:])
        names = _names(top, sample)
        # Files joined end to end repeat their header.
        rows = (row for row in chain(sample, rows) if len(names) == 1 or row.cells != top.cells)
    else:
        rows = chain(sample, rows)
    width = len(names) if names else max(len(row.cells) for row in sample)
    columns = _without_footer(_gather(rows, width))
    kept = [i for i in range(width) if (names and names[i]) or _has_values(columns[i])]
    if names is None:
        return {position: columns[i] for position, i in enumerate(kept)}
    labels = distinct(names[i] or f"Unnamed: {position}" for position, i in enumerate(kept))
    return {label: columns[i] for label, i in zip(labels, kept, strict=True)}


def _figure_columns(body: list[Row]) -> list[int]:
    """The columns that hold mostly numbers or dates."""
    body = body[-40:]
    found = []
    for column in range(max((len(row.cells) for row in body), default=0)):
        cells = [row.cell(column) for row in body if row.cell(column) not in NUMBER_GAPS]
        if cells and 2 * sum(map(is_figure, cells)) > len(cells):
            found.append(column)
    return found


def _words_over_figures(row: Row, body: list[Row]) -> list[bool]:
    """For each of the row's values that stands over numbers, whether it is a word."""
    cells = (row.cell(column) for column in _figure_columns(body))
    return [not is_figure(cell) for cell in cells if cell not in NUMBER_GAPS]


def _count_titles(sample: list[Row]) -> int:
    usual = median_low(len(row.filled) for row in sample[len(sample) // 2 :])
    width = median_low(len(row.cells) for row in sample[len(sample) // 2 :])
    if any(len(row.filled) > 1 for row in sample):
        usual = max(usual, 2)
    count = 0
    for i, (row, below) in enumerate(pairwise(sample[:MOST_TITLE_ROWS])):
        filled = row.filled
        is_comment = _COMMENT.match(row.cells[0]) and (
            len(row.cells) != width or len(filled) < usual
        )
        is_caption = (
            row.cell(0).endswith(":") and len(filled) <= 2 and not row.cell(1).endswith(":")
        )
        is_caption = is_caption and (
            usual > 2 or (usual == 2 and _is_header(below, sample[i + 2 :]))
        )
        is_lone = len(filled) == 1 < usual and not is_figure(filled[0]) and row.cell(0) != ""
        if is_comment or is_caption or (is_lone and len(row.cells) < width):
            count = i + 1
        elif len(filled) >= usual or (len(filled) > 2 and 2 * len(filled) > usual):
            break
        elif len(below.filled) >= usual and _is_header(below, sample[i + 2 :]):
            # A thin row is a title only if a header follows. Among words alone that is hard to
            # see, so the row must also be very thin or stand apart.
            is_apart = below.line > row.line + 1
            is_over_figures = any(_words_over_figures(below, sample[i + 2 :]))
            if is_lone or is_apart or (is_over_figures and not any(map(is_figure, below.filled))):
                count = i + 1
    return count


def _is_header(row: Row, body: list[Row]) -> bool:
    body = [other for other in body if other.cells != row.cells] or body
    if not body:
        return not any(map(is_figure, row.filled))
    if _is_one_short(row, body) and not any(map(is_figure, row.filled)):
        return True
    words = _words_over_figures(row, body)
    if words:
        return any(words) or _counts_up(row, body)
    return 2 * sum(_is_like_its_column(row, i, body) for i in range(len(row.cells))) < len(
        row.filled
    )


def _is_like_its_column(row: Row, column: int, body: list[Row]) -> bool:
    """A name doesn't turn up again among its column's values, and is seldom a sentence."""
    if len(row.cells) <= 2 and len(row.cell(column).split()) > 4:
        return True
    first, *rest = (re.sub(r"\d+", "0", other.cell(column)) for other in (row, *body))
    return first != "" and first in rest


def _counts_up(row: Row, body: list[Row]) -> bool:
    """Whether the row numbers its columns (0, 1, 2, … or years) as the rows below it don't."""
    columns = _figure_columns(body)

    def counts(row: Row) -> bool:
        cells = [row.cell(column) for column in columns if row.cell(column)]
        if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 6 for cell in cells):
            return False
        numbers = list(map(int, cells))
        if all(1900 <= a < b <= 2100 for a, b in pairwise(numbers)):
            return True
        has_fractions = any("." in other.cell(columns[-2]) for other in body)
        return numbers == list(range(len(numbers))) and (has_fractions or len(numbers) > 4)

    return counts(row) and not any(map(counts, body))


def _split_header(sample: list[Row]) -> tuple[Row, list[Row]]:
    """The row of names and the data, leaving out a row of units or of group names."""
    first, body = sample[0], sample[1:]
    if len(body) < 3 or not _is_subheading(body[0], body[1:]):
        return first, body
    names, extra = first, body[0]
    if len(set(extra.filled)) > len(set(names.filled)):
        names, extra = extra, names
    warnings.warn(
        f"Line {extra.line} ({_quoted(extra.filled)}) was left out as a second line of the header. "
        f"To keep it, use lw.read_table(path, skip={first.line - 1}).",
        stacklevel=2,
    )
    return names, body[1:]


def _is_subheading(row: Row, body: list[Row]) -> bool:
    words = _words_over_figures(row, body)
    if not words:
        return len(row.filled) > 1 and all(re.fullmatch(":?-+:?", cell) for cell in row.filled)
    # A word that recurs, or just one in a full row, is a slip in the first row of data.
    recurs = any(
        _is_like_its_column(row, i, body)
        for i in _figure_columns(body)
        if row.cell(i) not in NUMBER_GAPS
    )
    return all(words) and not recurs and (len(words) > 1 or len(row.filled) == 1)


def _is_one_short(top: Row, body: list[Row]) -> bool:
    width = len(top.cells) + 1
    if any(len(row.cells) != width for row in body) or not any(r.cell(width - 1) for r in body):
        return False
    # A space after just one of a row's commas shows that it belongs to a sentence.
    spaces = (sum(cell.startswith(" ") for cell in row.cells) for row in body)
    return not all(count == 1 for count in spaces)


def _names(top: Row, body: list[Row]) -> list[str]:
    names = [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in top.cells]
    # R and others write no name over the column of row names.
    return ["", *names] if _is_one_short(top, body) else names


def _gather(rows: Iterator[Row], width: int) -> list[Strings]:
    """The rows as columns, a block at a time, since Python's strings are ten times Arrow's size."""
    limits.require_table(0, width)
    blocks: list[list[Strings]] = [[] for _ in range(width)]
    count = 0
    rows = progress(rows, "Reading rows")
    while block := [
        row.cells if len(row.cells) == width else _fitted(row, width)
        for row in islice(rows, max(CELLS_AT_A_TIME // width, 200))
    ]:
        count += len(block)
        limits.require_table(count, width)
        for parts, cells in zip(blocks, zip(*block, strict=True), strict=True):
            parts.append(pa.array(cells, pa.large_string()))
    # One piece a column, since Arrow compiles a regular expression again for each piece.
    return [
        pa.chunked_array(blocks.pop(0), pa.large_string()).combine_chunks() for _ in range(width)
    ]


def _fitted(row: Row, width: int) -> list[str]:
    if any(map(str.strip, row.cells[width:])):
        raise ValueError(
            f"Line {row.line} has {len(row.cells)} values where the table has {width} columns: "
            f"{_quoted(row.cells)}. Put quotes round any value that holds the separator, or tell "
            "lw.read_table the separator (sep=) or the number of lines above the header (skip=)."
        )
    return row.cells[:width] + [""] * (width - len(row.cells))


def _has_values(column: Strings) -> bool:
    return any(cell.as_py().strip() for cell in column)


def _without_footer(columns: list[Strings]) -> list[Strings]:
    while len(columns) > 1 and len(columns[0]) > 2:
        last = Row(0, [column[-1].as_py() for column in columns])
        above = [column[:-1] for column in columns]
        if not (_is_total(last, above) or _is_footnote(last, above)):
            break
        warnings.warn(
            f"The last row ({_quoted(last.filled)}) was left out as a total or a note.",
            stacklevel=2,
        )
        columns = above
    return columns


def _is_total(row: Row, above: list[Strings]) -> bool:
    """A row that says "Total" is one if it holds nothing else but figures, and one adds up."""
    words = [cell for cell in row.filled if not is_figure(cell)]
    if len(words) != 1 or not _TOTAL.fullmatch(words[0]):
        return False
    return any(
        math.isclose(_rough(cell), sum(map(_rough, column.to_pylist())), rel_tol=1e-3)
        for cell, column in zip(row.cells, above, strict=True)
        if _rough(cell)
    )


def _rough(cell: str) -> float:
    """The number in a cell, taking a last mark as decimal unless three digits follow a comma."""
    cell = re.sub(r"[\s']|[.,](?=.*[.,])|,(?=\d{3}$)", "", cell).replace(",", ".")
    return float(cell) if re.fullmatch(r"-?\d+\.?\d*", cell) else 0.0


def _is_footnote(row: Row, above: list[Strings]) -> bool:
    """A lone remark under a first column of figures."""
    if row.filled != [row.cell(0)] or not re.search(r"[^\W\d]\S*\s+\S", row.cell(0)):
        return False
    kinds = Counter(map(is_figure, above[0][-40:].to_pylist()))
    return kinds[True] > 2 * kinds[False]


def _quoted(cells: list[str]) -> str:
    text = ", ".join(cells)
    return repr(text if len(text) <= 80 else text[:79] + "…")
