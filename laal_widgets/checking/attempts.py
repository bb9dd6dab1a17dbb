"""The target and the attempts to prove it, as the log keeps them.

Undo passes over these events, so no attempt can be forgotten, and no draw made again.
"""

import base64
import hashlib
import zlib
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.checking.sampling import weighted_order
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import LOST, Event, Whereabouts
from laal_widgets.log.labels import ClassId
from laal_widgets.log.state import State
from laal_widgets.log.task import Task
from laal_widgets.proof.betting import WEIGHTS

DEFAULT_CONFIDENCE = 0.95
OUTSIDE = -1


class Goal(NamedTuple):
    target: float
    confidence: float

    def event(self) -> Event:
        return Event("target", proof=self._asdict())


def checked_share(name: str, value: object, may_be_all: bool) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} is a share, such as 0.95 for 95 %, not {value!r}.")
    share = float(str(value)) if isinstance(value, np.floating) else float(value)
    if not (0 < share < 1 or (may_be_all and share == 1)):
        most = "at most 1" if may_be_all else "below 1"
        raise ValueError(f"{name} must be above 0 and {most}, as 0.95 is for 95 %, not {value}.")
    return share


def goal_in(state: State) -> Goal | None:
    last = next((event for event in reversed(state.log.proofs) if event.kind == "target"), None)
    return Goal(last.proof["target"], last.proof["confidence"]) if last and last.proof else None


def attempts_in(state: State) -> list[Event]:
    """If two kernels begin the same attempt at once, the later one's is never drawn from."""
    found: list[Event] = []
    for event in state.log.proofs:
        if event.kind == "proof" and event.proof.get("number") == len(found) + 1:
            found.append(event)
    return found


@dataclass(frozen=True, eq=False)
class Attempt:
    """Labels that were frozen, and the order in which they are checked, on today's rows."""

    event: Event
    rows_then: int
    labels: Ints
    """For each of today's rows, its class's place in the event's `ids`, or −1 for none."""
    is_changed: Bools
    """For each of today's rows, whether it was added or edited since."""
    unedited_until: int
    """Events with lower ids were written before any such edit."""
    order: Ints
    """The population: the rows that could be asked at the time. One that has gone is negative."""
    frozen: Ints
    """The label of each row in `order`."""
    grades: Ints
    """Of the rows in `order`."""

    @property
    def number(self) -> int:
        return int(self.event.proof["number"])

    @property
    def sought(self) -> list[ClassId]:
        """The `sought_ids` at the time. Empty in an attempt to prove the labels right."""
        return list(self.event.proof.get("sought", ()))

    @cached_property
    def weights(self) -> Floats:
        return np.asarray(WEIGHTS[self.grades])

    @cached_property
    def sizes(self) -> Ints:
        """How many rows of the population have each of the event's classes."""
        return np.bincount(self.frozen[self.frozen >= 0], minlength=len(self.event.ids))


def freezing(snapshot: Snapshot, number: int, grades: Ints, errors: float) -> Event:
    """`grades` has one for each open row, and `errors` is the forecast for those rows.

    The draw depends on the seed, and on all that is frozen.
    """
    state = snapshot.state
    by_row = np.full(state.task.space.n, OUTSIDE)
    by_row[state.open_rows()] = grades
    frozen = {"labels": _packed(snapshot.predicted), "grades": _packed(by_row)}
    essence = np.append(snapshot.predicted, by_row).astype("<i4").tobytes()
    lot = hashlib.blake2b(f"{state.task.seed} {number}".encode() + essence, digest_size=16)
    proof: dict[str, Any] = {
        "number": number,
        "key": lot.hexdigest(),
        "answers": len(state.answers),
        "errors": errors,
    }
    proof |= {"sought": ids} if (ids := sought_ids(state)) else {}
    return Event("proof", classes=(*state.classes,), ids=(*state.table.ids,), proof=proof | frozen)


def sought_ids(state: State) -> list[ClassId]:
    """Of the class that is sought, and of all that were merged into it."""
    return sorted(id for id, number in state.table.numbers.items() if number == state.sought)


def thawed(event: Event, task: Task) -> Attempt:
    """The order is drawn over the rows as they stood, and then follows them to where they are."""

    def thaw() -> Attempt:
        labels, grades = (_unpacked(event.proof[name]) for name in ("labels", "grades"))
        population = np.flatnonzero(grades != OUTSIDE)
        order = weighted_order(population, WEIGHTS[grades[population]], event.proof["key"])
        unmoved = Whereabouts(np.arange(len(labels)), np.zeros(len(labels), dtype=bool), 0)
        rows, is_edited, until = event.whereabouts() if event.whereabouts else unmoved
        # Where copies of a row are fewer today, only the first can be the one that is left.
        rows = np.where(pd.Index(rows).duplicated(), LOST, rows)
        labels_today, is_changed = np.full(task.space.n, -1), np.ones(task.space.n, dtype=bool)
        labels_today[rows[rows >= 0]] = labels[rows >= 0]
        is_changed[rows[rows >= 0]] = is_edited[rows >= 0]
        drawn = rows[order], labels[order], grades[order]
        return Attempt(event, len(labels), labels_today, is_changed, until, *drawn)

    return task.space.memo(("attempt", event.uid, event.ids), thaw)


def _packed(numbers: Ints) -> str:
    return base64.b64encode(zlib.compress(numbers.astype("<i4").tobytes())).decode()


def _unpacked(text: str) -> Ints:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i4")
