"""What "auto" shows of itself: the models that it trusts, and the columns that it relies on."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import sparse

from laal_widgets.arrays import Floats, Sparse
from laal_widgets.strategies.auto.columns import columns_of, has_columns
from laal_widgets.strategies.auto.likelihood import inverted
from laal_widgets.strategies.auto.posterior import Posterior
from laal_widgets.strategies.auto.trust import centred
from laal_widgets.strategies.offers import Chart, Line, Offers, Plot
from laal_widgets.strategies.protocol import Belief, Problem, Traces

BARS = 10
MOST_WEIGHED_ANSWERS = 2048
# Paul Tol's "muted" scheme, for colour-blind readers, with a lighter indigo for dark pages.
COLOURS = {
    "graph": "#6655bb",
    "clusters": "#88ccee",
    "distance": "#44aa99",
    "linear": "#ddcc77",
    "ranks": "#aa4499",
    "density": "#999933",
    "columns": "#cc6677",
    "trees": "#117733",
}


def offers(problem: Problem, belief: Belief) -> Offers:
    charts = {"trust": Chart("Which model it trusts", _trust_plot)}
    features, is_table = problem.space.features, has_columns(problem.space)
    if not is_table and not (sparse.issparse(features) and problem.feature_names is not None):
        return Offers(charts=charts)
    shares = cache(partial(reliance, problem, belief.details))
    title = f"{'Columns' if is_table else 'Words'} it relies on"
    charts["reliance"] = Chart(title, lambda _: _reliance_plot(shares(), belief.details, is_table))
    return Offers(charts=charts, reliance=shares)


def reliance(problem: Problem, posterior: Posterior) -> "pd.Series[float]":
    """Shares that sum to 1, largest first. Features with one name count as one."""
    features, trust = problem.space.features, posterior.trust
    shares = np.zeros(features.shape[1])
    if len(trust.relevance) and (columns := columns_of(problem.space)):
        shares = trust.families["columns"] * trust.relevance * columns.variances
        if posterior.forest:
            shares += trust.families["trees"] * posterior.forest.importances()
    elif len(posterior.classes) > 1 and not has_columns(problem.space):
        shares = _linear_effects(problem, posterior, sparse.csr_array(features))
    names = problem.feature_names
    index = [f"column {number}" for number in range(len(shares))] if names is None else list(names)
    named = pd.Series(shares, index, float, "reliance").groupby(level=0, sort=False).sum()
    return (named[named > 0] / named.sum()).sort_values(ascending=False, kind="stable")


def _linear_effects(problem: Problem, posterior: Posterior, words: Sparse) -> Floats:
    """The variance that each word adds to the scores, through a kernel that is linear in them."""
    rows, labels = problem.rows[-MOST_WEIGHED_ANSWERS:], problem.labels[-MOST_WEIGHED_ANSWERS:]
    gram = posterior.trust.kernel.block(rows, rows) + posterior.trust.noise * np.eye(len(rows))
    coefficients = words[rows].T @ (inverted(gram)[0] @ centred(labels))
    variances = np.maximum((words * words).mean(axis=0) - words.mean(axis=0) ** 2, 0)
    return np.asarray(np.square(coefficients).sum(axis=1) * variances)


def _trust_plot(history: Sequence[Traces]) -> Plot:
    lines = []
    for family, colour in COLOURS.items():
        shares = [_share(traces, family) for traces in history]
        if any(shares):
            lines.append(Line(family, shares, style="area", colour=colour))
    return Plot(lines, y_scale="share", y_range=(0, 1))


def _share(traces: Traces, family: str) -> float | None:
    """A gap at another strategy's steps. An older store's steps lack some families."""
    share = traces.get(f"trust_{family}", 0.0 if "trust_graph" in traces else None)
    return None if isinstance(share, list) else share


def _reliance_plot(shares: "pd.Series[float]", posterior: Posterior, is_table: bool) -> Plot:
    if shares.empty:
        return Plot([], x_title="", note="Nothing stands out yet. It needs answers of two classes.")
    families, top = posterior.trust.families, shares.head(BARS)
    trusted = families["columns"] + families["trees"]
    note = (
        f"In the models that weigh columns, which have {trusted:.0%} of its trust."
        if is_table
        else "In its linear model of the words."
    )
    bars = Line("", top.tolist(), top.index.tolist(), "bars")
    return Plot([bars], x_title="share", x_scale="share", note=note)
