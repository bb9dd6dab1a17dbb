"""The widget against jupyter-scatter in a real JupyterLab, from an input to the painted frame."""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.speed.measuring import Row, row, seconds

OUR_CANVAS, THEIR_CANVAS = ".lw-map > canvas", ".jp-OutputArea canvas"
ANSWERS = 60
OURS = f"""import laal_widgets as lw
X, y = lw.datasets.xor({{n}})
learner = lw.Learner(X, truth=y)
for _ in range({ANSWERS}):
    learner.tell(row := learner.ask().row, y[row])
lw.explore(learner)"""
THEIRS = """import itertools, jscatter, numpy as np, pandas as pd
X = np.random.default_rng(0).random(({n}, 2))
frame = pd.DataFrame(X, columns=["x", "y"]).assign(a=X[:, 0], b=X[:, 1])
colours = itertools.cycle("ba")
scatter = jscatter.Scatter(data=frame, x="x", y="y", color_by="a", height=520, width=700)
scatter.show()"""
RECOLOUR = """() => {
    dispatchEvent(new Event("recolour"));
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    kernel.requestExecute({ code: "scatter.color(by=next(colours)); None", silent: true });
}"""


class Map:
    """A notebook that shows one map. Every time is a median, in milliseconds."""

    def __init__(self, lab: Any, source: str, canvas: str, repeats: int) -> None:
        self.notebook, self.canvas, self.repeats = lab.new_notebook([source]), canvas, repeats
        self.page = self.notebook.page
        self.notebook.run_all()
        self.page.locator(canvas).first.scroll_into_view_if_needed()
        self.page.evaluate(Path(__file__).with_name("stopwatch.js").read_text(encoding="utf-8"))
        self._settle(5000)
        box = self.page.locator(canvas).first.bounding_box()
        self.x, self.y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def time(
        self, event: str, act: Callable[[int], object], element: str = "", paints: bool = True
    ) -> float:
        times = []
        for repeat in range(self.repeats):
            self._settle(400)
            watched = [event, self.canvas if paints else "", element]
            self.page.evaluate("watched => stopwatch.arm(...watched)", watched)
            act(repeat)
            times.append(float(self.page.evaluate("stopwatch.result")))
        return statistics.median(times)

    def gestures(self, tooltip: str = "") -> dict[str, float]:
        """Hovering counts as done when the `tooltip` shows, or else when the point lights up."""
        mouse = self.page.mouse

        def move(sign: int, repeat: int) -> None:
            mouse.move(self.x + sign * 14 * (repeat + 1), self.y + 5 * repeat)

        mouse.move(self.x, self.y)
        hover = self.time("pointermove", partial(move, 1), tooltip, paints=not tooltip)
        zoom = self.time("wheel", lambda _: mouse.wheel(0, -25))
        mouse.move(self.x, self.y)
        mouse.down()
        pan = self.time("pointermove", partial(move, -1))
        mouse.up()
        return {"pan": pan, "zoom": zoom, "hover": hover}

    def press(self, key: str, focus: str, element: str) -> float:
        self.page.locator(focus).evaluate("element => element.focus({ preventScroll: true })")
        return self.time("keydown", lambda _: self.page.keyboard.press(key), element)

    def recolour(self) -> float:
        return self.time("recolour", lambda _: self.page.evaluate(RECOLOUR))

    def _settle(self, milliseconds: int) -> None:
        self.page.evaluate("a => stopwatch.settle(...a)", [self.canvas, milliseconds])


def our_key(lab: Any, n: int) -> float:
    ours = Map(lab, OURS.format(n=n), OUR_CANVAS, repeats=11)
    taken = ours.press("1", ".laal-widgets", ".lw-answers")
    assert ours.notebook.evaluate("len(learner.history)") == ANSWERS + ours.repeats
    ours.notebook.close()
    return taken


def our_gestures(lab: Any, n: int) -> tuple[dict[str, float], list[Row]]:
    ours = Map(lab, OURS.format(n=n), OUR_CANVAS, repeats=7)
    times = {"a step on the timeline": ours.press("ArrowLeft", ".lw-track", ".lw-step")}
    times |= ours.gestures(".lw-tooltip")

    def reload() -> None:
        ours.notebook.reload()
        ours.page.locator(".lw-ring[style]").wait_for()  # placed once the map is painted

    lines = [
        row(
            "reloading JupyterLab's page until the map is back, 1,000,000",
            seconds(reload),
            None,
            "s",
        ),
        row("the saved notebook, 1,000,000", ours.notebook.path.stat().st_size / 1e3, None, "kB"),
    ]
    ours.notebook.close()
    return times, lines


def theirs(lab: Any, n: int, gestures: bool) -> dict[str, float]:
    scatter = Map(lab, THEIRS.format(n=n), THEIR_CANVAS, repeats=3)
    times = {"recolour": scatter.recolour()} | (scatter.gestures() if gestures else {})
    scatter.notebook.close()
    return times


def measure(folder: Path | None) -> list[Row]:
    import_module("jscatter")
    harness = import_module("tests.browser.lab")
    with (
        tempfile.TemporaryDirectory() as notebooks,
        harness.chromium() as browser,
        harness.Lab(browser, notebooks) as lab,
    ):
        key, recolour = our_key(lab, 560_000), theirs(lab, 560_000, gestures=False)["recolour"]
        (ours, lines), scatter = our_gestures(lab, 1_000_000), theirs(lab, 1_000_000, gestures=True)
    return [
        row("key to painted frame, XOR 560,000, against a recolour", key, recolour, "ms", 5),
        *(
            row(f"{name}, 1,000,000", taken, scatter.get(name, scatter["recolour"]), "ms", 1)
            for name, taken in ours.items()
        ),
        *lines,
    ]
