"""Make the README's pictures from real JupyterLab: `.venv/bin/python scripts/pictures.py`."""

import importlib
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "pictures"

SET_UP = """\
import laal_widgets as lw

def answer(learners, count):
    for _ in range(count):
        row = learners[0].ask().row
        for learner in learners:
            learner.tell(row, y[row])

X, y = lw.datasets.xor()"""

SHOTS = {
    "explorer": ("light", "w = lw.explore(X, truth=y); answer(w.learners, 14); w"),
    "side-by-side": ("dark", "w = lw.side_by_side(X, truth=y); answer(w.learners, 90); w"),
}
ANIMATION = f"""\
w = lw.explore(X, truth=y)
answer(w.learners, 240)
w.to_gif({str(PICTURES / "xor.gif")!r}, size=320)"""


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests" / "browser"))
    harness = importlib.import_module("lab")
    PICTURES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.chromium() as browser,
        harness.Lab(browser, folder) as lab,
    ):
        cells = [SET_UP, *(cell for _, cell in SHOTS.values())]
        notebook = lab.new_notebook(cells, width=1340, height=1300)
        notebook.run(0)
        for index, (name, (theme, _)) in enumerate(SHOTS.items(), 1):
            notebook.set_theme(theme)
            notebook.run(index)
            widget = notebook.widget(index - 1)
            widget.locator(".lw-chart .scatterlayer .trace").nth(2).wait_for()
            notebook.page.wait_for_timeout(3000)
            widget.screenshot(path=PICTURES / f"{name}.png")
        notebook.execute(ANIMATION)


if __name__ == "__main__":
    main()
