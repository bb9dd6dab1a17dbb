"""One HTML file that replays a run through the widget's own front end, with no kernel."""

import base64
import gzip
import json
from dataclasses import replace
from string import Template

import numpy as np

from laal_widgets.learner.events import Event
from laal_widgets.widgets import wire
from laal_widgets.widgets.cards import Json
from laal_widgets.widgets.frames import Frames
from laal_widgets.widgets.scene import TOOLS, Scene
from laal_widgets.widgets.static import SCRIPT, STYLE, plotly_source
from laal_widgets.widgets.stills import onlooker

# A longer or larger run is recorded at evenly spaced steps.
MOST_STEPS = 500
MOST_SHADES = 30_000_000
FEWEST_STEPS = 10

# Everything from the user is inside the base64 payload, so no text of theirs can end a tag.
PAGE = Template("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Active learning, replayed</title>
<link rel="icon" href="data:,">
<style>
body { max-width: 1200px; margin: 0 auto; padding: 16px; background: #fff; }
@media (prefers-color-scheme: dark) { body { background: #111; } }
$style
</style>
<main></main>
<script type="module">
const packed = await fetch("data:application/gzip;base64,$payload");
const unzipped = packed.body.pipeThrough(new DecompressionStream("gzip"));
const { script, ...recording } = await new Response(unzipped).json();
const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
(await import(address)).replay(document.querySelector("main"), recording);
</script>
</html>
""")


def page(scene: Scene, items: bool) -> str:
    content, buffers = wire.pack({"frames": _frames(scene, items), "charts": scene.board.charts()})
    recording = {
        "content": content,
        "buffers": [base64.b64encode(buffer).decode() for buffer in buffers],
        "plotly": plotly_source(),
        "script": SCRIPT.read_text(encoding="utf-8"),
    }
    payload = base64.b64encode(gzip.compress(json.dumps(recording).encode(), 6, mtime=0)).decode()
    return PAGE.substitute(style=STYLE.read_text(encoding="utf-8"), payload=payload)


def _frames(scene: Scene, items: bool) -> list[Json]:
    hidden = scene.hidden | {*TOOLS, "strategy", "layers", "lasso"}
    render = scene.render if items else None
    scene = replace(onlooker(scene), hidden=hidden, render=render, extras={"replay": True})
    board, frames = scene.board, Frames()
    affordable = MOST_SHADES // (board.lead.run.setting.space.n * len(board.panes))
    count = int(np.clip(affordable, FEWEST_STEPS, MOST_STEPS)) + 1
    recorded: list[Json] = []
    for step in np.unique(np.rint(np.linspace(0, board.lead.steps, count))):
        board.seek(int(step))
        frame = frames.next(scene, whole=not recorded)
        frame |= {"store": None, "notice": None, "fileStem": "", "stamp": ""}
        frame["layout"] |= {"progress": None, "failure": None}
        if frame["card"]:
            taken = board.lead.run.state.steps[int(step) : int(step) + 1]
            frame["card"]["answer"] = _answer_given(frame["card"]["row"], taken, scene)
            if not items:
                frame["card"] |= {"item": None, "index": None, "neighbours": []}
        recorded.append(frame)
    return recorded


def _answer_given(row: int, next_steps: list[Event], scene: Scene) -> int | None:
    """The class that the asked row was given in the next step, if it was."""
    for step in next_steps:
        if step.kind == "answer" and row in step.rows:
            return scene.board.shown().state.number(step.labels[step.rows.index(row)])
    return None
