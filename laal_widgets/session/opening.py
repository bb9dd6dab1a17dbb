"""From a session's arguments to its learners."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from laal_widgets.checks import require_choice
from laal_widgets.learner.learner import DataChangedWarning, Learner, learner_of, run_of
from laal_widgets.learner.run import Run
from laal_widgets.session.lineup import MOST_TRACKS, Lineup, Mode
from laal_widgets.session.track import Track
from laal_widgets.strategies.registry import StrategyLike, resolve, title_of

TOOLS = (
    *("answers", "find", "batch", "classes", "audit", "target", "team", "data", "export"),
    *("inspect", "diffusion", "parameters", "sigma", "branch"),
)
CONTROLS = ("strategy", "layers", "lasso", "timeline", "play", "charts", "truth", "picture")


def open_lineup(
    data: Any,
    strategies: Sequence[StrategyLike] | None,
    mode: Mode,
    options: dict[str, Any],
    shown: bool = False,
) -> Lineup:
    """If it is to be `shown`, a notice about changed data goes to the widget alone."""
    require_choice("mode", mode, ("shared", "race", "game"))
    if isinstance(data, Learner):
        given = [*options, *(() if strategies is None else ("strategies",))]
        if given or mode != "shared":
            raise TypeError(
                f"This learner is already set up. Pass {sorted(given or ['mode'])} to Learner "
                "itself, or give the data in its place."
            )
        return Lineup([Track(data)], mode)
    if strategies is None:
        strategies = [options.pop("strategy", "laal")]
    elif (
        isinstance(strategies, str) or not isinstance(strategies, Iterable) or "strategy" in options
    ):
        raise TypeError("strategies= takes a list, such as strategies=['laal', 'random'].")
    if mode != "shared" and options.get("truth") is None:
        raise ValueError(f"A {mode} needs a simulated oracle: pass truth=.")
    methods = [resolve(one) for one in (["laal", *strategies] if mode == "game" else strategies)]
    if not (mode == "game") < len(methods) <= MOST_TRACKS:
        raise ValueError(f"Give from 1 to {MOST_TRACKS - (mode == 'game')} strategies.")
    if len(methods) > 1 and options.get("target") is not None:
        raise ValueError("A target is for one learner. Give strategy=, not several strategies.")
    with warnings.catch_warnings():
        if shown:
            warnings.simplefilter("ignore", DataChangedWarning)
        first = Learner(data, strategy=methods[0], **options)
    run = run_of(first)
    if run.resume_switches():
        switch = f"It goes on with {title_of(run.strategy)}, which was chosen in the widget."
        run.notice = f"{run.notice} {switch}" if run.notice else switch
    others = [Run(run.task, run.journal.without_measures(), method) for method in methods[1:]]
    tracks = [Track(first, "player" if mode == "game" else "plain")]
    return Lineup([*tracks, *(Track(learner_of(other)) for other in others)], mode, methods)


def hidden_parts(hide: str | Iterable[str]) -> frozenset[str]:
    names = {hide} if isinstance(hide, str) else set(hide)
    if unknown := names - {"tools", *TOOLS, *CONTROLS}:
        choices = ", ".join(("tools", *TOOLS, *CONTROLS))
        raise ValueError(f"hide= doesn't know {sorted(unknown)}. Choose from {choices}.")
    return frozenset(names.union(TOOLS) if "tools" in names else names)
