"""Renew the lessons' pictures: `.venv/bin/python scripts/illustrate.py [NOTEBOOK ...]`.

Each lesson is run, and saved with its outputs. A picture shows the widget as its cell left it, and
a later cell that changes the widget gets a picture of its own, unless it is tagged "no-picture".
Code under "pose" in a cell's metadata, such as `w.session.run(12)`, runs before its picture.

It also records the lessons' digests, by which `laal-widgets demo` trusts them. After a change of
prose alone, `--digests` does only that.
"""

import copy
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from laal_widgets.demo import lessons

WIDGET = "application/vnd.jupyter.widget-view+json"
MARK = re.compile(r' data-laal-picture="\w+"')


class Illustrator(NotebookClient):
    """An update goes to the cell that caused it, and leaves earlier cells as they were."""

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        if MARK.search(msg["content"].get("data", {}).get("text/html", "")):
            msg = copy.deepcopy(msg)
            # A widget that is shown again starts with its last picture, which may be outdated.
            id = msg["content"].pop("transient")["display_id"]
            cell.outputs[:] = [one for one in cell.outputs if one.get("metadata") != {"id": id}]
            msg["content"]["metadata"] = {"id": id}
            msg["msg_type"] = msg["header"]["msg_type"] = "display_data"
        return super().process_message(msg, cell, cell_index)


def readable(cell: Any) -> list[Any]:
    """Without widgets and progress bars, which mean nothing in a file."""
    kept: list[Any] = []
    for output in cell.outputs:
        data = output.get("data", {})
        if WIDGET in data or output.get("name") == "stderr" or "%|" in output.get("text", ""):
            continue
        if MARK.search(data.get("text/html", "")):
            if "image/png" not in data:
                continue
            data["text/html"] = MARK.sub("", data["text/html"])
            output.metadata = {}
        if "execution_count" in output:
            output.execution_count = None
        kept.append(output)
    return kept


def is_picture(output: Any) -> bool:
    return "image/png" in output.get("data", {})


def illustrate(path: Path) -> int:
    """Returns the number of pictures."""
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    sources = [(cell.source, cell.metadata.get("pose", "")) for cell in cells]
    run = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(source) for pair in sources for source in pair],
        metadata=copy.deepcopy(notebook.metadata),
    )
    with tempfile.TemporaryDirectory() as folder:
        Illustrator(run, timeout=900, startup_timeout=180, coalesce_streams=True).execute(
            cwd=folder
        )
    for cell, done, posed in zip(cells, run.cells[::2], run.cells[1::2], strict=True):
        outputs, better = readable(done), [*filter(is_picture, readable(posed))]
        if better or "no-picture" in cell.metadata.get("tags", []):
            outputs = [output for output in outputs if not is_picture(output)] + better
        cell.outputs, cell.execution_count = outputs, None
    nbformat.write(notebook, path)
    return sum(is_picture(output) for cell in cells for output in cell.outputs)


def record_digests() -> None:
    digests = {path.name: lessons.digest(path.read_bytes()) for path in lessons.shipped()}
    lessons.DIGESTS.write_text(json.dumps(digests, indent=2) + "\n", newline="\n")


if __name__ == "__main__":
    if sys.argv[1:] != ["--digests"]:
        for lesson in [*map(Path, sys.argv[1:])] or lessons.shipped():
            count = illustrate(lesson)
            print(f"{lesson.name}: {count} pictures, {lesson.stat().st_size / 1000:,.0f} kB")
    record_digests()
