"""From a session's arguments to its learners."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from laal_widgets.api import Learner
from laal_widgets.checks import require_choice
from laal_widgets.learner.learner import learner_of
from laal_widgets.session.lineup import MOST_TRACKS, Lineup, Mode
from laal_widgets.session.track import Track
from laal_widgets.strategies.registry import StrategyLike, resolve, title_of

Function = TypeVar("Function", bound=Callable[..., Any])

TOOLS = (
    *("answers", "find", "batch", "classes", "audit", "target", "team", "data", "export"),
    *("inspect", "diffusion", "parameters", "sigma", "branch"),
)
CONTROLS = ("strategy", "layers", "lasso", "timeline", "play", "charts", "truth", "picture")


def with_learners_keywords(function: Function) -> Function:
    """List the keywords that go on to `Learner` in the signature, where completion finds them."""
    signature = inspect.signature(function)
    *own, options = signature.parameters.values()
    _, *theirs = inspect.signature(Learner).parameters.values()
    passed_on = (one for one in theirs if one.name not in signature.parameters)
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *passed_on, options])
    return function


def open_lineup(
    data: Any, strategies: Sequence[StrategyLike] | None, mode: Mode, options: dict[str, Any]
) -> Lineup:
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
    learner = Learner(data, strategy=methods[0], **options)
    first = Track(learner, "player" if mode == "game" else "plain")
    engine = first.engine
    if engine.resume_switches():
        chosen = title_of(engine.strategy)
        engine.opening_notices.append(f"It goes on with {chosen}, which was chosen in the widget.")
    others = (engine.sibling(engine.journal.copy_without_measures(), one) for one in methods[1:])
    return Lineup([first, *(Track(learner_of(other, Learner)) for other in others)], mode, methods)


def hidden_parts(hide: str | Iterable[str]) -> frozenset[str]:
    names = {hide} if isinstance(hide, str) else set(hide)
    if unknown := names - {"tools", *TOOLS, *CONTROLS}:
        choices = ", ".join(("tools", *TOOLS, *CONTROLS))
        raise ValueError(f"hide= doesn't know {sorted(unknown)}. Choose from {choices}.")
    return frozenset(names.union(TOOLS) if "tools" in names else names)
