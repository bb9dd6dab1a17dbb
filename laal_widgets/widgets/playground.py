"""Seeded toy problems, with the set-up under the student's control."""

import inspect
import textwrap
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from laal_widgets import datasets
from laal_widgets.arrays import Floats
from laal_widgets.checks import require_choice
from laal_widgets.learner.oracle import Oracle
from laal_widgets.session.lineup import Mode
from laal_widgets.session.model import SessionModel
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import describe, name_of, resolve, title_of
from laal_widgets.widgets.opening import open_lineup

RACERS = ("laal", "random", "ams-loo", "auto")
LAAL = resolve("laal")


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
    "spiral": Preset("Spiral", "Only the graph can tell the arms apart.", "spiral", 1500),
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
    strategies: tuple[Strategy, ...] = (LAAL,)
    """In a game, the first classifies the player's points."""
    mode: Mode = "race"
    drawing: tuple[tuple[float, float, int], ...] = ()

    @classmethod
    def of(cls, name: str) -> "Setup":
        require_choice("preset", name, tuple(PRESETS))
        preset = PRESETS[name]
        noise = inspect.signature(getattr(datasets, preset.maker)).parameters["noise"].default
        return cls(name, preset.n, noise, preset.oracle_noise)

    def arguments(self) -> tuple[Floats, dict[str, Any]]:
        """The data, and `Session`'s keywords."""
        if self.preset != DRAWN:
            points, truth = getattr(datasets, PRESETS[self.preset].maker)(**self._data_keywords())
        elif self.drawing:
            dots = np.array(self.drawing)
            points, truth = dots[:, :2], dots[:, 2].astype(int)
        else:
            raise ValueError("Draw some points first.")
        return points, {"truth": truth, "strategies": self._rivals(), **self._keywords()}

    def code(self) -> str:
        """Python that gives the same run."""
        if self.preset == DRAWN:
            rows = ", ".join(f"({x},{y},{label})" for x, y, label in self.drawing)
            listing = textwrap.fill(rows, 96, initial_indent="    ", subsequent_indent="    ")
            head = "import numpy as np\nimport laal_widgets as lw\n\n"
            data = f"dots = np.array([\n{listing}\n])\nX, y = dots[:, :2], dots[:, 2].astype(int)"
        else:
            head, maker = "import laal_widgets as lw\n\n", PRESETS[self.preset].maker
            data = f"X, y = lw.datasets.{maker}({_spelled(self._data_keywords())})"
        methods, keywords = ", ".join(map(_source, self._rivals())), self._keywords()
        if len(self.strategies) == 1:
            del keywords["mode"]
            call = f"explore(X, truth=y, strategy={methods}"
        else:
            call = f"side_by_side(X, truth=y, strategies=[{methods}]"
        lines = [f"w = lw.{call}, {_spelled(keywords)})", "w\n"]
        if self.mode == "game" and name_of(self.strategies[0]) != "laal":
            lines.insert(1, f"w.learner.strategy = {_source(self.strategies[0])}")
        return "\n".join([head + data, *lines])

    def _rivals(self) -> tuple[Strategy, ...]:
        return self.strategies[self.mode == "game" :]

    def _keywords(self) -> dict[str, Any]:
        keywords: dict[str, Any] = {"mode": self.mode, "seed": self.seed}
        if self.oracle_noise:
            keywords["oracle_noise"] = self.oracle_noise
        drawn = {label for *_, label in self.drawing} if self.preset == DRAWN else set()
        if drawn and len(drawn) <= max(drawn):  # so that each keeps the colour it was drawn in
            keywords["classes"] = list(range(max(drawn) + 1))
        return keywords

    def _data_keywords(self) -> dict[str, Any]:
        fixed = PRESETS[self.preset].arguments
        return {"n": self.n, **fixed, "noise": self.noise, "seed": self.seed}


class Playground:
    def __init__(self, session: SessionModel, setup: Setup) -> None:
        self._session, self.setup = session, setup

    def restart(
        self, preset: str | None, racers: int | None, game: bool | None, changes: dict[str, Any]
    ) -> None:
        """A preset brings back its own size and noise, and a drawing starts with a true oracle."""
        setup = self._as_shown()
        if preset is not None:
            fresh = Setup(DRAWN, 0, 0.0, 0.0) if preset == DRAWN else Setup.of(preset)
            setup = replace(fresh, seed=setup.seed, strategies=setup.strategies, mode=setup.mode)
        if game:
            setup = replace(setup, mode="game", strategies=(LAAL, LAAL))
        elif racers:
            kept = setup.strategies[setup.mode == "game" :]
            others = (one for one in map(resolve, RACERS) if one not in kept)
            setup = replace(setup, mode="race", strategies=(*kept, *others)[:racers])
        setup = replace(setup, **changes)
        points, options = setup.arguments()
        oracle = Oracle(options.pop("oracle_noise", 0.0))
        lineup = open_lineup(points, options.pop("strategies"), options.pop("mode"), options)
        lineup.tracks[0].engine.use(setup.strategies[0])
        self._session.start(lineup, oracle)
        self.setup = setup

    def code(self) -> str:
        return self._as_shown().code()

    def _as_shown(self) -> Setup:
        """The maps' own controls can change the strategies, the mode and who asks."""
        lineup = self._session.lineup
        tracks = [track for track in lineup.tracks if track.role != "branch"]
        if lineup.mode == "shared":  # the first is the one that asks
            tracks.sort(key=lambda track: track is not lineup.lead)
        strategies = tuple(track.engine.strategy for track in tracks)
        return replace(self.setup, strategies=strategies, mode=lineup.mode)


def _spelled(keywords: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in keywords.items())


def _source(strategy: Strategy) -> str:
    """A listed strategy by its name, and a tuned one as the call that makes it."""
    if (name := name_of(strategy)) is not None:
        return repr(name)
    description = describe(strategy)
    if not description:
        raise ValueError(f"{title_of(strategy)} is your own. Choose a strategy from the list.")
    if type(strategy).__name__ in ("LAAL", "AMS"):
        return f"lw.{title_of(strategy)}"
    listed = f"lw.Learner(X, strategy={description['name']!r}).strategy"
    return f"type({listed})({_spelled(description['settings'])})"
