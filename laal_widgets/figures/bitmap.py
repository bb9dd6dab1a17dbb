"""Maps, their legend and charts as one bitmap.

It may be drawn on any thread, so it never touches matplotlib's global settings.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter
from numpy.typing import NDArray
from PIL import Image, ImageColor

from laal_widgets.figures import palette
from laal_widgets.figures.charts import ChartSpec
from laal_widgets.figures.palette import MUTED, Theme
from laal_widgets.figures.shading import GAP_SHADE
from laal_widgets.figures.still import Still

# Each map is this many inches wide, whatever its pixels, so that type keeps its proportion.
INCHES = 4.5
# The bands round the maps, the maps' margin and a line of text, as shares of a map's width.
CAPTION, CHARTS, MARGIN, LINE = 0.075, 0.46, 0.03, 0.046
OVERSAMPLING = 2
LETTERS_A_MAP = 64
LONGEST_NAME = 24
# A class may be called "$5 or $10".
TYPE: dict[str, Any] = {"family": "DejaVu Sans", "parse_math": False, "usetex": False}

Box = tuple[float, float, float, float]
"""Left, top, width and height, in maps' widths."""
Entry = tuple[str, dict[str, Any]]
"""A name, and the style of its marker."""


class Sheet:
    """A figure measured in maps' widths, from the top left."""

    def __init__(self, width: float, height: float, size: int, theme: Theme) -> None:
        self.width, self.height, self.size, self.theme = width, height, size, theme
        self.ink, self.paper = palette.INK[theme], palette.BACKGROUND[theme]
        dpi = size / INCHES
        # Half a pixel more, as matplotlib rounds its size down.
        inches = (round(width * size) + 0.5) / dpi, (round(height * size) + 0.5) / dpi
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
        width = drawn.get_window_extent().width / self.size
        if width > room:
            drawn.set_fontsize(style["size"] * room / width)
        return x + min(width, room)

    def keys(self, x: float, y: float, entries: Sequence[Entry]) -> None:
        for name, style in entries:
            across, up = self._place(x + 0.012, y)
            marker: dict[str, Any] = {"marker": "o", "ls": "", **style}
            self.figure.add_artist(Line2D([across], [up], **marker))
            x = self.text(x + 0.034, y, name, size=8) + 0.03

    def image(self) -> Image.Image:
        self.canvas.draw()  # type: ignore[no-untyped-call]
        return Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return x / self.width, 1 - y / self.height


def bitmap(
    stills: Sequence[Still],
    charts: Sequence[ChartSpec],
    size: int,
    theme: Theme,
    *,
    beside: bool = False,
    smooth: bool = True,
) -> Image.Image:
    """The maps side by side, each `size` pixels wide, with the charts under or `beside` them.

    Dots that aren't `smooth` compress better.
    """
    beside = beside and bool(stills and charts)
    width = len(stills) + beside or 2
    legend = _legend_lines(stills[0], width, theme) if stills else []
    notes = [*dict.fromkeys(filter(None, (still.picture.legend.caption for still in stills)))]
    # The legend has room to grow, so that the frames of an animation are of one size.
    lines = max(len(legend), 2 if width == 1 else 1) + len(notes)
    foot = CAPTION + 1 + LINE * (lines + 0.4) if stills else 0
    sheet = Sheet(width, foot + (CHARTS if charts and not beside else 0), size, theme)
    for place, still in enumerate(stills):
        _draw_caption(sheet, place, still)
        _draw_map(sheet.axes((place, CAPTION, 1, 1)), still, size, theme, smooth)
    for line, entries in enumerate(legend):
        sheet.keys(MARGIN, CAPTION + 1 + LINE * (line + 0.4), entries)
    for line, note in enumerate(notes, len(legend)):
        y = CAPTION + 1 + LINE * (line + 0.4)
        sheet.text(MARGIN, y, note, width - 2 * MARGIN, size=8, color=getattr(MUTED, theme))
    for place, chart in enumerate(charts):
        tall, wide = (CAPTION + 1) / len(charts), width / len(charts)
        box = (width - 1, place * tall, 1, tall) if beside else (place * wide, foot, wide, CHARTS)
        _draw_chart(sheet, box, chart)
    return sheet.image()


def _draw_caption(sheet: Sheet, left: float, still: Still) -> None:
    y, colour = 0.7 * CAPTION, getattr(still.ink, sheet.theme)
    end = sheet.text(left + MARGIN, y, still.title, 0.45, size=9.5, weight="bold", color=colour)
    sheet.text(end + 0.025, y, " · ".join(still.facts), left + 0.95 - end)


def _draw_map(axes: Axes, still: Still, size: int, theme: Theme, smooth: bool) -> None:
    ink, paper, reach = palette.INK[theme], palette.BACKGROUND[theme], MARGIN / (1 - 2 * MARGIN)
    ends = -reach, 1 + reach
    axes.set_axis_off()
    finer = OVERSAMPLING if smooth else 1
    dots = Image.fromarray(_dots(still, size * finer, theme)).reduce(finer)
    axes.imshow(dots, extent=(*ends, *ends), aspect="auto", origin="upper", interpolation="nearest")
    if still.borders is not None:
        lines = [*still.borders.reshape(-1, 2, 2)]
        axes.add_collection(LineCollection(lines, colors=ink, linewidths=0.55, zorder=0.5))
    fills = palette.colour_table(theme)[still.answer_shades] / 255
    area = float(np.clip(2500 / max(len(fills), 1), 7, 36))
    across, up = still.positions[still.answered].T
    axes.scatter(across, up, area, "none", marker="o", edgecolors=paper, linewidths=area**0.5 / 2.4)
    axes.scatter(across, up, area, fills, marker="o", edgecolors=ink, linewidths=area**0.5 / 6)
    if still.query is not None:
        x, y = still.positions[still.query]
        for colour, line in ((paper, 4.5), (ink, 2)):
            axes.scatter(
                x, y, 260, "none", marker="o", edgecolors=colour, linewidths=line, clip_on=False
            )
        if still.radius:
            wide, tall = still.radius
            own = getattr(still.ink, theme)
            axes.add_patch(Ellipse((x, y), 2 * wide, 2 * tall, fill=False, color=own, lw=1.5))
    axes.set(xlim=ends, ylim=ends)


def _dots(still: Still, side: int, theme: Theme) -> NDArray[np.uint8]:
    """Straight into pixels, which stays quick for a million points."""
    places = still.positions * [1, -1] + [0, 1]
    x, y = np.rint((MARGIN + places * (1 - 2 * MARGIN)) * side).astype(int).T
    radius = float(np.clip(0.55 * side / math.sqrt(len(x)), 1, side / 110))
    pixels = np.empty((side, side, 3), dtype=np.uint8)
    pixels[:] = ImageColor.getrgb(palette.BACKGROUND[theme])
    shades = still.picture.shades
    for rows, reach in ((shades == GAP_SHADE, 0.4 * radius), (shades != GAP_SHADE, radius)):
        colours = palette.colour_table(theme)[shades[rows]]
        span = range(-int(reach), int(reach) + 1)
        offsets = [(dx, dy) for dx in span for dy in span if math.hypot(dx, dy) <= reach]
        for dx, dy in sorted(offsets, key=lambda offset: -math.hypot(*offset)):
            pixels[y[rows] + dy, x[rows] + dx] = colours
    return pixels


def _legend_lines(still: Still, width: int, theme: Theme) -> list[list[Entry]]:
    ring = {"mfc": "none", "mec": palette.INK[theme]}
    entries: list[Entry] = [
        (
            label if len(label) <= LONGEST_NAME else f"{label[: LONGEST_NAME - 1]}…",
            {"ms": 3 if shade == GAP_SHADE else 7, "color": palette.css(shade, theme), "mew": 0},
        )
        for label, shade in still.legend_keys()
    ]
    entries += [("answered", ring | {"ms": 5.5, "mew": 1}), ("asked", ring | {"ms": 8, "mew": 1.7})]
    if still.borders is not None:
        entries.append(("true border", ring | {"marker": "_", "ms": 8, "mew": 0.7}))
    lines: list[list[Entry]] = [[]]
    for entry in entries:
        if sum(len(name) + 4.5 for name, _ in (*lines[-1], entry)) > LETTERS_A_MAP * width:
            lines.append([])
        lines[-1].append(entry)
    return lines


def _draw_chart(sheet: Sheet, box: Box, chart: ChartSpec) -> None:
    (left, top, width, height), theme = box, sheet.theme
    names: list[Entry] = [
        (
            line.name,
            {"color": getattr(line.ink, theme), "ms": 4 if dots else 8, "mew": 2 - 2 * dots},
        )
        for line in chart.lines
        for dots in [line.style in ("dots", "area")]
        if line.name and line.style != "bars"
    ]
    for _, style in names:
        style["marker"] = "_" if style["mew"] else "o"
    if sum(len(name) + 4.5 for name, _ in names) > LETTERS_A_MAP * width:
        names = names[-1:] if chart.name == "borders" else names[: round(3 * width)]
    head = CAPTION + (LINE if names else 0.01)
    sheet.text(left + MARGIN, top + 0.7 * CAPTION, chart.title, width - 2 * MARGIN, weight="bold")
    sheet.keys(left + MARGIN, top + 0.7 * CAPTION + LINE, names)
    gutter = 0.25 if any(line.style == "bars" for line in chart.lines) else 0.115
    axes = sheet.axes(
        (left + gutter, top + head + 0.01, width - gutter - 0.04, height - head - 0.1)
    )
    _draw_lines(axes, chart, theme)
    _draw_axes(axes, chart, getattr(MUTED, theme))


def _draw_lines(axes: Axes, chart: ChartSpec, theme: Theme) -> None:
    muted, stacked = getattr(MUTED, theme), np.zeros(1)
    for line in chart.lines:
        colour, y = getattr(line.ink, theme), np.array(line.y, dtype=float)
        if line.style == "bars":
            axes.barh(range(len(y)), y[::-1], color=colour)
            axes.set_yticks(range(len(y)), line.labels[::-1], **TYPE)
        elif line.style == "area":
            floor, stacked = stacked, stacked + np.nan_to_num(y)
            axes.fill_between(line.x, floor, stacked, color=colour, lw=0)
        else:
            style = {"dots": ".", "dashed": "--"}.get(line.style, "-" if len(y) > 1 else ".")
            axes.plot(line.x, y, style, c=colour, ms=4, lw=1.5)
    for guide in chart.guides:
        axes.axhline(guide.at, c=muted, lw=0.8, ls=":")
        along = axes.get_yaxis_transform()
        axes.text(
            1,
            guide.at,
            guide.label,
            transform=along,
            ha="right",
            va="bottom",
            c=muted,
            size=7,
            **TYPE,
        )
    for switch in chart.switches:
        axes.axvline(switch.at, c=muted, lw=0.8, ls=":")


def _draw_axes(axes: Axes, chart: ChartSpec, muted: str) -> None:
    for scale, axis, set_scale in (
        (chart.x_scale, axes.xaxis, axes.set_xscale),
        (chart.y_scale, axes.yaxis, axes.set_yscale),
    ):
        if scale == "log":
            set_scale("log")
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
        elif scale == "share":
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
    if chart.x_title == "answers":
        axes.set_xlim(0, max(axes.get_xlim()[1], 10))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    if ends := chart.y_range or ((0, 1.02) if chart.y_scale == "share" else None):
        axes.set_ylim(ends)
    elif chart.name in ("borders", "flips"):
        axes.set_ylim(bottom=0)
    axes.set_xlabel(chart.x_title, color=muted, size=7, labelpad=1, **TYPE)
    axes.set_facecolor("none")
    axes.grid(False)
    axes.tick_params(which="both", colors=muted, labelsize=7, length=2)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(muted)
