"""The main table: mean accuracy over the first 100 answers, ours beside the peers'."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.labels import peers
from benchmarks.labels.ours import Ours
from benchmarks.labels.protocol import BUDGET, learning_curve
from benchmarks.labels.sets import DataSet
from laal_widgets import cache


def peer_key(peer: str, data: DataSet, seed: int, seconds: float) -> str:
    versions = [version(name) for name in ("graphlearning", "scikit-activeml", "scikit-learn")]
    source = Path(peers.__file__).read_text(encoding="utf-8")
    return cache.content_key("peer", peer, *data, seed, seconds, BUDGET, versions, source)


def peer_score(peer: str, data: DataSet, seeds: int, seconds: float) -> float:
    """NaN if a run outlasts `seconds`. The peers take most of the time, so their runs are kept."""
    means = []
    for seed in range(seeds):
        key = peer_key(peer, data, seed, seconds)
        run = cache.load(key)
        if run is None:
            run = {"curve": learning_curve(peers.PEERS[peer], data, seed, seconds)}
            cache.save(key, run)
        if not len(run["curve"]):
            return np.nan
        means.append(run["curve"].mean())
    return 100 * float(np.mean(means))


def table_row(
    data: DataSet, strategies: Sequence[str], seeds: int, peer_seeds: int, seconds: float
) -> dict[str, float]:
    """The lead and its standard error (over our seeds) are those of the last strategy."""
    row = {peer: peer_score(peer, data, peer_seeds, seconds) for peer in peers.PEERS}
    row["best peer"] = pd.Series(row).max()
    for name in strategies:
        runs = pd.Series(
            100 * learning_curve(partial(Ours, name), data, seed).mean() for seed in range(seeds)
        )
        row[name] = runs.mean()
    return row | {"lead": runs.mean() - row["best peer"], "±": runs.std() / np.sqrt(seeds)}
