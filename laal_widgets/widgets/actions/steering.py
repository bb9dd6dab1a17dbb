"""Actions that change what is shown, or how it is learnt, but never an answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from laal_widgets.checks import require_choice
from laal_widgets.figures.layers import LAYERS
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.widgets.board import Mode
from laal_widgets.widgets.scene import Scene


def refresh(scene: Scene) -> None:
    for pane in scene.board.panes:
        pane.run.journal.catch_up()


def seek(scene: Scene, step: int | None) -> None:
    if scene.audit_row() is None:  # the past would show what an audit hides
        scene.board.seek(step)


def set_layer(scene: Scene, layer: str) -> None:
    require_choice("layer", layer, tuple(LAYERS))
    scene.board.layer = layer


def set_lead(scene: Scene, pane: int) -> None:
    scene.board.lead = scene.board.panes[pane]


def set_mode(scene: Scene, mode: Mode) -> None:
    require_choice("mode", mode, ("shared", "race"))
    scene.board.mode = mode


def set_strategy(scene: Scene, pane: int, name: str) -> None:
    _use(scene, pane, name)


def tune(scene: Scene, pane: int, settings: dict[str, Any]) -> None:
    strategy = scene.board.shown(scene.board.panes[pane]).strategy
    if not isinstance(strategy, LAAL | AMS):
        raise TypeError("Only LAAL and AMS have live controls.")
    _use(scene, pane, replace(strategy, **settings))


def branch(scene: Scene, name: str | None = None) -> None:
    scene.board.branch(name)


def close_branch(scene: Scene, pane: int) -> None:
    scene.board.close_branch(scene.board.panes[pane])


def cancel_layout(scene: Scene) -> None:
    scene.positions.cancel()


def _use(scene: Scene, pane: int, strategy: str | Strategy) -> None:
    """In the past, a new strategy starts a branch. One that fails is not kept."""
    board = scene.board
    scene.refuse_silent_branch()
    if board.in_past:
        board.lead = board.panes[pane]
        board.branch(strategy)
        return
    learner = board.panes[pane].learner
    earlier, learner.strategy = learner.strategy, strategy
    try:
        learner.ask()
    except Exception:
        learner.strategy = earlier
        raise


ACTIONS: dict[str, Callable[..., Any]] = {
    action.__name__: action
    for action in (
        *(refresh, seek, set_layer, set_lead, set_mode, set_strategy, tune),
        *(branch, close_branch, cancel_layout),
    )
}
