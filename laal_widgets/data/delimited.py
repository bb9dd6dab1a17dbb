"""Split the bytes of a CSV file, or one like it, into rows of cells."""

import codecs
import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from laal_widgets.data import limits
from laal_widgets.data.layout import SAMPLE_ROWS, Row, is_figure

# On a tie the earlier wins: commas are the likeliest to be part of a value.
SEPARATORS = ("\t", ";", "|", ",")
WHOLE_LINES = "\n"
# What spreadsheets save as. Given more to choose from, detection goes wrong on short files.
ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932", "gb18030", "cp949")

_SEP_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")


def as_utf8(raw: bytes, encoding: str | None) -> bytes:
    try:
        text = raw.decode(encoding or _encoding(raw))
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"The file can't be read as text: {error}. If it is a table, name its encoding, as in "
            'lw.read_table(path, encoding="cp1252").'
        ) from None
    return text.encode().removeprefix(codecs.BOM_UTF8)


def _encoding(raw: bytes) -> str:
    start = 0
    if 4 * raw.count(0, 0, 1000) <= len(raw[:1000]):  # in UTF-16, about half the bytes are zero
        try:
            raw.decode()
        except UnicodeDecodeError as error:
            start = error.start
        else:
            return "utf-8"
    import chardet

    sample = raw[raw.rfind(b"\n", 0, start) + 1 :][:100_000]
    guess = chardet.detect(sample, include_encodings=ENCODINGS, prefer_superset=True)["encoding"]
    if guess is None:
        raise UnicodeError("it holds binary data")
    if not guess.lower().startswith("utf"):
        word = re.search(r"\w*[^\0-\x7f]\w{0,20}", sample[:2000].decode(guess, "replace"))
        example = f", which gives {word[0]!r}" if word else ""
        warnings.warn(
            f"The file is not UTF-8, so it was read as {guess}{example}. If that is wrong, use "
            "lw.read_table(path, encoding=...).",
            stacklevel=2,
        )
    return guess


def lines(utf8: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8", newline="")


def rows(utf8: bytes, sep: str, quotes: bool) -> Iterator[Row]:
    if utf8.count(b"\n") > limits.MOST_ROWS:  # refuse now, not after minutes of splitting
        unquoted = re.sub(rb'"[^"]*"', b"", utf8) if quotes else utf8
        limits.require_rows(unquoted.count(b"\n") - unquoted.count(b"\n\n") - SAMPLE_ROWS)
    line = 1
    # ", " as the separator leaves a space before each opening quote.
    sample = [row.cells for row in _sample(utf8, sep) if len(row.cells) > 1]
    spaced = sep == " " or any(all(c.startswith(" ") for c in cells[1:]) for cells in sample[:3])
    try:
        for row, next_line in _split(lines(utf8), sep, quotes, spaced=spaced, strict=True):
            if not _is_markup(row):
                yield row
            line = next_line
    except csv.Error:
        raise ValueError(
            f"A quotation mark that opens a value on line {line} doesn't close it. Mend that line "
            "or, if this file's quotation marks are just text, use "
            "lw.read_table(path, quotes=False)."
        ) from None


def _split(
    source: Iterable[str], sep: str, quotes: bool, *, spaced: bool, strict: bool
) -> Iterator[tuple[Row, int]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    reader = csv.reader(
        map(str.strip, source) if sep == " " else source,
        delimiter="\uffff" if sep == WHOLE_LINES else sep,  # a character that no text may hold
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=spaced,
        strict=strict,
    )
    line = 1
    for cells in reader:
        yield Row(line, cells), reader.line_num + 1
        line = reader.line_num + 1


def _is_markup(row: Row) -> bool:
    """Excel's sep= line, or the fence round a table copied from a chat."""
    if row.line == 1 and row.cell(0).lower().startswith("sep=") and len(row.cell(0)) <= 5:
        return True
    return len(row.cells) == 1 and _FENCE.fullmatch(row.cells[0]) is not None


def _sample(utf8: bytes, sep: str, spaced: bool = False, skip: int = 0) -> list[Row]:
    split = _split(islice(lines(utf8), 10 * SAMPLE_ROWS), sep, True, spaced=spaced, strict=False)
    kept = (row for row, _ in split if row.line > skip and row.filled and not _is_markup(row))
    return list(islice(kept, SAMPLE_ROWS))


def find_separator(utf8: bytes, decimal: str | None, skip: int) -> str:
    """The separator that splits most rows into the same number of values."""
    if declared := _SEP_LINE.fullmatch(next(lines(utf8), "")):
        return declared[1]
    scores = {sep: _regularity(_sample(utf8, sep, True, skip), sep) for sep in SEPARATORS}
    best = max(SEPARATORS, key=scores.__getitem__)
    if not scores[best]:
        spaced = _sample(utf8, " ", True, skip)
        cells = [cell for row in spaced[1:] for cell in row.cells]
        is_numeric = 2 * sum(map(is_figure, cells)) > len(cells)
        is_even = len({len(row.cells) for row in spaced}) == 1 and len(spaced[0].cells) > 1
        return " " if is_numeric and is_even else WHOLE_LINES
    sample = _sample(utf8, best, False, skip)
    if _are_phrases_under_one_name(sample):
        return WHOLE_LINES
    if best == "," and _may_be_decimal_commas(sample):
        if decimal is None:
            raise ValueError(
                "The header has one name, but the rows have commas: they could be separators or "
                'decimal marks. Use lw.read_table(path, decimal=",") or sep=",".'
            )
        return WHOLE_LINES if decimal == "," else best
    return best


def _regularity(sample: list[Row], sep: str) -> float:
    """The share of rows with the usual number of values, or 0 if `sep` isn't separating any."""
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
    if not widths:
        return 0.0
    width, count = widths.most_common(1)[0]
    first = next(i for i, row in enumerate(sample) if len(row.cells) > 1)
    share = count / len(sample)
    if first == 0 and all(len(cell.split()) <= 2 for cell in sample[0].cells):
        return share  # a header vouches for its separator
    # The commas of prose come and go, and have words around them.
    pieces = [cell for row in sample[first:] for cell in row.cells]
    is_prose = sep != "\t" and sum(len(cell.split()) > 1 for cell in pieces) > len(pieces) / 2
    start = next(i for i, row in enumerate(sample) if len(row.cells) == width)
    needed = (0.9 if is_prose else 0.6) * (len(sample) - start)
    if count < min(2, len(sample)) or start > max(10, count) or count < needed:
        return 0.0
    return share


def _are_phrases_under_one_name(sample: list[Row]) -> bool:
    name, *body = sample
    spaced = (cell.startswith(" ") for row in body for cell in row.cells[1:])
    return len(name.cells) == len(name.cell(0).split()) == 1 and all(spaced)


def _may_be_decimal_commas(sample: list[Row]) -> bool:
    is_number = re.compile(r"-?\d+(,\d+)?").fullmatch
    return len(sample[0].cells) == 1 and all(is_number(",".join(r.cells)) for r in sample[1:])
