"""The answers in one of our exports, when it is opened as data."""

from typing import Any

import numpy as np

from laal_widgets.data.dataset import Dataset
from laal_widgets.data.names import counted
from laal_widgets.data.read import exports
from laal_widgets.learner.given import is_column_name, label_column
from laal_widgets.log.journal import Journal
from laal_widgets.log.labels import Label, LabelColumn, as_spelt_in

MOST_LISTED = 5


def answers_in(dataset: Dataset, labels: Any, truth: Any) -> LabelColumn | None:
    """None if they are to be the truth, or the caller has listed the labels to start from."""
    found = [] if dataset.frame is None else exports.earlier_results(dataset.frame)
    if not found or (is_column_name(truth) and dataset.column(truth).name == found[-1].label):
        return None
    if labels is not None and not is_column_name(labels):
        return None
    return label_column("labels", found[-1].label, dataset)


def news(answers: LabelColumn, journal: Journal) -> tuple[dict[int, Label], list[str]]:
    """The labels that were typed into the file, and notices of those that aren't taken.

    One that the log has ever held is merely old, and must not bring back what was undone.
    """
    log = journal.state.log.events
    held = {pair for e in log for pair in zip(e.rows, map(str, e.labels), strict=False)}
    decided = {row for e in log if e.kind in ("answer", "retract") for row in e.rows}
    renamed = {str(name) for e in log if e.kind == "rename" for name in e.classes}
    state, typed, overruled = journal.state, {}, []
    names = [as_spelt_in(state.classes, value) for value in answers.values]
    for row in np.flatnonzero(answers.codes >= 0).tolist():
        label, now = names[answers.codes[row]], state.answers.get(row)
        is_current = now is not None and now.number == state.number(label)
        is_outdated = str(label) in renamed and state.number(label) is None
        if is_current or is_outdated or (row, str(label)) in held:
            continue
        if row not in decided:
            typed[row] = label
        elif now is not None or str(label) not in renamed:
            overruled.append(f"row {row}: {label}")
    notices = []
    if overruled:
        notices.append(
            f"For {counted(len(overruled), 'row')} that the store has decided, the file has "
            f"another label ({'; '.join(overruled[:MOST_LISTED])}). The store's answers stand. To "
            "change one, answer its row again."
        )
    # The first release kept no settings, and took no answers from an export. Its jobs stay so.
    if typed and journal.store and not log[0].settings:
        notices.append(
            f"The file has {counted(len(typed), 'answer')} that the store lacks. To take "
            "them, name their column in labels=."
        )
        typed = {}
    return typed, notices
