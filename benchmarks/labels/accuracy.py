"""The main tables: mean accuracy over a run of answers, ours beside the peers'."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.labels import peers
from benchmarks.labels.ours import Ours
from benchmarks.labels.protocol import Pace, learning_curve
from benchmarks.labels.sets import DataSet
from benchmarks.labels.studies import Study
from laal_widgets import cache
from laal_widgets.arrays import Floats


def peer_key(peer: str, data: DataSet, pace: Pace, seed: int, seconds: float) -> str:
    versions = [version(name) for name in ("graphlearning", "scikit-activeml", "scikit-learn")]
    source = Path(peers.__file__).read_text(encoding="utf-8")
    inputs = data.features, data.truth, data.embedded
    return cache.content_key("peer", peer, *inputs, seed, seconds, pace, versions, source)


def peer_scores(peer: str, data: DataSet, pace: Pace, seeds: int, seconds: float) -> Floats:
    """One for each seed, all NaN if a run outlasts `seconds`. The peers are slow, so they cache."""
    means = []
    for seed in range(seeds):
        key = peer_key(peer, data, pace, seed, seconds)
        run = cache.load(key)
        if run is None:
            run = {"curve": learning_curve(peers.PEERS[peer], data, seed, seconds, pace)}
            cache.save(key, run)
        if not len(run["curve"]):
            return np.full(seeds, np.nan)
        means.append(run["curve"].mean())
    return np.asarray(100 * np.array(means))


def table_row(
    study: Study, data: DataSet, strategies: Sequence[str], seeds: int, seconds: float
) -> dict[str, float]:
    """The lead is the last strategy's over the best peer. Its standard error pairs the seeds."""
    runs = pd.DataFrame({p: peer_scores(p, data, study.pace, seeds, seconds) for p in study.peers})
    best = runs[runs.mean().idxmax()]
    for name in strategies:
        run = partial(learning_curve, partial(Ours, name), data, pace=study.pace)
        runs[name] = [100 * run(seed).mean() for seed in range(seeds)]
    leads = runs[strategies[-1]] - best
    row = {str(name): float(mean) for name, mean in runs.mean().items()}
    return row | {"lead": leads.mean(), "±": leads.std() / np.sqrt(seeds)}
