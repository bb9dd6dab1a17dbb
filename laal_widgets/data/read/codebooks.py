"""Read a codebook: each class's name, with its definition if it has one."""

import warnings
from pathlib import Path

from laal_widgets.data.names import loose
from laal_widgets.data.read.reading import read_source
from laal_widgets.data.read.source import Layout
from laal_widgets.data.values import shown

# The likeliest first.
NAMES = ("class", "label", "name", "category", "theme", "topic", "code")
DEFINITIONS = ("definition", "description", "meaning")


def read_codebook(path: Path) -> dict[str, str]:
    """From a table with a row a class, lines of `name: definition`, or one JSON object."""
    with warnings.catch_warnings(action="ignore"):  # its doubt about the header is settled below
        source = read_source(path, Layout(named=[*NAMES, *DEFINITIONS]))
    if source.reading.header and not {*map(loose, source.cells)} & {*NAMES, *DEFINITIONS}:
        is_sentence = any(len(str(name).split()) > 2 for name in source.cells)
        source = read_source(path, Layout(header=False)) if is_sentence else source
    table = {loose(name): [shown(c).strip() for c in cells] for name, cells in source.cells.items()}
    if len(source.cells) == 1 and len(table) > 1:
        pairs = [(str(name), shown(cells.iloc[0])) for name, cells in source.cells.items()]
    elif len(table) == 1:
        pairs = [line.partition(":")[::2] for line in table.popitem()[1]]
    else:
        names = table.pop(next((one for one in NAMES if one in table), next(iter(table))))
        longest = max(table, key=lambda column: sum(map(len, table[column])))
        texts = table[next((one for one in DEFINITIONS if one in table), longest)]
        pairs = [*zip(names, texts, strict=True)]
    pairs = [(name.strip(), text.strip()) for name, text in pairs if name.strip()]
    if len({loose(name) for name, _ in pairs}) < max(len(pairs), 2):
        raise ValueError(
            f"{path.name} must name two classes or more, each once. Give it a row for each class, "
            "with its name and its definition."
        )
    return dict(pairs)
