"""The target and the attempts to prove it, as the log keeps them.

Undo passes over these events, so no attempt can be forgotten, and no draw made again.
"""

import base64
import hashlib
import zlib
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.learner.events import Event
from laal_widgets.learner.labels import key
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.task import Task
from laal_widgets.proof.betting import WEIGHTS, draw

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


def goal_in(events: tuple[Event, ...]) -> Goal | None:
    last = next((event for event in reversed(events) if event.kind == "target"), None)
    return Goal(last.proof["target"], last.proof["confidence"]) if last and last.proof else None


def attempts_in(events: tuple[Event, ...]) -> list[Event]:
    """If two kernels begin the same attempt at once, the later one's is never drawn from."""
    found: list[Event] = []
    for event in events:
        if event.kind == "proof" and event.proof.get("number") == len(found) + 1:
            found.append(event)
    return found


@dataclass(frozen=True, eq=False)
class Attempt:
    """Labels that were frozen, and the order in which they are checked."""

    event: Event
    labels: Ints
    """For every row, its place in the event's `classes`, or −1 for none."""
    order: Ints
    """The population: the rows that could be asked at the time."""
    grades: Ints
    """Of the rows in `order`."""

    @property
    def number(self) -> int:
        return int(self.event.proof["number"])

    @property
    def weights(self) -> Floats:
        return np.asarray(WEIGHTS[self.grades])

    def labels_in(self, moment: Moment) -> Ints | None:
        """As the moment's class numbers. None if classes were merged, or one of them is gone."""
        names, state = list(self.event.classes), moment.state
        before = self.event.proof["renames"]
        if [list(rename) for rename in state.renames[: len(before)]] != before:
            return None
        for old, new, merged in state.renames[len(before) :]:
            if merged:  # a merge could be chosen to hide just the errors that were found
                return None
            names = [new if key(name) == key(old) else name for name in names]
        found = map(state.number, names)
        numbers = np.array([*(-1 if number is None else number for number in found), -1])
        labels: Ints = numbers[self.labels]
        return None if ((labels < 0) & (self.labels >= 0)).any() else labels


def freezing(snapshot: Snapshot, number: int, grades: Ints, errors: float) -> Event:
    """`grades` has one for each open row, and `errors` is the forecast for those rows.

    The draw depends on the seed, and on all that is frozen.
    """
    moment, state = snapshot.moment, snapshot.state
    by_row = np.full(moment.task.space.n, OUTSIDE)
    by_row[moment.open_rows()] = grades
    frozen = {"labels": _packed(snapshot.predicted), "grades": _packed(by_row)}
    essence = np.append(snapshot.predicted, by_row).astype("<i4").tobytes()
    lot = hashlib.blake2b(f"{moment.task.seed} {number}".encode() + essence, digest_size=16)
    proof: dict[str, Any] = {
        "number": number,
        "data": fingerprint(moment.task),
        "key": lot.hexdigest(),
        "renames": [list(rename) for rename in state.renames],
        "answers": len(state.answers),
        "errors": errors,
    }
    return Event("proof", classes=tuple(state.classes), proof=proof | frozen)


def thawed(event: Event, task: Task) -> Attempt | None:
    """None if the data is no longer what it was, in any cell or in the order of its rows."""
    if event.proof["data"] != fingerprint(task):
        return None
    last: list[Attempt] = task.space.memo("attempt", list)
    if known := next((attempt for attempt in last if attempt.event is event), None):
        return known
    grades = _unpacked(event.proof["grades"])
    rows = np.flatnonzero(grades != OUTSIDE)
    order = rows[draw(WEIGHTS[grades[rows]], int(event.proof["key"], 16))]
    attempt = Attempt(event, _unpacked(event.proof["labels"]), order, grades[order])
    last[:] = [attempt]
    return attempt


def fingerprint(task: Task) -> str:
    def compute() -> str:
        hashes = Hasher(task.dataset).own[0].astype("<u8")
        return hashlib.blake2b(hashes.tobytes(), digest_size=16).hexdigest()

    return task.space.memo("fingerprint", compute)


def _packed(numbers: Ints) -> str:
    return base64.b64encode(zlib.compress(numbers.astype("<i4").tobytes())).decode()


def _unpacked(text: str) -> Ints:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i4")
