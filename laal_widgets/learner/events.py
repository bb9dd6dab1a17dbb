"""The entries of the log. Everything a learner knows derives from them and the seed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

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
]

# The events that change the answers, and so count as steps of the timeline.
STEP_KINDS = frozenset({"answer", "retract", "rename"})
# The position of a stored row that today's data no longer has.
LOST = -1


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
    """The run's measures just before a step, so that charts and warm starts need no replay."""
    id: int = 0
