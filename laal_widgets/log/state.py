"""What the events in force add up to: the classes, the answers, the conflicts and the skips."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from laal_widgets.arrays import Bools, Ints
from laal_widgets.guesses.column import class_numbers
from laal_widgets.log.classes import CHANGE_KINDS, Classes
from laal_widgets.log.events import GIVEN, LOST, STEP_KINDS, Event, Note
from laal_widgets.log.labels import ClassId, Label, key
from laal_widgets.log.task import Task
from laal_widgets.log.undo import Log

NO_TRUTH = -2
NO_CLASS = -3  # a true label that is not among the classes

_IN_ADVANCE = Event("given", uid=GIVEN)


class Answer(NamedTuple):
    number: int
    """The position of its class in `State.classes`."""
    step: int
    """The number of the step that gave it, from 1. Labels known in advance have 0."""
    id: ClassId
    """Of the class that it named, which may since have been merged into another."""


class Origin(NamedTuple):
    """The state that a step was taken from."""

    digest: bytes
    answers: int
    events: int
    table: Classes

    def blank_note(self) -> Note:
        return Note("", {"answers": self.answers})


@dataclass(frozen=True)
class AuditSample:
    """Rows in the random order of their draw, each with the class predicted at that moment."""

    rows: tuple[int, ...]
    predictions: tuple[ClassId, ...]
    step: int
    withdrawn: frozenset[int] = frozenset()
    """Rows whose answers were retracted. They count as skipped, so the audit stays finished."""


@dataclass(eq=False, repr=False)
class State:
    """It never changes once `after` has returned it, so any thread may read it.

    No event can fail here: another kernel may have written it without seeing ours.
    """

    task: Task
    log: Log = field(default_factory=Log)
    """The whole log, with its proofs. It is empty in a state of the past."""
    is_outdated: bool = False
    """True if another kernel has opened this store with changed data."""
    table: Classes = field(default_factory=Classes)
    answers: dict[int, Answer] = field(default_factory=dict)
    bulk: dict[int, Answer] = field(default_factory=dict)
    """Labels that nobody read. They are no answers, and any answer to the row goes before them."""
    skipped: set[int] = field(default_factory=set)
    steps: list[Event] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    """One for each step."""
    events: list[Event] = field(default_factory=list)
    """All that were applied."""
    digest: bytes = b""
    """Alike for states that the same actions led to."""
    audit: AuditSample | None = None
    sought_id: ClassId = ""
    """Of the class that `seek=` names."""
    seeking_since: int = 0
    """The steps that had been taken when it was named."""
    aside: dict[int, Answer] = field(default_factory=dict)
    """The answers whose rows can't be found, by the negative rows that stand for those."""
    team: list[str] = field(default_factory=list)
    """The annotators, in the order in which they came."""
    joined: list[str] = field(default_factory=list)
    """Those of them who are asked questions, unlike people whose answers were only imported."""
    shared: dict[int, tuple[Answer, ...]] = field(default_factory=dict)
    """The rows on which several answers stand. If those differ, `answers` lacks the row."""
    overruled: dict[int, tuple[Answer, ...]] = field(default_factory=dict)
    """The answers that were in conflict until someone settled it."""
    steps_on: dict[int, tuple[Event, ...]] = field(default_factory=dict)
    """For each row, the answers and retractions that name it, replaced ones too."""

    def after(self, events: Iterable[Event]) -> "State":
        state = State(**{one.name: _own_copy(getattr(self, one.name)) for one in fields(self)})
        for event in events:
            state.apply(event)
        return state

    def completed(self, event: Event) -> Event:
        """An event as a person gave it, with its classes' ids and the answers that it replaces."""
        event = self.table.identified(event)
        if event.kind not in ("answer", "retract") or event.bulk:
            return event
        replaced = [
            earlier.origin
            for row in event.rows
            for earlier in self.steps_on.get(row, ())
            if earlier.kind == "answer"
            and (event.annotator in ("", earlier.annotator) or row in event.settles)
        ]
        replaced += [GIVEN] if not event.annotator or event.settles else []
        return replace(event, overrules=tuple(dict.fromkeys([*event.overrules, *replaced])))

    @property
    def step(self) -> int:
        return len(self.steps)

    @property
    def classes(self) -> list[Label]:
        return self.table.names

    @property
    def colours(self) -> list[int]:
        return self.table.colours

    def number(self, label: Label) -> int | None:
        return self.table.number(label)

    @cached_property
    def rows(self) -> Ints:
        """The answered rows, in the order of their answers."""
        return np.fromiter(self.answers, dtype=np.intp)

    @cached_property
    def labels(self) -> Ints:
        """The class number of each of `rows`."""
        return np.fromiter((answer.number for answer in self.answers.values()), dtype=np.intp)

    @property
    def sought(self) -> int | None:
        """The number of the class that is sought, if one is."""
        return self.table.numbers.get(self.sought_id)

    @cached_property
    def is_hit(self) -> Bools:
        """For each of `rows`, whether it is of that class."""
        return np.asarray(self.labels == (NO_CLASS if self.sought is None else self.sought))

    @cached_property
    def unread(self) -> dict[int, Answer]:
        """The bulk labels of the rows that have no answer."""
        return {row: label for row, label in self.bulk.items() if not self.opinions(row)}

    @cached_property
    def taught(self) -> tuple[Ints, Ints]:
        """The rows that a strategy learns from, answered or `unread`, and their class numbers."""
        if not self.unread:
            return self.rows, self.labels
        both = sorted([*self.answers.items(), *self.unread.items()], key=lambda pair: pair[1].step)
        rows, labels = np.array([(row, label.number) for row, label in both], dtype=np.intp).T
        return rows.copy(), labels.copy()

    @cached_property
    def assumed(self) -> Ints:
        """The answered rows whose labels came with the data: from `labels=`, or from its file."""
        came = [True, *(step.imported for step in self.steps)]
        read = {row for row, given in self.shared.items() if not all(came[a.step] for a in given)}
        rows = (row for row, one in self.answers.items() if came[one.step] and row not in read)
        return np.fromiter(rows, dtype=np.intp)

    def is_confirmed(self, row: int) -> bool:
        """Whether a person has given the row its label a second time, or settled a conflict."""
        steps = self.steps_on.get(row, ())
        if not steps or row not in self.answers or row in steps[-1].settles:
            return bool(steps) and row in self.answers
        last_two = (self.log.start, *steps)[-2:]
        said = [
            one.label_ids[one.rows.index(row)] for one in last_two if one.labels and row in one.rows
        ]
        return [*map(self.table.numbers.get, said)] == [self.answers[row].number] * 2

    @cached_property
    def truth(self) -> Ints | None:
        """Each row's true class number, or `NO_TRUTH` or `NO_CLASS`."""
        if (column := self.task.truth) is None:
            return None
        found = (self.number(self.table.current_name(value)) for value in column.values)
        numbers = (*(NO_CLASS if number is None else number for number in found), NO_TRUTH)
        by_row: Ints = self.task.space.memo(
            ("truth", id(column), numbers), lambda: np.array(numbers, dtype=np.int32)[column.codes]
        )
        return by_row

    @cached_property
    def guessed(self) -> Ints:
        """The class number of each name that the guesses use, or −1. It follows renamings."""
        former = (event.classes[0] for event in self.table.changes if event.kind == "rename")
        now = {name: self.table.current_name(name) for name in former}
        return class_numbers(
            self.task.guesses.names if self.task.guesses else [], self.classes, now
        )

    def is_open(self, row: int) -> bool:
        return bool(self.task.pool[row]) and not self.opinions(row) and row not in self.skipped

    def open_rows(self) -> Bools:
        """The rows of the pool that are neither answered nor skipped."""
        rows = self.task.pool.copy()
        rows[self.rows] = False
        rows[[*self.skipped, *self.shared]] = False
        return rows

    @property
    def disputed(self) -> list[int]:
        return [row for row in self.shared if row not in self.answers]

    def opinions(self, row: int) -> tuple[Answer, ...]:
        """The answers that stand on a row, oldest first."""
        return self.shared.get(row) or ((self.answers[row],) if row in self.answers else ())

    def standing_answers(self) -> Iterator[Answer]:
        """Those that count or are set aside, every side of each conflict, and bulk labels."""
        yield from (answer for row, answer in self.answers.items() if row not in self.shared)
        yield from (answer for several in self.shared.values() for answer in several)
        yield from self.aside.values()
        yield from (label for row, label in self.bulk.items() if not self.opinions(row))

    def event_of(self, answer: Answer) -> Event:
        return self.steps[answer.step - 1] if answer.step else _IN_ADVANCE

    def annotator_of(self, answer: Answer) -> str:
        return self.event_of(answer).annotator

    def answerers(self, row: int) -> str:
        return ", ".join(filter(None, map(self.annotator_of, self.opinions(row))))

    def audit_pending(self) -> list[int]:
        if self.audit is None:
            return []
        dealt_with = (self.answers, self.shared, self.skipped, self.audit.withdrawn)
        return [row for row in self.audit.rows if not any(row in rows for rows in dealt_with)]

    def apply(self, event: Event) -> None:
        """Only for building a state that nobody else has yet. Everyone else calls `after`."""
        if event.kind in STEP_KINDS:
            self.steps.append(event)
            counts = len(self.answers), len(self.events)
            self.origins.append(Origin(self.digest, *counts, self.table))
        self.events.append(event)
        self.digest = hashlib.blake2b(self.digest + event.digest, digest_size=16).digest()
        if event.annotator and event.annotator not in self.team:
            self.team.append(event.annotator)
        if event.annotator and not event.imported and event.annotator not in self.joined:
            self.joined.append(event.annotator)
        match event.kind:
            case "start" | "given" | "answer" | "add_class":
                self._answer(event)
            case "seek":
                self.sought_id, self.seeking_since = "".join(event.ids), self.step
                self._update_classes(event.ids, ())
            case "retract":
                self._retract(event)
            case "skip":
                self.skipped.update(row for row in event.rows if row >= 0)
            case kind if kind in CHANGE_KINDS:
                self._update_classes(event.ids if kind == "describe" else (), [event])
            case "audit":
                here = event.only([i for i, row in enumerate(event.rows) if row >= 0])
                self.audit = AuditSample(here.rows, here.label_ids, self.step)
                self.skipped.difference_update(here.rows)
            case "end_audit" if self.audit and (pending := self.audit_pending()):
                done = self.audit.rows.index(pending[0])
                self.audit = replace(self.audit, rows=self.audit.rows[:done])
        if self.table.has_removed_in_use:  # it goes once its last answer has
            self._update_classes((), ())

    def _answer(self, event: Event) -> None:
        if not self.table.listed_ids.issuperset(event.ids):
            self._update_classes(event.ids, (), coming=event.label_ids)
        if event.kind == "start" and event.definitions:
            # At version 0, they give way to any definition that a person has written since.
            ids = dict(zip(map(key, event.classes), event.class_ids, strict=True))
            known = [(ids[key(name)], text) for name, text in event.definitions if key(name) in ids]
            self._update_classes((), [Event("describe", ids=(id,), text=t) for id, t in known])
        step, numbers = self.step if event.kind == "answer" else 0, self.table.numbers
        for row in event.replaces:
            self.aside.pop(row, None)
        for row, id in zip(event.rows, event.label_ids, strict=True):
            answer = Answer(numbers[id], step, id)
            if event.bulk:
                self.bulk.update({row: answer} if row >= 0 else {})
            elif row >= 0:
                self._weigh(row, event, answer)
                self.skipped.discard(row)
            elif row != LOST:
                self.aside.pop(row, None)
                self.aside[row] = answer

    def _retract(self, event: Event) -> None:
        for row in event.rows:
            self.aside.pop(row, None)
            if not self.opinions(row):
                self.bulk.pop(row, None)
            had_answer = row in self.answers
            self._weigh(row, event)
            if had_answer and row not in self.answers and self.audit:
                self.audit = replace(self.audit, withdrawn=self.audit.withdrawn | {row})

    def _weigh(self, row: int, event: Event, *new: Answer) -> None:
        """Keep the answers that no step replaces. The row has an answer only if those agree."""
        steps = self.steps_on.get(row, ())
        if event.kind in STEP_KINDS:
            self.steps_on[row] = steps = (*steps, event)
        standing = []
        for answer in (*self.opinions(row), *new):
            replacing = [one for one in steps if one.replaces_answer(self.event_of(answer), row)]
            if not replacing:
                standing.append(answer)
            elif any(row in one.settles for one in replacing):
                self.overruled[row] = (*self.overruled.get(row, ()), answer)
        self.answers.pop(row, None)  # a correction goes to the end
        self.shared.pop(row, None)
        if len(standing) > 1:
            self.shared[row] = tuple(standing)
        if len({answer.number for answer in standing}) == 1:
            self.answers[row] = standing[0]

    def _update_classes(
        self, ids: Sequence[ClassId], changes: Sequence[Event], coming: Sequence[ClassId] = ()
    ) -> None:
        def in_use() -> set[ClassId]:
            answered = (answer.id for answer in self.standing_answers())
            return {*coming, *answered, self.sought_id} - {""}

        old, self.table = self.table.numbers, self.table.updated(ids, changes, in_use)
        numbers = self.table.numbers
        if old.items() <= numbers.items():
            return

        def renumbered(answer: Answer) -> Answer:
            return answer._replace(number=numbers[answer.id])

        self.bulk = {row: label for row, label in self.bulk.items() if label.id in numbers}
        for answers in (self.answers, self.aside, self.bulk):
            answers.update({row: renumbered(answer) for row, answer in answers.items()})
        for several in (self.shared, self.overruled):
            for row, given in several.items():
                several[row] = tuple(renumbered(one) for one in given if one.id in numbers)
        for row, given in self.shared.items():  # a merge ends a conflict over its two classes
            if len({answer.number for answer in given}) == 1:
                self.answers[row] = given[0]
            else:
                self.answers.pop(row, None)


def _own_copy(value: Any) -> Any:
    return value.copy() if isinstance(value, dict | list | set) else value
