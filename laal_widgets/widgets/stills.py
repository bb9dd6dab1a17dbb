"""A scene at any step as a PNG, a plotly figure, or an animation."""

import io
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from laal_widgets.checks import require_choice, require_count, require_positive
from laal_widgets.figures import layers, maps, shading
from laal_widgets.figures.charts import Series, run_charts
from laal_widgets.figures.palette import Theme
from laal_widgets.widgets.board import Board
from laal_widgets.widgets.cards import class_names
from laal_widgets.widgets.scene import Scene

if TYPE_CHECKING:
    import plotly.graph_objects as go

MOST_GIF_FRAMES = 60
LAST_FRAME_MILLISECONDS = 2500


def onlooker(scene: Scene) -> Scene:
    """The same learners on a board of its own, which can be rewound without moving the widget."""
    board = Board(scene.board.panes, scene.board.mode, scene.board.oracle)
    board.lead = scene.board.lead
    return replace(scene, board=board)


def png(
    scene: Scene, step: int | None, layer: str, size: int = 900, theme: Theme = "light"
) -> bytes:
    _check_bitmap(size, theme)
    maps.bitmap(_stills(_at(scene, step), layer), size, theme).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def gif(scene: Scene, size: int = 480, seconds: float = 10, theme: Theme = "light") -> bytes:
    _check_bitmap(size, theme)
    require_positive("seconds", seconds)
    # Early answers change the most, so they get the most frames.
    spacing = np.linspace(0, 1, MOST_GIF_FRAMES) ** 2
    last = scene.board.lead.steps
    steps = range(last + 1) if last < MOST_GIF_FRAMES else np.unique(np.rint(last * spacing))
    frames = [
        maps.bitmap(_stills(_at(scene, int(step)), layers.DEFAULT_LAYER), size, theme)
        for step in steps
    ]
    durations = [1000 * seconds / len(frames)] * (len(frames) - 1) + [LAST_FRAME_MILLISECONDS]
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()


def figure(scene: Scene, step: int | None, layer: str) -> "go.Figure":
    scene = _at(scene, step)
    end = None if step is None else step + 1
    series = [Series(pane.title, pane.run.curve()[:end]) for pane in scene.board.panes]
    return maps.plotly_figure(_stills(scene, layer), run_charts(series))


def _check_bitmap(size: int, theme: Theme) -> None:
    require_count("size", size, least=64)
    require_choice("theme", theme, ("light", "dark"))


def _at(scene: Scene, step: int | None) -> Scene:
    scene = onlooker(scene)
    if step is not None:
        require_count("step", step, least=0)
        if step > scene.board.lead.steps:
            raise ValueError(f"There is no step {step}: the run has {scene.board.lead.steps}.")
    scene.board.seek(step)
    return scene


def _stills(scene: Scene, layer: str) -> list[maps.Still]:
    stills = []
    for pane in scene.board.panes:
        run = scene.board.shown(pane)
        query, classes = run.query(), run.state.classes
        slots = shading.class_slots(run.state.colours, np.arange(len(classes))).tolist()
        count = len(run.state.answers)
        facts = [pane.title, f"{count:,} {'answer' if count == 1 else 'answers'}"]
        stills.append(
            maps.Still(
                caption=" · ".join([*facts, query.phase] if query else facts),
                positions=scene.positions.current[1],
                shades=layers.draw(layer, run).shades,
                answered=run.problem.rows,
                query=query.row if query else None,
                classes=list(zip(class_names(classes), slots, strict=True)),
            )
        )
    return stills
