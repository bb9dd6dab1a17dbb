"""Means over seeds, with their confidence intervals."""

import numpy as np
import pandas as pd

CONFIDENCE = 0.95


def mean_with_interval(values: pd.DataFrame) -> pd.DataFrame:
    """`mean`, `low` and `high` for each row, from a column a seed: Student's t interval."""
    from scipy.special import stdtrit

    mean, count = values.mean(axis=1), values.count(axis=1)
    reach = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * values.std(axis=1) / np.sqrt(count)
    return pd.DataFrame({"mean": mean, "low": mean - reach, "high": mean + reach})


def summarise(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row a strategy: its mean and final score, and its lead over the first strategy.

    The lead is taken seed by seed, so the luck that the runs of a seed share cancels. It is
    over the numbers of answers that both runs have.
    """
    runs = frame.groupby(["strategy", "seed"])[column]
    means = runs.mean().unstack().reindex(frame["strategy"].unique())
    curves = frame.pivot(index=["seed", "answers"], columns="strategy", values=column)
    leads = curves.sub(curves[means.index[0]], axis=0).groupby("seed").mean()
    lead = mean_with_interval(leads.T)
    return pd.DataFrame(
        {
            "mean": means.mean(axis=1),
            "final": runs.last().unstack().mean(axis=1),
            "lead": lead["mean"],
            "lead_low": lead["low"],
            "lead_high": lead["high"],
        },
        index=means.index,
    )
