"""Seeded toy problems, with the set-up under the student's control."""

import inspect
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from laal_widgets import datasets
from laal_widgets.checks import require_choice
from laal_widgets.experiments.oracle import Oracle
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import name_of, resolve, title_of
from laal_widgets.widgets.board import Mode
from laal_widgets.widgets.entry_points import comparison
from laal_widgets.widgets.explorer import Explorer
from laal_widgets.widgets.positions import Positions
from laal_widgets.widgets.scene import Scene, hidden_parts


class Preset(NamedTuple):
    title: str
    lesson: str
    maker: str
    """The name of a function in `datasets`."""
    n: int
    arguments: dict[str, int] = {}  # noqa: RUF012 - never changed
    oracle_noise: float = 0.0


PRESETS = {
    "checkerboard": Preset(
        "Checkerboard 4 × 4",
        "Density says nothing here: it must explore, then refine.",
        "xor",
        3000,
    ),
    "xor": Preset(
        "Checkerboard 2 × 2", "Watch the queries gather on the borders.", "xor", 1500, {"cells": 2}
    ),
    "moons": Preset("Two moons", "The graph does most of the work.", "moons", 800),
    "rings": Preset("Rings", "A label travels along a ring, but only t steps.", "rings", 1500),
    "spiral": Preset("Spiral", "Add noise until labels jump between the arms.", "spiral", 1500),
    "pocket": Preset(
        "Trap: hidden pocket", "An island lies in the left half. Who finds it?", "pocket", 2000
    ),
    "rare": Preset(
        "Trap: rare class", "Accuracy looks fine long before class 2 is found.", "rare_class", 2000
    ),
    "bridge": Preset("Trap: bridge", "Labels leak along a dense strip.", "bridge", 1500),
    "errors": Preset(
        "Trap: an oracle who errs",
        "One answer in five is wrong, and refinement chases each of them.",
        "moons",
        800,
        oracle_noise=0.2,
    ),
}
DRAWN = "drawn"


@dataclass(frozen=True)
class Setup:
    preset: str
    n: int
    noise: float
    oracle_noise: float
    seed: int = 0
    strategies: tuple[str | Strategy, ...] = ("laal",)
    mode: Mode = "race"
    drawing: tuple[tuple[float, float, int], ...] = ()

    def changed(self, **changes: Any) -> "Setup":
        """Choosing a preset also brings back its own size and noise."""
        if changes.get("preset", DRAWN) != DRAWN:
            changes = _defaults(changes["preset"]) | changes
        return replace(self, **changes)

    def data(self) -> datasets.Labelled:
        if self.preset == DRAWN:
            if not self.drawing:
                raise ValueError("Draw some points first.")
            points = np.array(self.drawing)
            return points[:, :2], points[:, 2].astype(int)
        made: datasets.Labelled = getattr(datasets, PRESETS[self.preset].maker)(**self._arguments())
        return made

    def code(self) -> str:
        """Python that gives the same run."""
        if self.preset == DRAWN:
            rows = ", ".join(f"({x},{y},{label})" for x, y, label in self.drawing)
            listing = textwrap.fill(rows, 96, initial_indent="    ", subsequent_indent="    ")
            head = "import numpy as np\nimport laal_widgets as lw\n\n"
            data = f"dots = np.array([\n{listing}\n])\nX, y = dots[:, :2], dots[:, 2].astype(int)"
        else:
            head = "import laal_widgets as lw\n\n"
            data = (
                f"X, y = lw.datasets.{PRESETS[self.preset].maker}({_keywords(self._arguments())})"
            )
        methods = ", ".join(map(_source, self.strategies))
        if len(self.strategies) == 1 and self.mode != "game":
            call = f"explore(X, truth=y, strategy={methods}"
        else:
            call = f"side_by_side(X, truth=y, strategies=[{methods}], mode={self.mode!r}"
        noise = f", oracle_noise={self.oracle_noise}" if self.oracle_noise else ""
        return f"{head}{data}\nw = lw.{call}, seed={self.seed}{noise})\nw\n"

    def _arguments(self) -> dict[str, Any]:
        return {
            "n": self.n,
            **PRESETS[self.preset].arguments,
            "noise": self.noise,
            "seed": self.seed,
        }


def playground(preset: str = "checkerboard", *, hide: str | Iterable[str] = ()) -> Explorer:
    """Toy problems to try strategies on: pick one or draw your own, race, or play against LAAL."""
    setup = Setup(**_defaults(preset))
    widget = Explorer(_scene(setup, hidden_parts(hide)))

    def current(scene: Scene) -> Setup:
        """The maps' own controls can change strategies and the mode too."""
        strategies = tuple(pane.run.strategy for pane in scene.board.panes if not pane.role)
        return replace(setup, strategies=strategies, mode=scene.board.mode)

    def change_setup(scene: Scene, **changes: Any) -> None:
        nonlocal setup
        wanted = current(scene).changed(**changes)
        fresh, setup = _scene(wanted, scene.hidden), wanted
        scene.board, scene.positions, scene.extras = fresh.board, fresh.positions, fresh.extras

    widget._controller.changes["change_setup"] = change_setup
    widget._controller.questions["code"] = lambda scene: current(scene).code()
    return widget


def _scene(setup: Setup, hidden: frozenset[str]) -> Scene:
    points, truth = setup.data()
    oracle = Oracle(setup.oracle_noise)
    board = comparison(points, setup.strategies, setup.mode, oracle, truth=truth, seed=setup.seed)
    shown = {
        "preset": setup.preset,
        "presets": [[name, preset.title] for name, preset in PRESETS.items()],
        "lesson": "" if setup.preset == DRAWN else PRESETS[setup.preset].lesson,
        "n": setup.n,
        "noise": setup.noise,
        "oracleNoise": setup.oracle_noise,
        "seed": setup.seed,
    }
    return Scene(board, Positions(board.lead.run.setting), hidden, extras={"playground": shown})


def _defaults(name: str) -> dict[str, Any]:
    require_choice("preset", name, tuple(PRESETS))
    preset = PRESETS[name]
    noise = inspect.signature(getattr(datasets, preset.maker)).parameters["noise"].default
    return {"preset": name, "n": preset.n, "noise": noise, "oracle_noise": preset.oracle_noise}


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def _source(strategy: str | Strategy) -> str:
    """A listed strategy by its name, and a tuned one as the call that makes it."""
    strategy = resolve(strategy)
    name = name_of(strategy)
    if name is not None:
        return repr(name)
    if type(strategy) not in (LAAL, AMS):
        raise ValueError(
            f"{title_of(strategy)} has no public name. Choose a strategy from the list."
        )
    return f"lw.{title_of(strategy)}"
