"""The front end's built files."""

from pathlib import Path

SCRIPT = Path(__file__).parent.parent / "static" / "widget.js"
STYLE = SCRIPT.with_suffix(".css")


def plotly_source() -> str:
    """plotly.js from the installed Python package, so that nothing loads from the network."""
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())
