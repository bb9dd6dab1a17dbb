"""One HTML file that holds the front end and all that it shows, and needs no network."""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Mapping, Sequence
from string import Template
from typing import NamedTuple

from laal_widgets.checks import require_count
from laal_widgets.widgets import static, wire
from laal_widgets.widgets.live_messages import Live
from laal_widgets.widgets.replay import Recording

SLOT = '<div class="exhibit"><noscript>This page needs JavaScript.</noscript></div>'
"""Where an exhibit goes in a page's body."""
GENERATOR = '<meta name="generator" content="laal-widgets">'

DOCUMENT = Template("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
$generator
<title>$title</title>
<link rel="icon" href="data:,">
<style>$style</style>
<main>$body</main>
$script
</html>
""")
# Everything from a run is inside the base64 payload, so no text of the user's can end a tag.
SCRIPT = Template("""<script type="module">
const packed = await fetch("data:application/gzip;base64,$payload");
const unzipped = packed.body.pipeThrough(new DecompressionStream("gzip"));
const { scripts, ...rest } = await new Response(unzipped).json();
const load = (text) => import(URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
const [{ mount }, { start }] = await Promise.all(scripts.map(load));
start(mount, rest);
</script>""")


class Caption(NamedTuple):
    step: int
    text: str


class Exhibit(NamedTuple):
    """One widget of a page: a replay, or a live one."""

    recording: Recording | None
    live: Live | None
    captions: list[Caption]


def checked_captions(captions: Mapping[int, str] | None, last: int | None) -> list[Caption]:
    """In the order of their steps, none of which may be after the `last`."""
    if captions is not None and not isinstance(captions, Mapping):
        raise TypeError('captions= takes a text for each step, as in {20: "Look at the corners."}.')
    for step, text in (captions or {}).items():
        require_count("A caption's step", step, least=0)
        if not isinstance(text, str):
            raise TypeError(f"The caption of step {step} must be text, not {text!r}.")
        if last is not None and step > last:
            raise ValueError(f"There is no step {step} to caption: the run has {last}.")
    return sorted(Caption(int(step), text) for step, text in (captions or {}).items())


def single_page(exhibit: Exhibit, title: str | None = None) -> str:
    heading = f"<h1>{html.escape(title)}</h1>" if title else ""
    default = "Active learning, live" if exhibit.live else "Active learning, replayed"
    return page(title or default, heading + SLOT, [exhibit])


def page(title: str, body: str, exhibits: Sequence[Exhibit] = ()) -> str:
    """`body` is HTML, with a `SLOT` for each exhibit."""
    script = SCRIPT.substitute(payload=_payload(exhibits)) if exhibits else ""
    style = static.text_of("page.css")
    return DOCUMENT.substitute(
        generator=GENERATOR, title=html.escape(title), style=style, body=body, script=script
    )


def _payload(exhibits: Sequence[Exhibit]) -> str:
    content, buffers = wire.pack(exhibits)
    places = {buffer: place for place, buffer in enumerate(dict.fromkeys(buffers))}
    script, style, _ = static.bundle()
    payload = {
        "content": content,
        "buffers": [base64.b64encode(buffer).decode() for buffer in places],
        "places": [places[buffer] for buffer in buffers],
        "prints": [fingerprint(exhibit.live) for exhibit in exhibits],
        "scripts": [script, static.text_of("page.js")],
        "style": style,
    }
    return base64.b64encode(gzip.compress(json.dumps(payload).encode(), 6, mtime=0)).decode()


def fingerprint(live: Live | None) -> str:
    """Of what a student's moves depend on, so that a link outlives a change of the captions."""
    if live is None:
        return ""
    problems = [(one.graphs[0].tails, one.oracle, one.pool) for one in live.problems]
    runs = [(run.method, [act[:3] for act in run.acts]) for run in live.runs]
    content, buffers = wire.pack([problems, runs, live.mode])
    return hashlib.sha256(json.dumps(content).encode() + b"".join(buffers)).hexdigest()[:4]
