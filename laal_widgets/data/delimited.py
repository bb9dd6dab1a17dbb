"""Split a CSV file, or one like it, into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from laal_widgets.data import limits
from laal_widgets.data.grid import SAMPLE_ROWS, Row, is_figure
from laal_widgets.data.source import Reading

# On a tie the earlier wins: commas are the likeliest to be part of a value.
SEPARATORS = ("\t", ";", "|", ",")
WHOLE_LINES = "\n"

_SEP_LINE = re.compile(r'(?i)"?sep=(.)"?\s*')
_FENCE = re.compile(r"```\w*\s*")


def split_lines(text: str) -> tuple[list[str], str | None]:
    """The lines, with any code fence blanked, and the separator that Excel's sep= line names."""
    if text.count("\n") > limits.MOST_ROWS:  # refuse now, not after minutes of splitting
        unquoted = re.sub(r'"[^"]*"', "", text)
        limits.require_rows(unquoted.count("\n") - unquoted.count("\n\n") - SAMPLE_ROWS)
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="").readlines() or [""]
    declared = _SEP_LINE.fullmatch(lines[0])
    if _FENCE.fullmatch(lines[0]):
        lines = ["\n" if _FENCE.fullmatch(line) else line for line in lines]
    return (["\n", *lines[1:]], declared[1]) if declared else (lines, None)


def rows(lines: list[str], sep: str, quotes: bool | str, reading: Reading) -> Iterator[Row]:
    """With `quotes=True`, a quotation mark that doesn't enclose a value is text."""
    mark = '"' if quotes is True else quotes or None
    sample = _sample(lines, sep, mark)
    width, count = _usual_width(sample)
    if quotes is True and len({len(cells) for cells in sample}) > 1:
        single = _sample(lines, sep, "'")
        if _usual_width(single)[1] > count and any(c[:1] == "'" for row in sample for c in row):
            raise ValueError(
                "This file's values are quoted with ', not \". "
                'Use lw.read_table(path, quotes="\'").'
            )
    # ", " as the separator leaves a space before each opening quote.
    tails = [cells[1:] for cells in _sample(lines[:20], sep, mark, False) if len(cells) > 1]
    spaced = sep == " " or any(all(cell[:1] == " " for cell in tail) for tail in tails[:3])
    at = 0
    while at < len(lines):
        start, rest = at, map(lines.__getitem__, range(at, len(lines)))
        try:
            for cells, end in _split(rest, sep, mark, spaced, strict=True):
                span = lines[at : start + end] if start + end > at + 1 and quotes is True else []
                if span and width > 1 and all(line.count(sep) == width - 1 for line in span):
                    if sep == "\t":
                        reading.doubt(
                            "Quotation marks across rows were read as text", "quotes='\"'"
                        )
                        raise csv.Error
                    if count == len(sample) > 1 and not any('""' in line for line in span):
                        reading.doubt(
                            "Quotation marks join lines that look like rows", "quotes=False"
                        )
                yield Row(at + 1, cells)
                at = start + end
        except csv.Error:
            cells = lines[at].rstrip("\r\n").split(sep)
            is_text = sep == "\t" or (len(cells) == width and lines[at].count('"') % 2 == 0)
            if quotes is not True or not is_text:
                raise ValueError(
                    f"A quotation mark that opens a value on line {at + 1} doesn't close it. Mend "
                    "that line or, if this file's quotation marks are just text, use "
                    "lw.read_table(path, quotes=False)."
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


def _sample(lines: list[str], sep: str, mark: str | None, spaced: bool = True) -> list[list[str]]:
    split = _split(islice(lines, 10 * SAMPLE_ROWS), sep, mark, spaced, strict=False)
    return list(islice((cells for cells, _ in split if any(map(str.strip, cells))), SAMPLE_ROWS))


def _usual_width(sample: list[list[str]]) -> tuple[int, int]:
    """The commonest number of values in a row that is split at all, and how many have it."""
    widths = Counter(len(cells) for cells in sample if len(cells) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def find_separator(lines: list[str], decimal: str | None, quotes: bool | str, is_txt: bool) -> str:
    """The separator that splits most rows into the same number of values."""
    marks = ('"', "'", None) if quotes is True else (quotes or None,)
    scores = {(s, m): _evenness(_sample(lines, s, m), s, is_txt) for m in marks for s in SEPARATORS}
    best, mark = max(scores, key=scores.__getitem__)
    if not scores[best, mark]:
        spaced = _sample(lines, " ", '"')
        cells = [cell for row in spaced[1:] for cell in row]
        is_even = _usual_width(spaced)[1] == len(spaced)
        return " " if is_even and 2 * sum(map(is_figure, cells)) > len(cells) else WHOLE_LINES
    name, *body = _sample(lines, best, mark, spaced=False)
    if len(name) == 1 and all(cell[:1] == " " for cells in body for cell in cells[1:]):
        is_title = any(len(cells) > 1 and max(map(_words, cells)) <= 2 for cells in body[:3])
        return best if is_title and _words(name[0]) > 1 else WHOLE_LINES
    is_number = re.compile(r"-?\d+(,\d+)?").fullmatch
    if best == "," and len(name) == 1 and all(is_number(",".join(cells)) for cells in body):
        if decimal is None:
            raise ValueError(
                "The header has one name, but the rows have commas: they could be separators or "
                'decimal marks. Use lw.read_table(path, decimal=",") or sep=",".'
            )
        return WHOLE_LINES if decimal == "," else best
    return best


def _evenness(sample: list[list[str]], sep: str, is_txt: bool) -> float:
    """The share of rows with the usual number of values, or 0 if `sep` isn't separating any."""
    width, count = _usual_width(sample)
    if not count:
        return 0.0
    start = next(i for i, cells in enumerate(sample) if len(cells) == width)
    # The commas of prose come and go, and have words around them.
    pieces = [cell for cells in sample[start:] for cell in cells]
    is_prose = sep != "\t" and 2 * sum(_words(cell) > 1 for cell in pieces) > len(pieces)
    has_names = len(sample[0]) > 1 and max(map(_words, sample[0])) <= 2
    needed = (0.9 if is_prose or is_txt else 0.6) * (len(sample) - start)
    is_even = start <= max(10, count) and count >= max(needed, min(2, len(sample)))
    is_vouched = has_names and not (is_txt and is_prose)
    is_even = is_even and not (is_txt and is_prose and not has_names and sep == ",")
    return count / len(sample) if is_even or is_vouched else 0.0


def _words(cell: str) -> int:
    return len(cell.split())
