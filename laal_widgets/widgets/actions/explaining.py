"""Questions about why a strategy believes and asks what it does, answered from its offers."""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from laal_widgets.arrays import Floats, Sparse
from laal_widgets.figures import borders as border_figures
from laal_widgets.figures import charts, layers, shading
from laal_widgets.figures.painting import Legend, Picture, paint_belief
from laal_widgets.figures.specs import ChartSpec
from laal_widgets.graph.hops import hop_counts
from laal_widgets.learner.review import nearest_answered
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.strategies.protocol import margins
from laal_widgets.strategies.standing import Standing, standing
from laal_widgets.widgets.actions.steering import with_control
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.messages import Bytes, Rows, Shorts

MOST_EDGES = 150_000
CAUSES_SHOWN = 6
SHARE_DIGITS = 4


class Edges(NamedTuple):
    total: int
    ends: Rows
    strengths: Bytes


class Pieces(NamedTuple):
    total: int
    unanswered: int


class StagePicture(NamedTuple):
    place: int
    title: str
    picture: Picture
    edges: Edges | None
    hops: int | None


class Strip(NamedTuple):
    """The pictured stages, and where to look in them."""

    stages: list[StagePicture]
    row: int | None
    reached: Rows
    hops: Bytes
    """How many edges from `row` each of the `reached` lies."""


class Neighbour(NamedTuple):
    row: int
    predicted: int | None
    before: float
    after: float | None


class Cause(NamedTuple):
    row: int
    answer: int
    lie: bool
    """Whether the answer isn't the row's truth."""
    share: str
    size: float


class Inspection(NamedTuple):
    row: int
    standing: Standing
    predicted: int | None
    truth: int | None
    margin: float
    evidence: float
    rank: int | None
    ranked: int
    neighbours: list[Neighbour]
    causes: list[Cause]
    """The answers that reach it most or, where the strategy offers no shares, the nearest."""
    others: int
    others_share: str
    total_share: str | None


class TableView(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[float]]


def chart(context: Context, track: int, name: str) -> ChartSpec | None:
    series = charts.series_of(context.session.lineup)
    if track not in series:
        return None
    if name == "causes" and context.session.task.truth:
        history = series[track].history
        if pending := bool(history.missing()):
            context.histories.want(track, history)
        return charts.causes_chart(history.points())._replace(pending=pending)
    return charts.chart(name, series[track], [*series.values()])


def borders(context: Context) -> Shorts:
    """Each line as x, y, x, y."""
    lines = border_figures.border_lines(context.session.task, context.session.positions.current[1])
    return np.rint(lines * 65535).astype(np.uint16)


def edges(context: Context, track: int) -> Edges:
    return _edge_list(context.drawn(track).graph)


def pieces(context: Context, track: int) -> Pieces:
    snapshot = context.drawn(track)
    total, membership = connected_components(snapshot.graph, directed=False)
    return Pieces(total, total - len(np.unique(membership[snapshot.problem.rows])))


def strip(context: Context, track: int) -> Strip:
    """How the last answer spread."""
    snapshot = context.drawn(track)
    offers, last = snapshot.offers, snapshot.problem.rows[-1:]
    pictured = [place for place, one in enumerate(offers.stages) if one.pictured]
    most = min(offers.hops or 0, 255)
    hops = hop_counts(snapshot.graph, last, most)
    reached = np.flatnonzero(hops <= most).astype(np.uint32)
    row = int(last[0]) if len(last) else None
    stages = [_stage(snapshot, place) for place in pictured]
    return Strip(stages, row, reached, hops[reached].astype(np.uint8))


def stage(context: Context, track: int, place: int) -> StagePicture | None:
    snapshot = context.drawn(track)
    stages = len(snapshot.offers.stages)
    return _stage(snapshot, min(place, stages - 1)) if stages else None


def table(context: Context, track: int) -> TableView | None:
    snapshot = context.drawn(track)
    if snapshot.offers.table is None:
        return None
    found = snapshot.offers.table()
    return TableView(found.title, [*found.columns], [[*map(float, row)] for row in found.rows])


def trial(context: Context, track: int, name: str, value: float) -> Picture:
    """The map under another setting. The learner keeps its own."""
    drawn, strategy = context.drawn(track), with_control(context, track, name, value)
    label = next(control.label for control in drawn.offers.controls if control.name == name)
    tried = context.session.lineup.track(track).engine.trial(drawn.state, strategy)
    accuracy = tried.measures["accuracy"]
    verdict = "" if accuracy is None else f": {accuracy:.1%} right"
    slots = shading.class_slots(tried.state.colours, tried.predicted)
    legend = Legend(f"{label} = {value:.3g}{verdict}.", "classes", "unreached")
    return Picture(shading.shades(slots, 1.0, tried.predicted >= 0), legend)


def inspect(context: Context, track: int, row: int) -> Inspection:
    snapshot = context.drawn(track)
    if row in context.cards.hidden(snapshot.state):
        raise ValueError("This row can be inspected once you have given your own answer to it.")
    belief, offers, colours = snapshot.belief, snapshot.offers, snapshot.state.colours
    weights, order, truth = snapshot.graph, layers.ranking(snapshot), snapshot.state.truth
    span = slice(*weights.indptr[row : row + 2])

    def id_of(number: int) -> int | None:
        return colours[number] if number >= 0 else None

    after = offers.adapted().data[span] if offers.adapted else [None] * len(weights.data[span])
    shares = np.asarray(offers.shares(row), dtype=float) if offers.shares else None
    neighbours = [
        Neighbour(other, id_of(snapshot.predicted[other]), weight, adapted)
        for other, weight, adapted in zip(
            weights.indices[span], weights.data[span], after, strict=True
        )
    ]
    place = np.flatnonzero(order == row)
    return Inspection(
        row,
        standing(belief, row),
        id_of(snapshot.predicted[row]),
        None if truth is None else id_of(truth[row]),
        margins(belief.scores[[row]])[0],
        belief.evidence[row],
        place[0] + 1 if len(place) else None,
        len(order),
        sorted(neighbours, key=lambda neighbour: -neighbour.before),
        *_causes(snapshot, row, shares),
    )


def _causes(
    snapshot: Snapshot, row: int, shares: Floats | None
) -> tuple[list[Cause], int, str, str | None]:
    state, colours = snapshot.state, snapshot.state.colours

    def cause(other: int, share: str = "", size: float = 0) -> Cause:
        number, truth = (state.answers.get(other) or state.bulk[other]).number, state.truth
        lie = truth is not None and 0 <= truth[other] != number
        return Cause(other, colours[number], bool(lie), share, size)

    if shares is None:
        nearest = nearest_answered(state.task.space, state.rows, row, CAUSES_SHOWN)
        return [*map(cause, nearest)], 0, "", None
    signed = shares * np.where(state.taught[1] == snapshot.belief.scores[row].argmax(), 1, -1)
    order = np.argsort(-np.abs(signed), kind="stable")[: np.count_nonzero(signed)]
    visible = np.abs(signed) > np.abs(signed).max(initial=0) / 10 ** (SHARE_DIGITS - 1)
    top, rest = np.split(order, [min(CAUSES_SHOWN, int(visible.sum()))])
    *texts, others, total = printed_sum(np.append(signed[top], signed[rest].sum()))
    causes = [
        cause(int(state.taught[0][i]), text, abs(signed[i] / signed[top[0]]))
        for i, text in zip(top, texts, strict=True)
    ]
    return causes, len(rest), others, total


def printed_sum(parts: Floats) -> list[str]:
    """The parts and then their sum, rounded so that the printed numbers add up too."""
    power = math.floor(math.log10(np.abs(parts).max())) if parts.any() else 0
    unit = 10.0 ** (power + 1 - SHARE_DIGITS)
    units = np.floor(parts / unit)
    short = round(parts.sum() / unit - units.sum())
    units[np.argsort(units - parts / unit, kind="stable")[:short]] += 1
    decimals, suffix = (
        (SHARE_DIGITS - 1 - power, "") if power > -3 else (SHARE_DIGITS - 1, f"e{power}")
    )
    texts = (
        f"{whole / 10**decimals + 0.0:.{decimals}f}{suffix}" for whole in (*units, units.sum())
    )
    return [text.replace("-", "−") for text in texts]


def _stage(snapshot: Snapshot, place: int) -> StagePicture:
    offered = snapshot.offers.stages[place]
    picture = paint_belief(offered.belief(), snapshot.state, offered.caption)
    drawn = _edge_list(offered.edges()) if offered.edges else None
    return StagePicture(place, offered.title, picture, drawn, offered.hops)


def _edge_list(weights: Sparse) -> Edges:
    """Each edge once, with a strength from 0 to 255. A large graph gives a random sample."""
    upper = sparse.triu(weights, format="coo")
    kept = np.flatnonzero(upper.data)
    total = len(kept)
    if total > MOST_EDGES:
        kept = np.random.default_rng(0).choice(kept, MOST_EDGES, replace=False)
    strengths = upper.data[kept] / upper.data.max(initial=1e-300)
    ends = np.column_stack([upper.row[kept], upper.col[kept]]).astype(np.uint32)
    return Edges(total, ends, np.rint(255 * strengths).astype(np.uint8))


JOBS = (chart, borders, edges, pieces, strip, stage, table, trial, inspect)
