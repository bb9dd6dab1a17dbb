"""`explore`, `side_by_side` and `playground`."""

from collections.abc import Iterable, Sequence
from typing import Any, get_args

from laal_widgets.checks import require_choice, require_count
from laal_widgets.learner.learner import notices_are_shown
from laal_widgets.session.lineup import Mode
from laal_widgets.strategies.registry import StrategyLike
from laal_widgets.widgets.cards import Render
from laal_widgets.widgets.explorer import Explorer
from laal_widgets.widgets.messages import View
from laal_widgets.widgets.opening import hidden_parts, with_learners_keywords
from laal_widgets.widgets.playground import Playground, Setup
from laal_widgets.widgets.session import Session, hub_of

LEAST_HEIGHT = 400


@with_learners_keywords
def explore(
    data: Any,
    *,
    view: View | None = None,
    height: int | None = None,
    coords: Any = None,
    render: Render | None = None,
    hide: str | Iterable[str] = (),
    oracle_noise: float = 0.0,
    **options: Any,
) -> Explorer:
    """Show one learner on a map, and be its oracle. With `truth=`, press play instead.

    Args:
        data: A `Learner`, a `Session`, or anything that `Learner` takes.
        view: "teach", "label" or "debug". By default tables, texts and images are labelled, a
            strategy of your own is debugged, and the rest is taught.
        height: In pixels, from 400. The default, 580, fits a laptop.
        coords: Your own (n, 2) layout, in place of UMAP's.
        render: Draws a custom card from a row's position. It may return text, an image, a
            matplotlib figure, or anything that Jupyter shows as HTML.
        hide: Tools and controls to leave out, by name; "tools" is all the tools.
        oracle_noise: The share of rows that the simulated oracle gets wrong.
        **options: `Learner`'s keywords, such as `strategy`, `classes`, `truth` and `store`.
    """
    hidden = hidden_parts(hide)
    if view is not None:
        require_choice("view", view, get_args(View))
    if height is not None:
        require_count("height", height, least=LEAST_HEIGHT)
    if isinstance(data, Session):
        if options or oracle_noise or render or coords is not None:
            raise TypeError("This session is already set up. It takes only view, height and hide.")
        return Explorer(data, view, height, hidden)
    displayed = notices_are_shown.set(True)
    try:
        session = Session(data, coords=coords, render=render, oracle_noise=oracle_noise, **options)
    finally:
        notices_are_shown.reset(displayed)
    return Explorer(session, view, height, hidden)


@with_learners_keywords
def side_by_side(
    data: Any,
    *,
    strategies: Sequence[StrategyLike] = ("laal", "ams-loo"),
    mode: Mode = "shared",
    view: View = "teach",
    height: int | None = None,
    coords: Any = None,
    render: Render | None = None,
    hide: str | Iterable[str] = (),
    oracle_noise: float = 0.0,
    **options: Any,
) -> Explorer:
    """Show up to four strategies on linked maps. A person's answer goes to them all.

    Args:
        strategies: Names, functions or objects.
        mode: "shared": one learner asks, and all get the answer. "race": each puts its own
            questions to the simulated oracle. "game": you pick the points on a map of your own.
        view, height, coords, render, hide, oracle_noise: As for `explore`.
        **options: `Learner`'s keywords. A `store` keeps the first learner's answers.
    """
    options |= {"strategies": strategies, "mode": mode, "oracle_noise": oracle_noise}
    return explore(
        data, view=view, height=height, coords=coords, render=render, hide=hide, **options
    )


def playground(
    preset: str = "checkerboard",
    *,
    hide: str | Iterable[str] = (),
    view: View = "teach",
    height: int | None = None,
) -> Explorer:
    """Toy problems to try strategies on: pick one or draw your own, race, or play against LAAL.

    Args:
        preset: "checkerboard", "xor", "moons", "rings" or "spiral", or one of the traps:
            "pocket", "rare", "bridge" and "errors".
        hide, view, height: As for `explore`.
    """
    setup = Setup.of(preset)
    points, options = setup.arguments()
    widget = explore(points, view=view, height=height, hide=hide, **options)
    context = hub_of(widget.session).context
    context.playground = Playground(context.session, setup)
    return widget
