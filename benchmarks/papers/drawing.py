"""The papers' figures, redrawn."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import laal_widgets as lw
from laal_widgets.arrays import Floats
from laal_widgets.experiments.statistics import mean_with_interval
from laal_widgets.figures.curves import COLOURS

COLUMNS, INCHES = 3, 3.0


def maps(points: Floats, learners: Mapping[str, lw.Learner]) -> Figure:
    """A panel a learner: its predicted classes, unreached rows in grey, and its answers ringed."""
    sheet = Figure((INCHES * len(learners), INCHES), 90, layout="constrained")
    for axes, (title, learner) in zip(
        sheet.subplots(1, len(learners)), learners.items(), strict=True
    ):
        colours = ["#cccccc" if label is None else COLOURS[label] for label in learner.predict()]
        axes.scatter(*points.T, s=min(12, 20_000 / len(points)), c=colours, lw=0)
        axes.scatter(*points[np.asarray(learner.history["row"])].T, s=14, c="white", ec="black")
        axes.set(title=title, aspect="equal")
        axes.set_axis_off()
    return sheet


def curves(frame: pd.DataFrame, *groups: Sequence[str]) -> Figure:
    """A panel for each task and group of strategies: mean accuracy in its 95 % band."""
    panels = [(*task, group) for task in frame.groupby("task", sort=False) for group in groups]
    names = list(dict.fromkeys(name for group in groups for name in group))
    columns, rows = min(len(panels), COLUMNS), math.ceil(len(panels) / COLUMNS)
    sheet, lines = Figure((INCHES * COLUMNS, INCHES * rows + 0.4), 90, layout="constrained"), {}
    for place, (task, runs, group) in enumerate(panels, 1):
        axes = sheet.add_subplot(rows, columns, place, xlabel="answers")
        for name in group:
            own, colour = runs[runs["strategy"] == name], COLOURS[names.index(name)]
            curve = mean_with_interval(
                own.pivot(index="answers", columns="seed", values="accuracy")
            )
            band, width = curve.clip(0, 1), 2.2 if name == names[0] else 1.2
            axes.fill_between(band.index, band["low"], band["high"], color=colour, alpha=0.14, lw=0)
            (lines[name],) = axes.plot(curve.index, curve["mean"], color=colour, lw=width)
        axes.set_title(str(task), size=10)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
    sheet.supylabel("accuracy", size=10)
    sheet.legend(lines.values(), lines, loc="outside upper center", ncols=len(lines), frameon=False)
    return sheet
