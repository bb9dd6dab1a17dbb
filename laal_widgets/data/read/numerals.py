"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, −3, (3)."""

from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

Strings: TypeAlias = Any  # a pyarrow array of strings, null where there is a gap

GLANCE = 200


def pattern(decimal: str) -> str:
    """A regular expression, for both `re` and pyarrow, of a number with this decimal mark."""
    mark, group = (r"\.", "[, ']") if decimal == "." else (",", "[. ']")
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+,\d{{3}})"
    return rf"^[+-]?(({whole}({mark}\d*)?|{mark}\d+)([eE][+-]?\d+)?|(?i:inf|infinity))$"


def matches(cells: Strings, expression: str) -> Any:
    return pc.match_substring_regex(cells, expression)


def all_match(cells: Strings, expression: str) -> bool:
    # Most columns that fail do so at once, which spares reading the rest.
    parts = (cells[:GLANCE], cells) if len(cells) > 10 * GLANCE else (cells,)
    return all(pc.all(matches(part, expression), min_count=0).as_py() for part in parts)


def any_match(cells: Strings, expression: str) -> bool:
    return bool(pc.any(matches(cells, expression)).as_py())


def plain_signs(cells: Strings) -> Strings:
    """`cells` with ordinary digits and spaces, and a leading minus for each way to write one."""
    if not any_match(cells, r"[^ -~]|[)-]$"):
        return cells
    # NFKC would read 10² as 102, and ① as 1.
    kept = matches(cells, r"\p{No}")
    cells = pc.if_else(kept, cells, pc.utf8_normalize(cells, "NFKC"))
    for old, new in (("^[−–]", "-"), ("’", "'"), (r"^\((.+)\)$", r"-\1"), (r"^(.+)-$", r"-\1")):
        cells = pc.replace_substring_regex(cells, old, new)
    return cells


def bare(cells: Strings, decimal: str) -> Strings:
    """Cells that match `pattern(decimal)`, as a computer writes them."""
    clutter = r"^\+|[, ']" if decimal == "." else r"^\+|[. ']"
    if any_match(cells, clutter):
        cells = pc.replace_substring_regex(cells, clutter, "")
    return cells if decimal == "." else pc.replace_substring(cells, ",", ".")


def without_unit(cells: Strings, unit: str | None = None) -> tuple[Strings, str]:
    """`cells` without a currency sign or unit, by default their commonest, and that unit."""
    parts = pc.extract_regex(
        cells, r"^(?P<sign>[-(]?)(?P<before>\p{Sc}?) ?(?P<number>.*\d\)?)\s*(?P<after>\D{0,6})$"
    )
    sign, before, number, after = (pc.struct_field(parts, i) for i in range(4))
    nothing = pa.scalar("", cells.type)
    units = pc.binary_join_element_wise(before, after, nothing)
    counts = pc.value_counts(pc.drop_null(units)).to_pylist()
    if unit is None:
        unit = min(counts, key=lambda c: (-c["counts"], c["values"]))["values"] if counts else ""
    stripped = pc.binary_join_element_wise(sign, number, nothing)
    return pc.if_else(pc.fill_null(pc.equal(units, unit), False), stripped, cells), unit
