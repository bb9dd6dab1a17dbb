"""Split a CSV file, or one like it, into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from statistics import mean

from laal_widgets.data import limits
from laal_widgets.data.read.grid import SAMPLE_ROWS, Row, is_figure
from laal_widgets.data.read.source import Reading

# On a tie the earlier wins: commas are the likeliest to be part of a value.
SEPARATORS = ("\t", ";", "|", ",")
WHOLE_LINES = "\n"

_SEP_LINE = re.compile(r'(?i)"?sep=(.)"?\s*')
_DECIMAL = re.compile(r"-?\d+(,\d+)?").fullmatch
_FENCE = re.compile(r"```\w*\s*")


def filled_lines(text: str) -> int:
    """The lines that hold anything, if they may be too many. Counting is quicker than splitting."""
    if text.count("\n") < limits.MOST_ROWS:
        return 0
    count = re.subn(r"[^\s,;|].*", "", re.sub(r'"[^"]*"', "x", text))[1]
    limits.require_rows(count - SAMPLE_ROWS)
    return count


def split_lines(text: str) -> tuple[list[str], str | None]:
    """The lines, with any code fence blanked, and the separator that Excel's sep= line names."""
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="").readlines() or [""]
    declared = _SEP_LINE.fullmatch(lines[0])
    if _FENCE.fullmatch(lines[0]):
        lines = ["\n" if _FENCE.fullmatch(line) else line for line in lines]
    return (["\n", *lines[1:]], declared[1]) if declared else (lines, None)


def rows(lines: list[str], sep: str, quotes: bool | str, reading: Reading) -> Iterator[Row]:
    """With `quotes=True`, a quotation mark that doesn't enclose a value is text."""
    mark = '"' if quotes is True else quotes or None
    width, count = _usual_width(sample := _sample(lines, sep, mark))
    is_quoted = any(cell[:1] == "'" for cells in sample for cell in cells)
    if quotes is True and is_quoted and _usual_width(_sample(lines, sep, "'"))[1] > count:
        raise ValueError("""Values are quoted with ' here. Use lw.read_table(path, quotes="'").""")
    bare = _sample(lines, sep, None)
    needs_quotes = _usual_width(bare)[1] * len(sample) < count * len(bare)
    at, spaced = 0, sep == " " or _is_spaced(lines, sep)
    while at < len(lines):
        start, rest = at, map(lines.__getitem__, range(at, len(lines)))
        try:
            for cells, end in _split(rest, sep, mark, spaced, strict=True):
                span = lines[at : start + end] if start + end > at + 1 and quotes is True else []
                if span and width > 1 and all(line.count(sep) == width - 1 for line in span):
                    if sep == "\t":
                        reading.doubt("Quotes across rows were read as text", "quotes='\"'")
                        raise csv.Error
                    if not needs_quotes and not any('""' in line for line in span):
                        reading.doubt("Quotes join lines that look like rows", "quotes=False")
                yield Row(at + 1, cells)
                at = start + end
        except csv.Error:
            cells = lines[at].rstrip("\r\n").split(sep)
            is_text = sep == "\t" or (len(cells) == width and lines[at].count('"') % 2 == 0)
            if quotes is not True or not is_text:
                raise ValueError(
                    f"A quotation mark that opens a value on line {at + 1} doesn't close it. Mend "
                    "it or, if such marks are just text, use lw.read_table(path, quotes=False)."
                ) from None
            at += 1
            yield Row(at, cells)


def _split(
    lines: Iterator[str], sep: str, mark: str | None, spaced: bool, strict: bool
) -> Iterator[tuple[list[str], int]]:
    """Each row, and the number of lines read so far."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    reader = csv.reader(
        map(str.strip, lines) if sep == " " else lines,
        delimiter="\uffff" if sep == WHOLE_LINES else sep,  # a character that no text may hold
        quotechar=mark,
        quoting=csv.QUOTE_MINIMAL if mark else csv.QUOTE_NONE,
        skipinitialspace=spaced,
        strict=strict,
    )
    return ((cells, reader.line_num) for cells in reader)


def _sample(lines: list[str], sep: str, mark: str | None) -> list[list[str]]:
    split = _split(islice(lines, 10 * SAMPLE_ROWS), sep, mark, spaced=True, strict=False)
    return list(islice((cells for cells, _ in split if any(map(str.strip, cells))), SAMPLE_ROWS))


def _usual_width(sample: list[list[str]]) -> tuple[int, int]:
    """The commonest number of values in a row that is split at all, and how many have it."""
    widths = Counter(len(cells) for cells in sample if len(cells) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _is_spaced(lines: list[str], sep: str) -> bool:
    """Whether a space follows `sep` all through most lines: as in prose, or in 1, "a"."""
    split = [line for line in lines[:SAMPLE_ROWS] if sep in line]
    return 2 * sum(line.count(sep) == line.count(f"{sep} ") for line in split) > len(split)


def find_separator(lines: list[str], decimal: str | None, quotes: bool | str, is_txt: bool) -> str:
    """The separator that splits most rows into the same number of values."""
    marks = ('"', "'", None) if quotes is True else (quotes or None,)
    scores = {(sep, m): _evenness(lines, sep, m, is_txt) for m in marks for sep in SEPARATORS}
    best, mark = max(scores, key=scores.__getitem__)
    if not scores[best, mark]:
        spaced = _sample(lines, " ", '"')
        cells = [cell for row in spaced[1:] for cell in row]
        is_even = _usual_width(spaced)[1] == len(spaced)
        return " " if is_even and 2 * sum(map(is_figure, cells)) > len(cells) else WHOLE_LINES
    name, *body = _sample(lines, best, mark)
    if best == "," and len(name) == 1 and all(_DECIMAL(",".join(cells)) for cells in body):
        if decimal is None:
            raise ValueError(
                "The header has one name, but the rows have commas: they could be separators or "
                'decimal marks. Use lw.read_table(path, decimal=",") or sep=",".'
            )
        return WHOLE_LINES if decimal == "," else best
    return best


def _evenness(lines: list[str], sep: str, mark: str | None, is_txt: bool) -> float:
    """The share of rows with the usual number of values, or 0 if `sep` isn't separating any."""
    width, count = _usual_width(sample := _sample(lines, sep, mark))
    if not count:
        return 0.0
    start = next(i for i, cells in enumerate(sample) if len(cells) == width)
    words = [[len(cell.split()) for cell in cells] for cells in sample]
    is_prose = sep != "\t" and mean(n > 1 for row in words[start:] for n in row) > 0.5
    is_spaced = sep != "\t" and _is_spaced(lines, sep)
    is_one_name = words[0] == [1] or (len(words[0]) == 1 and max(words[start]) > 2)
    if is_spaced and (is_one_name or (is_txt and is_prose)):
        return 0.0  # mere punctuation
    # A line of short names vouches for its separator, though the rows under it may end early.
    has_names = len(words[0]) > 1 and max(words[0]) <= 2 and not any(map(is_figure, sample[0]))
    needed = max((0.9 if is_prose or is_txt else 0.6) * (len(sample) - start), min(2, len(sample)))
    is_even = start <= max(10, count) and count >= needed
    return count / len(sample) if is_even or (has_names and not is_spaced) else 0.0
