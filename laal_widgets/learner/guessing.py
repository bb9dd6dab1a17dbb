"""From `guesses=` and `guess_confidence=` to the guesses of a job's rows, or of new ones."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Floats, Ints
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.labels import guesses_in
from laal_widgets.data.names import loose
from laal_widgets.data.read.source import Source
from laal_widgets.graph.space import Space
from laal_widgets.guesses import codebook
from laal_widgets.guesses.column import Guesses, from_chances, places_in, tidied
from laal_widgets.learner.given import aligned, is_column_name
from laal_widgets.log.labels import Label, LabelColumn, plain_label

ARRAY = "guesses="


def read(
    guesses: Any, confidence: Any, classes: Mapping[Label, str], dataset: Dataset, space: Space
) -> Guesses | None:
    """`classes` has those that are known in advance, each with its definition."""
    if guesses is None or guesses is False:
        if confidence is not None:
            raise ValueError("guess_confidence= is about guesses. Give guesses= too.")
        return None
    column, sure = (
        dataset.column(one).name if is_column_name(one) else None for one in (guesses, confidence)
    )
    if guesses is True:
        chances = codebook_chances(dataset, space, [*classes], [*classes.values()])
        found = from_chances([*classes], chances, "the codebook")
    elif column is not None and dataset.source:
        found = in_columns(dataset.source, column, sure, [*classes])
    elif getattr(guesses, "ndim", 1) == 2:
        found = _from_probabilities(guesses, [*classes], dataset)
    else:
        values = aligned("guesses", guesses, dataset) if isinstance(guesses, pd.Series) else guesses
        found = Guesses(*tidied(*LabelColumn.read("guesses", values, dataset.n), [*classes]), ARRAY)
    hints = None if confidence is None else _shares("guess_confidence", confidence, dataset)
    return replace(found, confidence=hints)


def in_columns(
    source: Source, column: Hashable, sure: Hashable | None, classes: Sequence[Label]
) -> Guesses:
    """From a table's column of guesses, and its column of confidence if it has one."""
    given = LabelColumn.read("guesses", guesses_in(source, column), len(source.frame))
    hints = None if sure is None else _checked_shares("guess_confidence", source.frame[sure])
    return Guesses(*tidied(*given, classes), f"column {column!r}", hints, None, (column, sure))


def of_new_rows(old: Guesses, source: Source | None) -> tuple[Ints, Floats | None] | None:
    """Their places in the `old` names and their confidence, if they bring those columns."""
    own = {} if source is None else {loose(name): name for name in source.frame.columns}
    column, sure = (None if name is None else own.get(loose(name)) for name in old.columns)
    if source is None or column is None:
        return None
    given = LabelColumn.read("guesses", guesses_in(source, column), len(source.frame))
    codes = np.append(places_in(old.names, given.values), -1)[given.codes]
    return codes, None if sure is None else _checked_shares("guess_confidence", source.frame[sure])


def codebook_chances(
    dataset: Dataset, space: Space, names: Sequence[Label], definitions: Sequence[str]
) -> Floats:
    """(rows, names), by the text model that embedded the data."""
    if len(names) < 2:
        raise ValueError(
            "guesses=True guesses from a codebook of two classes or more. Give one, as in "
            'classes={"price": "It costs too much.", "delay": "It came late."}.'
        )
    if dataset.fitted.texts is None or dataset.report["note"].str.startswith("TF-IDF").any():
        raise ValueError(
            "guesses=True compares each text with the classes' definitions, so it needs texts and "
            "a text model. Pass text= and embed=True, or name a column of guesses."
        )
    with warnings.catch_warnings(action="ignore"):  # a few names are no sample of a language
        described = dataset.fitted.texts[1]([*map(codebook.description, names, definitions)])
    texts = dataset.features[:, -described.shape[1] :]  # they follow any other columns
    return codebook.chances_of(texts, described, space.weights())


def _from_probabilities(table: Any, classes: Sequence[Label], dataset: Dataset) -> Guesses:
    if not isinstance(table, pd.DataFrame):
        if table.shape[1] != len(classes):
            raise ValueError(
                f"guesses= has {table.shape[1]} columns of probabilities, but no names for them. "
                "Pass a frame with a column for each class, or list as many in classes=."
            )
        table = pd.DataFrame(table, dataset.index[: len(table)], np.array(classes, dtype=object))
    names = [*map(plain_label, table.columns)]
    columns = [_shares("guesses", column, dataset) for _, column in table.items()]
    known = zip(names, places_in(classes, names), strict=True)
    names = [name if place < 0 else classes[place] for name, place in known]
    return from_chances(names, np.array(columns).reshape(len(names), dataset.n).T, ARRAY)


def _shares(keyword: str, values: Any, dataset: Dataset) -> Floats:
    if is_column_name(values):
        values = dataset.column(values)
    elif isinstance(values, pd.Series):
        values = aligned(keyword, values, dataset)
    if np.shape(values) != (dataset.n,):
        raise ValueError(
            f"{keyword}= needs a number for each of the {dataset.n:,} rows, but has the shape "
            f"{np.shape(values)}."
        )
    return _checked_shares(keyword, pd.Series(values))


def _checked_shares(keyword: str, cells: "pd.Series[Any]") -> Floats:
    # A share has no thousands, so a comma in one is its decimal mark.
    pointed = cells.map(lambda cell: cell.replace(",", ".") if isinstance(cell, str) else cell)
    numbers = pd.to_numeric(pointed, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for row in np.flatnonzero(cells.notna() & ~((numbers >= 0) & (numbers <= 1 + 1e-6)))[:1]:
        where: Hashable = "" if cells.name is None else f" of {cells.name!r}"
        raise ValueError(
            f"{keyword}= takes numbers from 0 to 1, but row {row}{where} has {cells.iloc[row]}. "
            "Divide per cents by 100, and leave a cell empty where there is no number."
        )
    return numbers
