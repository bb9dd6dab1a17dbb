"""Each view is whole on a laptop: JupyterLab at 1280 × 720, with its file browser open."""

import pytest
from playwright.sync_api import expect
from standin import View

SET_UP = """\
import laal_widgets as lw
X, y = lw.datasets.xor(1500)
topics = [f"topic_{letter}_of_tickets" for letter in "abcdefghijklmnopqrst"]
texts = [f"{i}: a message on {topics[i % 20]}, which runs to a second line." for i in range(200)]
known = [topics[i % 20] if i < 60 else None for i in range(200)]"""

VIEWS = {
    "lw.side_by_side(X, truth=y)": {"card", "map", "diffusion", "sigma", "timeline"},
    "lw.playground('xor')": {"card", "map", "diffusion", "causes", "timeline"},
    "lw.explore(X, truth=y, view='debug')": {"card", "map", "causes", "timeline"},
    "lw.explore(texts, labels=known, coords=X[:200])": {"card", "map", "flips"},
}

# What can't be seen whole, or has something else on top, among the parts and their controls.
HIDDEN = """root => {
    const pane = root.closest(".jp-WindowedPanel-outer").getBoundingClientRect();
    const essential = `[data-part], .lw-text, .lw-choice, .lw-summary, .lw-tabs button,
        .lw-icon, select`;
    return [root, ...root.querySelectorAll(essential)].filter((one) => {
        const { left, right, top, bottom } = one.getBoundingClientRect();
        const isOnTop = (y) => one.contains(document.elementFromPoint((left + right) / 2, y));
        return left < pane.left || right > pane.right || top < pane.top || bottom > pane.bottom
            || !isOnTop(top + 2) || !isOnTop(bottom - 2);
    }).map((one) => one.outerHTML.slice(0, 90));
}"""

BOXES = """root => [...root.querySelectorAll("[data-part]")].map((one) => {
    const [box, origin] = [one, root].map((element) => element.getBoundingClientRect());
    return [box.left - origin.left, box.top - origin.top, box.height].map(Math.round);
})"""


@pytest.fixture(scope="module")
def notebook(lab):
    notebook = lab.new_notebook([SET_UP, *VIEWS])
    notebook.run(0)
    return notebook


@pytest.mark.parametrize("place", range(len(VIEWS)), ids=["both", "playground", "debug", "label"])
def test_a_view_is_whole_and_stays_still_as_answers_come(notebook, place):
    notebook.run(1 + place)
    view = View(notebook.cell(1 + place).locator(".laal-widgets"))
    expect(notebook.page.locator("#filebrowser")).to_be_visible()
    view.root.evaluate("root => root.scrollIntoView({block: 'center'})")
    view.settle()
    before = view.root.evaluate(BOXES)
    for _ in range(3):
        row = view.read_card()
        view.press("Enter")
        expect(view.part("card")).not_to_have_attribute("data-row", str(row))
    view.settle()
    parts = view.root.locator("[data-part]").evaluate_all("all => all.map(one => one.dataset.part)")
    assert set(parts) == list(VIEWS.values())[place]
    assert view.root.evaluate(HIDDEN) == []
    assert view.root.evaluate(BOXES) == before
    assert view.root.bounding_box()["height"] == 580
    if "sigma" in parts:
        assert view.part("sigma").locator("svg").bounding_box()["height"] >= 130

    type_size = "root => parseFloat(getComputedStyle(root).fontSize)"
    small = view.root.evaluate(type_size)
    view.button("Full screen").click()
    view.page.wait_for_function("document.fullscreenElement")
    assert view.root.evaluate(type_size) > 1.2 * small
    view.button("Full screen").click()
    view.page.wait_for_function("!document.fullscreenElement")
    assert notebook.errors == []
