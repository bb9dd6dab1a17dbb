"""The ways to colour the map."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints, Sparse
from laal_widgets.figures import shading
from laal_widgets.figures.palette import ALERT
from laal_widgets.graph.hops import rings
from laal_widgets.learner.run import Run
from laal_widgets.learner.tally import NO_TRUTH
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.ams.insight import gains
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.laal.insight import Classification
from laal_widgets.strategies.protocol import Belief

# Other strategies than LAAL rank rows one by one, so only the head of their order is shown.
RANKED_ROWS = 500
SMALLEST_SHOWN = 1e-12


class Legend(NamedTuple):
    caption: str
    faint: str = ""
    """What a small grey dot means."""
    low: str = ""
    high: str = ""
    """The two ends of the ramp. Without them the layer has no ramp."""
    classes: bool = True
    """Whether hues are classes."""


class Picture(NamedTuple):
    shades: shading.Shades
    legend: Legend


class Layer(NamedTuple):
    title: str
    draw: Callable[[Run], Picture]
    needs: type | None = None
    """The kind of strategy that it applies to."""
    needs_truth: bool = False

    def suits(self, run: Run) -> bool:
        has_truth = run.setting.truth is not None or not self.needs_truth
        return has_truth and isinstance(run.strategy, self.needs or object)


def graph_of(run: Run) -> Sparse:
    space = run.setting.space
    return run.strategy.weights(space) if isinstance(run.strategy, LAAL) else space.weights()


def ranking(run: Run) -> Ints:
    """Candidates, best first: all of LAAL's, and the first `RANKED_ROWS` of any other's."""
    if type(run.strategy) is LAAL:
        return query_order(run.strategy, run.problem, run.belief)
    return np.array([query.row for query in run.queries(RANKED_ROWS)], dtype=int)


def hops_from(run: Run, rows: Ints, most: int) -> Ints:
    """Each row's distance in edges from the nearest of `rows`, or −1 beyond `most`."""
    hops = np.full(run.setting.space.n, -1, dtype=np.int16)
    for hop, ring in enumerate(islice(rings(graph_of(run), rows), most + 1)):
        hops[ring] = hop
    return hops


def agreement_picture(belief: Belief, run: Run, caption: str) -> Picture:
    legend = Legend(caption, "unreached", "unsure", "sure")
    return Picture(shading.by_agreement(belief, run.state.colours), legend)


def verdict_picture(run: Run, caption: str) -> Picture:
    """Each point in the solid colour of its predicted class, however narrowly that won."""
    slots = shading.class_slots(run.state.colours, run.predicted)
    shades = shading.shades(slots, shading.SOLID, run.predicted >= 0)
    return Picture(shades, Legend(caption, "unreached"))


def _quantity(values: Floats | Ints, shown: Bools, caption: str, faint: str = "") -> Picture:
    shades, low, high = shading.by_quantity(values, shown)
    return Picture(shades, Legend(caption, faint, f"{low:,.4g}", f"{high:,.4g}", classes=False))


def _logarithmic(values: Floats, caption: str, faint: str) -> Picture:
    shown = values > SMALLEST_SHOWN * values.max()
    shades, low, high = shading.by_quantity(np.log10(np.where(shown, values, 1)), shown)
    least, most = (f"{10**end:.0e}" if shown.any() else "0" for end in (low, high))
    return Picture(shades, Legend(f"{caption}, on a log scale.", faint, least, most, classes=False))


def _agreement(run: Run) -> Picture:
    return agreement_picture(run.belief, run, "")


def _raw(run: Run) -> Picture:
    caption = "χ̂ on a linear scale. It is tiny a few steps from an answer."
    legend = Legend(caption, "unreached", "0", "largest")
    return Picture(shading.by_raw_score(run.belief, run.state.colours), legend)


def _first_belief(run: Run) -> Belief:
    assert isinstance(run.strategy, LAAL)
    mass = Classification(run.strategy, run.problem).first_mass
    return Belief.from_mass(mass, run.belief.reached)


def _first(run: Run) -> Picture:
    return agreement_picture(_first_belief(run), run, "χ̄: the first diffusion, before adaptation.")


def _difference(run: Run) -> Picture:
    gaps = np.abs(run.belief.scores - _first_belief(run).scores).max(axis=1)
    return _logarithmic(gaps, "|χ̂ − χ̄|: what adaptation changed", "no change")


def _reach(run: Run) -> Picture:
    hops = hops_from(run, run.problem.rows, most=run.setting.space.n)
    shown = run.belief.reached & (hops >= 0)
    return _quantity(hops, shown, "Edges to the nearest answer.", "unreached")


def _degree(run: Run) -> Picture:
    degrees = graph_of(run).sum(axis=1)
    return _quantity(degrees, degrees > 0, "The sum of a point's edge weights.", "no edges")


def _query_score(run: Run) -> Picture:
    order, ranks = ranking(run), np.zeros(run.setting.space.n)
    ranks[order] = np.arange(1, len(order) + 1)
    shades, _, _ = shading.by_quantity(-np.sqrt(ranks), ranks > 0)
    caption = "Each point's rank as the next query."
    return Picture(shades, Legend(caption, "not ranked", f"{len(order):,}", "1", classes=False))


def _truth(run: Run) -> Picture:
    numbers, _ = run.truth_numbers()
    slots = shading.class_slots(run.state.colours, numbers)
    legend = Legend("The true classes, which no strategy sees.")
    return Picture(shading.shades(slots, shading.SOLID, numbers >= 0), legend)


def _errors(run: Run) -> Picture:
    numbers, _ = run.truth_numbers()
    judged = (run.predicted >= 0) & (numbers != NO_TRUTH)
    wrong = judged & (run.predicted != numbers)
    slots = np.where(wrong, ALERT, shading.class_slots(run.state.colours, run.predicted))
    legend = Legend(f"In red: the {wrong.sum():,} wrong labels.", "unreached")
    return Picture(shading.shades(slots, 0.2, judged), legend)


def _order(run: Run) -> Picture:
    order = np.zeros(run.setting.space.n)
    order[run.problem.rows] = np.arange(1, len(run.problem.rows) + 1)
    return _quantity(order, order > 0, "The order of the answers.", "not asked")


def _edges(run: Run) -> Picture:
    caption = "The graph is built in the data's space, not in this picture: edges can look long."
    return agreement_picture(run.belief, run, caption if run.setting.dataset.plane is None else "")


def _changes(run: Run) -> Picture:
    steps = run.state.steps
    before = Rewinder(run).at(max(len(steps) - 1, 0))
    moved = ~np.isclose(run.belief.evidence, before.belief.evidence, rtol=1e-9, atol=0)
    slots, earlier = (shading.class_slots(r.state.colours, r.predicted) for r in (run, before))
    new = (run.predicted >= 0) & (before.predicted < 0)
    flipped = (run.predicted >= 0) & ~new & (slots != earlier)
    touched = (moved | new | flipped) & (run.predicted >= 0)
    caption = (
        f"The last answer flipped {flipped.sum():,} points (strong), reached {new.sum():,} for the "
        f"first time (medium) and changed the evidence of {touched.sum():,} in all (faded)."
    )
    strength = np.select([flipped, new], [1.0, 0.45], 0.14)
    legend = Legend(caption if steps else "There is no answer yet.", "untouched")
    return Picture(shading.shades(slots, strength, touched), legend)


def _gain(run: Run) -> Picture:
    assert isinstance(run.strategy, AMS)
    values = gains(run.strategy, run.problem, run.belief)
    return _logarithmic(values, "The expected gain of asking each point", "no gain")


DEFAULT_LAYER = "agreement"
LAYERS = {
    "agreement": Layer("χ̂: agreement", _agreement),
    "raw": Layer("χ̂: raw", _raw),
    "changes": Layer("What did my answer change?", _changes),
    "first": Layer("χ̄: before adaptation", _first, LAAL),
    "difference": Layer("|χ̂ − χ̄|", _difference, LAAL),
    "reach": Layer("Reach", _reach),
    "degree": Layer("Degree", _degree),
    "query": Layer("Query score", _query_score),
    "gain": Layer("AMS's gain", _gain, AMS),
    "edges": Layer("Graph edges", _edges),
    "order": Layer("Order of queries", _order),
    "truth": Layer("Truth", _truth, needs_truth=True),
    "errors": Layer("Errors", _errors, needs_truth=True),
}


def draw(layer: str, run: Run) -> Picture:
    """The layer, or the default one where it doesn't apply to this run."""
    if layer not in LAYERS:
        raise ValueError(f"Unknown layer {layer!r}. Choose from {', '.join(LAYERS)}.")
    return LAYERS[layer if LAYERS[layer].suits(run) else DEFAULT_LAYER].draw(run)
