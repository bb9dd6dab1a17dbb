"""What a sequence of events adds up to: the classes, the answers in force, the skips."""

import copy
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from laal_widgets.learner.events import LOST, STEP_KINDS, Event, Note
from laal_widgets.learner.labels import Label, LabelKey, key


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
    aside: dict[int, Answer] = field(default_factory=dict)
    """The answers whose rows can't be found, by the negative rows that stand for those."""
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
        """The answers in a class, including those that are set aside."""
        number = self.number(label)
        return sum(one.number == number for one in (*self.answers.values(), *self.aside.values()))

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
        match event.kind:
            case "start" | "given" | "answer" | "add_class":
                self._add_classes(event.classes)
                self._answer(event)
            case "skip":
                self.skipped.update(row for row in event.rows if row >= 0)
            case "retract":
                for row in event.rows:
                    self.aside.pop(row, None)
                    if self.answers.pop(row, None) and self.audit:
                        self.audit = replace(self.audit, withdrawn=self.audit.withdrawn | {row})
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
        dealt_with = (self.answers, self.skipped, self.audit.withdrawn)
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
            if row != LOST:
                answers = self.answers if row >= 0 else self.aside
                answers.pop(row, None)  # a correction goes to the end
                answers[row] = Answer(self._numbers[key(label)], step)
                self.skipped.discard(row)

    def _remove_class(self, label: Label) -> None:
        number = self.number(label)
        if number is not None and not self.count(label):
            self._merge(number, number)
            self._numbers = {key(label): number for number, label in enumerate(self.classes)}

    def _merge(self, source: int, target: int) -> None:
        del self.classes[source], self.colours[source]
        for answers in (self.answers, self.aside):
            for row, answer in answers.items():
                number = target if answer.number == source else answer.number
                answers[row] = answer._replace(number=number - (number > source))

    def _rename(self, old: Label, new: Label) -> None:
        source, target = self.number(old), self.number(new)
        if source is None or source == target:
            return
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
