"""The front end's built files."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent.parent / "static"
LOADER = (FOLDER / "loader.js").read_text(encoding="utf-8")
"""All that each widget carries. It asks the kernel for the bundle, once a page."""


class Bundle(NamedTuple):
    script: str
    style: str
    version: str


@cache
def bundle() -> Bundle:
    script, style = ((FOLDER / name).read_text("utf-8") for name in ("widget.js", "widget.css"))
    return Bundle(script, style, hashlib.sha256((script + style).encode()).hexdigest()[:12])
