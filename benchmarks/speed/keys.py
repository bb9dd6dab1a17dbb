"""From a key to the next card in JupyterLab, at one answer a second, with a store."""

import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speed.measuring import Row, jupyterlab, row

KEYS = 40
# The widget gets no truth, so that it can't foresee the answers. UMAP is left out.
CELL = """import numpy as np, laal_widgets as lw
rng = np.random.default_rng(0)
{data}
names = [f"c{{number:02}}" for number in range(y.max() + 1)]
learner = lw.Learner(X, classes=names, strategy={strategy!r}, store="{place}.laal")
first = {{*range(20), *np.unique(y, return_index=True)[1].tolist()}}
learner.tell_many({{row: names[y[row]] for row in first}})
learner.ask()
(w := lw.explore(learner, coords=X[:, :2], view="label"))"""
NOISE = "X = rng.normal(size=({}, {})); y = (X[:, 0] * X[:, 1] > 0).astype(int)"
BLOBS = (
    "y = np.arange(13_000) % 77; X = rng.normal(size=(77, 18))[y] + rng.normal(size=(13_000, 18))"
)
CASES = {
    "LAAL, XOR 6,400": ("X, y = lw.datasets.xor()", "laal"),
    '"auto", 100,000 × 8': (NOISE.format(100_000, 8), "auto"),
    "LAAL, 1,000,000 × 18": (NOISE.format(1_000_000, 18), "laal"),
    '"ams-loo", 13,000 × 18 in 77 classes': (BLOBS, "ams-loo"),
}
# From the key's own time stamp until a frame with another row on the card has been drawn.
STOPWATCH = """card => {
    window.times = [];
    addEventListener("keydown", (event) => {
        if (event.key !== "Enter") return;
        const before = card.dataset.row;
        const look = () => card.dataset.row && card.dataset.row !== before
            ? setTimeout(() => times.push(performance.now() - event.timeStamp))
            : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, true);
}"""
PEAK = "__import__('resource').getrusage(0).ru_maxrss / 1e3"


class Timed(NamedTuple):
    slow: float
    """The 95th percentile, in milliseconds."""
    exact: float
    """The per cent of cards that were known to be the exact query when they were answered."""
    megabytes: float


def timed(lab: Any, place: int, data: str, strategy: str) -> Timed:
    notebook = lab.new_notebook([CELL.format(data=data, strategy=strategy, place=place)])
    page = notebook.page
    page.set_default_timeout(0)
    notebook.run_all()
    truth, given = notebook.evaluate("y"), notebook.evaluate("len(first)")
    card = page.locator("[data-part=card][data-row]")
    card.evaluate(STOPWATCH)
    notebook.widget().scroll_into_view_if_needed()
    page.wait_for_timeout(5000)
    notebook.widget().focus()
    exact, began = [], time.monotonic()
    for count in range(1, KEYS + 1):
        page.keyboard.type(f"c{truth[int(card.get_attribute('data-row'))]:02}")
        page.wait_for_timeout(max(0, 1000 * (began + count - time.monotonic())))
        exact.append(card.get_attribute("data-exact") == "true")
        page.keyboard.press("Enter")
        page.wait_for_function(f"times.length === {count}")
    notebook.wait_for(f"w.answers == {given + KEYS}")
    slow = float(np.percentile(page.evaluate("times"), 95))
    result = Timed(slow, 100 * float(np.mean(exact)), notebook.evaluate(PEAK))
    notebook.close()
    return result


def measure(folder: Path | None) -> list[Row]:
    with jupyterlab() as lab:
        found = {name: timed(lab, at, *case) for at, (name, case) in enumerate(CASES.items())}
    baseline = next(iter(found.values())).slow
    return [
        line
        for name, one in found.items()
        for line in (
            row(f"key to next card, 95th percentile, {name}", one.slow, baseline, "ms"),
            row(f"cards that were the exact query, {name}", one.exact, None, "%"),
            row(f"the kernel's peak memory, {name}", one.megabytes, None, "MB"),
        )
    ]
