"""Figures as files."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from laal_widgets.checks import require_positive
from laal_widgets.figures.specs import ChartSpec
from laal_widgets.figures.still import Still

KINDS = ("pdf", "svg", "png")
# In inches: one column of a paper, and two.
COLUMN, PAGE = 3.4, 7.0
NARROWEST, WIDEST = 1.7, 30
PRINT_DPI = 300


def kind_of(path: str | PathLike[str], kinds: Sequence[str] = KINDS, bare: str = "") -> str:
    """The format that a path's suffix names. One with no suffix is of the kind `bare`."""
    kind = Path(path).suffix.lower().removeprefix(".") or bare
    if kind not in kinds:
        suffixes = ", ".join(f".{one}" for one in kinds)
        raise ValueError(f"The suffix chooses the format: end {Path(path).name!r} in {suffixes}.")
    return kind


def for_print(
    stills: Sequence[Still], charts: Sequence[ChartSpec], kind: str, width: float | None
) -> bytes:
    """A column wide for one map or chart, and a page wide for more, unless `width` says."""
    from laal_widgets.figures.bitmap import drawn  # matplotlib is slow to import

    if width is None:
        width = COLUMN if len(stills or charts) == 1 else PAGE
    require_positive("width", width)
    if not NARROWEST <= width <= WIDEST:
        raise ValueError(f"width is in inches, from {NARROWEST} to {WIDEST}, not {width}.")
    return drawn(stills, charts, width, PRINT_DPI, "light", in_print=True).file(kind)
