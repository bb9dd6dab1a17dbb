"""A matplotlib figure to draw on, with its text and legends.

It may be drawn on any thread, so a bitmap never touches matplotlib's global settings.
"""

import io
import math
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from PIL import Image

from laal_widgets.figures import palette
from laal_widgets.figures.palette import MUTED, Theme

# In inches: the margin, a line of text, and the band of a title.
MARGIN, LINE, HEADING = 0.135, 0.207, 0.3375
LETTERS_AN_INCH = 14.2
LONGEST_NAME = 24
# A class may be called "$5 or $10".
TYPE: dict[str, Any] = {"family": "DejaVu Sans", "parse_math": False, "usetex": False}
# Text stays text, and the same figure gives the same bytes.
VECTOR_SETTINGS: dict[Any, Any] = {
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "laal",
}
UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}

Box = tuple[float, float, float, float]
"""Left, top, width and height, in inches."""
Entry = tuple[str, dict[str, Any]]
"""A name, and the style of its key: a patch if that has "hatch", a line if "ls", else a marker."""


class Sheet:
    """Measured in inches, from the top left. One that is `in_print` must be legible in grey."""

    def __init__(
        self, width: float, height: float, dpi: float, theme: Theme, in_print: bool
    ) -> None:
        self.width, self.height, self.theme, self.in_print = width, height, theme, in_print
        self.ink, self.paper = palette.INK[theme], palette.BACKGROUND[theme]
        self.muted = self.ink if in_print else getattr(MUTED, theme)
        # Half a pixel more, as matplotlib rounds its size down.
        inches = (round(width * dpi) + 0.5) / dpi, (round(height * dpi) + 0.5) / dpi
        self.figure = Figure(inches, dpi, facecolor=self.paper)
        self.figure.set_layout_engine("none")
        self.canvas = FigureCanvasAgg(self.figure)

    def axes(self, box: Box) -> Axes:
        left, top, width, height = box
        corner = self._place(left, top + height)
        return self.figure.add_axes((*corner, width / self.width, height / self.height))

    def text(self, x: float, y: float, text: str, room: float = math.inf, **style: Any) -> float:
        """Returns where it ends. It shrinks to fit the `room`."""
        style = {"size": 8.5, "color": self.ink, "va": "center_baseline", **TYPE, **style}
        drawn = self.figure.text(*self._place(x, y), text, **style)
        width = drawn.get_window_extent().width / self.figure.dpi
        if width > room:
            drawn.set_fontsize(style["size"] * room / width)
        return x + min(width, room)

    def legend(self, x: float, y: float, lines: Sequence[Sequence[Entry]]) -> None:
        for number, entries in enumerate(lines):
            left = x
            for name, style in entries:
                left = self._key(left, y + number * LINE, style)
                left = self.text(left + 0.05, y + number * LINE, name, size=8) + 0.135

    def image(self) -> Image.Image:
        self.canvas.draw()  # type: ignore[no-untyped-call]
        return Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]

    def file(self, kind: str) -> bytes:
        """A "png", "pdf" or "svg"."""
        file, dpi = io.BytesIO(), self.figure.dpi
        if kind == "png":
            self.image().save(file, "PNG", dpi=(dpi, dpi))
        else:
            with matplotlib.rc_context(VECTOR_SETTINGS):
                self.figure.savefig(file, format=kind, dpi=dpi, metadata=UNDATED[kind])
        return file.getvalue()

    def _key(self, x: float, y: float, style: dict[str, Any]) -> float:
        """Returns where it ends."""
        end = x + _key_width(style)
        (left, bottom), (right, top) = self._place(x, y + 0.06), self._place(end, y - 0.06)
        middle = (bottom + top) / 2
        if "hatch" in style:
            self.figure.add_artist(Rectangle((left, bottom), right - left, top - bottom, **style))
        elif "ls" in style:
            self.figure.add_artist(Line2D([left, right], [middle, middle], **style))
        else:
            marker: dict[str, Any] = {"marker": "o", "ls": "", **style}
            self.figure.add_artist(Line2D([(left + right) / 2], [middle], **marker))
        return end

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return x / self.width, 1 - y / self.height


def wrapped(entries: Sequence[Entry], width: float) -> list[list[Entry]]:
    """A legend's lines, with long names cut short."""
    lines: list[list[Entry]] = []
    room = 0.0
    for whole, style in entries:
        name = " ".join(whole.split())
        name = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
        needed = _key_width(style) + 0.185 + len(name) / LETTERS_AN_INCH
        if needed > room:
            lines.append([])
            room = width
        lines[-1].append((name, style))
        room -= needed
    return lines


def _key_width(style: dict[str, Any]) -> float:
    return 0.17 if "hatch" in style else 0.27 if "ls" in style else 0.105
