"""The real bundle and a real widget, joined without Jupyter, which is slow to open."""

import base64
import io
import json
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from laal_widgets.widgets.static import SCRIPT, STYLE

PATIENCE_MILLISECONDS = 60_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)

MOUNT = """async (source) => {
    const address = URL.createObjectURL(new Blob([source], {type: "text/javascript"}));
    const { render } = (await import(address)).default;
    const handlers = new Set();
    const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    window.deliver = (messages) => {
        for (const [content, buffers] of messages)
            for (const handler of [...handlers]) handler(content, buffers.map(bytes));
    };
    window.turn = Promise.resolve();
    const model = {
        send(request) { turn = turn.then(() => kernel(JSON.stringify(request))).then(deliver); },
        on: (_, handler) => handlers.add(handler),
        off: (_, handler) => handlers.delete(handler),
    };
    window.addView = () => {
        render({ model, el: document.body.appendChild(document.createElement("div")) });
    };
    addView();
}"""


class View:
    """What a person does with one view of a widget, wherever it is shown."""

    def __init__(self, root):
        self.root = root
        self.page = root.page
        root.locator("canvas").first.wait_for()

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=isinstance(name, str))

    def control(self, label):
        return self.root.get_by_label(label, exact=True)

    def choice(self, name, within=".lw-card"):
        text = self.page.locator(".lw-name", has_text=re.compile(f"^{re.escape(name)}$"))
        return self.root.locator(f"{within} .lw-choice", has=text)

    def open_tool(self, title):
        self.root.locator(".lw-tabs").get_by_role("button", name=title, exact=True).click()
        return self.root.locator(".lw-tool")

    def press(self, *keys):
        self.root.focus()
        for key in keys:
            self.page.keyboard.press(key)

    def expect_step(self, text):
        expect(self.root.locator(".lw-step")).to_have_text(f"step {text}")

    def asked_row(self):
        return int(self.root.locator(".lw-ring").first.get_attribute("data-row"))

    def ring_centre(self):
        self.settle()
        box = self.root.locator(".lw-ring").first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def on_map(self, across, down, pane=0):
        canvas = self.root.locator("canvas").nth(pane)
        canvas.scroll_into_view_if_needed()
        box = canvas.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def drag(self, points):
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=4)
        self.page.mouse.up()

    def settle(self):
        frame = "new Promise(requestAnimationFrame)"
        self.page.evaluate(f"async () => {{ await window.turn; await {frame}; await {frame}; }}")

    def pixels(self, pane=0):
        """(height, width, RGB) of a map."""
        self.settle()
        address = self.root.locator("canvas").nth(pane).evaluate("canvas => canvas.toDataURL()")
        picture = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1])))
        return np.asarray(picture.convert("RGB")).astype(int)

    def coloured(self, pane=0):
        """How many of a map's pixels have a hue."""
        return int((np.ptp(self.pixels(pane), axis=2) > 30).sum())


class StandIn(View):
    """A page that shows `widget`. While `alive` is false, requests vanish as with a dead kernel."""

    def __init__(self, browser, widget, width=1200, motion="reduce"):
        self.widget = widget
        self.alive = True
        self.errors = []
        self._outbox = []
        widget.send = lambda content, buffers: self._outbox.append(
            [content, [base64.b64encode(buffer).decode() for buffer in buffers]]
        )
        page = browser.new_page(viewport={"width": width, "height": 1200}, reduced_motion=motion)
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.expose_function("kernel", self._kernel)
        page.set_content("<!doctype html><meta charset='utf-8'><body></body>")
        page.add_style_tag(content=STYLE.read_text(encoding="utf-8"))
        page.evaluate(MOUNT, SCRIPT.read_text(encoding="utf-8"))
        super().__init__(page.locator(".laal-widgets").first)

    def second_view(self):
        self.page.evaluate("addView()")
        return View(self.page.locator(".laal-widgets").nth(1))

    def deliver(self):
        """Pass on what the widget sent of its own accord."""
        self.page.evaluate("messages => deliver(messages)", self._take_messages())

    def _kernel(self, request):
        if self.alive:
            self.widget._receive(self.widget, json.loads(request), [])
        return self._take_messages()

    def _take_messages(self):
        messages, self._outbox = self._outbox, []
        return json.loads(json.dumps(messages, allow_nan=False))
