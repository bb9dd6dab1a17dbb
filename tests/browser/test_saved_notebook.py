"""What is left of a widget where there is no kernel."""

import json

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect
from standin import View

import laal_widgets as lw

SET_UP = "import ipywidgets, laal_widgets as lw\nX, y = lw.datasets.xor(n=400)"
PICTURE = "img[data-laal-picture]"


def test_the_picture_follows_the_answers_unseen_and_outlives_the_kernel(lab):
    notebook = lab.new_notebook([SET_UP, "w = lw.explore(X, truth=y); w"])
    notebook.run_all()
    view, picture = View(notebook.widget()), notebook.page.locator(PICTURE)
    view.press("1")
    view.expect_answers(1)
    root = view.root.element_handle()
    notebook.page.locator(f"{PICTURE}[alt*='1 answer,']").wait_for(state="attached")
    expect(picture).to_be_hidden()
    assert root.evaluate("root => root.matches(':focus-within')")

    notebook.restart_kernel()
    notebook.reload()
    expect(picture).to_be_visible()
    outputs = json.loads(notebook.path.read_text(encoding="utf-8"))["cells"][1]["outputs"]
    assert 10_000 < len(outputs[1]["data"]["image/png"]) < 150_000
    assert "0 answers" not in json.dumps(outputs)


def test_a_converted_notebook_shows_the_last_state_offline(browser, tmp_path):
    cells = [
        SET_UP,
        "w = lw.explore(X, truth=y); w",
        "s = lw.Session(X, truth=y); ipywidgets.HBox([lw.Map(s), lw.Chart(s, 'accuracy')])",
        "w.session.run(7)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, timeout=180, startup_timeout=180).execute(cwd=tmp_path)
    page = browser.new_page(offline=True)
    page.set_content(HTMLExporter().from_notebook_node(notebook)[0])
    view, box = page.locator(PICTURE).all()
    assert "7 answers" in view.get_attribute("alt")
    assert "A chart: Accuracy" in box.get_attribute("alt")
    assert view.is_visible() and view.evaluate("image => image.naturalWidth") == 900
    page.close()


def test_a_widget_gives_way_to_its_picture_until_a_kernel_answers(show):
    live = show(lw.explore(lw.datasets.xor(n=400)[0]))
    late = lw.Map(lw.Session([[0, 0], [0, 1], [1, 0], [1, 1]]))
    live.alive = False
    add = "mark => document.body.insertAdjacentHTML('beforeend', `<p ${mark}>picture</p>`)"
    live.page.evaluate(add, f'data-laal-picture="{late._options["session"]}"')
    live.mount(late)
    picture = live.page.get_by_text("picture", exact=True)
    expect(live.page.get_by_text("No kernel answers")).to_be_visible()
    expect(picture).to_be_visible()
    live.alive = True
    expect(live.page.locator(".laal-widgets")).to_have_count(2)
    expect(picture).to_be_hidden()
    late.close()
