"""Make the README's pictures in JupyterLab: `.venv/bin/python scripts/pictures.py [NAME ...]`."""

import importlib
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "pictures"

SET_UP = """\
import laal_widgets as lw
X, y = lw.datasets.xor()
images, digits = lw.datasets.digits()"""

# Each picture's theme, widget and number of answers.
SHOTS = {
    "side-by-side": ("light", "lw.side_by_side(X, truth=y)", 12),
    "label": ("light", "lw.explore(images, truth=digits, strategy='auto')", 30),
    "debug": ("dark", "lw.explore(X, truth=y, view='debug'); w.layer = 'causes'", 30),
}


def main() -> None:
    shots = {name: SHOTS[name] for name in sys.argv[1:] or SHOTS}
    sys.path.insert(0, str(ROOT / "tests" / "browser"))
    harness = importlib.import_module("lab")
    PICTURES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.chromium() as browser,
        harness.Lab(browser, folder) as lab,
    ):
        cells = [f"w = {call}; w.session.run({count}); w" for _, call, count in shots.values()]
        notebook = lab.new_notebook([SET_UP, *cells], scale=1.5)
        notebook.run(0)
        for index, (name, (theme, *_)) in enumerate(shots.items(), 1):
            notebook.set_theme(theme)
            notebook.run(index)
            widget = notebook.widget(index - 1)
            widget.locator("[data-row]").wait_for()
            widget.get_by_text("PCA", exact=True).wait_for(state="detached")
            if name == "debug":
                notebook.execute("w.selected = int(w.learner.causes().eq('undiscovered').argmax())")
                widget.locator("[data-part=remedy]").wait_for()
                widget.locator("[data-part=causes][aria-busy=false]").wait_for()
            notebook.page.wait_for_timeout(4000)
            widget.screenshot(path=(path := PICTURES / f"{name}.png"))
            Image.open(path).save(path, optimize=True)


if __name__ == "__main__":
    main()
