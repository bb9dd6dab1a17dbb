"""The ways to colour the map: those that suit every strategy, a strategy's own, and the user's."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.arrays import Floats, Ints
from laal_widgets.figures import causes, palette, shading
from laal_widgets.figures.painting import (
    Key,
    Legend,
    Picture,
    Ramp,
    Unpainted,
    on_one_scale,
    paint_belief,
    unpainted,
)
from laal_widgets.graph.hops import hop_counts
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.state import NO_TRUTH
from laal_widgets.session.model import SessionModel
from laal_widgets.strategies.offers import Layer
from laal_widgets.strategies.protocol import Belief

# Most strategies rank rows one by one, so only the head of their order is shown.
RANKED_ROWS = 500

UserLayers = Mapping[str, Callable[[Belief], Any]]


class BuiltIn(NamedTuple):
    title: str
    draw: Callable[[Snapshot, Engine], Picture | Unpainted]
    needs_truth: bool = False


class LayerEntry(NamedTuple):
    name: str
    title: str
    needs_truth: bool


def menu(session: SessionModel) -> list[LayerEntry]:
    snapshots = [track.result.snapshot for track in session.lineup.tracks if track.result]
    has_truth, own = session.task.truth is not None, session.own_layers
    entries = {
        name: LayerEntry(name, layer.title, layer.needs_truth)
        for name, layer in LAYERS.items()
        if has_truth or not layer.needs_truth
    }
    for snapshot in snapshots:
        for name, offered in snapshot.offers.layers.items():
            entries.setdefault(name, LayerEntry(name, offered.title, False))
    return list((entries | {name: LayerEntry(name, name, False) for name in own}).values())


def draw(name: str, snapshot: Snapshot, engine: Engine, own: UserLayers) -> Picture:
    return on_one_scale([prepare(name, snapshot, engine, own)])[0]


def prepare(name: str, snapshot: Snapshot, engine: Engine, own: UserLayers) -> Picture | Unpainted:
    """The layer or, where this strategy has none of that name, the default one."""
    if name in own:
        return _paint(snapshot, Layer(name, lambda: own[name](snapshot.belief)))
    if name in LAYERS and (snapshot.task.truth or not LAYERS[name].needs_truth):
        return LAYERS[name].draw(snapshot, engine)
    if name in snapshot.offers.layers:
        return _paint(snapshot, snapshot.offers.layers[name])
    return paint_belief(snapshot.belief, snapshot.state, "χ̂, as this strategy has no such layer.")


def ranking(snapshot: Snapshot) -> Ints:
    """Candidates, best first: all if the strategy offers them, else the first `RANKED_ROWS`."""
    if snapshot.offers.ranking:
        return snapshot.offers.ranking()
    return np.array([query.row for query in snapshot.ranking(RANKED_ROWS)], dtype=int)


def wrong_rows(snapshot: Snapshot) -> Ints:
    """The rows whose label isn't their truth."""
    truth, predicted = snapshot.state.truth, snapshot.predicted
    assert truth is not None
    return np.flatnonzero((predicted >= 0) & (truth != NO_TRUTH) & (predicted != truth))


def _paint(snapshot: Snapshot, layer: Layer) -> Picture | Unpainted:
    return unpainted(layer, layer.values(), snapshot.state, snapshot.task.space.n)


def _quantity(snapshot: Snapshot, values: Floats, caption: str, gap: str) -> Picture | Unpainted:
    return _paint(snapshot, Layer("", lambda: values, caption, gap=gap))


def _agreement(snapshot: Snapshot, _: Engine) -> Picture:
    return paint_belief(snapshot.belief, snapshot.state)


def _raw(snapshot: Snapshot, _: Engine) -> Picture:
    caption = "χ̂ on a linear scale: palest at 0. It is tiny a few steps from an answer."
    shades = shading.by_raw_score(snapshot.belief, snapshot.state.colours)
    return Picture(shades, Legend(caption, "classes", "unreached"))


def _reach(snapshot: Snapshot, _: Engine) -> Picture | Unpainted:
    hops = hop_counts(snapshot.graph, snapshot.problem.rows, snapshot.task.space.n)
    shown = np.where(snapshot.belief.reached, hops, np.nan)
    return _quantity(snapshot, shown, "Edges to the nearest answer.", "unreached")


def _degree(snapshot: Snapshot, _: Engine) -> Picture | Unpainted:
    degrees = snapshot.graph.sum(axis=1)
    shown = np.where(degrees > 0, degrees, np.nan)
    return _quantity(snapshot, shown, "The sum of a point's edge weights.", "no edges")


def _query_rank(snapshot: Snapshot, _: Engine) -> Unpainted:
    def paint(column: "pd.Series[float]") -> Picture:
        ranks = column.to_numpy()
        shades = shading.by_quantity(-np.sqrt(ranks), ranks > 0)[0]
        caption, ramp = "Each point's rank as the next query.", Ramp(f"{ranks.max():,.0f}", "1")
        return Picture(shades, Legend(caption, "other", "not ranked", ramp=ramp))

    order, ranks = ranking(snapshot), np.zeros(snapshot.task.space.n)
    ranks[order] = np.arange(1, len(order) + 1)
    return Unpainted(pd.Series(ranks), paint)


def _truth(snapshot: Snapshot, _: Engine) -> Picture:
    truth = snapshot.state.truth
    assert truth is not None
    shades = shading.shades(shading.class_slots(snapshot.state.colours, truth), 1.0, truth >= 0)
    return Picture(shades, Legend("The true classes, which no strategy sees.", "classes"))


def _errors(snapshot: Snapshot, _: Engine) -> Picture:
    wrong = wrong_rows(snapshot)
    slots = shading.class_slots(snapshot.state.colours, snapshot.predicted)
    slots[wrong] = palette.ALERT
    keys = (Key(f"wrong ({len(wrong):,})", palette.own_shade(palette.ALERT)),)
    shades = shading.shades(slots, 0.0, snapshot.predicted >= 0)
    return Picture(shades, Legend("", "classes", "unreached", keys))


def _order(snapshot: Snapshot, _: Engine) -> Picture | Unpainted:
    order = np.full(snapshot.task.space.n, np.nan)
    order[snapshot.problem.rows] = np.arange(1, len(snapshot.problem.rows) + 1)
    return _quantity(snapshot, order, "The order of the answers.", "not asked")


def _edges(snapshot: Snapshot, _: Engine) -> Picture:
    caption = "The graph is built in the data's space, not in this picture: edges can look long."
    projected = snapshot.task.dataset.plane is None
    return paint_belief(snapshot.belief, snapshot.state, caption if projected else "")


def _changes(now: Snapshot, engine: Engine) -> Picture:
    before = engine.snapshot(now.state.step - 1) if now.state.step else now
    moved = ~np.isclose(now.belief.evidence, before.belief.evidence, rtol=1e-9, atol=0)
    slots, earlier = (shading.class_slots(s.state.colours, s.predicted) for s in (now, before))
    new = (now.predicted >= 0) & (before.predicted < 0)
    flipped = (now.predicted >= 0) & ~new & (slots != earlier)
    touched = (moved | new | flipped) & (now.predicted >= 0)
    caption = (
        f"Strong: {flipped.sum():,} flipped. Medium: {new.sum():,} first reached. "
        f"Pale: {(touched & ~flipped & ~new).sum():,} only touched."
    )
    legend = Legend(caption if now.state.step else "No answer yet.", "classes", "untouched")
    return Picture(shading.shades(slots, np.select([flipped, new], [1.0, 0.4]), touched), legend)


LAYERS = {
    "agreement": BuiltIn("χ̂: agreement", _agreement),
    "raw": BuiltIn("χ̂: raw", _raw),
    "changes": BuiltIn("What did my answer change?", _changes),
    "reach": BuiltIn("Reach", _reach),
    "degree": BuiltIn("Degree", _degree),
    "query": BuiltIn("Rank as a query", _query_rank),
    "edges": BuiltIn("Graph edges", _edges),
    "order": BuiltIn("Order of queries", _order),
    "truth": BuiltIn("Truth", _truth, needs_truth=True),
    "errors": BuiltIn("Errors", _errors, needs_truth=True),
    "causes": BuiltIn(causes.TITLE, lambda snapshot, _: causes.layer(snapshot), needs_truth=True),
}
