"""The whole path, from a real key press to a real kernel and back to the pixels."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from standin import View

LESSONS = Path(__file__).parents[2] / "notebooks"
XOR = """\
import laal_widgets as lw
X, y = lw.datasets.xor()
w = lw.explore(X, truth=y)
w"""

ENDLESS = """\
import time
def endless(problem, belief):
    while len(problem.rows):
        time.sleep(0.01)
    return belief.evidence
"""

WIDE = """\
import numpy as np, pandas as pd, laal_widgets as lw
table = pd.DataFrame(np.random.default_rng(0).random((60, 166))).add_prefix("column ")
table["body"] = [f"ticket {row} " + "goes on and on " * 99 for row in range(60)]
points = table.to_numpy()[:, :2].astype(float)
wide = lw.explore(table, text="body", features=points, classes=["refund", "exchange"])
"""

ANSWERS = "w.learner.history[['row', 'label']].values"


@pytest.fixture(scope="module")
def notebook(lab):
    return lab.new_notebook([XOR, "untouched = 1"])


@pytest.fixture
def view(notebook):
    notebook.run(0)
    view = View(notebook.widget())
    view.expect_step(0)
    view.root.scroll_into_view_if_needed()
    yield view
    assert notebook.errors == []


def test_answer_by_mouse_and_key_then_undo_play_and_reload(notebook, view):
    outside = []
    notebook.page.on("request", lambda r: r.url.startswith("http") and outside.append(r.url))
    first = view.asked_row()
    assert (first, view.coloured()) == (notebook.evaluate("w.learner.ask().row"), 0)
    view.page.wait_for_function("!document.querySelector('.lw-ring').getAnimations().length")
    view.page.mouse.click(*view.ring_centre())
    view.choice("1", within=".lw-popover").click()
    view.expect_step(1)
    assert notebook.evaluate(ANSWERS) == [[first, 1]]
    assert view.coloured() > 0

    second, before = view.asked_row(), view.pixels()
    view.page.keyboard.press("0")
    view.expect_step(2)
    assert notebook.evaluate(ANSWERS) == [[first, 1], [second, 0]]
    assert not np.array_equal(view.pixels(), before)

    view.page.keyboard.press("u")
    view.expect_step(1)
    assert (notebook.evaluate(ANSWERS), view.asked_row()) == ([[first, 1]], second)

    view.control("Speed").select_option("fast")
    view.button("Play").click()
    expect(view.root.locator(".lw-phase")).to_have_text("refining")
    view.button("Pause").click()
    expect(view.button("Play")).to_be_visible()
    notebook.execute("w.session.wait()")
    steps = notebook.evaluate("len(w.learner.history)")
    view.expect_step(steps)
    expect(view.part("causes").locator(".lw-label").first).to_have_text("unreached")
    painted = view.coloured()

    notebook.reload()
    view = View(notebook.widget())
    view.expect_step(steps)
    assert view.asked_row() == notebook.evaluate("w.learner.ask().row")
    assert view.coloured() == pytest.approx(painted, rel=0.3)
    view.press("1")
    view.expect_step(steps + 1)
    assert [url for url in outside if not url.startswith("http://127.0.0.1:")] == []


def test_keys_stay_in_the_widget_and_only_while_it_has_focus(notebook, view):
    cells = notebook.sources()
    view.page.mouse.click(*view.on_map(0.01, 0.5))
    for key in ("1", "x", "d", "d", "z", "m", "b"):
        view.page.keyboard.press(key)
    view.expect_step(1)
    view.page.keyboard.press("/")
    view.page.keyboard.type("1 dd")
    expect(view.control("Class name")).to_have_value("1 dd")
    assert notebook.sources() == cells
    expect(view.page.locator(".jp-MarkdownCell")).to_have_count(0)

    notebook.cell(1).locator(".cm-content").click()
    view.page.keyboard.type("0")
    assert notebook.sources()[1] == "untouched = 10"
    assert notebook.evaluate("len(w.learner.history)") == 1


def test_python_and_the_theme_reach_the_picture(notebook, view):
    notebook.execute("for row in range(30): w.learner.tell(row, y[row])")
    view.expect_step(30)
    assert view.pixels()[2, 2].min() > 240
    notebook.set_theme("dark")
    expect(view.root).to_have_attribute("data-theme", "dark")
    view.page.wait_for_function(
        """document.querySelector(".laal-widgets canvas")
            .getContext("2d").getImageData(2, 2, 1, 1).data[0] < 40"""
    )
    notebook.set_theme("light")


def test_running_the_cell_again_leaves_one_live_widget(notebook, view):
    for _ in range(5):
        notebook.run(0)
    View(notebook.widget()).press("1")
    notebook.wait_for("len(w.learner.history) == 1")
    notebook.execute("import gc; gc.collect()")
    # IPython's own cache of outputs may still hold the old ones, but they are closed.
    assert (
        notebook.evaluate(
            "sum(type(o).__name__ == 'Explorer' and o.comm is not None for o in gc.get_objects())"
        )
        == 1
    )


def test_a_lasso_takes_the_keys_and_the_last_column_of_a_wide_row_is_in_reach(lab):
    cells = [WIDE, "wide", "untouched = 1"]
    notebook = lab.new_notebook(cells)
    notebook.run_all()
    view, page = View(notebook.widget()), notebook.page
    notebook.cell(0).locator(".jp-InputPrompt").click()
    corners = [view.on_map(*at) for at in ((0.1, 0.1), (0.7, 0.1), (0.7, 0.9), (0.1, 0.9))]
    page.keyboard.down("Shift")
    view.drag(corners)
    page.keyboard.up("Shift")
    page.keyboard.type("exch")
    expect(view.root.locator(".lw-choice .lw-name")).to_have_text(["exchange", "New class “exch”"])
    expect(view.part("card")).to_contain_text("unanswered rows")
    assert notebook.sources() == cells

    view.press("Escape", "Escape")
    for place in ("[data-part=card]", ".lw-grid li"):
        item = view.root.locator(f"{place} .lw-item").first
        last = item.locator("dt", has_text="column 165")
        item.hover()
        expect(last).not_to_be_in_viewport()
        page.mouse.wheel(0, 100_000)
        expect(last).to_be_in_viewport(ratio=1)
        view.button("Batch").click()


def test_label_restart_resume_and_export_inside_a_box(lab):
    words = ["card charged twice", "cannot log in", "parcel is late"]
    tickets = pd.DataFrame({"body": [f"{words[i % 3]} on day {i}" for i in range(45)]})
    tickets.to_csv(lab.folder / "tickets.csv", index=False)
    notebook = lab.new_notebook(
        [
            "import ipywidgets, laal_widgets as lw\n"
            "w = lw.explore('tickets.csv', text='body', store='tickets.laal')\n"
            "ipywidgets.VBox([ipywidgets.Label('Tickets'), ipywidgets.HBox([w])])"
        ]
    )
    notebook.run(0)
    view, given = View(notebook.widget()), {}
    for step, name in enumerate(["billing", "=1+1", "billing"], 1):
        given[view.asked_row()] = name
        view.root.focus()
        view.page.keyboard.type(name + "\n")
        view.expect_answers(step)
    expect(view.root.locator(".lw-save")).to_have_text("saved ✓")
    following, picture = view.asked_row(), view.root.locator(".lw-progress").inner_text()

    notebook.restart_kernel()
    expect(view.root.get_by_role("alert")).to_contain_text("this widget has stopped")
    view.press("1")
    expect(view.part("card")).to_contain_text("Not recorded: the kernel has gone")
    expect(view.part("card")).to_have_attribute("data-row", str(following))
    expect(view.root.locator(".lw-save")).to_have_text("disconnected")

    notebook.run(0)
    view = View(notebook.widget())
    expect(view.root.locator(".lw-save")).to_have_text("saved ✓")
    assert (view.asked_row(), view.root.locator(".lw-progress").inner_text()) == (
        following,
        picture,
    )
    view.open_tool("Export")
    with view.page.expect_download() as download:
        view.button("Excel").click()
    assert download.value.suggested_filename == "tickets-labelled.xlsx"
    exported = pd.read_excel(download.value.path())
    assert exported.body.tolist() == tickets.body.tolist()
    assert exported.label[exported.source == "answered"].to_dict() == given


def test_the_notebook_that_debugs_a_rule_works_before_and_after_a_reload(lab):
    name = Path(shutil.copy(LESSONS / "06-your-own-view.ipynb", lab.folder)).name
    notebook = lab.open(name)
    notebook.run_all()
    page = notebook.page
    for step, corner in ((20, 0.1), (40, 0.6)):
        view = View(notebook.widget(0))
        readout = page.locator(".widget-readout")
        readout.fill(str(step))
        readout.press("Enter")
        view.expect_answers(step)
        expect(view.control("Layer")).to_have_value("log tug")
        assert (notebook.evaluate("s.step"), view.coloured() > 0) == (step, True)

        far = corner + 0.3
        page.keyboard.down("Shift")
        view.drag(
            [view.on_map(*at) for at in ((corner, 0.2), (far, 0.2), (far, 0.5), (corner, 0.5))]
        )
        page.keyboard.up("Shift")
        notebook.wait_for(f"s.selection and abs(X[s.selection, 0].mean() - {corner + 0.15}) < 0.15")
        table = page.locator(".widget-html")
        expect(table).to_contain_text(f"{notebook.evaluate('len(s.selection)')} rows")
        expect(table.locator("tbody tr")).to_have_count(4)
        before = table.inner_text()
        readout.fill("2")
        readout.press("Enter")
        expect(table).not_to_have_text(before, use_inner_text=True)
        view.press("]")
        expect(readout).to_have_text("3")

        ready_made = View(notebook.widget(2))
        ready_made.button("Notes").click()
        page.mouse.click(*ready_made.on_map(far, 0.5))
        notebook.wait_for(f"w.selected is not None and abs(X[w.selected, 0] - {far}) < 0.2")
        expect(ready_made.root).to_contain_text(f"You chose {notebook.evaluate('w.selected')}.")
        if step == 20:
            notebook.reload()
    assert notebook.errors == []


def test_interrupting_the_kernel_drops_a_strategy_that_never_returns(lab):
    notebook = lab.new_notebook(
        [XOR.replace("truth=y", "truth=y, strategy=endless").replace("X, y =", ENDLESS + "X, y =")]
    )
    notebook.run(0)
    view = View(notebook.widget())
    view.press("Enter")
    expect(view.part("map")).to_contain_text("catching up")
    notebook.command("notebook:interrupt-kernel")
    expect(view.part("map")).to_contain_text("interrupted")
    notebook.evaluate("setattr(w.learner, 'strategy', 'laal')")
    view.part("map").get_by_text("go on").click()
    expect(view.part("map")).to_have_attribute("data-behind", "false")
    assert notebook.evaluate("int((w.learner.export().source == 'answered').sum())") == 1
