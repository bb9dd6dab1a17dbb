"""Whether both maps of `side_by_side` keep up with three answers a second, on the XOR lesson."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed.measuring import Row, jupyterlab, row

KEYS, PACE = 90, 1 / 3
# A new card takes no key for 0.2 s.
READING = 0.22
CELL = """import time, laal_widgets as lw
from laal_widgets.session.track import Track
results, take = {}, Track.take
def timed_take(track, snapshot):
    take(track, snapshot)
    results.setdefault(track.title, []).append((snapshot.state.step, time.time()))
Track.take = timed_take
X, y = lw.datasets.xor()
(w := lw.side_by_side(X, truth=y))"""


def delays(pressed: list[float], results: list[tuple[int, float]]) -> list[float]:
    """From each key until the kernel has a map with that answer in it."""
    return [
        min(at for step, at in results if step > index) - key for index, key in enumerate(pressed)
    ]


def play(notebook: Any) -> list[Row]:
    page = notebook.page
    notebook.run_all()
    truth, card = notebook.evaluate("y.tolist()"), page.locator("[data-part=card][data-row]")
    notebook.wait_for("len(results) == 2")
    notebook.widget().scroll_into_view_if_needed()
    notebook.widget().focus()
    pressed, cpu = [0.0], notebook.evaluate("time.process_time()")
    for _ in range(KEYS):
        asked = card.get_attribute("data-row")
        page.wait_for_timeout(1000 * max(READING, pressed[-1] + PACE - time.time()))
        pressed.append(time.time())
        page.keyboard.press(str(truth[int(asked)]))
        page.locator(f"[data-part=card][data-row]:not([data-row='{asked}'])").wait_for()
    notebook.wait_for(f"all(steps[-1][0] == {KEYS} for steps in results.values())")
    cpu = (notebook.evaluate("time.process_time()") - cpu) / KEYS
    lines = [row("side by side, the kernel's CPU time for an answer", cpu, PACE, "s", 1)]
    for title, results in notebook.evaluate("results").items():
        slow = float(np.percentile(delays(pressed[1:], results), 95))
        lines.append(
            row(f"side by side, key to result, 95th percentile, {title}", slow, PACE, "s", 1)
        )
    pace = (pressed[-1] - pressed[1]) / (KEYS - 1)
    return [*lines, row("side by side, the mean time between keys", pace, None, "s")]


def measure(folder: Path | None) -> list[Row]:
    with jupyterlab() as lab:
        return play(lab.new_notebook([CELL]))
