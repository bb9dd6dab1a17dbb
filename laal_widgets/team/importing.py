"""Answers that several people gave in another tool, taken in under their names."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

from laal_widgets.data import tools
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.labels import unpacked
from laal_widgets.data.names import loose
from laal_widgets.learner.given import is_column_name
from laal_widgets.log.events import Event
from laal_widgets.log.journal import Journal
from laal_widgets.log.labels import (
    Label,
    LabelColumn,
    as_spelt_in,
    in_order,
    only_label,
    plain_label,
)
from laal_widgets.log.state import State
from laal_widgets.log.store import new_uid


class Opinion(NamedTuple):
    row: int
    person: str
    label: Label


def named_apart(
    known: LabelColumn | None, labels: Any, dataset: Dataset
) -> tuple[LabelColumn | None, list[Opinion]]:
    """The labels in `labels=` that have no name, with every class; and those that have one."""
    if known is None or dataset.source is None or not is_column_name(labels):
        return known, []
    said = tools.opinions(dataset.source, dataset.column(labels).name)
    named = [
        Opinion(row, person, as_spelt_in(known.values, plain_label(label)))
        for row, people in said.items()
        for person, cell in people.items()
        if (label := only_label("labels", row, unpacked(cell))) is not None
    ]
    codes = known.codes.copy()
    codes[list(said)] = -1
    new = in_order(one.label for one in named if one.label not in known.values)
    return LabelColumn([*known.values, *new], codes), named


def take_in(journal: Journal, opinions: list[Opinion]) -> None:
    """A step for each person. As with a colleague's merged answers, undo passes over them."""

    def steps(state: State) -> list[Event]:
        events, now = [], datetime.now(UTC).isoformat(timespec="seconds")
        for person, answers in _news(state, opinions).items():
            step = Event(
                "answer",
                tuple(answers),
                tuple(answers.values()),
                phase="given",
                before={"answers": len(state.answers)},
                imported=True,
                merged=now,
                uid=new_uid(),
                annotator=person,
            )
            events.append(state.completed(step))
            state = state.after(events[-1:])
        return events

    if opinions:
        journal.extend(steps)


def _news(state: State, opinions: list[Opinion]) -> dict[str, dict[int, Label]]:
    """What each person says that the log lacks. A row that was decided here stays as it is."""
    spellings, table = {loose(name): name for name in state.team}, state.table
    taken = {
        (row, step.annotator): (str(label), table.numbers.get(id))
        for step in state.steps
        if step.imported
        for row, label, id in zip(step.rows, step.labels, step.label_ids, strict=True)
    }
    news: dict[str, dict[int, Label]] = defaultdict(dict)
    for row, person, written in opinions:
        person, label = spellings.get(loose(person), person), as_spelt_in(state.classes, written)
        label = table.current_name(label) if state.number(label) is None else label
        name, number = taken.get((row, person), (None, -1))
        is_taken = name == str(written) or number == state.number(label)
        if not is_taken and all(step.imported for step in state.steps_on.get(row, ())):
            news[person][row] = label
    return news
