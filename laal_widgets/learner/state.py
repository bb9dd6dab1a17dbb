"""What a sequence of events adds up to: the classes, the answers in force, the skips."""

import copy
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from laal_widgets.learner.events import GIVEN, LOST, STEP_KINDS, Event, Note
from laal_widgets.learner.labels import Label, LabelKey, key

_IN_ADVANCE = Event("given", uid=GIVEN)


class Answer(NamedTuple):
    number: int
    """The position of its class in `State.classes`."""
    step: int
    """The number of the step that gave it, from 1. Labels known in advance have 0."""


class Origin(NamedTuple):
    """Where a step was taken from."""

    digest: bytes
    answers: int
    events: int

    def blank_note(self, phase: str = "") -> Note:
        return Note(phase, {"answers": self.answers})


@dataclass(frozen=True)
class AuditSample:
    """Rows in the random order of their draw, each with the label predicted at that moment."""

    rows: tuple[int, ...]
    predictions: tuple[Label, ...]
    step: int
    withdrawn: frozenset[int] = frozenset()
    """Rows whose answers were retracted. They count as skipped, so the audit stays finished."""


@dataclass
class State:
    """No event can fail here: another kernel may have written it without seeing ours."""

    classes: list[Label] = field(default_factory=list)
    colours: list[int] = field(default_factory=list)
    """A palette slot for each class, which survives the merging of others."""
    answers: dict[int, Answer] = field(default_factory=dict)
    skipped: set[int] = field(default_factory=set)
    steps: list[Event] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    """One for each step."""
    events: list[Event] = field(default_factory=list)
    """All that were applied."""
    digest: bytes = b""
    """Alike for states that the same actions led to."""
    audit: AuditSample | None = None
    renames: list[tuple[Label, Label, bool]] = field(default_factory=list)
    """The old name, the new one, and whether that merged two classes."""
    aside: dict[int, Answer] = field(default_factory=dict)
    """The answers whose rows can't be found, by the negative rows that stand for those."""
    team: list[str] = field(default_factory=list)
    """The annotators, in the order in which they came."""
    shared: dict[int, tuple[Answer, ...]] = field(default_factory=dict)
    """The rows on which several answers stand. If those differ, `answers` lacks the row."""
    overruled: dict[int, tuple[Answer, ...]] = field(default_factory=dict)
    """The answers that were in conflict until someone settled it."""
    definitions: dict[int, str] = field(default_factory=dict)
    """By the class's colour."""
    _numbers: dict[LabelKey, int] = field(default_factory=dict)
    _renamed: dict[LabelKey, Label] = field(default_factory=dict)

    @classmethod
    def of(cls, events: Iterable[Event]) -> "State":
        state = cls()
        for event in events:
            state.apply(event)
        return state

    def copy(self) -> "State":
        return State(**{name: copy.copy(value) for name, value in vars(self).items()})

    def number(self, label: Label) -> int | None:
        return self._numbers.get(key(label))

    def count(self, label: Label) -> int:
        """The answers in a class, including those that are set aside or in conflict."""
        number = self.number(label)
        disputed = (answer for row in self.disputed for answer in self.shared[row])
        answers = (*self.answers.values(), *self.aside.values(), *disputed)
        return sum(answer.number == number for answer in answers)

    @property
    def disputed(self) -> list[int]:
        return [row for row in self.shared if row not in self.answers]

    def opinions(self, row: int) -> tuple[Answer, ...]:
        """The answers that stand on a row, oldest first."""
        return self.shared.get(row) or ((self.answers[row],) if row in self.answers else ())

    def event_of(self, answer: Answer) -> Event:
        return self.steps[answer.step - 1] if answer.step else _IN_ADVANCE

    def annotator_of(self, answer: Answer) -> str:
        return self.event_of(answer).annotator

    def current_name(self, label: Label) -> Label:
        """What the class first called `label` is called now: for following a column of truth."""
        return self._renamed.get(key(label), label)

    def is_reused(self, label: Label) -> bool:
        """Whether a class has this name today, and another had it first."""
        return self.number(label) is not None and key(self.current_name(label)) != key(label)

    def apply(self, event: Event) -> None:
        if event.kind in STEP_KINDS:
            self.steps.append(event)
            self.origins.append(Origin(self.digest, len(self.answers), len(self.events)))
        self.events.append(event)
        self.digest = hashlib.blake2b(self.digest + event.digest, digest_size=16).digest()
        if event.annotator and event.annotator not in self.team:
            self.team.append(event.annotator)
        if event.merged:
            event = self._in_our_names(event)
        match event.kind:
            case "start" | "given" | "answer" | "add_class":
                self._add_classes(event.classes)
                self._answer(event)
            case "skip":
                self.skipped.update(row for row in event.rows if row >= 0)
            case "retract":
                for row in event.rows:
                    self.aside.pop(row, None)
                    had_answer = row in self.answers
                    self._weigh(row, event)
                    if had_answer and row not in self.answers and self.audit:
                        self.audit = replace(self.audit, withdrawn=self.audit.withdrawn | {row})
            case "describe":
                self._add_classes(event.classes)
                self.definitions[self.colours[self._numbers[key(event.classes[0])]]] = event.text
            case "rename":
                self._rename(*event.classes)
            case "remove_class":
                self._remove_class(*event.classes)
            case "audit":
                kept = [i for i, row in enumerate(event.rows) if row >= 0]
                rows = tuple(event.rows[i] for i in kept)
                self.audit = AuditSample(
                    rows, tuple(event.labels[i] for i in kept), len(self.steps)
                )
                self.skipped.difference_update(rows)
            case "end_audit" if self.audit:
                done = self.audit_progress()
                self.audit = replace(
                    self.audit,
                    rows=self.audit.rows[:done],
                    predictions=self.audit.predictions[:done],
                )

    def audit_pending(self) -> list[int]:
        if self.audit is None:
            return []
        dealt_with = (self.answers, self.shared, self.skipped, self.audit.withdrawn)
        return [row for row in self.audit.rows if not any(row in rows for rows in dealt_with)]

    def audit_progress(self) -> int:
        """How many of the audit's rows are dealt with, counting from the first without a gap."""
        rows, pending = self.audit.rows if self.audit else (), self.audit_pending()
        return rows.index(pending[0]) if pending else len(rows)

    def _add_classes(self, labels: Iterable[Label]) -> None:
        for label in labels:
            if key(label) not in self._numbers:
                self._numbers[key(label)] = len(self.classes)
                self.classes.append(label)
                self.colours.append(max(self.colours, default=-1) + 1)

    def _answer(self, event: Event) -> None:
        self._add_classes(event.labels)
        step = len(self.steps) if event.kind == "answer" else 0
        for row in event.replaces:
            self.aside.pop(row, None)
        for row, label in zip(event.rows, event.labels, strict=True):
            answer = Answer(self._numbers[key(label)], step)
            if row >= 0:
                self._weigh(row, event, answer)
                self.skipped.discard(row)
            elif row != LOST:
                self.aside.pop(row, None)
                self.aside[row] = answer

    def _weigh(self, row: int, event: Event, *new: Answer) -> None:
        """Keep the answers that the event leaves standing. The row has one only if they agree."""
        earlier = self.opinions(row)
        gone = [answer for answer in earlier if event.displaces(self.event_of(answer), row)]
        if row in event.settles:
            self.overruled[row] = (*self.overruled.get(row, ()), *gone)
        standing = (*(answer for answer in earlier if answer not in gone), *new)
        self.answers.pop(row, None)  # a correction goes to the end
        self.shared.pop(row, None)
        if len(standing) > 1:
            self.shared[row] = standing
        if len({answer.number for answer in standing}) == 1:
            self.answers[row] = standing[0]

    def _in_our_names(self, event: Event) -> Event:
        """A class may have been renamed here while a colleague worked on a copy."""

        def ours(label: Label) -> Label:
            name = self.current_name(label)
            return name if self.number(label) is None and self.number(name) is not None else label

        if event.kind != "rename":
            classes, labels = tuple(map(ours, event.classes)), tuple(map(ours, event.labels))
            return replace(event, classes=classes, labels=labels)
        old, new = event.classes
        if key(ours(old)) != key(old) and self.number(new) is None:  # both renamed it: ours stays
            self._renamed[key(new)] = ours(old)
            return event
        return replace(event, classes=(ours(old), new))

    def _remove_class(self, label: Label) -> None:
        number = self.number(label)
        if number is not None and not self.count(label):
            self.overruled = {
                row: tuple(answer for answer in answers if answer.number != number)
                for row, answers in self.overruled.items()
            }
            self._merge(number, number)
            self._numbers = {key(label): number for number, label in enumerate(self.classes)}

    def _merge(self, source: int, target: int) -> None:
        def moved(answer: Answer) -> Answer:
            number = target if answer.number == source else answer.number
            return answer._replace(number=number - (number > source))

        definition = self.definitions.pop(self.colours[source], "")
        if definition and source != target and not self.definitions.get(self.colours[target]):
            self.definitions[self.colours[target]] = definition
        del self.classes[source], self.colours[source]
        for answers in (self.answers, self.aside):
            answers.update({row: moved(answer) for row, answer in answers.items()})
        for several in (self.shared, self.overruled):
            several.update({row: tuple(map(moved, given)) for row, given in several.items()})
        for row in self.disputed:  # one over just these two classes is at an end
            if len({answer.number for answer in self.shared[row]}) == 1:
                self.answers[row] = self.shared[row][0]

    def _rename(self, old: Label, new: Label) -> None:
        source, target = self.number(old), self.number(new)
        if source is None or source == target:
            return
        self.renames.append((old, new, target is not None))
        if target is None:
            self.classes[source] = new
        else:
            self._merge(source, target)
        self._numbers = {key(label): number for number, label in enumerate(self.classes)}
        for first_name, name in self._renamed.items():
            if key(name) == key(old):
                self._renamed[first_name] = new
        self._renamed.setdefault(key(old), new)
        if self.audit:
            names = tuple(new if key(name) == key(old) else name for name in self.audit.predictions)
            self.audit = replace(self.audit, predictions=names)
