"""What every rerun takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
from plotly.subplots import make_subplots
from scipy import sparse

import laal_widgets as lw
from benchmarks.labels.sets import DataSet
from laal_widgets.arrays import Floats
from laal_widgets.figures.curves import COLOURS


@dataclass(frozen=True)
class Effort:
    folder: Path | None
    most_seeds: int
    most_rows: int
    jobs: int | None = None

    def seeds(self, in_paper: int) -> int:
        return min(in_paper, self.most_seeds)


class Result(NamedTuple):
    method: str
    table: pd.DataFrame
    measurements: pd.DataFrame
    figures: list[Figure]


def race(
    tasks: Mapping[str, DataSet], strategies: Any, effort: Effort, seeds: int, **protocol: Any
) -> Result:
    """`lw.compare` on each task, from one answer a class. The first strategy is the paper's own."""
    seeds = effort.seeds(seeds)
    rows, frames, figures = {}, [], []
    for title, (_, features, truth, *_) in tasks.items():
        result = lw.compare(
            features,
            truth,
            strategies,
            seeds=seeds,
            n_jobs=effort.jobs,
            start="each",
            unreached="guess",
            metric="cosine" if sparse.issparse(features) else "euclidean",
            **protocol,
        )
        rows[f"{title} ({len(truth):,})"] = result.summary.apply(_cell, axis=1)
        frames.append(result.frame.assign(task=title))
        figures.append(result.figure.update_layout(title_text=f"{title}: {seeds} seeds"))
    method = (
        f"Per cent right: the mean of the curve / its end, at {protocol['budget']} answers. "
        f"{seeds} seeds. ▲ and ▼: the mean is above or below the first column's, by a paired "
        "95 % interval."
    )
    return Result(
        method, pd.DataFrame(rows).T.rename_axis("set (rows)"), pd.concat(frames), figures
    )


def _cell(summary: "pd.Series[float]") -> str:
    mark = " ▲" if summary["lead_low"] > 0 else " ▼" if summary["lead_high"] < 0 else ""
    return f"{100 * summary['mean']:.1f} / {100 * summary['final']:.1f}{mark}"


def maps(points: Floats, learners: Mapping[str, lw.Learner]) -> Figure:
    """A panel a learner: its predicted classes, unreached rows in grey, and its answers ringed."""
    figure = make_subplots(cols=len(learners), subplot_titles=list(learners))
    for column, learner in enumerate(learners.values(), 1):
        colours = ["#cccccc" if label is None else COLOURS[label] for label in learner.predict()]
        answered = points[np.asarray(learner.history["row"])]
        dot = {"color": colours, "size": 4}
        ring = {"color": "black", "size": 8, "symbol": "circle-open"}
        for (x, y), marker in ((points.T, dot), (answered.T, ring)):
            figure.add_scatter(x=x, y=y, mode="markers", marker=marker, row=1, col=column)
    return figure.update_layout(template="plotly_white", showlegend=False, height=420)
