"""The answers in one of our exports, when it is opened as data."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.data.dataset import Dataset
from laal_widgets.data.features.roles import as_numbers
from laal_widgets.data.identity import exported
from laal_widgets.data.labels import exported_labels
from laal_widgets.data.names import counted, loose
from laal_widgets.data.read import exports
from laal_widgets.data.values import shown
from laal_widgets.learner.given import is_column_name, label_column
from laal_widgets.log.journal import Journal
from laal_widgets.log.labels import Label, LabelColumn, as_spelt_in
from laal_widgets.log.state import State
from laal_widgets.team import conflicts

MOST_LISTED = 5


def answers_in(dataset: Dataset, labels: Any, truth: Any) -> LabelColumn | None:
    """None if they are to be the truth, or the caller has listed the labels to start from."""
    found = [] if dataset.frame is None else exports.earlier_results(dataset.frame)
    if not found or (is_column_name(truth) and dataset.column(truth).name == found[-1].label):
        return None
    if labels is not None and not is_column_name(labels):
        return None
    return label_column("labels", found[-1].label, dataset)


def remember_guesses(dataset: Dataset, table: Any, results: pd.DataFrame) -> None:
    """So that a label typed over one of them can be noticed when the export comes back."""
    if isinstance(table, pd.DataFrame):
        results = results.reset_index(drop=True)
        exported.remember(dataset, table, results[~results["source"].isin(exports.NO_GUESS)])


def news(answers: LabelColumn, journal: Journal) -> tuple[dict[int, Label], list[str]]:
    """The labels that were typed into the file, and notices of the edits that aren't taken."""
    dataset = journal.task.dataset
    assert dataset.source is not None
    results = exports.earlier_results(dataset.source.frame)[-1]
    sources = exports.sources_of(dataset.source.frame, results)
    sides = [
        *map(shown, dataset.source.cells.get(results.optional.get("conflict"), [""] * dataset.n))
    ]
    typed, overruled = _beside_the_log(answers, sources, sides, journal)
    unmarked = _unmarked(results, sources, sides, journal.state)
    notices = []
    if overruled:
        notices.append(
            f"For {counted(len(overruled), 'row')} that the store has decided, the file has "
            f"another label ({_listed(overruled)}). The store's answers stand. To change one, "
            "answer its row again."
        )
    if unmarked:
        notices.append(
            f"Not taken as answers: {counted(len(unmarked), 'edited row')} whose "
            f"{results.source!r} is neither empty nor 'answered' ({_listed(unmarked)}). To take "
            "such a label, clear that cell."
        )
    if not loose(results.label).endswith("label"):
        notices.append(f"The column {results.label!r} was taken for the export's labels.")
    # The first release kept no settings, and took no answers from an export. Its jobs stay so.
    if typed and journal.store and not journal.state.log.events[0].settings:
        notices.append(
            f"The file has {counted(len(typed), 'answer')} that the store lacks. To take "
            "them, name their column in labels=."
        )
        typed = {}
    return typed, notices


def _beside_the_log(
    answers: LabelColumn, sources: list[str], sides: list[str], journal: Journal
) -> tuple[dict[int, Label], dict[int, Any]]:
    """The file's labels that are to be taken, and those that the store's answers overrule.

    `sides` is the file's column of conflicts. A label that the log has held may be merely old, and
    must not bring back what was undone. It is named only if the file was saved since.
    """
    state, log = journal.state, journal.state.log.events
    steps = (e for e in log if e.kind in ("start", "given", "answer", "retract"))
    own = [e for e in steps if not (e.imported and e.merged)]  # those came from another tool
    held = {pair for e in own for pair in zip(e.rows, map(str, e.labels), strict=False)}
    settled = {
        p for e in own for p in zip(e.rows, map(str, e.labels), strict=False) if p[0] in e.settles
    }
    decided = {row for e in own if e.kind in ("answer", "retract") for row in e.rows}
    renamed = {str(name) for e in log if e.kind == "rename" for name in e.classes}
    newer, disputed = _decided_since_saving(journal), {*state.disputed}
    typed: dict[int, Label] = {}
    overruled: dict[int, Any] = {}
    for row, source in enumerate(sources):
        if (label := answers.at(row)) is None:
            if (
                source == exports.ANSWERED
                and row in decided
                and row not in newer
                and state.opinions(row)
            ):
                overruled[row] = None
            continue
        label, now = as_spelt_in(state.classes, label), state.answers.get(row)
        pair, number = (row, str(label)), state.number(label)
        if (now and now.number == number) or (number is None and str(label) in renamed):
            continue
        has_seen_conflict = row in disputed and sides[row] == conflicts.sides(state, row)
        if (has_seen_conflict and pair not in settled) or (row not in decided and pair not in held):
            typed[row] = label
        elif row in decided and not (row in newer and (pair in held or str(label) in renamed)):
            overruled[row] = label
    return typed, overruled


def _decided_since_saving(journal: Journal) -> set[int]:
    """The rows on which the store has had its last word after the file was last saved."""
    store, reading, log = journal.store, journal.task.dataset.reading, journal.state.log.events
    files = [one.path for one in (reading, *reading.added) if one.path]
    saved = max((file.stat().st_mtime for file in files), default=0.0)
    if store is None or saved > store.path.stat().st_mtime:
        return set()
    # The log's times are cut to whole seconds.
    later = (e for e in log if datetime.fromisoformat(store.time_of(e)).timestamp() + 1 > saved)
    steps = (log[e.target - 1] if e.target else e for e in later)
    return {row for step in steps if step.kind in ("answer", "retract") for row in step.rows}


def _unmarked(
    results: exports.Results, sources: list[str], sides: list[str], state: State
) -> dict[int, Any]:
    """The rows that were edited, but whose source doesn't say that a person answered them."""
    dataset = state.task.dataset
    assert dataset.source is not None
    labels = exported_labels(dataset.source, results.label)
    rows = {row for row, source in enumerate(sources) if source and source not in exports.SOURCES}
    if "conflict" in results.optional:
        rows.update(r for r, one in enumerate(sources) if one == exports.CONFLICT and not sides[r])
    if "score" in results.optional:
        scores = as_numbers(dataset.column(results.optional["score"])).values
        table = pd.DataFrame({"label": pd.Series(labels, dtype=object), "score": scores})
        guesses = table[~np.isin(sources, [*exports.NO_GUESS])]
        rows.update(exported.typed_over(dataset, dataset.source.frame, guesses))
    answered = {
        row: str(state.classes[state.answers[row].number]) for row in rows & state.answers.keys()
    }
    return {row: labels[row] for row in sorted(rows) if answered.get(row) != str(labels[row])}


def _listed(labels: dict[int, Any]) -> str:
    some = (f"row {row}: {shown(labels[row]) or 'empty'}" for row in sorted(labels)[:MOST_LISTED])
    return "; ".join(some) + "; …" * (len(labels) > MOST_LISTED)
