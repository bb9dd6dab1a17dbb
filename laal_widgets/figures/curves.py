"""A comparison's charts: each strategy's mean over seeds."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from laal_widgets.causes.diagnosis import CAUSES
from laal_widgets.experiments.statistics import CONFIDENCE, mean_with_interval
from laal_widgets.figures import causes
from laal_widgets.figures.palette import Ink
from laal_widgets.figures.specs import ChartLine, ChartSpec

# Okabe and Ito's colour-blind-safe set, without its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")


def learning_curves(
    frame: pd.DataFrame, titles: Mapping[str, str], column: str, title: str
) -> ChartSpec:
    """One column of a comparison's frame against the answers, in confidence bands."""
    values, lines = frame[column].dropna(), []
    is_share = values.between(0, 1).all()
    for number, (name, runs) in enumerate(frame.groupby("strategy", sort=False)):
        curve = mean_with_interval(runs.pivot(index="answers", columns="seed", values=column))
        band = curve.dropna().clip(0, 1) if is_share else curve.dropna()
        ink, label = Ink(*[COLOURS[number % len(COLOURS)]] * 2), titles.get(str(name), str(name))
        outline = [*band.index, *band.index[::-1]], [*band["high"], *band["low"].iloc[::-1]]
        lines.append(ChartLine(label, "band", ink, *outline, [], []))
        lines.append(ChartLine(label, "line", ink, [*curve.index], [*curve["mean"]], [], []))
    seeds = frame["seed"].nunique()
    note = f"Mean of {seeds} paired seeds, with {CONFIDENCE:.0%} bands" if seeds > 1 else "One seed"
    chart = ChartSpec(column, title, lines, note=note)
    if not is_share:
        return chart
    lowest = min((y for line in lines for y in line.y if y is not None and y >= 0), default=0)
    return chart._replace(y_scale="share", y_range=(min(np.floor(10 * lowest) / 10, 0.9), 1.01))


def causes_by_strategy(frame: pd.DataFrame, titles: Mapping[str, str]) -> list[ChartSpec]:
    """A stacked chart for each strategy, all on one scale."""
    charts = []
    for name, runs in frame.groupby("strategy", sort=False):
        means, seeds = runs.groupby("answers")[[*CAUSES]].mean(), runs["seed"].nunique()
        shares = [dict(zip(CAUSES, row, strict=True)) for row in means.to_numpy().tolist()]
        note = f"{causes.TITLE}, mean of {seeds} seeds" if seeds > 1 else causes.TITLE
        chart = causes.chart([*means.index], shares)
        charts.append(chart._replace(title=titles.get(str(name), str(name)), note=note))
    return causes.on_one_scale(charts)
