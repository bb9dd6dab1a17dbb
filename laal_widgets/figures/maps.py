"""The map without a front end: as a bitmap, or inside a plotly figure with the charts."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from laal_widgets.arrays import Floats, Ints
from laal_widgets.figures import palette
from laal_widgets.figures.charts import SERIES_COLOURS, Chart, as_text
from laal_widgets.figures.shading import FAINT_SHADE, Shades

if TYPE_CHECKING:
    import plotly.graph_objects as go

# Pillow doesn't smooth edges, so the bitmap is drawn larger and then reduced.
OVERSAMPLING = 2
MARGIN = 0.03
CAPTION_SHARE = 0.07
MOST_RINGS = 3000
MOST_SVG_POINTS = 20_000


class Still(NamedTuple):
    """One map at one step."""

    caption: str
    positions: Floats
    """(n, 2) within the unit square, y upwards."""
    shades: Shades
    answered: Ints
    query: int | None
    classes: list[tuple[str, int]]
    """Each class's name and palette slot."""


def bitmap(stills: Sequence[Still], size: int, theme: palette.Theme) -> Image.Image:
    """The maps side by side, each `size` pixels wide, under their captions."""
    side = size * OVERSAMPLING
    band = round(side * CAPTION_SHARE / OVERSAMPLING) * OVERSAMPLING
    sheet = Image.new("RGB", (side * len(stills), side + band), palette.BACKGROUND[theme])
    font = ImageFont.load_default(band * 0.55)
    for index, still in enumerate(stills):
        sheet.paste(_panel(still, side, theme), (index * side, band))
        corner = (index * side + side * MARGIN, band * 0.4)
        ImageDraw.Draw(sheet).text(corner, still.caption, palette.INK[theme], font)
    return sheet.reduce(OVERSAMPLING)


def _panel(still: Still, side: int, theme: palette.Theme) -> Image.Image:
    places = still.positions * [1, -1] + [0, 1]
    x, y = np.rint((MARGIN + places * (1 - 2 * MARGIN)) * side).astype(int).T
    radius = float(np.clip(0.55 * side / math.sqrt(len(x)), 1, side / 110))
    pixels = np.empty((side, side, 3), dtype=np.uint8)
    pixels[:] = ImageColor.getrgb(palette.BACKGROUND[theme])
    faint = still.shades == FAINT_SHADE
    for rows, reach in ((faint, 0.4 * radius), (~faint, radius)):
        colours = palette.colour_table(theme)[still.shades[rows]]
        span = range(-int(reach), int(reach) + 1)
        offsets = [(dx, dy) for dx in span for dy in span if math.hypot(dx, dy) <= reach]
        for dx, dy in sorted(offsets, key=lambda offset: -math.hypot(*offset)):
            pixels[y[rows] + dy, x[rows] + dx] = colours
    panel = Image.fromarray(pixels)
    pen, ink, line = ImageDraw.Draw(panel), palette.INK[theme], max(1, round(side / 400))
    for row in still.answered[-MOST_RINGS:]:
        fill = tuple(palette.colour_table(theme)[still.shades[row]].tolist())
        pen.circle((x[row], y[row]), side / 100, fill, ink, line)
    if still.query is not None:
        pen.circle((x[still.query], y[still.query]), side / 40, None, ink, 2 * line)
    return panel


def plotly_figure(stills: Sequence[Still], charts: Sequence[Chart]) -> "go.Figure":
    """The maps in a row, above a row of charts."""
    from plotly.subplots import make_subplots

    columns = len(stills) * len(charts)

    def spanning(count: int) -> list[dict[str, int] | None]:
        span = columns // count
        return [None if column % span else {"colspan": span} for column in range(columns)]

    figure = make_subplots(
        rows=2,
        cols=columns,
        specs=[spanning(len(stills)), spanning(len(charts))],
        row_heights=[0.72, 0.28],
        vertical_spacing=0.09,
        horizontal_spacing=0.3 / columns,
        subplot_titles=[
            as_text(t) for t in (*(s.caption for s in stills), *(c.title for c in charts))
        ],
    )
    for index, still in enumerate(stills):
        cell = {"row": 1, "col": 1 + index * len(charts)}
        for trace in _map_traces(still, legend=index == 0):
            figure.add_trace(trace, **cell)
        figure.update_xaxes(visible=False, **cell)
        figure.update_yaxes(visible=False, scaleanchor=f"x{index + 1 if index else ''}", **cell)
    listed: set[str] = set()
    for index, chart in enumerate(charts):
        cell = {"row": 2, "col": 1 + index * len(stills)}
        for trace in chart.figure["data"]:
            shown = trace.get("showlegend", True) and trace["name"] not in listed
            listed.add(trace["name"])
            figure.add_trace(trace | {"showlegend": shown}, **cell)
        figure.update_xaxes(chart.figure["layout"]["xaxis"], **cell)
        figure.update_yaxes(chart.figure["layout"]["yaxis"], **cell)
    figure.update_annotations(font_size=12)
    return figure.update_layout(
        template="plotly_white", height=720, colorway=SERIES_COLOURS, margin={"t": 40, "l": 50}
    )


def _map_traces(still: Still, legend: bool) -> list[dict[str, object]]:
    table, ink = palette.colour_table("light"), palette.INK["light"]
    colours = np.array([f"#{bytes(colour).hex()}" for colour in table])
    n = len(still.shades)
    size = float(np.clip(480 / math.sqrt(n), 1.5, 8))

    def dots(name: str, rows: Ints, listed: bool = True, **marker: object) -> dict[str, object]:
        return {
            "type": "scatter" if n <= MOST_SVG_POINTS else "scattergl",
            "mode": "markers",
            "name": as_text(name),
            "showlegend": legend and listed,
            "x": still.positions[rows, 0],
            "y": still.positions[rows, 1],
            "customdata": rows,
            "hovertemplate": "row %{customdata}<extra></extra>",
            "marker": {"color": colours[still.shades[rows]].tolist(), "size": size} | marker,
        }

    faint, asked = still.shades == FAINT_SHADE, [] if still.query is None else [still.query]
    keys = [
        dots(
            name, np.empty(0, int), color=f"#{bytes(palette.stops('light')[slot, 2]).hex()}", size=9
        )
        | {"x": [None], "y": [None]}
        for name, slot in still.classes
    ]
    return [
        *keys,
        dots("unreached", np.flatnonzero(faint), size=0.4 * size),
        dots("points", np.flatnonzero(~faint), listed=False),
        dots("answered", still.answered, size=9, line={"color": ink, "width": 1.5}),
        dots("asked", np.array(asked, dtype=int), size=20, symbol="circle-open", color=ink),
    ]
