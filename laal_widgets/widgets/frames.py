"""A scene as the front end draws it. The types are in js/src/link/types.ts."""

from dataclasses import asdict
from typing import Any

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.figures import layers, palette, shading
from laal_widgets.figures.charts import SERIES_COLOURS
from laal_widgets.figures.maps import MOST_RINGS
from laal_widgets.learner.audit import assess
from laal_widgets.learner.run import Run
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.registry import STRATEGIES, name_of
from laal_widgets.widgets.board import Pane
from laal_widgets.widgets.cards import Json, card, class_names
from laal_widgets.widgets.scene import Scene

RECENT_STEPS = 20
# The spreading of an answer is animated up to this many rows.
MOST_ANIMATED = 50_000
BLIND = layers.Legend("Colours are hidden until the audit ends.", classes=False)


class Frames:
    """Makes each frame as a change to the last, so that a large map is sent only once."""

    def __init__(self) -> None:
        self._serial = 0
        self._points: Floats | None = None
        self._sent: dict[Pane, tuple[int, shading.Shades]] = {}

    def next(self, scene: Scene, whole: bool = False) -> Json:
        board, (layout, points) = scene.board, scene.positions.current
        run, audit_row = board.shown(), scene.audit_row()
        # A view patches its maps by their places, which closing a branch shifts.
        earlier = {} if whole or list(self._sent) != board.panes else self._sent
        pictures = {pane: _picture(scene, pane, audit_row is not None) for pane in board.panes}
        frame = {
            "serial": self._serial + 1,
            "base": None if whole else self._serial,
            "stamp": board.stamp,
            "n": run.setting.space.n,
            "mode": board.mode,
            "lead": board.panes.index(board.lead),
            "panes": [
                _pane(scene, pane, audit_row is not None)
                | {"legend": picture.legend}
                | _shades(board.shown(pane), picture.shades, earlier.get(pane))
                for pane, picture in pictures.items()
            ],
            "layer": board.layer,
            "layers": _layers(scene),
            "layout": {
                "kind": layout,
                "progress": scene.positions.progress,
                "failure": scene.positions.failure,
            },
            "hasTruth": run.setting.truth is not None,
            "hasTable": run.setting.dataset.frame is not None,
            "hidden": sorted(scene.hidden),
            **_question(scene, audit_row),
            **_timeline(scene),
            **_safety(scene),
            **scene.extras,
        }
        if whole or points is not self._points:
            frame["positions"] = np.rint(points * 65535).astype(np.uint16)
        if whole:
            frame["constants"] = _constants()
        self._serial, self._points = self._serial + 1, points
        self._sent = {
            pane: (len(board.shown(pane).state.steps), picture.shades)
            for pane, picture in pictures.items()
        }
        return frame


def _constants() -> Json:
    return {
        "palette": {theme: palette.colour_table(theme) for theme in ("light", "dark")},
        "levels": palette.LEVELS,
        "quantitySlot": palette.QUANTITY,
        "faintShade": shading.FAINT_SHADE,
        "seriesColours": SERIES_COLOURS,
        "strategies": [[name, entry.title] for name, entry in STRATEGIES.items()],
    }


def _picture(scene: Scene, pane: Pane, blind: bool) -> layers.Picture:
    if blind:
        return layers.Picture(np.full(pane.run.setting.space.n, shading.FAINT_SHADE, "u2"), BLIND)
    return layers.draw(scene.board.layer, scene.board.shown(pane))


def _layers(scene: Scene) -> list[list[str]]:
    return [
        [name, layer.title]
        for name, layer in layers.LAYERS.items()
        if any(layer.suits(pane.run) for pane in scene.board.panes)
        and not (layer.needs_truth and "truth" in scene.hidden)
    ]


def _shades(run: Run, shades: shading.Shades, sent: tuple[int, shading.Shades] | None) -> Json:
    if sent is None:
        return {"shades": shades}
    changed = np.flatnonzero(shades != sent[1]).astype(np.uint32)
    steps = run.state.steps
    one_answer = len(steps) == sent[0] + 1 and len(steps[-1].rows) == 1 and steps[-1].rows[0] >= 0
    if one_answer and isinstance(run.strategy, LAAL) and len(changed) <= MOST_ANIMATED:
        t = min(run.strategy.steps(run.setting.space), 255)
        hops = layers.hops_from(run, np.array(steps[-1].rows), t)[changed]
        spread = {"hops": np.where(hops < 0, t, hops).astype(np.uint8), "t": t}
        return {"patch": {"rows": changed, "shades": shades[changed], "spread": spread}}
    if 3 * len(changed) > len(shades):
        return {"shades": shades}
    return {"patch": {"rows": changed, "shades": shades[changed]}}


def _pane(scene: Scene, pane: Pane, blind: bool) -> Json:
    run = scene.board.shown(pane)
    state, problem, measures = run.state, run.problem, run.measures()
    query = run.query()
    count = len(state.classes)
    answered = np.bincount(problem.labels, minlength=count)
    predicted = np.bincount(run.predicted + 1, minlength=count + 1)[1:]
    slots = shading.class_slots(state.colours, np.arange(count))
    ringed = slice(0, 0) if blind else slice(-MOST_RINGS, None)
    return {
        "title": pane.title,
        "role": pane.role,
        "strategy": name_of(run.strategy),
        "settings": _settings(run),
        "phase": query.phase if query else None,
        "query": query.row if query and not blind and pane.role != "player" else None,
        "answers": measures["answers"],
        "reached": measures["reached"],
        "accuracy": measures["accuracy"],
        "ringRows": problem.rows[ringed].astype(np.uint32),
        "ringSlots": slots[problem.labels[ringed]].astype(np.uint8),
        "classes": [
            {"name": name, "slot": slots[i], "answered": answered[i], "predicted": predicted[i]}
            for i, name in enumerate(class_names(state.classes))
        ],
    }


def _settings(run: Run) -> dict[str, Any]:
    method = run.strategy
    if isinstance(method, LAAL):
        t = method.steps(run.setting.space)
        return {"kind": "laal", "k": method.k, "t": t, "sigma2": method.sigma2}
    if isinstance(method, AMS):
        return {"kind": "ams", "objective": method.objective}
    return {"kind": "other"}


def _question(scene: Scene, audit_row: int | None) -> Json:
    run, blind = scene.board.shown(), audit_row is not None
    query = run.query()
    row = query.row if query and not blind else audit_row
    playing = scene.board.lead.role == "player"
    return {
        "audit": _audit(run),
        "blind": blind,
        "card": None if row is None or playing else card(run, row, query, scene.render, blind),
        "stopped": _why_stopped(run) if row is None else None,
    }


def _audit(run: Run) -> Json | None:
    audit, sample = assess(run.state), run.state.audit
    if audit is None or sample is None:
        return None
    since = max(0, len(run.state.steps) - sample.step - audit.checked)
    return asdict(audit) | {"pending": len(audit.pending), "stepsSince": since}


def _why_stopped(run: Run) -> str:
    state, pool = run.state, run.setting.pool
    if run.open_rows().any():
        return "The strategy has nothing more to ask."
    scope = "Every row" if pool.all() else "Every row of the pool"
    skipped = len(state.skipped - state.answers.keys())
    fate = f"answered or skipped ({skipped:,})" if skipped else "answered"
    return f"{scope} is {fate}: nothing is left to ask."


def _timeline(scene: Scene) -> Json:
    board, run = scene.board, scene.board.lead.run
    steps = run.state.steps
    flips = [step.before.get("flips") for step in steps[-RECENT_STEPS:][1:]]
    flips = [count for count in (*flips, run.measures()["flips"]) if count is not None]
    return {
        "step": board.step,
        "phases": "".join(step.phase[:1] or "-" for step in steps),
        "recentFlips": flips,
        "pastBranches": scene.past_branches,
        "canUndo": bool(run.journal.active) and not board.in_past,
        "canRedo": bool(run.journal.undone) and not board.in_past,
    }


def _safety(scene: Scene) -> Json:
    """Of the learner that the person's answers reach first."""
    learner = scene.board.learners_told[0]
    source = learner._run.setting.dataset.path
    return {
        "store": learner.store and learner.store.name,
        "fileStem": source.name.split(".")[0] if source else "answers",
        "notice": learner._notice,
    }
