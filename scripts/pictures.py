"""Make the manual's pictures in JupyterLab: `.venv/bin/python scripts/pictures.py [NAME ...]`."""

import importlib
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "pictures"

SET_UP = """\
import laal_widgets as lw
X, y = lw.datasets.xor()
images, digits = lw.datasets.digits()"""

# Lesson 4's made-up tickets, with a model's guesses. They are answered as a person would.
TICKETS = """\
truth = np.array(["billing", "login", "delivery", "privacy"])[kinds]
table["model_label"] = np.where(rng.random(600) < 0.2, rng.permutation(truth), truth)
table.to_csv("tickets.csv", index=False)
job = lw.Learner("tickets.csv", text="body", guesses="model_label", strategy="auto",
                 store="tickets.laal", target=0.95)
for _ in range(34):
    row = job.ask().row
    job.tell(row, truth[row])
w = lw.explore(job)"""


def first_code(lesson: str) -> str:
    cells = nbformat.read(ROOT / "notebooks" / f"{lesson}.ipynb", as_version=4).cells
    return str(next(cell.source for cell in cells if cell.cell_type == "code"))


# Each picture's theme, and the code that makes its widget.
SHOTS = {
    "side-by-side": ("light", "w = lw.side_by_side(X, truth=y); w.session.run(12)"),
    "teach": ("light", "w = lw.explore(X, truth=y); w.session.run(12)"),
    "label": ("light", "w = lw.explore(images, truth=digits, strategy='auto'); w.session.run(30)"),
    "tickets": ("light", f"{first_code('04-your-own-data')}\n{TICKETS}"),
    "debug": (
        "dark",
        "w = lw.explore(X, truth=y, view='debug'); w.layer = 'causes'; w.session.run(30)",
    ),
}


def draw_curves() -> None:
    """The debugging guide's figure, by that guide's own code."""
    guide = (ROOT / "docs" / "debugging.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL))
    exec(code.replace('"curves.pdf"', repr(str(PICTURES / "curves.png"))), {})


def main() -> None:
    names = sys.argv[1:] or [*SHOTS, "curves"]
    if "curves" in names:
        draw_curves()
    if shots := {name: SHOTS[name] for name in names if name != "curves"}:
        photograph(shots)


def photograph(shots: dict[str, tuple[str, str]]) -> None:
    sys.path.insert(0, str(ROOT / "tests" / "browser"))
    harness = importlib.import_module("lab")
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.chromium() as browser,
        harness.Lab(browser, folder) as lab,
    ):
        cells = [f"{code}\nw" for _, code in shots.values()]
        notebook = lab.new_notebook([SET_UP, *cells], scale=1.5)
        notebook.run(0)
        for index, (name, (theme, _)) in enumerate(shots.items(), 1):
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
            colours = Image.open(path).convert("RGB")
            colours.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)


if __name__ == "__main__":
    main()
