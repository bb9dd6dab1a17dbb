"""Learning curves: each strategy's mean over seeds, in a confidence band."""

import html
from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from laal_widgets.experiments.statistics import CONFIDENCE, mean_with_interval

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Okabe and Ito's colour-blind-safe set, without its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
DASHES = ("solid", "dash", "dot")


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
    seeds = frame["seed"].nunique()
    method = (
        f"Mean of {seeds} paired seeds, with {CONFIDENCE:.0%} bands" if seeds > 1 else "One seed"
    )
    return figure.update_layout(
        template="plotly_white",
        title={"text": method, "font": {"size": 13}},
        xaxis={"title": "answers", "zeroline": False},
        yaxis={"title": measure, "tickformat": ".1~%", "hoverformat": ".1%"},
        hovermode="x unified",
        hoverlabel={"namelength": -1},
        legend={"tracegroupgap": 0},
        margin={"l": 60, "r": 20, "t": 50, "b": 50},
        height=420,
    )
