"""Tables that a labelling tool wrote: which columns are its own, and who gave each label.

A table is known by its cells, not by its format, so it is known again in each of our exports.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from laal_widgets.data import label_studio
from laal_widgets.data.names import loose
from laal_widgets.data.read.exports import earlier_results
from laal_widgets.data.read.source import Source
from laal_widgets.data.values import is_gap, parsed, shown

Opinions = dict[int, dict[str, Any]]
"""For each row, each person's label."""


def recognised(source: Source) -> Source:
    """`source` with the tool's own columns marked, and its predictions as plain labels."""
    cells, names = source.cells, _names(source)
    if _has_a_row_an_annotation(names):
        own = [names[name] for name in label_studio.ANNOTATION_COLUMNS if name in names]
        if "id" in names and not cells[names["id"]].is_unique:  # or it would pass for a category
            own.append(names["id"])
        return replace(source, bookkeeping=tuple(own))
    if (
        "data" not in names
        or cells.empty
        or not isinstance(parsed(cells[names["data"]].iloc[0]), dict)
    ):
        return source
    fields = {name for cell in cells[names["data"]] for name in _fields(cell)}
    questions = {name for chosen in _annotations(source) for name in chosen}
    kept = {*map(loose, fields | questions), "id"}
    first = _fields(cells[names["data"]].iloc[0])
    retyped = [value for name, value in first.items() if loose(name) not in names]
    if len(retyped) == len(first) and not {"annotations", "predictions"} & names.keys():
        return source  # some other table with a column of objects
    # Columns after our own were added by hand, and before them is all that the tool wrote.
    ours = [cells.columns.get_loc(results.label) for results in earlier_results(source.frame)]
    written = cells.columns[: min(ours, default=None)]  # type: ignore[type-var]
    own = [n for n in written if loose(n) not in kept and shown(cells[n].iloc[0]) not in retyped]
    if "annotations" not in names:
        own = [name for name in own if loose(name) in ("data", "predictions")]
    guesses = _guesses(cells, names["predictions"]) if "predictions" in names else {}
    frame = source.frame.assign(**guesses) if guesses else source.frame
    return replace(source, frame=frame, bookkeeping=(*own, *guesses))


def opinions(source: Source, column: Hashable) -> Opinions:
    """Who gave the labels in a column. Empty unless the table names several people."""
    names, found = _names(source), {}
    if "annotations" not in names and not _has_a_row_an_annotation(names):
        return {}
    labels = source.frame[column].tolist()
    if _has_a_row_an_annotation(names):
        tasks: dict[Any, dict[str, Any]] = {}
        ids = source.frame[names["id"]].tolist() if "id" in names else range(len(labels))
        people = map(label_studio.person, map(shown, source.frame[names["annotator"]]))
        for row, (task, person, label) in enumerate(zip(ids, people, labels, strict=True)):
            if person and not is_gap(label):
                found[row] = {person: label}
                tasks.setdefault(task, {})[person] = label
        for row in found:
            if label_studio.consensus(tasks[ids[row]]) is None:
                found[row] = tasks[ids[row]]
    for row, chosen in enumerate(_annotations(source)):
        said = next((one for name, one in chosen.items() if loose(name) == loose(column)), None)
        # A cell that no longer shows what they agreed on was edited since.
        if said and shown(label_studio.consensus(said)) == shown(parsed(labels[row])):
            found[row] = said
    return found if len({person for said in found.values() for person in said}) > 1 else {}


def disagreements(source: Source, column: Hashable) -> int:
    return sum(label_studio.consensus(said) is None for said in opinions(source, column).values())


def is_from_doccano(source: Source) -> bool:
    """Its CSV files join a row's labels with #."""
    names = _names(source).keys()
    return "label" in names and not names.isdisjoint({"text", "data", "filename"})


def _names(source: Source) -> dict[str, Hashable]:
    return {loose(name): name for name in reversed(source.cells.columns)}


def _has_a_row_an_annotation(names: dict[str, Hashable]) -> bool:
    return {"annotation_id", "annotator", "lead_time"} <= names.keys()


def _fields(cell: Any) -> dict[str, Any]:
    return fields if isinstance(fields := parsed(cell), dict) else {}


def _annotations(source: Source) -> list[dict[str, dict[str, Any]]]:
    name = _names(source).get("annotations")
    return [] if name is None else [*map(label_studio.opinions, source.cells[name])]


def _guesses(cells: pd.DataFrame, name: Hashable) -> dict[str, "pd.Series[Any]"]:
    """The column's labels and scores. Of several questions, each gets a column of its own too."""
    choices, scores = zip(*map(label_studio.predicted, cells[name]), strict=True)
    questions = list(dict.fromkeys(question for chosen in choices for question in chosen))
    if not questions:
        return {}
    columns = {f"predictions.{one}": one for one in questions if questions[1:]}
    labels = {
        column: pd.Series([chosen.get(question) for chosen in choices], cells.index, object)
        for column, question in ({str(name): questions[0]} | columns).items()
    }
    return labels | {"predictions.score": pd.Series(scores, cells.index, float)}
