"""Each row's result as a frame, alone or beside the user's own columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.data.read.exports import BULK, earlier_results
from laal_widgets.data.read.source import Source
from laal_widgets.data.writing import Sheet, table_bytes
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.tables import named
from laal_widgets.strategies.protocol import agreement


def results(engine: Engine, snapshot: Snapshot) -> pd.DataFrame:
    predicted, answered = snapshot.predicted, snapshot.state.rows
    source = np.where(predicted < 0, "unknown", "inferred").astype(object)
    score = agreement(snapshot.belief.scores, snapshot.belief.evidence)
    source[answered], score[answered] = "answered", 1.0
    # A proof may have frozen another label before the lasso came.
    source[[row for row, one in snapshot.state.unread.items() if one.number == predicted[row]]] = (
        BULK
    )
    label = pd.Series(named(snapshot.state.classes, predicted), dtype=object)
    frame = pd.DataFrame({"label": label, "source": source, "score": score})
    for feature in engine.features:
        frame = frame.assign(**feature.columns(snapshot, frame))
    return frame.set_axis(snapshot.task.dataset.index)


def beside(source: Source | None, ours: pd.DataFrame, as_text: bool) -> pd.DataFrame:
    """The user's columns as they came, then ours, prefixed if any name is taken.

    `as_text` leaves a text file's cells untyped. An earlier export's results give way to these.
    """
    if source is None:
        return ours
    theirs = source.cells if as_text else source.faithful_frame()
    for earlier in earlier_results(source.frame)[-1:]:
        theirs = theirs.drop(columns=earlier.columns)
    taken = {str(name).casefold() for name in theirs.columns}
    while taken.intersection(ours.columns):
        ours = ours.add_prefix("laal_")
    side_by_side = [part.reset_index(drop=True) for part in (theirs, ours)]
    return pd.concat(side_by_side, axis=1).set_axis(ours.index)


def file(
    source: Source | None,
    ours: pd.DataFrame,
    suffix: str,
    verbatim: bool,
    report: Sequence[list[Any]],
    more: Sequence[Sheet] = (),
) -> bytes:
    """The same as a file's contents, written as the user's own file was."""
    rows = beside(source, ours, as_text=suffix.lower().removeprefix(".") in ("csv", "tsv"))
    style = source.style if source else None
    return table_bytes(rows, suffix, verbatim=verbatim, report=report, more=more, style=style)
