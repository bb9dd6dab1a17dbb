"""A real JupyterLab driven by Playwright, for fixtures and for plain scripts.

with chromium() as browser, Lab(browser, folder) as lab:
    notebook = lab.new_notebook(["import laal_widgets as lw", "w = lw.explore(X); w"])
    notebook.run_all()
    notebook.widget().screenshot(path="widget.png")
    assert notebook.evaluate("len(w.learner.history)") == 0
"""

import contextlib
import itertools
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

import nbformat
from playwright.sync_api import sync_playwright

# Long enough for a busy two-core machine; a healthy run never waits it out.
PATIENCE_SECONDS = int(os.environ.get("LAAL_WIDGETS_PATIENCE", 180))

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
]

LAB_SETTINGS = {
    # Windowing takes off-screen cells, and so their widgets, out of the page.
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
    # Following the browser's colour scheme keeps one page's theme from reaching the next.
    "@jupyterlab/apputils-extension/themes": {"adaptive-theme": True},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}

PANEL = "window.jupyterapp?.shell.currentWidget"
KERNEL = f"{PANEL}?.sessionContext?.session?.kernel"

REQUEST_EXECUTE = f"""async ([code, user_expressions]) =>
    (await {KERNEL}.requestExecute({{code, user_expressions, silent: true}}).done).content"""

RUN_CELL = f"""async (index) => {{
    const notebook = {PANEL}.content;
    notebook.deselectAll();
    notebook.activeCellIndex = index;
    await jupyterapp.commands.execute("notebook:run-cell");
    return notebook.widgets[index].model.outputs?.toJSON() ?? [];
}}"""

# Hex survives the kernel's repr() untouched; `default` covers NumPy values.
AS_HEX_JSON = (
    "__import__('json').dumps(({}), "
    "default=lambda v: v.tolist() if hasattr(v, 'tolist') else str(v)).encode().hex()"
)

OPEN_NOTEBOOKS = []


class KernelError(RuntimeError):
    """Python code raised in the notebook's kernel."""

    def __init__(self, error):
        super().__init__("\n".join([f"{error['ename']}: {error['evalue']}", *error["traceback"]]))


def find_chromium():
    """The LAAL_WIDGETS_CHROMIUM setting, else one on PATH, else None for Playwright's own."""
    # The headless shell draws the same pages with half the work: it builds no window for each.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    on_path = (shutil.which(name) for name in names)
    return os.environ.get("LAAL_WIDGETS_CHROMIUM") or next(filter(None, on_path), None)


@contextlib.contextmanager
def chromium():
    """A headless browser."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        with contextlib.closing(browser):
            yield browser


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Lab:
    """A JupyterLab server on `folder` that reads none of the user's own configuration.

    With `demo`, `laal-widgets demo` starts it, and it has the settings that a newcomer has.
    """

    def __init__(self, browser, folder, demo=False):
        self._demo = demo
        self.browser = browser
        self.folder = Path(folder).resolve()
        self._private = self.folder / ".jupyter-private"
        self._token = secrets.token_hex(16)
        self._port = free_port()
        self._numbers = itertools.count(1)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        try:
            close_notebooks(self.folder)
        finally:
            self.stop()

    def start(self):
        self._private.mkdir(exist_ok=True)
        for plugin, values in () if self._demo else LAB_SETTINGS.items():
            path = self._private / "settings" / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))
        folders = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
        }
        private = {name: str(self._private / folder) for name, folder in folders.items()}
        options = [
            "--no-browser",
            "--allow-root",
            "--expose-app-in-browser",
            "--ServerApp.ip=127.0.0.1",
            f"--ServerApp.port={self._port}",
            "--ServerApp.port_retries=0",
            f"--IdentityProvider.token={self._token}",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
        program = ["laal_widgets.cli", "demo", ".", "--"] if self._demo else ["jupyterlab"]
        with (self._private / "server.log").open("w") as log:
            self._server = subprocess.Popen(
                [sys.executable, "-m", *program, *options],
                cwd=self.folder,
                env=os.environ | private,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self._wait_for_port()

    def _wait_for_port(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._server.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
                return
            time.sleep(0.2)
        self.stop()
        raise RuntimeError(f"JupyterLab didn't start:\n{self.log()}")

    def stop(self):
        """Stop the server, which stops its kernels."""
        self._server.terminate()
        try:
            self._server.wait(30)
        except subprocess.TimeoutExpired:
            self._server.kill()
            self._server.wait()

    def log(self):
        return (self._private / "server.log").read_text(errors="replace")

    def new_notebook(self, cells, **page_options):
        """Write a notebook of these code cells and open it, without running it."""
        name = f"notebook-{next(self._numbers)}.ipynb"
        kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(source) for source in cells],
            metadata={"kernelspec": kernelspec},
        )
        nbformat.write(notebook, self.folder / name)
        return self.open(name, **page_options)

    def open(self, name, *, width=1280, height=720, scale=1):
        """Open a notebook that is in the folder, on a laptop's page with the file browser open."""
        context = self.browser.new_context(
            viewport={"width": width, "height": height}, device_scale_factor=scale
        )
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        notebook = Notebook(context.new_page(), self.folder / name)
        OPEN_NOTEBOOKS.append(notebook)
        workspace = f"http://127.0.0.1:{self._port}/lab/workspaces/w{secrets.token_hex(4)}"
        notebook.page.goto(f"{workspace}/tree/{quote(name)}?token={self._token}")
        notebook.wait_until_ready()
        return notebook


def close_notebooks(folder=None):
    for notebook in [one for one in OPEN_NOTEBOOKS if folder in (None, one.path.parent)]:
        OPEN_NOTEBOOKS.remove(notebook)
        notebook.close()


class Notebook:
    """An open notebook. `page` is Playwright's; `errors` holds its uncaught exceptions."""

    def __init__(self, page, path):
        self.page = page
        self.path = path
        self.errors = []
        self.console_errors = []
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        page.on("console", lambda m: m.type == "error" and self.console_errors.append(m.text))

    def wait_until_ready(self):
        self.page.wait_for_function(
            f"""() => {KERNEL}?.status === "idle" && {KERNEL}.connectionStatus === "connected"
                && !document.querySelector("#jupyterlab-splash")""",
            polling=100,
        )

    def command(self, name, **arguments):
        """Run one of JupyterLab's commands."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments])

    def sources(self):
        """Every cell's text as it is now."""
        return self.page.evaluate(f"{PANEL}.content.widgets.map(c => c.model.sharedModel.source)")

    def cell(self, index):
        return self.page.locator(".jp-NotebookPanel .jp-Cell").nth(index)

    def widget(self, index=-1):
        """The root element of one of our widgets (the last, unless told), once it shows."""
        root = self.page.locator(".laal-widgets").nth(index)
        root.wait_for()
        return root

    def run(self, index):
        """Run a cell to its end and return its outputs. Raise if it raised."""
        outputs = self.page.evaluate(RUN_CELL, index)
        for output in outputs:
            if output["output_type"] == "error":
                raise KernelError(output)
        return outputs

    def run_all(self):
        for index in range(len(self.sources())):
            self.run(index)

    def execute(self, code):
        """Run statements in the kernel, leaving the cells alone."""
        reply = self.page.evaluate(REQUEST_EXECUTE, [code, {}])
        if reply["status"] == "error":
            raise KernelError(reply)

    def evaluate(self, expression):
        """A Python expression's value in the kernel, by way of JSON, leaving the cells alone."""
        reply = self.page.evaluate(REQUEST_EXECUTE, ["", {"v": AS_HEX_JSON.format(expression)}])
        value = reply["user_expressions"]["v"]
        if value["status"] == "error":
            raise KernelError(value)
        return json.loads(bytes.fromhex(value["data"]["text/plain"].strip("'")))

    def wait_for(self, expression, seconds=PATIENCE_SECONDS):
        """Wait until a Python expression is true in the kernel."""
        deadline = time.monotonic() + seconds
        while not self.evaluate(f"bool({expression})"):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still false after {seconds} s: {expression}")
            self.page.wait_for_timeout(100)

    def restart_kernel(self):
        self.page.evaluate(f"async () => {{ await {PANEL}.sessionContext.restartKernel(); }}")
        self.wait_until_ready()

    def save(self):
        self.page.evaluate(f"{PANEL}.context.save()")

    def reload(self):
        """Save, so that the outputs come back, and reload the page. The kernel lives on."""
        self.save()
        self.page.goto(self._address_of_file())
        self.wait_until_ready()

    def _address_of_file(self):
        # JupyterLab rewrites the address as it likes, and saves its layout only after a delay.
        workspace = self.page.url.split("?")[0].split("/tree/")[0]
        return f"{workspace}/tree/{quote(self.page.evaluate(f'{PANEL}.context.path'))}"

    def set_theme(self, theme):
        """Switch to "light" or "dark", on this page only."""
        name = f"JupyterLab {theme.capitalize()}"
        self.page.emulate_media(color_scheme=theme)
        self.page.wait_for_selector(f'body[data-jp-theme-name="{name}"]', state="attached")
        self.wait_until_ready()

    def close(self):
        """Stop the kernel and close the page."""
        if not self.page.is_closed():
            self.page.evaluate(f"{PANEL}?.sessionContext?.shutdown()")
            self.page.context.close()
