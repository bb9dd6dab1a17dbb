"""All that a page needs to run LAAL and the random control by itself: see js/src/live."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from scipy import sparse

from laal_widgets.figures import borders, charts, layers, palette
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.oracle import Oracle
from laal_widgets.session.lineup import Lineup
from laal_widgets.session.model import DEFAULT_LAYER, SessionModel
from laal_widgets.session.simulation import can_simulate, simulate
from laal_widgets.session.track import Track
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import resolve, title_of
from laal_widgets.widgets import live_messages as lm
from laal_widgets.widgets import maps
from laal_widgets.widgets import messages as m
from laal_widgets.widgets.cards import class_names
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.opening import open_lineup
from laal_widgets.widgets.playground import PRESETS, Playground, Setup
from laal_widgets.widgets.status import status

# Each answer is two whole diffusions, whose work grows with all three.
MOST_ROWS, MOST_EDGES, MOST_CLASSES = 20_000, 250_000, 20
# A page can't build a graph, so smaller data brings a few for other k.
SPARE_KS, MOST_ROWS_WITH_SPARES = (2, 3, 5), 3000
# The oracle takes a recording on to this step, so that a student can press play.
RECORDED_STEPS, RECORDED_SHADES, MOST_SHADES = 100, 700_000, 30_000_000

COMPUTED, REPLAYED = ("laal", "random"), ("ams",)
NEED_A_KERNEL = (
    *("answers", "find", "batch", "classes", "audit", "data", "export", "sigma"),
    *("setup", "draw", "label", "save", "target", "team"),
)
INSTEAD = "Leave out live=True for a page that replays the run."

GraphKey = tuple[int, str]
"""LAAL's k and scaling."""
_USUAL: Any = resolve("laal")


def live(context: Context, view: m.View, hidden: Sequence[str], items: bool) -> lm.Live:
    session = context.session.onlooker()
    lineup = computed_lineup(session)
    computed, lead = lineup.tracks, lineup.lead
    keys = graph_keys(session, spares=context.playground is None)
    problems = [_problem(Context(session, None, context.render, context.playground), keys, items)]
    if context.playground:
        others = presets(context.playground.setup)
        problems += [_problem(one, keys[:1], items=False) for one in others]
    script, replayed = _recording(session, computed, lead, keys)
    left_out = sorted({*hidden, *NEED_A_KERNEL})
    shown: m.View = "debug" if view == "debug" else "teach"
    return lm.Live(
        options=m.Options("live", "", "view", shown, None, left_out, None, ""),
        constants=maps.constants(),
        alert_slot=palette.ALERT,
        blank=_blank(),
        inks=[
            *map(palette.STRATEGY_INKS.__getitem__, COMPUTED),
            palette.MUTED,
            *palette.SPARE_INKS,
        ],
        problems=problems,
        mode=lineup.mode,
        lead=computed.index(lead),
        layer=context.session.layer,
        runs=[
            lm.LiveRun(
                track.role, method_of(track.engine.strategy, keys), _acts(track.engine, keys)
            )
            for track in computed
        ],
        script=script,
        replayed=replayed,
    )


def computed_lineup(session: SessionModel) -> Lineup:
    """The maps that a live page computes. It raises if there can be no such page."""
    _check(session)
    tracks = [track for track in session.lineup.tracks if _name(track.engine.strategy) in COMPUTED]
    lineup = Lineup(tracks, session.lineup.mode)
    lineup.lead, lineup.whole = (
        session.lineup.lead if session.lineup.lead in tracks else tracks[0],
        True,
    )
    return lineup


def graph_keys(session: SessionModel, spares: bool) -> list[GraphKey]:
    """The graphs that a page carries, in the order by which a `Method` names them."""
    lineup, space = computed_lineup(session), session.task.space
    keys = [_graph_key(_USUAL)]
    keys += [_graph_key(one) for track in lineup.tracks for one in _strategies(track.engine)]
    if spares and space.graph is None and space.n <= MOST_ROWS_WITH_SPARES:
        keys += [(k, _graph_key(lineup.lead.engine.strategy)[1]) for k in SPARE_KS]
    return [*dict.fromkeys(keys)]


def _check(session: SessionModel) -> None:
    lineup, n = session.lineup, session.task.space.n
    if n > MOST_ROWS:
        raise ValueError(f"A live page takes up to {MOST_ROWS:,} rows, not {n:,}. {INSTEAD}")
    if session.task.guesses:
        raise ValueError(f"A live page can't weigh guesses. {INSTEAD}")
    company = lineup.mode != "game" and any(
        _name(track.engine.strategy) in COMPUTED and track.role == "plain"
        for track in lineup.tracks
    )
    for track in lineup.tracks:
        if company and track.role == "plain" and _name(track.engine.strategy) in REPLAYED:
            continue
        for strategy in _strategies(track.engine):
            if _name(strategy) not in COMPUTED:
                raise ValueError(
                    f"A live page can't run {title_of(strategy)}. It runs 'laal' and 'random', and "
                    f"replays AMS beside them in side_by_side. {INSTEAD}"
                )
    classes = len(lineup.lead.engine.state.classes)
    if not 0 < classes <= MOST_CLASSES:
        remedy = INSTEAD if classes else "Name them with classes= or truth=."
        raise ValueError(f"A live page takes 1 to {MOST_CLASSES} classes, not {classes}. {remedy}")


def _name(strategy: Strategy) -> str | None:
    """Of a listed strategy of its very class. The page knows nothing of a subclass's code."""
    return next((n for n in (*COMPUTED, *REPLAYED) if type(resolve(n)) is type(strategy)), None)


def _strategies(engine: Engine) -> list[Strategy]:
    """All that a run has had, the present one first."""
    past = map(engine.strategy_at, range(len(engine.state.steps)))
    return [*{id(one): one for one in (engine.strategy, *past)}.values()]


def _graph_key(strategy: Any) -> GraphKey:
    return strategy.k, strategy.scaling


def method_of(strategy: Any, keys: Sequence[GraphKey]) -> lm.Method:
    return lm.Method(
        random=int(_name(strategy) == "random"),
        graph=keys.index(_graph_key(strategy)),
        t=strategy.t or 0,
        sigma2=0 if strategy.sigma2 == "median" else strategy.sigma2,
        adapt=2 if strategy.adapt == "agreement" else int(strategy.adapt),
    )


def strategy_of(method: lm.Method, keys: Sequence[GraphKey]) -> Strategy:
    """The reverse of `method_of`."""
    (k, scaling), adapt = keys[method.graph], (False, True, "agreement")[method.adapt]
    listed: Any = resolve(COMPUTED[method.random])
    settings = {"t": method.t or None, "sigma2": method.sigma2 or "median", "adapt": adapt}
    return cast(Strategy, replace(listed, k=k, scaling=scaling, **settings))


def asking_as_laal(strategy: Strategy) -> Strategy:
    """LAAL with the settings of one of the `COMPUTED` strategies."""
    keys = [_graph_key(strategy)]
    return strategy_of(method_of(strategy, keys)._replace(random=0), keys)


def _acts(engine: Engine, keys: list[GraphKey]) -> list[lm.Act]:
    """The log, under today's classes."""
    engine.note_all()
    state, acts = engine.state, []
    notes = enumerate(engine.notes(state))
    giving = [event for event in state.events if event.kind in ("start", "given", "answer")]
    last = {row: event for event in giving for row in event.rows}
    for event in state.events:
        note, rows = None, [row for row in event.rows if row >= 0]
        if event.kind in ("answer", "retract", "rename"):
            step, (_, before) = next(notes)
            measures = (before.get(name) for name in ("answers", "reached", "accuracy", "flips"))
            method = method_of(engine.strategy_at(step), keys)
            note = lm.StepNote._make([method, *measures, before.get("standing", "")])
        if event.kind in ("start", "given", "answer"):
            numbers = {
                row: state.answers[row].number
                if last[row] is event and row in state.answers
                else state.table.numbers.get(id, 0)
                for row, id in zip(event.rows, event.label_ids, strict=True)
                if row >= 0
            }
            rows, classes = [*numbers], [*numbers.values()]
            acts.append(lm.Act("answer" if note else "given", rows, classes, note, event.bulk))
        elif note or event.kind == "skip":
            acts.append(lm.Act("edit" if note else "skip", rows, [], note))
    final = {row: act.kind != "edit" for act in acts if act.kind != "skip" for row in act.rows}
    if {row for row, stands in final.items() if stands} != {*state.answers, *state.unread}:
        raise ValueError(f"A live page can't follow answers on which people differ. {INSTEAD}")
    return acts


def _problem(context: Context, keys: list[GraphKey], items: bool) -> lm.LiveProblem:
    session = context.session
    task, lead = session.task, session.lineup.lead
    space, state, (kind, points) = task.space, lead.engine.state, session.positions.current
    graphs, rows = [_graph(session, key) for key in keys], range(space.n)
    copies = space.graph is None and (space.originals != np.arange(space.n)).any()
    names = zip(state.colours, class_names(state.classes), state.table.definitions, strict=True)
    cards = (context.cards.blind(row, state) for row in rows)
    problem = lm.LiveProblem(
        playground=status(context).playground,
        layout=maps.layout(session),
        projected=task.dataset.plane is None,
        classes=[m.ClassInfo(id, name, 0, 0, definition) for id, name, definition in names],
        graphs=graphs,
        steps=_USUAL.steps(space),
        pool=task.pool.astype(np.uint8),
        originals=space.originals.astype(np.uint16) if copies else None,
        shuffled=np.random.default_rng(task.seed).permutation(space.n).astype(np.uint16),
        truth=None,
        oracle=None,
        borders=None,
        border_distances=None,
        typical_distance=None,
        contents=[lm.Contents(c.index_label, c.item, c.summary, c.bare) for c in cards]
        if items and (context.render or not task.dataset.is_bare)
        else None,
    )
    if state.truth is None:
        return problem
    labels = (session.oracle.label(state, row) for row in rows)
    said = (None if label is None else state.number(label) for label in labels)
    lines = borders.border_lines(task, points) if kind == "given" else np.empty(0)
    return problem._replace(
        truth=state.truth.astype(np.int8),
        oracle=np.array([-1 if number is None else number for number in said], np.int8),
        borders=np.rint(lines * 65535).astype(np.uint16),
        border_distances=np.array(borders.border_distances(task, [*rows]), np.float32),
        typical_distance=borders.typical_distance(task),
    )


def _graph(session: SessionModel, key: GraphKey) -> lm.UpperGraph:
    weights = replace(_USUAL, k=key[0], scaling=key[1]).weights(session.task.space)
    upper = sparse.triu(weights, 1, format="csr").sorted_indices()
    if upper.nnz > MOST_EDGES:
        raise ValueError(
            f"A live page takes up to {MOST_EDGES:,} edges, not {upper.nnz:,}. {INSTEAD}"
        )
    settings = zip(("k", "scaling"), key, _graph_key(_USUAL), strict=True)
    changed = [f"{name}={value!r}" for name, value, usual in settings if value != usual]
    counts, tails = (one.astype(np.uint16) for one in (np.diff(upper.indptr), upper.indices))
    return lm.UpperGraph(key[0], changed, counts, tails, upper.data.astype(np.float64))


def presets(shown: Setup) -> list[Context]:
    contexts = []
    for name in PRESETS:
        setup = replace(Setup.of(name), seed=shown.seed)
        points, options = setup.arguments()
        oracle = Oracle(options.pop("oracle_noise", 0.0))
        lineup = open_lineup(points, options.pop("strategies"), options.pop("mode"), options)
        session = SessionModel(lineup, oracle)
        contexts.append(Context(session, None, None, Playground(session, setup)))
    return contexts


def _blank() -> m.Status:
    toy = open_lineup([[0, 0], [0, 1], [1, 0], [1, 1]], None, "shared", {"truth": [0, 0, 1, 1]})
    toy.compute()
    blank = status(Context(SessionModel(toy, Oracle()), None))
    offered = [entry for entry in blank.strategies if entry.name in COMPUTED]
    shown = [entry for entry in blank.layers if entry.name != "causes"]
    drawn = [entry for entry in blank.tracks[0].charts if entry.name != "causes"]
    track = blank.tracks[0]._replace(id=0, revision="", charts=drawn)  # no id: the same page again
    return blank._replace(
        strategies=offered, more_strategies=[], layers=shown, tracks=[track], lead=0
    )


def _recording(
    original: SessionModel, computed: list[Track], lead: Track, keys: list[GraphKey]
) -> tuple[list[lm.Act], list[lm.Replayed]]:
    """The runs that the page can't compute, taken further on copies of the learners."""
    plain = [track for track in original.lineup.tracks if track.role == "plain"]
    if all(track in computed for track in plain):
        return [], []
    copies = {track: Track(track.learner.branch(track.steps)) for track in plain}
    first, session = copies[computed[0]], original.onlooker()
    session.lineup = lineup = Lineup([*copies.values()], original.lineup.mode)
    lineup.lead = copies.get(lead, first)
    replayed = {copies[track]: lm.Replayed([], [], []) for track in plain if track not in computed}
    shades = session.task.space.n * len(replayed)
    while first.steps < min(RECORDED_STEPS, RECORDED_SHADES // shades):
        if not (can_simulate(session) and simulate(session)):
            break
    last = min(first.steps, MOST_SHADES // shades)
    for step in range(last + 1):
        lineup.seek(step)
        lineup.compute()
        for track, shown in zip(lineup.tracks, status(Context(session, None)).tracks, strict=True):
            if track in replayed and track.result:
                picture = layers.draw(DEFAULT_LAYER, track.result.snapshot, track.engine, {})
                replayed[track].statuses.append(shown._replace(id=0, revision="", controls=[]))
                replayed[track].shades.append(picture.shades)
    for track, one in replayed.items():
        track.engine.note_all()
        series = charts.series_of(lineup)[track.id]
        own = (charts.chart(name, series, [series]) for name in series.snapshot.offers.charts)
        one.charts.extend(chart for chart in own if chart and chart.x_title == "answers")
    steps = [act._replace(note=None) for act in _acts(first.engine, keys) if act.note]
    return steps[:last], [*replayed.values()]
