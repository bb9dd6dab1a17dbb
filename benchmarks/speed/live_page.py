"""An answer in a live page and in JupyterLab, in turn: `python -m benchmarks.speed.live_page`."""

import statistics
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

ANSWERS = 21
CANVAS = ".lw-map > canvas"
SOURCE = """import laal_widgets as lw
X, y = lw.datasets.xor()
w = lw.explore(X, truth=y)
w.session.run(50)
w.to_html("live.html", live=True)
w"""


def answer(page: Any) -> float:
    """Milliseconds from the key to a frame with the new map and count."""
    page.locator(".laal-widgets").evaluate("root => root.focus({ preventScroll: true })")
    page.evaluate("canvas => stopwatch.settle(canvas, 400)", CANVAS)
    page.evaluate("canvas => stopwatch.arm('keydown', canvas, '.lw-answers')", CANVAS)
    page.keyboard.press("Enter")
    taken = float(page.evaluate("stopwatch.result"))
    page.wait_for_timeout(350)  # its charts mustn't slow the other page
    return taken


def main() -> None:
    harness = import_module("tests.browser.lab")
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.chromium() as browser,
        harness.Lab(browser, folder) as lab,
    ):
        notebook, file = lab.new_notebook([SOURCE]), Path(folder) / "live.html"
        notebook.run_all()
        notebook.widget().scroll_into_view_if_needed()
        live = browser.new_page(offline=True, viewport={"width": 870, "height": 670})
        live.goto(file.as_uri())
        pages = {"JupyterLab": notebook.page, "the live page": live}
        for page in pages.values():
            page.emulate_media(reduced_motion="reduce")
            page.locator(CANVAS).wait_for()
            page.evaluate(Path(__file__).with_name("stopwatch.js").read_text(encoding="utf-8"))
        rounds = [[answer(page) for page in pages.values()] for _ in range(ANSWERS)]
        print(f"The page has {file.stat().st_size / 1e6:.2f} MB.")
    for name, times in zip(pages, zip(*rounds, strict=True), strict=True):
        print(f"{name}: median {statistics.median(times):.0f} ms, least {min(times):.0f} ms")


if __name__ == "__main__":
    main()
