"""Learning curves: each strategy's mean over seeds, in a confidence band."""

import html
import io
from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from laal_widgets.experiments.statistics import CONFIDENCE, mean_with_interval

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Okabe and Ito's colour-blind-safe set, without its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
DASHES = ("solid", "dash", "dot")


def curves_png(frame: pd.DataFrame, titles: Mapping[str, str]) -> bytes:
    """The same curves of accuracy, for wherever plotly can't draw."""
    from matplotlib.figure import Figure as Sheet
    from matplotlib.ticker import PercentFormatter

    sheet = Sheet((8, 3.8), 100, facecolor="white", layout="constrained")
    axes, lines, names = sheet.add_subplot(), [], []
    for number, (name, runs) in enumerate(frame.groupby("strategy", sort=False)):
        curve = mean_with_interval(runs.pivot(index="answers", columns="seed", values="accuracy"))
        (turn, place), band = divmod(number, len(COLOURS)), curve.dropna().clip(0, 1)
        colour = COLOURS[place]
        axes.fill_between(band.index, band["low"], band["high"], color=colour, alpha=0.16, lw=0)
        lines += axes.plot(curve.index, curve["mean"], ("-", "--", ":")[turn % 3], color=colour)
        names.append(titles.get(str(name), str(name)))
    legend = sheet.legend(lines, ["name"] * len(lines), loc="outside right upper", frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)  # given directly, a name such as _mine is dropped
    axes.set(xlabel="answers", ylabel="accuracy")
    axes.set_title(_method(frame), loc="left", size=10)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    sheet.savefig(file := io.BytesIO(), format="png", dpi=100)
    return file.getvalue()


def _method(frame: pd.DataFrame) -> str:
    seeds = frame["seed"].nunique()
    return f"Mean of {seeds} paired seeds, with {CONFIDENCE:.0%} bands" if seeds > 1 else "One seed"


def learning_curves(
    frame: pd.DataFrame, titles: Mapping[str, str] | None = None, measure: str = "accuracy"
) -> "Figure":
    """Draw a share from 0 to 1, the column `measure` of `compare`'s frame, against the answers."""
    import plotly.graph_objects as go

    figure = go.Figure()
    for number, (name, runs) in enumerate(frame.groupby("strategy", sort=False)):
        curve = mean_with_interval(runs.pivot(index="answers", columns="seed", values=measure))
        turn, place = divmod(number, len(COLOURS))
        title = html.escape((titles or {}).get(str(name), str(name)), quote=False)
        band = curve.dropna().clip(0, 1)
        figure.add_scatter(
            x=[*band.index, *band.index[::-1]],
            y=[*band["high"], *band["low"].iloc[::-1]],
            mode="none",
            fill="toself",
            fillcolor=COLOURS[place],
            opacity=0.16,
            hoverinfo="skip",
            legendgroup=number,
            showlegend=False,
            zorder=-1,
        )
        figure.add_scatter(
            x=curve.index.tolist(),
            y=curve["mean"].tolist(),
            name=title,
            mode="lines" if len(curve) > 12 else "lines+markers",
            line={"color": COLOURS[place], "dash": DASHES[turn % len(DASHES)], "width": 2.2},
            legendgroup=number,
            showlegend=True,
        )
    return figure.update_layout(
        template="plotly_white",
        title={"text": _method(frame), "font": {"size": 13}},
        xaxis={"title": "answers", "zeroline": False},
        yaxis={"title": measure, "tickformat": ".1~%", "hoverformat": ".1%"},
        hovermode="x unified",
        hoverlabel={"namelength": -1},
        legend={"tracegroupgap": 0},
        margin={"l": 60, "r": 20, "t": 50, "b": 50},
        height=420,
    )
