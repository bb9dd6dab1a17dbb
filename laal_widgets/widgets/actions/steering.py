"""Actions that change what is shown, or how it is learnt, but never an answer."""

import base64
from typing import Literal

import numpy as np

from laal_widgets.checks import require_choice
from laal_widgets.learner.given import checked_row
from laal_widgets.session.playground import Playground
from laal_widgets.strategies.offers import Choice
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import tuned
from laal_widgets.widgets.context import Context


def hello(context: Context) -> None:
    """A page has opened, or has missed an update. It gets everything whole."""
    for track in context.state.lineup.tracks:
        track.run.journal.catch_up()


def resume(context: Context) -> None:
    """After an interrupt or a failure. Any change wakes the worker."""
    for track in context.state.lineup.tracks:
        track.retry()
    if context.scheduler:
        context.scheduler.problem = None


def seek(context: Context, step: int | None) -> None:
    context.state.playing = False
    context.state.seek(step)


def seek_by(context: Context, steps: int) -> None:
    seek(context, context.state.lineup.step + steps)


def play(context: Context, playing: bool, pace: float | None = None) -> None:
    state = context.state
    state.pace = state.pace if pace is None else pace
    if playing:
        state.selected = None
    state.playing = playing


def select(context: Context, row: int | None) -> None:
    state = context.state
    state.selected = None if row is None else checked_row(row, state.task.space.n)
    state.playing = state.playing and row is None


def select_rows(context: Context, mask: str) -> None:
    """`mask` has a bit for each row, in base64, or is empty for none."""
    bits = np.frombuffer(base64.b64decode(mask), dtype=np.uint8)
    state = context.state
    state.selection = np.flatnonzero(np.unpackbits(bits, bitorder="little")).tolist()
    if state.selection:
        state.selected, state.playing = None, False


def set_layer(context: Context, layer: str) -> None:
    require_choice("layer", layer, [entry.name for entry in context.state.layer_menu()])
    context.state.layer = layer


def set_lead(context: Context, track: int) -> None:
    context.state.set_lead(context.state.lineup.track(track))


def set_mode(context: Context, mode: Literal["shared", "race"]) -> None:
    require_choice("mode", mode, ("shared", "race"))
    context.state.lineup.mode = mode


def set_strategy(context: Context, track: int, name: str, may_branch: bool) -> None:
    state = context.state
    state.use(state.lineup.track(track), state.strategy_named(name), may_branch)


def tune(context: Context, track: int, name: str, value: float, may_branch: bool) -> None:
    """Move one of the strategy's controls. For a choice, `value` is an option's place."""
    state = context.state
    state.use(state.lineup.track(track), with_control(context, track, name, value), may_branch)
    state.note_strategies()


def with_control(context: Context, track: int, name: str, value: float) -> Strategy:
    strategy = context.state.lineup.moment(context.state.lineup.track(track)).strategy
    drawn = context.drawn(track)
    controls = drawn.offers.controls if type(drawn.moment.strategy) is type(strategy) else ()
    control = next((control for control in controls if control.name == name), None)
    if control is None:
        raise ValueError(f"This strategy has no control for {name!r}.")
    setting = list(control.options)[int(value)] if isinstance(control, Choice) else value
    return tuned(strategy, {name: setting})


def branch(context: Context, track: int, name: str | None = None) -> None:
    state = context.state
    state.branch(state.lineup.track(track), state.strategy_named(name) if name else None)


def close_branch(context: Context, track: int) -> None:
    context.state.close_branch(context.state.lineup.track(track))


def reopen_branch(context: Context) -> None:
    context.state.reopen_branch()


def cancel_layout(context: Context) -> None:
    context.state.positions.cancel()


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
    if context.scheduler and context.state.playing:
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
