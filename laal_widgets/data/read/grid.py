"""Find the table in a grid of cells: its titles, its header if it has one, its totals."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import chain, islice, pairwise
from statistics import median_low
from typing import NamedTuple

import pyarrow as pa

from laal_widgets.data import limits
from laal_widgets.data.names import distinct, loose
from laal_widgets.data.read.cells import NUMBER_GAPS
from laal_widgets.data.read.numerals import Strings
from laal_widgets.data.read.source import Layout, Reading, quoted
from laal_widgets.progress import progress

SAMPLE_ROWS = 500
CELLS_AT_A_TIME = 20_000

_SURE_NAME = re.compile(r"(?i)(text|body|message|comment|review|sentence|label|category|name|id)s?")
# These could be values too, so they count as names only at the top of a table.
_USUAL_NAME = re.compile(
    rf"{_SURE_NAME.pattern}|(feedback|tweet|abstract|description|content|title|subject|summary|note"
    r"|question|response|utterance|query|document|headline|status)s?"
)
# A number or a date, however it is punctuated.
_FIGURE = re.compile(r"[-+−($€£]*[.,]?\d[\d.,:/'\s+-]*([eET][-+]?[\d:.+Z-]+)?[)%]?|-?[Ii]nf")
_WORDS = re.compile(r"[^\W\d]+( [^\W\d]+)?")
_COMMENT = re.compile(r"#\W|;;|% |//|[\w ]+:[,;|\t]")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|totale|totaal):?")
_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£]|°.?|\w+/\w+|[kcmµM]?([gmslLVWJN]|Hz|Pa|Wh)[²³]?|h|min")
_MORE_UNITS = ("eur", "usd", "gbp", "chf", "lb", "lbs", "pcs", "days", "years", "hours", "units")
# What SurveyMonkey, Qualtrics and Markdown put under a header.
_FILLER = re.compile(r'(Open-Ended )?Response|\{"ImportId":.*|:?---+:?')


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


class Found(NamedTuple):
    columns: dict[Hashable, Strings]
    """By name, or else by position."""
    headers: dict[Hashable, str]
    """As they were written, where that was empty or repeated."""
    lines: list[int]
    places: list[int]
    """Where in the grid each row and each column was."""


def are_names(cells: list[str], named: Collection[Hashable]) -> bool:
    """Whether all are common names for a column, or one is a column that the user `named`."""
    words = [loose(cell) for cell in cells if not is_figure(cell)]
    is_usual = len(words) == len(cells) and all(map(_USUAL_NAME.fullmatch, words))
    return is_usual or any(loose(name) in words for name in named)


def table_columns(
    grid: Iterable[Row], layout: Layout, reading: Reading, filled_lines: int = 0
) -> Found:
    """Given the number of `filled_lines`, a table that is too long is refused before it is read."""
    header, skip = layout.header, layout.skip
    # In a table of one column, "" is how an empty value is told from a blank line.
    kept = (row for row in grid if any(map(str.strip, row.cells)) or row.cells == [""])
    rows: Iterator[Row] = (row for row in kept if row.line > (skip or 0))
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise ValueError("The file is empty: it has no rows. Save or export it again.")
    if count := 0 if skip is not None or layout.is_list else _count_titles(sample):
        (title, *more), sample = sample[:count], sample[count:]
        place = f"lines {title.line} to {more[-1].line}" if more else f"line {title.line}"
        is_sure = any(row.cells[1:] for row in sample)
        reading.leave_out(f"{place} ({quoted(title.filled)}), a title", "skip=0", is_sure)
    top, names, rows, reading.header = [], [], chain(sample, rows), []
    if header or (header is None and _has_header(sample[0], sample[1:], layout, reading)):
        top = [next(rows)]
        most = 3 if skip is None and not layout.is_list else 1
        while len(top) < most and _continues_header(top[0], sample[len(top) :]):
            top.append(next(rows))
        names = _names(top, sample[len(top) :], reading)
        # Files joined end to end repeat their header.
        repeats = [row.cells for row in top if len(row.cells) > 1]
        rows = (row for row in rows if row.cells not in repeats)
    limits.require_rows(filled_lines - (skip or count) - len(top))
    for first in sample[len(top) :][:1]:
        if (
            header is None
            and skip is None
            and _is_like_names(first, sample[len(top) + 1 :], 0 if top else 1)
        ):
            remedy = f"skip={first.line - 1}" * bool(top) or "header=True"
            reading.doubt(f"{quoted(first.filled)} was taken as a row", remedy)
    columns, lines = _gather(rows, len(names) or max(len(row.cells) for row in sample))
    while len(columns) > 1 and len(lines) > 2 and (footer := _footer(columns)):
        reading.leave_out(f"the last row ({quoted(footer)}), a total or a note")
        columns, lines = [column[:-1] for column in columns], lines[:-1]
    has_values = (any(cell.as_py().strip() for cell in column) for column in columns)
    places = [i for i, is_used in enumerate(has_values) if is_used or (names and names[i])]
    labels = distinct(names[i] or f"Unnamed: {n}" if names else n for n, i in enumerate(places))
    named = dict(zip(labels, places, strict=True))
    headers = {label: names[i] for label, i in named.items() if names and label != names[i]}
    return Found({label: columns[i] for label, i in named.items()}, headers, lines, places)


def _count_titles(sample: list[Row]) -> int:
    """Titles are the comments and the thin rows at the top, if a header or a blank line follows."""
    width = median_low(len(row.cells) for row in sample[len(sample) // 2 :])
    usual = max(min(2, width), median_low(len(row.filled) for row in sample[len(sample) // 2 :]))
    if width == 1:  # every row is thin, so the table starts at a well-known name, or a first value
        top = list(enumerate(sample[:5]))
        named = (i for i, row in top if _SURE_NAME.fullmatch(row.cell(0)))
        plain = next((i for i, row in top if not _COMMENT.match(row.cell(0))), 0)
        return next((i for i in named if not _recurs(sample[i], 0, sample[i + 1 :])), plain)
    count = 0
    for i, (row, below) in enumerate(pairwise(sample[:50])):
        is_apart, is_comment = below.line > row.line + 1, _COMMENT.match(row.cells[0])
        is_phrase = all(cell[:1] == " " for cell in row.cells[1:])
        size = 1 if is_phrase and is_comment else len(row.filled)
        is_caption = size <= 2 and row.cell(0).endswith(":") and not row.cell(1).endswith(":")
        is_full = len(below.filled) + bool(row.cell(0)) - bool(below.cell(0)) >= usual
        if is_caption or len(row.cells) == 1 or (is_comment and not usual <= size <= width):
            count = i + 1
        elif size > max(2, usual / 2) or (size >= usual and not (is_phrase and is_apart)):
            break
        elif is_full and (size == 1 or is_apart) and not _is_data(row, sample[i + 1 :]):
            is_title = (size == 1 and is_apart) or not _is_data(below, sample[i + 2 :])
            count = i + 1 if is_title else count
    return count


def _has_header(first: Row, body: list[Row], layout: Layout, reading: Reading) -> bool:
    """Unless the first row is clearly data. Sentences, fractions and blank lines leave a doubt."""
    is_list = layout.is_list and not (body and all(is_figure(row.cell(0)) for row in body))
    if is_list or _is_data(first, body):
        return are_names(first.filled, layout.named)
    figures, is_named = _over_figures(first, body), any(map(_SURE_NAME.fullmatch, first.cells))
    is_sentence = len(first.cells) <= 2 and any(len(cell.split()) > 4 for cell in first.cells)
    is_header = len(first.cells) > 1 or not is_sentence or first.cell(0).endswith(("?", ":"))
    is_doubtful = any(is_figure(cell) and not cell.isdecimal() for cell in figures.values())
    if is_doubtful or (is_sentence and not figures and not is_named):
        role = "the header" if is_header else "a row"
        reading.doubt(f"{quoted(first.filled)} was taken as {role}", f"header={not is_header}")
    elif len(first.cells) == 1 and body[1:] and not is_named and body[0].line > first.line + 1:
        reading.doubt(f"{quoted(first.filled)} was taken as the header", f"skip={first.line}")
    return is_header


def _is_like_names(row: Row, body: list[Row], repeats: int) -> bool:
    """Whether a row of words, with at most these `repeats` below, has one unlike its column."""
    is_odd = are_names(row.filled, ())
    for i, cell in enumerate(map(str.strip, row.cells)):
        below = Counter(other.cell(i) for other in body if other.cell(i) not in NUMBER_GAPS)
        if not _WORDS.fullmatch(cell) or cell in NUMBER_GAPS or below.pop(cell, 0) > repeats:
            return False
        is_odd |= below.total() > 2 and (
            all(map(is_figure, below))
            or (" " not in cell and all(value.count(" ") > 1 for value in below))
            or (min(below.values()) > 3 and len(row.cells) > 1)
        )
    return is_odd


def _over_figures(row: Row, body: list[Row]) -> dict[int, str]:
    """The row's values in the columns that hold mostly numbers or dates."""
    found = {}
    for i in range(len(row.cells)):
        cells = [other.cell(i) for other in body[-40:] if other.cell(i) not in NUMBER_GAPS]
        if row.cell(i) not in NUMBER_GAPS and 2 * sum(map(is_figure, cells)) > len(cells):
            found[i] = row.cell(i)
    return found


def _recurs(row: Row, column: int, body: list[Row]) -> bool:
    """Whether a value turns up again in its column, perhaps with other digits. A name doesn't."""
    shapes = (re.sub(r"\d+", "0", other.cell(column)) for other in chain([row], body))
    first = next(shapes)
    return first != "" and first in shapes


def _is_data(row: Row, body: list[Row]) -> bool:
    body = [other for other in body if other.cells != row.cells] or body
    if not body or _is_one_short(row, body):
        return any(map(is_figure, row.filled))
    if not (cells := _over_figures(row, body)):
        return 2 * sum(_recurs(row, i, body) for i in range(len(row.cells))) >= len(row.filled)

    def counts_up(row: Row) -> bool:  # years can be names, and so can 0, 1, 2, …
        numbers = [int(row.cell(i)) if row.cell(i).isdecimal() else -1 for i in cells]
        is_long = len(numbers) > 4 or any("." in body[0].cell(i) for i in cells)
        are_years = all(1900 <= a < b <= 2100 for a, b in pairwise(numbers))
        return len(numbers) > 1 and (are_years or (is_long and numbers == [*range(len(numbers))]))

    are_names = counts_up(row) and not any(map(counts_up, body))
    return all(map(is_figure, cells.values())) and not are_names


def _is_one_short(top: Row, body: list[Row]) -> bool:
    """R and others write no name over the column of row names."""
    if any(len(row.cells) != len(top.cells) + 1 for row in body):
        return False
    # A space after just one of a row's commas shows that it belongs to a sentence.
    is_prose = all(sum(cell.startswith(" ") for cell in row.cells) == 1 for row in body)
    return any(row.cells[-1].strip() for row in body) and not is_prose


def _continues_header(top: Row, rest: list[Row]) -> bool:
    """Whether the first of `rest` holds units, a survey's sub-questions, or the names proper."""
    if len(rest) < 2 or _is_one_short(top, rest):
        return False
    row, *body = rest
    figures, columns = _over_figures(row, body), range(len(row.cells))
    fillers = [i for i in columns if _FILLER.fullmatch(row.cell(i)) and not _recurs(row, i, body)]
    is_dashes = len(row.cells) > 1 and {*row.filled} <= {*"-–—"}
    if fillers or is_dashes or body[0].cell(0).startswith('{"ImportId"'):
        return True
    if len(body) < 2 or any(is_figure(c) or _recurs(row, i, body) for i, c in figures.items()):
        return False
    unnamed = [i for i in columns[1:] if row.cell(i) and not top.cell(i)]
    if unnamed and (figures or not row.cell(0) or not any(_recurs(row, i, body) for i in columns)):
        return len(unnamed) > 1 or bool(figures) or not row.cell(0)
    # One word among numbers, in a full row, is a slip in the data unless it is a unit.
    is_unit = any(_UNIT.fullmatch(cell) or cell.lower() in _MORE_UNITS for cell in figures.values())
    return is_unit or len(figures) > 1 or len(figures) == len(row.filled) == 1


def _names(top: list[Row], body: list[Row], reading: Reading) -> list[str]:
    width = max(len(row.cells) for row in top)
    lines = [[" ".join(row.cell(i).split()) for i in range(width)] for row in top]
    names, below = lines[0], lines[-1] if len(top) < 3 else lines[1]
    is_survey = any(_FILLER.fullmatch(cell) and cell[0] not in ":-" for cell in lines[-1])
    reading.header = [row.line for row in top]
    if len(top) > 1 and (is_survey or ("" in names[1:] and "" in below and below[0] == "")):
        question = ""
        for i, (name, part) in enumerate(zip(names, below, strict=True)):
            question = name or question
            is_part = not name or names[i + 1 : i + 2] == [""] or re.match(r"Q\d", name)
            if part and is_part and not _FILLER.fullmatch(part):
                names[i] = f"{question}: {part}" if question else part
    elif len(top) > 1:
        kept = int(len(set(top[1].filled)) > len(set(top[0].filled)))
        names, extra, reading.header = lines[kept], top[1 - kept], [top[kept].line]
        what = f"line {extra.line} ({quoted(extra.filled)}), a second line of the header"
        reading.leave_out(what, f"skip={top[0].line - 1}")
    names = [unicodedata.normalize("NFC", name) for name in names]
    return ["", *names] if _is_one_short(top[0], body) else names


def _gather(rows: Iterator[Row], width: int) -> tuple[list[Strings], list[int]]:
    """The rows as columns, a block at a time, since Python's strings are ten times Arrow's size."""
    limits.require_table(0, width)
    blocks: list[list[Strings]] = [[] for _ in range(width)]
    lines: list[int] = []
    rows = progress((row for row in rows if width == 1 or row.cells != [""]), "Reading rows")
    while block := list(islice(rows, max(CELLS_AT_A_TIME // width, 200))):
        lines += [row.line for row in block]
        limits.require_table(len(lines), width)
        fitted = (row.cells if len(row.cells) == width else _fitted(row, width) for row in block)
        for parts, cells in zip(blocks, zip(*fitted, strict=True), strict=True):
            parts.append(pa.array(cells, pa.large_string()))
    # One piece a column, since Arrow compiles a regular expression again for each piece.
    pieces = (pa.chunked_array(blocks.pop(0), pa.large_string()) for _ in range(width))
    return [column.combine_chunks() for column in pieces], lines


def _fitted(row: Row, width: int) -> list[str]:
    if any(map(str.strip, row.cells[width:])):
        raise ValueError(
            f"Line {row.line} has {len(row.cells)} values where the table has {width} columns: "
            f"{quoted(row.cells)}. Put quotes round any value that holds the separator, or tell "
            "lw.read_table the separator (sep=) or the number of lines above the header (skip=)."
        )
    return row.cells[:width] + [""] * (width - len(row.cells))


def _footer(columns: list[Strings]) -> list[str]:
    """The last row, if it is a lone remark under figures, or says "Total" and adds up."""
    last = Row(0, [column[-1].as_py() for column in columns])
    words = [cell for cell in last.filled if not is_figure(cell)]
    if last.filled == words == [last.cell(0)] and " " in words[0]:
        above = columns[0][-41:-1].to_pylist()
        return words if 3 * sum(map(is_figure, above)) > 2 * len(above) else []
    if len(words) != 1 or not _TOTAL.fullmatch(words[0]):
        return []
    sums = (sum(map(_rough, column[:-1].to_pylist())) for column in columns)
    pairs = zip(map(_rough, last.cells), sums, strict=True)
    return last.filled if any(a and math.isclose(a, b, rel_tol=1e-3) for a, b in pairs) else []


def _rough(cell: str) -> float:
    """The number in a cell, taking a last mark as decimal unless three digits follow a comma."""
    cell = re.sub(r"[\s']|[.,](?=.*[.,])|,(?=\d{3}$)", "", cell).replace(",", ".")
    return float(cell) if re.fullmatch(r"-?\d+\.?\d*", cell) else 0.0
