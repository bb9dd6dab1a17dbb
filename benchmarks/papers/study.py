"""What every rerun takes and gives, and the race that most of them are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from scipy import sparse

import laal_widgets as lw
from benchmarks.labels.sets import DataSet
from benchmarks.papers.runs import Runs
from laal_widgets.experiments.statistics import summarise


@dataclass(frozen=True)
class Effort:
    folder: Path | None
    runs: Runs
    most_seeds: int
    most_rows: int
    jobs: int | None = None

    def seeds(self, wanted: int) -> int:
        return min(wanted, self.most_seeds)


class Result(NamedTuple):
    tables: dict[str, pd.DataFrame]
    """By caption."""
    measurements: pd.DataFrame
    figure: Figure | None = None


class Entry(NamedTuple):
    """A strategy that is run more cheaply than the rest."""

    strategy: Any
    batch: int = 1
    """Only for one that asks at random: it is then scored less often, with the same results."""
    seeds: int | None = None


def curves(
    data: DataSet, strategy: Any, effort: Effort, seeds: int, **protocol: Any
) -> pd.DataFrame:
    """`seed`, `answers` and `accuracy` from `lw.compare`, starting from one answer a class."""
    metric = "cosine" if sparse.issparse(data.features) else "euclidean"
    options: dict[str, Any] = {"start": "each", "unreached": "guess", "metric": metric, **protocol}
    if isinstance(strategy, Entry):
        options["batch"], seeds = strategy.batch, strategy.seeds or seeds
        strategy = strategy.strategy

    def run(block: list[int]) -> list[dict[Any, Any]]:
        frame = lw.compare(
            data.features, data.truth, [strategy], seeds=block, n_jobs=effort.jobs, **options
        ).frame
        return [
            frame.loc[frame["seed"] == seed, ["answers", "accuracy"]].to_dict("list")
            for seed in block
        ]

    what = f"{strategy!r} {sorted(options.items())}"
    return stacked(effort.runs.results(data, what, effort.seeds(seeds), run))


def stacked(runs: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """One frame from each seed's columns."""
    return pd.concat([pd.DataFrame(run).assign(seed=seed) for seed, run in enumerate(runs)])


def race(
    title: str,
    data: DataSet,
    strategies: Mapping[str, Any],
    effort: Effort,
    seeds: int,
    **protocol: Any,
) -> pd.DataFrame:
    """The `curves` of each `strategy` on one `task`, at the `answers` where all were scored."""
    frames = {
        name: curves(data, one, effort, seeds, **protocol) for name, one in strategies.items()
    }
    shared = set.intersection(*(set(frame["answers"]) for frame in frames.values()))
    frame = pd.concat(frame.assign(strategy=name) for name, frame in frames.items())
    return frame[frame["answers"].isin(shared)].assign(task=f"{title} ({len(data.truth):,})")


def standings(frame: pd.DataFrame, strategies: Sequence[str] | None = None) -> pd.DataFrame:
    """A row a task and a column a strategy, marked where its mean differs from the first's."""
    names = list(strategies or frame["strategy"].unique())
    rows = {}
    for task, runs in frame.groupby("task", sort=False):
        ordered = pd.concat(runs[runs["strategy"] == name] for name in names)
        rows[task] = summarise(ordered, "accuracy").apply(_cell, axis=1)
    return pd.DataFrame(rows).T.rename_axis("set (rows)").reindex(columns=names).fillna("")


def mark(lead: "pd.Series[float]") -> str:
    return " ▲" if lead["lead_low"] > 0 else " ▼" if lead["lead_high"] < 0 else ""


def _cell(summary: "pd.Series[float]") -> str:
    return f"{100 * summary['mean']:.1f} / {100 * summary['final']:.1f}{mark(summary)}"
