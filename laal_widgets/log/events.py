"""The entries of the log. Everything a learner knows derives from them and the seed."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from laal_widgets.arrays import Bools, Ints
from laal_widgets.log.labels import ClassId, Label

Kind: TypeAlias = Literal[
    "start",
    "answer",
    "skip",
    "retract",
    "add_class",
    "rename",
    "audit",
    "end_audit",
    "undo",
    "redo",
    "remove_class",
    "strategy",
    "given",
    "join",
    "describe",
    "target",
    "proof",
    "add",
    "seek",
]

FORMAT = 3
# The events that change the answers, and so count as steps of the timeline.
STEP_KINDS = frozenset({"answer", "retract", "rename"})
# A stored row that today's data lacks is negative: this if nothing is known of it, else lower.
LOST = -1
# In `overrules`, it stands for every label that was known in advance.
GIVEN = "given"


class Note(NamedTuple):
    """What the learner believed as a step was taken. It can be computed later, from the log."""

    phase: str
    before: Mapping[str, Any]
    """The run's measures, so that charts and warm starts need no replay."""


class Whereabouts(NamedTuple):
    """What has become of each row that the data had when an event was written."""

    rows: Ints
    """Its position today, or the negative number that stands for it if it has gone."""
    is_edited: Bools
    """Whether it has changed in a column that the labels rest on."""
    unedited_until: int
    """The id of the first later event that was written with other data, or of the next to come."""


@dataclass(frozen=True)
class Event:
    """One action. The docs of the store's format say which fields each kind uses."""

    kind: Kind
    rows: tuple[int, ...] = ()
    labels: tuple[Label, ...] = ()
    classes: tuple[Label, ...] = ()
    """This and `labels` hold the names as their writer saw them. Only `ids` decide the class."""
    ids: tuple[ClassId, ...] = ()
    """Those of `classes` and then of `labels`. For a change to a class, those that it changes."""
    into: ClassId = ""
    """For a renaming that merges two classes, the one that remains."""
    version: int = 0
    """Orders rival changes to one class, and the undos and redos of one event, in every copy."""
    phase: str = ""
    target: int = 0
    before: Mapping[str, Any] = field(default_factory=dict)
    """With `phase`, a step's `Note`. Empty if the step didn't wait for it."""
    strategy: Mapping[str, Any] = field(default_factory=dict)
    """For a step without its note, the strategy that it was taken under. For a switch, both."""
    notes: Sequence[tuple[int, str, Mapping[str, Any]]] = ()
    """Notes computed since the last event, each after the id of its step."""
    checks: tuple[int, ...] = ()
    """Those of an answer's rows that were asked as blind checks."""
    rechecks: tuple[int, ...] = ()
    """Those of an answer's rows that were second looks. Each stands beside the first."""
    bulk: bool = False
    """Whether an answer's labels were given at one stroke, to rows that nobody read one by one."""
    definitions: tuple[tuple[Label, str], ...] = ()
    """For a start, those that `classes=` gave, each after its class's name."""
    proof: Mapping[str, Any] = field(default_factory=dict)
    """A target and its confidence, or all that an attempt to prove it has frozen."""
    replaces: tuple[int, ...] = ()
    """For an answer that was set aside and is attached again, the lost row that it was on."""
    since: tuple[int, ...] = ()
    """Only in a start of format 2: the id of the event as of which each label names its class."""
    text: str = ""
    """A class's definition."""
    files: tuple[str, ...] = ()
    """The data's name, and the files that were added to it."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The keywords and the strategy in use, on a kernel's first event and after a switch."""
    settles: tuple[int, ...] = ()
    """For an answer, those of its rows whose conflicts it ends."""
    overrules: tuple[str, ...] = ()
    """The uids of the answers that it replaces. Any other answer to its rows stands beside it."""
    merged: str = ""
    """For an event that came from another store, the time at which it was first recorded."""
    target_uid: str = ""
    """For an undo or redo that came from another store, the uid of its target."""
    imported: bool = False
    """For an answer, whether it was found in the data: given in another tool, or typed there."""
    format: int = FORMAT
    id: int = 0
    """Its place in this log, from 1."""
    uid: str = ""
    """The same in every copy of the log."""
    annotator: str = ""
    whereabouts: Callable[[], Whereabouts] | None = field(default=None, compare=False)
    """For an attempt at a proof that was read from a store."""

    @cached_property
    def origin(self) -> str:
        """Its uid, or that of the batch that it is a later part of."""
        return self.uid.partition("+")[0]

    @cached_property
    def class_ids(self) -> tuple[ClassId, ...]:
        return self.ids[: len(self.classes)]

    @cached_property
    def label_ids(self) -> tuple[ClassId, ...]:
        return self.ids[len(self.classes) :]

    def only(self, places: Sequence[int]) -> "Event":
        """With only the rows at these places, and their labels."""
        labelled, ids = (places, self.class_ids) if self.labels else ((), self.ids)
        return replace(
            self,
            rows=tuple(self.rows[i] for i in places),
            labels=tuple(self.labels[i] for i in labelled),
            ids=(*ids, *(self.label_ids[i] for i in labelled)),
        )

    def replaces_answer(self, other: "Event", row: int) -> bool:
        """It doesn't depend on which of the two came first, so every copy of the log agrees.

        Someone with a name replaces another's answer only by settling or retracting it. A
        second look replaces nothing.
        """
        is_own = self.annotator in ("", other.annotator)
        is_entitled = is_own or row in self.settles or self.kind == "retract"
        return is_entitled and row not in self.rechecks and other.origin in self.overrules

    @cached_property
    def digest(self) -> bytes:
        """Alike for events that do the same."""
        whose = self.annotator, self.settles, self.overrules, self.rechecks, self.bulk
        change = self.classes, self.into, self.version, self.text, dict(self.definitions)
        essence = repr((self.kind, self.rows, self.ids, change, whose))
        return hashlib.blake2b(essence.encode(), digest_size=16).digest()
