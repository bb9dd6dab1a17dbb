"""A page in Python: it sends what a view would, and keeps what the kernel sends."""

import itertools
import json
import time

import numpy as np

from laal_widgets.widgets.session import hub_of

PATIENCE_SECONDS = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)


def with_arrays(value, buffers):
    if isinstance(value, list):
        return [with_arrays(item, buffers) for item in value]
    if isinstance(value, dict) and "$buffer" in value:
        return np.frombuffer(buffers[value["$buffer"]], value["type"])
    if isinstance(value, dict):
        return {name: with_arrays(item, buffers) for name, item in value.items()}
    return value


class Page:
    def __init__(self, widget, wait=True):
        self.widget, self.session = widget, widget.session
        self.status = self.upcoming = None
        self.maps, self.updates, self._replies, self._ids = {}, [], {}, itertools.count()
        widget.send = self._hear
        self.reply("hello")
        if wait:
            self.settle()

    def reply(self, action, **args):
        """Returns as soon as the kernel has replied, whatever it is still computing."""
        id = str(next(self._ids))
        self.widget._receive(self.widget, {"id": id, "action": action, "args": args}, [])
        until(lambda: id in self._replies)
        return self._replies.pop(id)

    def __call__(self, action, **args):
        reply = self.reply(action, **args)
        assert reply["error"] is None
        self.settle()
        return reply["result"]

    def settle(self):
        until(lambda: not hub_of(self.session).context.scheduler.worker.running)
        return self

    def answering(self, choice, row=None, **args):
        """The arguments of an answer to the card, or to another row."""
        status = self.status
        step = status["step"] if status["step"] < len(status["steps"]) else None
        row = status["card"]["row"] if row is None else row
        shown = {"version": status["version"], "step": step, "may_branch": True}
        return {"answers": [[row, choice]], **shown, **args}

    def answer(self, choice, row=None):
        self("answer", **self.answering(choice, row))

    def play(self, steps):
        for _ in range(steps):
            assert self.reply("simulate")["error"] is None
        return self.settle()

    def track(self, place=0):
        return self.status["tracks"][place]

    def id(self, place=0):
        return self.track(place)["id"]

    def shades(self, place=0):
        return self.maps[self.id(place)]["shades"]

    def _hear(self, content, buffers):
        message = with_arrays(json.loads(json.dumps(content, allow_nan=False)), buffers)
        self.status = message["status"] or self.status
        if message["status"]:
            shown = {track["id"] for track in self.status["tracks"]}
            self.maps = {id: one for id, one in self.maps.items() if id in shown}
        self.upcoming = message["upcoming"] or self.upcoming
        for update in message["maps"] or ():
            self.updates.append(update)
            shades = update["shades"]
            if update["base"] is not None:
                before = self.maps[update["track"]]
                assert before["serial"] == update["base"]
                shades = before["shades"].copy()
                shades[update["rows"]] = update["shades"]
            self.maps[update["track"]] = update | {"shades": shades}
        if reply := message["reply"]:
            self._replies[reply["id"]] = reply
