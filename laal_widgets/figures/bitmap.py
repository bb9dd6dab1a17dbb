"""Maps, their legend and charts, laid out on one sheet."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Ellipse
from numpy.typing import NDArray
from PIL import Image, ImageColor

from laal_widgets.figures import palette
from laal_widgets.figures.palette import Theme
from laal_widgets.figures.shading import GAP_SHADE
from laal_widgets.figures.sheet import HEADING, LINE, MARGIN, Entry, Sheet, wrapped
from laal_widgets.figures.sheet_charts import draw_chart, legend_lines
from laal_widgets.figures.specs import ChartSpec
from laal_widgets.figures.still import Still

# On a screen each map is this many inches wide, whatever its pixels, so that type keeps its size.
MAP_INCHES = 4.5
# In inches, without the legend. A chart is taller where it stands alone.
NARROWEST_CHART, CHART_HEIGHT, LONE_CHART_HEIGHT = 2.2, 1.87, 2.3
# The margin within a map, as a share of its width.
RIM = 0.03
OVERSAMPLING = 2


def bitmap(
    stills: Sequence[Still],
    charts: Sequence[ChartSpec],
    size: int,
    theme: Theme,
    *,
    beside: bool = False,
    smooth: bool = True,
) -> Image.Image:
    """For a screen, with each map `size` pixels wide."""
    beside = beside and bool(stills and charts)
    width, dpi = MAP_INCHES * (len(stills) + beside or 2), size / MAP_INCHES
    return drawn(stills, charts, width, dpi, theme, beside=beside, smooth=smooth).image()


def drawn(
    stills: Sequence[Still],
    charts: Sequence[ChartSpec],
    width: float,
    dpi: float,
    theme: Theme,
    *,
    beside: bool = False,
    smooth: bool = True,
    in_print: bool = False,
) -> Sheet:
    """The maps side by side, with the charts under or `beside` them, `width` inches in all.

    Dots that aren't `smooth` compress better.
    """
    side = width / (len(stills) + beside or 1)
    legend = wrapped(_legend(stills[0], theme), width - MARGIN) if stills else []
    notes = _notes(stills)
    # The legend has room to grow, so that the frames of an animation are of one size.
    lines = max(len(legend), 2 if side == width else 1) + len(notes)
    foot = HEADING + side + LINE * (lines + 0.4) if stills else 0

    across = 1 if beside else max(min(len(charts), int(width / NARROWEST_CHART)), 1)
    down = math.ceil(len(charts) / across)
    wide = side if beside else width / across
    keys = max((legend_lines(chart, wide) for chart in charts), default=0)
    noted = not stills and any(chart.note for chart in charts)
    tall = (CHART_HEIGHT if stills else max(LONE_CHART_HEIGHT, 0.45 * wide)) + LINE * (keys + noted)
    if beside:
        tall, keys = (HEADING + side) / down, min(keys, 2)

    sheet = Sheet(width, foot + (0 if beside else down * tall), dpi, theme, in_print)
    for place, still in enumerate(stills):
        _draw_caption(sheet, place * side, side, still)
        axes = sheet.axes((place * side, HEADING, side, side))
        _draw_map(axes, still, round(side * dpi), theme, smooth, side / MAP_INCHES)
    under = HEADING + side + 0.4 * LINE
    sheet.legend(MARGIN, under, legend)
    for line, note in enumerate(notes, len(legend)):
        sheet.text(MARGIN, under + line * LINE, note, width - 2 * MARGIN, size=8, color=sheet.muted)
    left, top = (width - side, 0.0) if beside else (0.0, foot)
    for place, chart in enumerate(charts):
        row, column = divmod(place, across)
        draw_chart(sheet, (left + column * wide, top + row * tall, wide, tall), chart, keys, noted)
    return sheet


def _notes(stills: Sequence[Still]) -> list[str]:
    """The layer's caption: once if all maps have the same, or else under each map's title."""
    captions = [(still.title, still.picture.legend.caption) for still in stills]
    if len({caption for _, caption in captions}) > 1:
        return [f"{title}: {caption}" for title, caption in captions if caption]
    return [caption for _, caption in captions[:1] if caption]


def _draw_caption(sheet: Sheet, left: float, side: float, still: Still) -> None:
    y, colour = 0.7 * HEADING, getattr(still.ink, sheet.theme)
    end = sheet.text(
        left + MARGIN, y, still.title, 0.45 * side, size=9.5, weight="bold", color=colour
    )
    sheet.text(end + 0.11, y, " · ".join(still.facts), left + side - 0.2 - end)


def _draw_map(
    axes: Axes, still: Still, size: int, theme: Theme, smooth: bool, scale: float
) -> None:
    ink, paper, reach = palette.INK[theme], palette.BACKGROUND[theme], RIM / (1 - 2 * RIM)
    ends = -reach, 1 + reach
    axes.set_axis_off()
    finer = OVERSAMPLING if smooth else 1
    dots = Image.fromarray(_dots(still, size * finer, theme)).reduce(finer)
    axes.imshow(dots, extent=(*ends, *ends), aspect="auto", origin="upper", interpolation="nearest")
    if still.borders is not None:
        lines = [*still.borders.reshape(-1, 2, 2)]
        axes.add_collection(LineCollection(lines, colors=ink, linewidths=0.55, zorder=0.5))
    fills = palette.colour_table(theme)[still.answer_shades] / 255
    area = scale**2 * float(np.clip(2500 / max(len(fills), 1), 7, 36))
    across, up = still.positions[still.answered].T
    axes.scatter(across, up, area, "none", marker="o", edgecolors=paper, linewidths=area**0.5 / 2.4)
    axes.scatter(across, up, area, fills, marker="o", edgecolors=ink, linewidths=area**0.5 / 6)
    if still.query is not None:
        x, y = still.positions[still.query]
        for colour, line in ((paper, 4.5), (ink, 2)):
            axes.scatter(
                x,
                y,
                260 * scale**2,
                "none",
                marker="o",
                edgecolors=colour,
                linewidths=line,
                clip_on=False,
            )
        if still.radius:
            wide, tall = still.radius
            own = getattr(still.ink, theme)
            axes.add_patch(Ellipse((x, y), 2 * wide, 2 * tall, fill=False, color=own, lw=1.5))
    axes.set(xlim=ends, ylim=ends)


def _dots(still: Still, side: int, theme: Theme) -> NDArray[np.uint8]:
    """Straight into pixels, which stays quick for a million points."""
    places = still.positions * [1, -1] + [0, 1]
    x, y = np.rint((RIM + places * (1 - 2 * RIM)) * side).astype(int).T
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


def _legend(still: Still, theme: Theme) -> list[Entry]:
    ring = {"mfc": "none", "mec": palette.INK[theme]}
    entries: list[Entry] = [
        (
            label,
            {"ms": 3 if shade == GAP_SHADE else 7, "color": palette.css(shade, theme), "mew": 0},
        )
        for label, shade in still.legend_keys()
    ]
    entries += [("answered", ring | {"ms": 5.5, "mew": 1}), ("asked", ring | {"ms": 8, "mew": 1.7})]
    if still.borders is not None:
        entries.append(("true border", ring | {"marker": "_", "ms": 8, "mew": 0.7}))
    return entries
