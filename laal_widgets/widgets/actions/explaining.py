"""Questions about why a strategy believes and asks what it does."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from laal_widgets.arrays import Floats, Sparse
from laal_widgets.figures import layers
from laal_widgets.figures.charts import Chart, objective_charts
from laal_widgets.learner.run import Run
from laal_widgets.strategies.ams import AMS, insight
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.laal.diffusion import with_values
from laal_widgets.strategies.laal.insight import Classification
from laal_widgets.strategies.protocol import Belief
from laal_widgets.widgets.cards import Json
from laal_widgets.widgets.scene import Scene
from laal_widgets.widgets.static import plotly_source

MOST_EDGES = 150_000
CONTRIBUTIONS_SHOWN = 8
# An edge counts as weakened once it has lost this share of its weight.
WEAKENED = 0.01


def charts(scene: Scene) -> list[Chart]:
    return scene.board.charts()


def plotly(scene: Scene) -> bytes:
    return plotly_source().encode()


def edges(scene: Scene, pane: int) -> Json:
    return _edge_list(layers.graph_of(_run(scene, pane)))


def components(scene: Scene, pane: int) -> Json:
    run = _run(scene, pane)
    count, membership = connected_components(layers.graph_of(run), directed=False)
    return {"count": count, "unanswered": count - len(np.unique(membership[run.problem.rows]))}


def diffusion_stage(scene: Scene, pane: int, stage: int) -> Json:
    """0 is the answers; then χ̄'s t steps; the adapted kernel; and χ̂'s t steps."""
    run = _run(scene, pane)
    inside = _classification(run)
    t, weakened = inside.t, None
    stage = min(stage, 2 * t + 1)
    if stage == 0:
        mass = run.problem.one_hot()
        caption = "The answers: ±1 where a row has one, and 0 everywhere else."
    elif stage <= t:
        mass = _nth(inside, inside.weights, stage)
        caption = f"χ̄, step {stage} of {t}: each point takes the weighted mean of its neighbours."
    elif stage == t + 1:
        mass, loss = inside.first_mass, 1 - inside.adapted.data / inside.weights.data
        weakened = _edge_list(with_values(inside.weights, np.where(loss > WEAKENED, loss, 0)))
        caption = (
            f"The label-adapted kernel weakens the edges across which χ̄ changes. In red: the "
            f"{weakened['count']:,} of {inside.weights.nnz // 2:,} that lose over {WEAKENED:.0%}."
        )
    else:
        mass = _nth(inside, inside.adapted, stage - t - 1)
        caption = (
            f"χ̂, step {stage - t - 1} of {t}: the same diffusion afresh, on the adapted kernel."
        )
    picture = layers.agreement_picture(Belief.from_mass(mass), run, caption)
    return {"shades": picture.shades, "legend": picture.legend, "edges": weakened}


def inspect(scene: Scene, pane: int, row: int) -> Json:
    run = _run(scene, pane)
    weights, order = layers.graph_of(run), layers.ranking(run)
    span = slice(*weights.indptr[row : row + 2])
    inside = _classification(run) if isinstance(run.strategy, LAAL) else None
    adapted = inside.adapted.data[span] if inside else [None] * len(weights.data[span])
    neighbours = [
        {"row": other, "before": before, "after": after, "predicted": run.predicted[other]}
        for other, before, after in zip(
            weights.indices[span], weights.data[span], adapted, strict=True
        )
    ]
    place, best = np.flatnonzero(order == row), int(run.belief.scores[row].argmax())
    return {
        "row": row,
        "rank": place[0] + 1 if len(place) else None,
        "ranked": len(order),
        "best": best if run.belief.reached[row] else None,
        "score": run.belief.scores[row, best],
        "evidence": run.belief.evidence[row],
        "neighbours": sorted(neighbours, key=lambda neighbour: -neighbour["before"]),
        "contributions": _contributions(inside, row, best) if inside else None,
    }


def inside_ams(scene: Scene, pane: int) -> Json:
    run = _run(scene, pane)
    seen = _ams(run), run.problem, run.belief
    return {
        "charts": objective_charts(insight.curves(*seen)),
        "rejected": insight.rejections(*seen),
        "traces": run.measures()["traces"],
    }


def try_sigma(scene: Scene, pane: int, sigma: float) -> Json:
    """The map under another σ. The learner keeps its own."""
    run = _run(scene, pane)
    trial = run.variant(replace(_ams(run), sigma=sigma))
    accuracy = trial.measures()["accuracy"]
    caption = f"With σ = {sigma:.3g}" + ("." if accuracy is None else f": accuracy {accuracy:.1%}.")
    return layers.verdict_picture(trial, caption)._asdict()


def _contributions(inside: Classification, row: int, number: int) -> Json:
    problem = inside.problem
    signed = inside.contributions(row) * np.where(problem.labels == number, 1, -1)
    order = np.argsort(-np.abs(signed), kind="stable")[: np.count_nonzero(signed)]
    top, rest = order[:CONTRIBUTIONS_SHOWN], order[CONTRIBUTIONS_SHOWN:]
    return {
        "largest": [
            {"row": problem.rows[i], "answer": problem.labels[i], "value": signed[i]} for i in top
        ],
        "others": len(rest),
        "othersValue": signed[rest].sum(),
        "total": signed.sum(),
    }


def _edge_list(weights: Sparse) -> Json:
    """Each edge once, with a strength from 0 to 255. A large graph gives a random sample."""
    upper = sparse.triu(weights, format="coo")
    kept = np.flatnonzero(upper.data)
    count = len(kept)
    if count > MOST_EDGES:
        kept = np.random.default_rng(0).choice(kept, MOST_EDGES, replace=False)
    strengths = upper.data[kept] / upper.data.max(initial=1e-300)
    return {
        "count": count,
        "ends": np.column_stack([upper.row[kept], upper.col[kept]]).astype(np.uint32),
        "strengths": np.rint(255 * strengths).astype(np.uint8),
    }


def _nth(inside: Classification, weights: Sparse, step: int) -> Floats:
    return next(islice(inside.steps(weights), step - 1, None))


def _run(scene: Scene, pane: int) -> Run:
    return scene.board.shown(scene.board.panes[pane])


def _classification(run: Run) -> Classification:
    if not isinstance(run.strategy, LAAL):
        raise TypeError("This view looks inside LAAL, but the map shows another strategy.")
    return Classification(run.strategy, run.problem)


def _ams(run: Run) -> AMS:
    if not isinstance(run.strategy, AMS):
        raise TypeError("This view looks inside AMS, but the map shows another strategy.")
    return run.strategy


ACTIONS: dict[str, Callable[..., Any]] = {
    action.__name__: action
    for action in (
        charts,
        plotly,
        edges,
        components,
        diffusion_stage,
        inspect,
        inside_ams,
        try_sigma,
    )
}
