"""`explore` and `side_by_side`."""

from collections.abc import Iterable, Sequence
from typing import Any

from laal_widgets.checks import require_choice
from laal_widgets.experiments.oracle import Oracle
from laal_widgets.learner.learner import Learner
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.widgets.board import MOST_PANES, Board, Mode, Pane
from laal_widgets.widgets.cards import Render
from laal_widgets.widgets.explorer import Explorer
from laal_widgets.widgets.positions import Positions
from laal_widgets.widgets.scene import Scene, hidden_parts


def explore(
    data: Any,
    *,
    coords: Any = None,
    render: Render | None = None,
    hide: str | Iterable[str] = (),
    oracle_noise: float = 0.0,
    **options: Any,
) -> Explorer:
    """Show one learner on a map, and be its oracle. With `truth=`, press play instead.

    Args:
        data: A `Learner`, or anything that `Learner` takes.
        coords: Your own (n, 2) layout, in place of UMAP's.
        render: Draws a custom card from a row's position. It may return text, an image, a
            matplotlib figure, or anything that Jupyter shows as HTML.
        hide: Tools and controls to leave out, by name; "tools" is all the tools.
        oracle_noise: The share of rows that the simulated oracle gets wrong.
        **options: `Learner`'s keywords, such as `strategy`, `classes`, `truth` and `store`.
    """
    if isinstance(data, Learner) and options:
        raise TypeError(
            f"This learner is already set up. Pass {sorted(options)} to Learner itself."
        )
    learner = data if isinstance(data, Learner) else Learner(data, **options)
    return _show(Board([Pane(learner)], "shared", Oracle(oracle_noise)), coords, render, hide)


def side_by_side(
    data: Any,
    *,
    strategies: Sequence[str | Strategy] = ("laal", "ams-loo"),
    mode: Mode = "shared",
    coords: Any = None,
    render: Render | None = None,
    hide: str | Iterable[str] = (),
    oracle_noise: float = 0.0,
    **options: Any,
) -> Explorer:
    """Show up to four strategies on linked maps. A person's answer goes to them all.

    Args:
        mode: "shared": one learner asks, and all get the answer. "race": each puts its own
            questions to the simulated oracle. "game": you pick the points on a map of your own.

    The other arguments are `explore`'s. A `store` keeps the first learner's answers.
    """
    board = comparison(data, strategies, mode, Oracle(oracle_noise), **options)
    return _show(board, coords, render, hide)


def comparison(
    data: Any, strategies: Sequence[str | Strategy], mode: Mode, oracle: Oracle, **options: Any
) -> Board:
    require_choice("mode", mode, ("shared", "race", "game"))
    if isinstance(strategies, str) or "strategy" in options:
        raise TypeError("side_by_side takes a list, such as strategies=['laal', 'random'].")
    if mode != "shared" and options.get("truth") is None:
        raise ValueError(f"A {mode} needs a simulated oracle: pass truth=.")
    methods = ["laal", *strategies] if mode == "game" else list(strategies)
    if not strategies or len(methods) > MOST_PANES:
        raise ValueError(f"Give from 1 to {MOST_PANES - (mode == 'game')} strategies.")
    first = Learner(data, strategy=methods[0], **options)
    journal = first._run.journal
    others = [Pane(first._twin(journal.without_measures(), method)) for method in methods[1:]]
    return Board([Pane(first, "player" if mode == "game" else ""), *others], mode, oracle)


def _show(board: Board, coords: Any, render: Render | None, hide: str | Iterable[str]) -> Explorer:
    if render is not None and not callable(render):
        raise TypeError("render= takes a function of a row's position.")
    scene = Scene(board, Positions(board.lead.run.setting, coords), hidden_parts(hide), render)
    # Build the graphs here in the cell, where progress shows and an interrupt cancels.
    for pane in board.panes:
        pane.learner.ask()
    return Explorer(scene)
