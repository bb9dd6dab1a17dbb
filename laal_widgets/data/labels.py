"""The labels in a table's column, whichever program wrote them."""

import re
from collections.abc import Hashable
from typing import Any

from laal_widgets.data import tools
from laal_widgets.data.names import loose
from laal_widgets.data.read import exports
from laal_widgets.data.read.source import Source
from laal_widgets.data.values import is_gap, parsed, shown

# A number that means just what it says, unlike 1.10, 038.9 or 12E3.
_MERE_NUMBER = re.compile(r"[+−-]?(0|[1-9]\d*)([.,](0+|\d*[1-9]))?")


def labels_in(source: Source, name: Hashable) -> list[Any]:
    """A label, a list of them or a gap for each row. An export's guesses are gaps."""
    for results in exports.earlier_results(source.frame):
        if results.label == name:
            pairs = zip(
                exported_labels(source, name),
                exports.sources_of(source.frame, results),
                strict=True,
            )
            return [label if origin in exports.NO_GUESS else None for label, origin in pairs]
    labels = [*map(unpacked, _typed(source, name))]
    if tools.is_from_doccano(source):
        known = {label for label in labels if isinstance(label, str)}
        return [_split(label, known) if isinstance(label, str) else label for label in labels]
    return labels


def guesses_in(source: Source, name: Hashable) -> list[Any]:
    """The same, but with every label of an export."""
    is_exported = any(results.label == name for results in exports.earlier_results(source.frame))
    return exported_labels(source, name) if is_exported else labels_in(source, name)


def lacks_sources(source: Source, name: Hashable) -> bool:
    """Whether this looks like an export's label column whose source column was deleted."""
    names = [*map(loose, source.frame.columns), ""]
    place = [one == name for one in source.frame.columns].index(True)
    if not names[place].endswith("label") or names[place + 1] != names[place][:-5] + "score":
        return False
    scores = source.frame.iloc[:, place + 1]
    return scores.dtype.kind == "f" and bool(scores.min() >= 0 and scores.max() == 1)


def exported_labels(source: Source, name: Hashable) -> list[Any]:
    """All the labels in one of our exports, guesses included."""
    cells = source.cells[name].tolist()
    if source.is_text:  # a class may be called N/A
        return [c if is_gap(v) else v for c, v in zip(cells, _typed(source, name), strict=True)]
    # A spreadsheet turns a typed 1 or True into a value, though the class's name is a text.
    texts = {cell.strip() for cell in cells if isinstance(cell, str)}
    return [shown(cell).strip() if shown(cell).strip() in texts else cell for cell in cells]


def _typed(source: Source, name: Hashable) -> list[Any]:
    """The column's typed values, unless a type would change a label."""
    column = source.frame[name]
    values = column.tolist()
    if name in source.bookkeeping and not source.is_text:
        return values
    pairs = [*zip(source.cells.get(name, column).tolist(), values, strict=True)]
    if column.dtype.kind in "iuf":
        written = {
            cell.strip() for cell, value in pairs if isinstance(cell, str) and not is_gap(value)
        }
        if all(map(_MERE_NUMBER.fullmatch, written)):
            return values
        return [None if is_gap(value) else shown(cell).strip() for cell, value in pairs]
    if source.is_text:
        return values
    # A workbook's mixture keeps its types, and its text "True" is not its boolean.
    return [
        c if type(c) in (int, float, bool) or str(c) in ("True", "False") else v for c, v in pairs
    ]


def unpacked(cell: Any) -> Any:
    """A list of labels may be written as JSON: ["card"], or Label Studio's {"choices": […]}."""
    if not isinstance(cell, str):
        return cell
    value = parsed(cell)
    value = value.get("choices") if isinstance(value, dict) else value
    is_names = isinstance(value, list) and all(isinstance(one, str) for one in value)
    return value if is_names else cell


def _split(label: str, known: set[str]) -> str | list[str]:
    """doccano writes card#login for two labels. C# and #1 are names."""
    parts = label.split("#")
    are_names = all(re.fullmatch(r"[^\W\d](.*\S)?", part) or part in known for part in parts)
    return parts if len(parts) > 1 and are_names else label
