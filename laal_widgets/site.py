"""The playground, and the lessons that need only LAAL, as live pages for a static host."""

import ast
import html
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import mistune
import nbformat
import pandas as pd

from laal_widgets.widgets import pages
from laal_widgets.widgets.entry_points import playground
from laal_widgets.widgets.explorer import Explorer, exhibit_of

LESSONS = {
    "01-xor": "Be the oracle on a hidden checkerboard, and watch the questions find its borders.",
    "02-inside-the-diffusion": "A run has gone wrong. Find the cause, and look inside LAAL.",
}
PLAYGROUND = "Toy problems and traps. Race LAAL against chance, or pick the points yourself."
TITLE = "Active learning on graphs"
INTRODUCTION = (
    "LAAL labels thousands of points by asking about a few. On these pages it runs in your "
    "browser, and you give the answers."
)
HOME = '<p class="aside"><a href="index.html">All lessons</a>{}</p>'
ALREADY_RUN = " · The code has been run for you, and the widgets are live."

_markdown = mistune.create_markdown(escape=False, plugins=["table"])


class Page(NamedTuple):
    file: str
    title: str
    summary: str
    html: str


def write_site(folder: Path, notebooks: Sequence[Path]) -> Iterator[Path]:
    """Yields each file once it is written. It replaces only pages that were written here."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a folder for the pages.")
    for file in (folder / f"{name}.html" for name in (*LESSONS, "playground", "index")):
        if file.exists() and pages.GENERATOR.encode() not in file.read_bytes():
            raise ValueError(f"{file} is not from laal-widgets. Move it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for page in _pages(notebooks):
        (folder / page.file).write_bytes(page.html.encode())
        yield folder / page.file


def _pages(notebooks: Sequence[Path]) -> Iterator[Page]:
    listed = []
    for path in (path for path in notebooks if path.stem in LESSONS):
        listed.append(_lesson(path))
        yield listed[-1]
    listed.append(_playground())
    yield listed[-1]
    entries = "".join(
        f'<h2><a href="{page.file}">{html.escape(page.title)}</a></h2><p>{page.summary}</p>'
        for page in listed
    )
    body = _prose(f"<h1>{TITLE}</h1><p>{INTRODUCTION}</p>{entries}")
    yield Page("index.html", TITLE, INTRODUCTION, pages.page(TITLE, body))


def _playground() -> Page:
    title, body = "Playground", HOME.format("") + pages.SLOT
    return Page(
        "playground.html", title, PLAYGROUND, pages.page(title, body, [_live(playground())])
    )


def _lesson(path: Path) -> Page:
    cells = nbformat.read(path, as_version=4).cells
    title = cells[0].source.partition("\n")[0].lstrip("# ")
    parts, exhibits = [_prose(HOME.format(ALREADY_RUN))], []
    names: dict[str, Any] = {}
    for cell in cells:
        if cell.cell_type == "markdown":
            parts.append(_prose(str(_markdown(_relinked(cell.source)))))
            continue
        printed, value = _run(cell.source, names)
        code = f"<details><summary>Python</summary><pre>{html.escape(cell.source)}</pre></details>"
        output = f"<pre>{html.escape(printed)}</pre>" if printed else ""
        table = value.to_html() if isinstance(value, pd.DataFrame) else ""
        parts.append(_prose(code + output + table))
        if isinstance(value, Explorer):
            parts.append(pages.SLOT)
            exhibits.append(_live(value))
    return Page(
        f"{path.stem}.html", title, LESSONS[path.stem], pages.page(title, "".join(parts), exhibits)
    )


def _live(widget: Explorer) -> pages.Exhibit:
    exhibit = exhibit_of(widget, live=True)
    widget.close()
    return exhibit


def _run(source: str, names: dict[str, Any]) -> tuple[str, Any]:
    """What one of our own cells prints, and its last expression."""
    tree = ast.parse(source)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    with redirect_stdout(io.StringIO()) as printed:
        exec(compile(tree, "<lesson>", "exec"), names)
        value = last and eval(ast.unparse(last), names)
    return printed.getvalue(), value


def _relinked(text: str) -> str:
    def link(match: re.Match[str]) -> str:
        title, name = match.groups()
        return f"[{title}]({name}.html)" if name in LESSONS else f"{title}, in `laal-widgets demo`"

    return re.sub(r"\[([^]]+)]\(([\w-]+)\.ipynb\)", link, text)


def _prose(markup: str) -> str:
    return f'<div class="prose">{markup}</div>'
