"""The real bundle and a real widget, joined without Jupyter, which is slow to open."""

import base64
import io
import json
import os
import re
from collections import deque

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from laal_widgets.widgets.session import hub_of

PATIENCE_MILLISECONDS = int(os.environ.get("LAAL_WIDGETS_PATIENCE", 60)) * 1000
expect.set_options(timeout=PATIENCE_MILLISECONDS)

# Longer than the page waits before it looks up a chart.
QUIET_MILLISECONDS = 200

# Longer than a card must be on screen before it takes an answer (js/src/typing/machine.ts).
GLANCE_MILLISECONDS = 220

HOST = """async (source) => {
    const address = URL.createObjectURL(new Blob([source], {type: "text/javascript"}));
    const { render } = (await import(address)).default;
    const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const [handlers, outbox] = [[], []];
    window.lastTraffic = performance.now();
    window.mount = (widget, state) => {
        const mine = (handlers[widget] ??= new Set());
        const model = {
            get: (name) => state[name],
            send: (request) => outbox.push([widget, request]),
            on: (event, handler) => event === "msg:custom" && mine.add(handler),
            off: (_, handler) => mine.delete(handler),
        };
        return render({ model, el: document.body.appendChild(document.createElement("div")) });
    };
    (async () => {
        for (;;) {
            const sent = outbox.splice(0);
            const [busy, messages] = JSON.parse(await kernel(JSON.stringify(sent)));
            if (busy || sent.length || messages.length) lastTraffic = performance.now();
            for (const [widget, content, buffers] of messages)
                for (const handler of [...(handlers[widget] ?? [])])
                    handler(content, buffers.map(bytes));
            if (!outbox.length) await new Promise((resume) => setTimeout(resume, 15));
        }
    })();
}"""


SETTLE = """async (quiet) => {
    const began = performance.now();
    while (performance.now() - Math.max(window.lastTraffic ?? 0, began) < quiet)
        await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
}"""


class View:
    """What a person does with one view of a widget, wherever it is shown."""

    def __init__(self, root):
        self.root = root
        self.page = root.page
        root.locator("[data-part]").first.wait_for()

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=isinstance(name, str))

    def control(self, label):
        return self.root.get_by_label(label, exact=True)

    def choice(self, name, within="[data-part=card]"):
        text = self.page.locator(".lw-name", has_text=re.compile(f"^{re.escape(name)}$"))
        return self.root.locator(f"{within} .lw-choice", has=text)

    def open_tool(self, title):
        self.menu().get_by_role("button", name=title, exact=True).click()
        return self.root.locator(".lw-tool")

    def menu(self):
        self.button("Menu").click()
        return self.root.locator(".lw-menu")

    def part(self, name):
        return self.root.locator(f"[data-part={name}]")

    def press(self, *keys):
        self.root.focus()
        for key in keys:
            self.page.keyboard.press(key)

    def expect_step(self, text):
        """`text` is the last step's number, or such as "3 of 8"."""
        shown = f"step {text}" if isinstance(text, int) else text
        expect(self.root.locator(".lw-step")).to_have_text(shown)
        self.settle()

    def expect_answers(self, count):
        counter = self.root.locator(".lw-progress b, .lw-answers").first
        expect(counter).to_have_text(f"{count:,} answer{'' if count == 1 else 's'}")
        self.settle()

    def asked_row(self):
        return int(self.root.locator("[data-row][data-spent=false]").get_attribute("data-row"))

    def read_card(self):
        """The row on the card, once a person could have read it."""
        row = self.asked_row()
        self.page.wait_for_timeout(GLANCE_MILLISECONDS)
        return row

    def ring_centre(self):
        self.settle()
        box = self.root.locator(".lw-ring").first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def on_map(self, across, down, pane=0):
        canvas = self.root.locator(".lw-map > canvas").nth(pane)
        canvas.evaluate("canvas => canvas.scrollIntoView({block: 'nearest'})")
        box = canvas.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def drag(self, points):
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=4)
        self.page.mouse.up()

    def settle(self):
        """Until the maps have caught up and, on a stand-in's page, no message is on its way."""
        expect(self.root.locator("[data-behind=true]:not(:has(.lw-failure))")).to_have_count(0)
        self.page.evaluate(SETTLE, QUIET_MILLISECONDS)

    def pixels(self, pane=0, settle=True):
        """(height, width, RGB) of a map."""
        if settle:
            self.settle()
        canvas = self.root.locator(".lw-map > canvas").nth(pane)
        address = canvas.evaluate("canvas => canvas.toDataURL()")
        picture = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1])))
        return np.asarray(picture.convert("RGB")).astype(int)

    def coloured(self, pane=0, settle=True):
        """How many of a map's pixels have a hue."""
        return int((np.ptp(self.pixels(pane, settle), axis=2) > 30).sum())


class StandIn(View):
    """A page that shows widgets. While `alive` is false, requests wait, as for a busy kernel."""

    def __init__(self, browser, *widgets, width=846, motion="reduce"):
        self.widget, self.alive, self.errors, self.requests = widgets[0], True, [], []
        self._widgets, self._inbox, self._outbox = [], deque(), deque()
        page = browser.new_page(viewport={"width": width, "height": 720}, reduced_motion=motion)
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.expose_function("kernel", self._exchange)
        self.page = page
        self._open(widgets)

    def add(self, widget=None):
        """Show another widget on this page, or the first one again."""
        shown = self.page.locator(".laal-widgets").count()
        self.mount(widget or self.widget)
        return View(self.page.locator(".laal-widgets").nth(shown))

    def mount(self, widget):
        if widget not in self._widgets:
            self._widgets.append(widget)
        place = self._widgets.index(widget)
        widget.send = lambda content, buffers: self._outbox.append(
            [place, content, [base64.b64encode(buffer).decode() for buffer in buffers]]
        )
        self.page.evaluate("args => void mount(...args)", [place, widget.get_state("_options")])

    def reload(self):
        self.page.goto("about:blank")
        self._open(self._widgets)

    def _open(self, widgets):
        self.page.set_content("<!doctype html><meta charset='utf-8'><body></body>")
        self.page.evaluate(HOST, self.widget._esm)
        self.root = [self.add(widget) for widget in widgets][0].root  # noqa: RUF015 - adds all
        self.settle()

    def _exchange(self, sent):
        self._inbox.extend(json.loads(sent))
        while self.alive and self._inbox:
            place, request = self._inbox.popleft()
            self.requests.append(request)
            self._widgets[place]._receive(self._widgets[place], request, [])
        busy = any(hub_of(one.session).context.scheduler.worker.running for one in self._widgets)
        messages = [self._outbox.popleft() for _ in range(len(self._outbox))]
        return json.dumps([busy, messages], allow_nan=False)
