"""Other hosts, Firefox and Quarto. These run only if named: see development.md."""

import contextlib
import io
import os
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import pandas as pd
import pytest
from exported import do_lesson_1
from lab import CHROMIUM_FLAGS, PATIENCE_SECONDS, find_chromium, free_port
from nbclient import NotebookClient
from playwright.sync_api import expect, sync_playwright
from standin import View

import laal_widgets as lw
from laal_widgets import cli

OPEN = "lw.explore('tickets.csv', text='body', store='tickets.laal')"
NOTEBOOK = f"""\
import ipywidgets, laal_widgets as lw
w, counter = {OPEN}, ipywidgets.Label()
ipywidgets.dlink((w, "answers"), (counter, "value"), "Python sees {{}}".format)
ipywidgets.VBox([w, counter])"""
MARIMO = f"""\
import marimo
app = marimo.App(width="full")

@app.cell
def _():
    import marimo as mo, laal_widgets as lw
    w = mo.ui.anywidget({OPEN})
    w
    return (w,)

@app.cell
def _(w):
    f"Python sees {{w.answers}}"
"""
JUPYTER = (
    "--no-browser --allow-root --ip=127.0.0.1 --IdentityProvider.token= --expose-app-in-browser"
)
QUIET = "--LabApp.news_url=None --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
# Each host's arguments to `python -m`, and its page.
HOSTS = {
    "jupyterlab": (f"jupyterlab {JUPYTER} {QUIET}", "lab/tree/job.ipynb"),
    "notebook": (f"notebook {JUPYTER}", "notebooks/job.ipynb"),
    "voila": ("voila job.ipynb --no-browser --Voila.ip=127.0.0.1", ""),
    "marimo": ("marimo run job.py --headless --no-token --host=127.0.0.1", ""),
}
IDLE = """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status
    === "idle" && !document.querySelector("#jupyterlab-splash")"""
# As VS Code does it. Playwright hears of no download from a stock Firefox.
CATCH_DOWNLOAD = """() => void (window.downloaded = new Promise((done) =>
    document.body.addEventListener("click", ({ target }) =>
        target.download && done(fetch(target.href).then((file) => file.text())))))"""


@contextlib.contextmanager
def serving(host, folder):
    arguments, page = HOSTS[host]
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "XDG_CONFIG_HOME")
    private = {name: str(folder / ".private") for name in names} | {"MARIMO_SKIP_UPDATE_CHECK": "1"}
    command = [sys.executable, "-m", *arguments.split(), f"--port={(port := free_port())}"]
    with subprocess.Popen(command, cwd=folder, env=os.environ | private) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/{page}"
        finally:
            server.terminate()


@contextlib.contextmanager
def page_of(browser):
    with sync_playwright() as playwright:
        if browser == "firefox":
            path = shutil.which("firefox-esr") or shutil.which("firefox")
            launched = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            launched = playwright.chromium.launch(
                executable_path=find_chromium(), args=CHROMIUM_FLAGS
            )
        with contextlib.closing(launched):
            page = launched.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(1000 * PATIENCE_SECONDS)
            yield page


@pytest.mark.parametrize(
    ("host", "program"),
    [*((host, "chromium") for host in HOSTS), ("jupyterlab", "firefox")],
)
def test_label_undo_click_and_export(host, program, tmp_path):
    words = ["card charged twice", "cannot log in", "parcel is late"]
    tickets = pd.DataFrame({"body": [f"{words[i % 3]} on day {i}" for i in range(45)]})
    tickets.to_csv(tmp_path / "tickets.csv", index=False)
    (tmp_path / "job.py").write_text(MARIMO)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    cells = [nbformat.v4.new_code_cell(NOTEBOOK)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "job.ipynb")

    with serving(host, tmp_path) as address, page_of(program) as page:
        page.goto(address)
        if host in ("jupyterlab", "notebook"):
            page.wait_for_function(IDLE)
            page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        view, given = View(page.locator(".laal-widgets")), {}
        view.root.focus()
        for count, typed in enumerate(["billing\n", "account\n", "1", "2"], 1):
            given[view.asked_row()] = "account" if count % 2 == 0 else "billing"
            page.keyboard.type(typed)
            view.expect_answers(count)
        page.keyboard.press("Alt+u")
        view.expect_answers(3)
        given[view.asked_row()] = "billing"
        view.choice("billing").click()
        expect(page.get_by_text("Python sees 4")).to_be_attached()
        expect(view.root.locator(".lw-save")).to_have_text("saved ✓")
        expect(view.part("flips").locator("svg")).to_be_visible()
        assert view.coloured() > 0
        view.open_tool("Export")
        page.screenshot(path=tmp_path / "screen.png")
        page.evaluate(CATCH_DOWNLOAD)
        view.button("CSV").click()
        exported = pd.read_csv(io.StringIO(page.evaluate("downloaded")))
    assert exported.label[exported.source == "answered"].to_dict() == given
    history = lw.Learner(
        tmp_path / "tickets.csv", text="body", store=tmp_path / "tickets.laal"
    ).history
    assert dict(zip(history.row, history.label, strict=True)) == given


def test_lesson_1_can_be_done_in_firefox(tmp_path):
    assert cli.main(["site", str(tmp_path)]) == 0
    with page_of("firefox") as page:
        page.goto((tmp_path / "01-xor.html").as_uri())
        do_lesson_1(page)
        fetched = page.evaluate("performance.getEntriesByType('resource').map(one => one.name)")
    assert not [address for address in fetched if address.startswith("http")]


def test_quarto_shows_the_picture(tmp_path):
    cells = [
        "import laal_widgets as lw\nX, y = lw.datasets.xor(n=400)\nw = lw.explore(X, truth=y)\nw",
        "w.session.run(7)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, timeout=PATIENCE_SECONDS).execute(cwd=tmp_path)
    nbformat.write(notebook, tmp_path / "run.ipynb")
    subprocess.run(["quarto", "render", "run.ipynb"], cwd=tmp_path, check=True)
    with page_of("chromium") as page:
        page.context.set_offline(True)
        page.goto((tmp_path / "run.html").as_uri())
        expect(page.get_by_alt_text("7 answers")).to_be_visible()
        page.screenshot(path=tmp_path / "screen.png")
