"""The front end's built files."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent.parent / "static"


def text_of(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


LOADER = text_of("loader.js")
"""All that each widget carries. It asks the kernel for the bundle, once a page."""


class Bundle(NamedTuple):
    script: str
    style: str
    version: str


@cache
def bundle() -> Bundle:
    script, style = text_of("widget.js"), text_of("widget.css")
    return Bundle(script, style, hashlib.sha256((script + style).encode()).hexdigest()[:12])
