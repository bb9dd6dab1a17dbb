"""The entries of the log. Everything a learner knows derives from them and the seed."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from laal_widgets.learner.labels import Label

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
]

# The events that change the answers, and so count as steps of the timeline.
STEP_KINDS = frozenset({"answer", "retract", "rename"})
# A stored row that today's data lacks is negative: this if nothing is known of it, else lower.
LOST = -1
# In `overrules`, it stands for a label that was known in advance.
GIVEN = "given"


class Note(NamedTuple):
    """What the learner believed as a step was taken. It can be computed later, from the log."""

    phase: str
    before: Mapping[str, Any]
    """The run's measures, so that charts and warm starts need no replay."""


@dataclass(frozen=True)
class Event:
    """One action. docs/store.md says which fields each kind uses."""

    kind: Kind
    rows: tuple[int, ...] = ()
    labels: tuple[Label, ...] = ()
    classes: tuple[Label, ...] = ()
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
    proof: Mapping[str, Any] = field(default_factory=dict)
    """A target and its confidence, or all that an attempt to prove it has frozen."""
    replaces: tuple[int, ...] = ()
    """For an answer that was set aside and is attached again, the lost row that it was on."""
    since: tuple[int, ...] = ()
    """For a start, the id of the event as of which each label names its class. 0 is the outset."""
    text: str = ""
    """A class's definition."""
    files: tuple[str, ...] = ()
    """The data's name, and the files that were added to it."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The keywords and the strategy in use, on a kernel's first event and after a switch."""
    settles: tuple[int, ...] = ()
    """For an answer, those of its rows whose conflicts it ends."""
    overrules: tuple[str, ...] = ()
    """The uids of others' answers that it replaces."""
    merged: str = ""
    """For an event that came from another store, the time at which it was first recorded."""
    target_uid: str = ""
    """For such an undo or redo, its target."""
    id: int = 0
    """Its place in this log, from 1."""
    uid: str = ""
    """The same in every copy of the log."""
    annotator: str = ""

    @property
    def origin(self) -> str:
        """Its uid, or that of the batch that it is a later part of."""
        return self.uid.partition("+")[0]

    def displaces(self, earlier: "Event", row: int) -> bool:
        """Whether it takes the place of an earlier answer to the row, or stands beside it."""
        is_own = self.annotator in ("", earlier.annotator)
        if earlier.origin in self.overrules:
            return is_own or row in self.settles or self.kind == "retract"
        return is_own and not self.merged

    @cached_property
    def digest(self) -> bytes:
        """Alike for events that do the same."""
        whose = self.annotator, self.settles, self.overrules, bool(self.merged)
        essence = repr((self.kind, self.rows, self.labels, self.classes, self.text, whose))
        return hashlib.blake2b(essence.encode(), digest_size=16).digest()
