"""A student's first minutes: `laal-widgets demo` in a clone, with none of the tests' settings."""

import json
import shutil
from pathlib import Path

from lab import Lab
from playwright.sync_api import expect
from standin import View

CHECKOUT = Path(__file__).parents[2]


def test_lesson_1_goes_on_after_a_reload_and_saves_a_current_picture(browser, tmp_path):
    folder = shutil.copytree(CHECKOUT / "notebooks", tmp_path / "notebooks")
    with Lab(browser, folder, demo=True) as lab:
        notebook = lab.open("01-xor.ipynb")
        notebook.run(1)
        view = View(notebook.widget())
        view.page.mouse.click(*view.on_map(0.5, 0.5))
        view.settle()
        view.page.keyboard.press("Enter")
        view.expect_step(1)
        expect(view.page.locator(".Toastify__toast, .jp-Dialog")).to_have_count(0)

        notebook.reload()
        view = View(notebook.widget())
        view.expect_step(1)
        view.press("Enter")
        view.expect_step(2)
        view.page.locator("img[data-laal-picture][alt*='2 answers']").wait_for(state="attached")
        expect(view.root).to_be_focused()
        notebook.save()
        saved = json.loads(notebook.path.read_bytes())["cells"][1]["outputs"]
        assert "2 answers" in "".join(saved[1]["data"]["text/plain"])
        assert notebook.errors == []
