"""Actions that change what is shown, or how it is learnt, but never an answer."""

import base64
from typing import Literal

import numpy as np

from laal_widgets.checks import require_choice
from laal_widgets.figures import layers
from laal_widgets.learner.given import checked_row
from laal_widgets.strategies.offers import Choice
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import tuned
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.playground import Playground


def hello(context: Context) -> None:
    """A page has opened, or has missed an update. It gets everything whole."""
    for track in context.session.lineup.tracks:
        track.engine.journal.catch_up()


def resume(context: Context) -> None:
    """After an interrupt or a failure. Any change wakes the worker."""
    for track in context.session.lineup.tracks:
        track.retry()
    if context.scheduler:
        context.scheduler.problem = None


def seek(context: Context, step: int | None) -> None:
    context.session.playing = False
    context.session.seek(step)


def seek_by(context: Context, steps: int) -> None:
    seek(context, context.session.lineup.step + steps)


def play(context: Context, playing: bool, pace: float | None = None) -> None:
    session = context.session
    session.pace = session.pace if pace is None else pace
    if playing:
        session.selected = None
    session.playing = playing


def select(context: Context, row: int | None) -> None:
    session = context.session
    session.selected = None if row is None else checked_row(row, session.task.space.n)
    session.playing = session.playing and row is None


def select_rows(context: Context, mask: str) -> None:
    """`mask` has a bit for each row, in base64, or is empty for none."""
    bits = np.frombuffer(base64.b64decode(mask), dtype=np.uint8)
    session = context.session
    session.selection = np.flatnonzero(np.unpackbits(bits, bitorder="little")).tolist()
    if session.selection:
        session.selected, session.playing = None, False


def set_layer(context: Context, layer: str) -> None:
    require_choice("layer", layer, [entry.name for entry in layers.menu(context.session)])
    context.session.layer = layer


def set_lead(context: Context, track: int) -> None:
    context.session.set_lead(context.session.lineup.track(track))


def set_mode(context: Context, mode: Literal["shared", "race"]) -> None:
    require_choice("mode", mode, ("shared", "race"))
    context.session.lineup.mode = mode


def set_strategy(context: Context, track: int, name: str, may_branch: bool) -> None:
    session = context.session
    session.use(session.lineup.track(track), session.strategy_named(name), may_branch)


def tune(context: Context, track: int, name: str, value: float, may_branch: bool) -> None:
    """Move one of the strategy's controls. For a choice, `value` is an option's place."""
    session = context.session
    session.use(
        session.lineup.track(track), with_control(context, track, name, value), may_branch, name
    )
    session.note_strategies()


def with_control(context: Context, track: int, name: str, value: float) -> Strategy:
    lineup = context.session.lineup
    strategy = lineup.track(track).engine.strategy_at(lineup.state(lineup.track(track)).step)
    drawn = context.drawn(track)
    controls = drawn.offers.controls if type(drawn.strategy) is type(strategy) else ()
    control = next((control for control in controls if control.name == name), None)
    if control is None:
        raise ValueError(f"This strategy has no control for {name!r}.")
    setting = list(control.options)[int(value)] if isinstance(control, Choice) else value
    return tuned(strategy, {name: setting})


def branch(context: Context, track: int, name: str | None = None) -> None:
    session = context.session
    session.branch(session.lineup.track(track), session.strategy_named(name) if name else None)


def close_branch(context: Context, track: int) -> None:
    context.session.close_branch(context.session.lineup.track(track))


def reopen_branch(context: Context) -> None:
    context.session.reopen_branch()


def cancel_layout(context: Context) -> None:
    context.session.positions.cancel()


def change_setup(
    context: Context,
    preset: str | None = None,
    n: int | None = None,
    noise: float | None = None,
    oracle_noise: float | None = None,
    seed: int | None = None,
    racers: int | None = None,
    game: bool | None = None,
    drawing: list[tuple[float, float, int]] | None = None,
) -> None:
    """Start the playground afresh, with whatever is given changed."""
    given = {"n": n, "noise": noise, "oracle_noise": oracle_noise, "seed": seed, "drawing": drawing}
    changes = {name: value for name, value in given.items() if value is not None}
    _playground(context).restart(preset, racers, game, changes)


def seen(context: Context, step: int) -> None:
    """The page has drawn this step of play, and is ready for the next."""
    if context.scheduler and context.session.playing:
        context.scheduler.seen = step
        context.scheduler.worker.wake()


def code(context: Context) -> str:
    return _playground(context).code()


def _playground(context: Context) -> Playground:
    if context.playground is None:
        raise ValueError("Only the playground has a set-up.")
    return context.playground


CHANGES = (
    *(hello, resume, seek, seek_by, play, select, select_rows, set_layer, set_lead, set_mode),
    *(set_strategy, tune, branch, close_branch, reopen_branch, cancel_layout, change_setup),
)
LOOKUPS = (seen, code)
