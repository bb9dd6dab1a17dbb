"""Maps, their legend and charts as one bitmap."""

import math
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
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
# The bands above and below the maps, and the maps' margin, as shares of a map's width.
CAPTION, LEGEND, CHARTS, MARGIN = 0.07, 0.11, 0.44, 0.03
OVERSAMPLING = 2
KEYS_A_LINE = 5


def bitmap(
    stills: Sequence[Still], charts: Sequence[ChartSpec], size: int, theme: Theme
) -> Image.Image:
    """The maps side by side, each `size` pixels wide."""
    ink, below = palette.INK[theme], CHARTS if charts else 0
    pixels = size * len(stills), round(size * (CAPTION + 1 + LEGEND + below))
    width, height, dpi = len(stills), pixels[1] / size, size / INCHES
    style = {
        "font.family": "DejaVu Sans",
        "font.size": 9,
        "text.parse_math": False,  # a class may be called "$5 or $10"
        "text.usetex": False,
        "text.color": ink,
    }
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        # Half a pixel more, as matplotlib rounds its size down.
        inches = (pixels[0] + 0.5) / dpi, (pixels[1] + 0.5) / dpi
        figure = Figure(inches, dpi, facecolor=palette.BACKGROUND[theme])
        for place, still in enumerate(stills):
            box = place / width, (below + LEGEND) / height, 1 / width, 1 / height
            _draw_map(figure.add_axes(box), still, size, theme)
        _draw_legend(figure, stills[0], (below + LEGEND) / height, width, theme)
        for place, chart in enumerate(charts):
            span = 1 / len(charts)
            left, gap = (
                place * span + 0.1 / width,
                (0.1 + 0.1 * any(c.name for c in chart.lines)) / width,
            )
            box = left, 0.09 / height, span - gap - 0.03 / width, (CHARTS - 0.16) / height
            _draw_chart(figure.add_axes(box), chart, theme)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def _draw_map(axes: Axes, still: Still, size: int, theme: Theme) -> None:
    ink, reach = palette.INK[theme], MARGIN / (1 - 2 * MARGIN)
    ends = -reach, 1 + reach
    axes.set_axis_off()
    axes.imshow(_dots(still, size * OVERSAMPLING, theme), extent=(*ends, *ends), aspect="auto")
    axes.text(MARGIN, 1.01, still.caption, transform=axes.transAxes, size=10)
    fills = palette.colour_table(theme)[still.picture.shades[still.answered]] / 255
    area = float(np.clip(2500 / max(len(fills), 1), 6, 36))
    across, up = still.positions[still.answered].T
    axes.scatter(across, up, area, fills, edgecolors=ink, linewidths=0.8)
    if still.query is not None:
        x, y = still.positions[still.query]
        for colour, line in ((palette.BACKGROUND[theme], 4), (ink, 2)):
            axes.scatter(x, y, 260, "none", edgecolors=colour, linewidths=line, clip_on=False)
        if still.radius:
            wide, tall = still.radius
            axes.add_patch(Ellipse((x, y), 2 * wide, 2 * tall, fill=False, color=ink))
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


def _draw_legend(figure: Figure, still: Still, top: float, maps: int, theme: Theme) -> None:
    keys = still.legend_keys()
    dots = [
        Line2D(
            [],
            [],
            ls="",
            marker="o",
            ms=3 if shade == GAP_SHADE else 7,
            c=palette.css(shade, theme),
        )
        for _, shade in keys
    ]
    legend = figure.legend(
        dots,
        ["key"] * len(keys),
        loc="upper left",
        bbox_to_anchor=(0, top),
        ncols=KEYS_A_LINE * maps,
        frameon=False,
        handletextpad=0,
        columnspacing=0.6,
        labelspacing=0.1,
        borderaxespad=0,
    )
    for text, key in zip(legend.get_texts(), keys, strict=True):
        text.set_text(key.label)  # given directly, a name that starts with _ would be dropped


def _draw_chart(axes: Axes, chart: ChartSpec, theme: Theme) -> None:
    muted, stacked = getattr(MUTED, theme), np.zeros(1)
    for line in chart.lines:
        colour, y = getattr(line.ink, theme), np.array(line.y, dtype=float)
        if line.style == "bars":
            axes.barh(line.labels[::-1], y[::-1], color=colour)
        elif line.style == "area":
            floor, stacked = stacked, stacked + np.nan_to_num(y)
            axes.fill_between(line.x, floor, stacked, color=colour, lw=0)
            y = (floor + stacked) / 2
        else:
            axes.plot(line.x, y, {"dots": ".", "dashed": "--"}.get(line.style, "-"), c=colour, ms=4)
        if line.name and line.style not in ("dots", "bars") and len(y) and np.isfinite(y[-1]):
            end = line.x[-1], y[-1]
            axes.annotate(
                line.name, end, (3, 0), textcoords="offset points", c=colour, va="center", size=7
            )
    for guide in chart.guides:
        axes.axhline(guide.at, c=muted, lw=0.8, ls=":")
    for switch in chart.switches:
        axes.axvline(switch.at, c=muted, lw=0.8, ls=":")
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
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    if ends := chart.y_range or ((0, 1) if chart.y_scale == "share" else None):
        axes.set_ylim(ends)
    axes.set_title(chart.title, loc="left", size=8, color=palette.INK[theme])
    axes.set_xlabel(chart.x_title, color=muted, size=7, labelpad=1)
    axes.set_facecolor("none")
    axes.tick_params(which="both", colors=muted, labelsize=7, length=2)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(muted)
