"""What a live page is given. Like `messages`, it is mirrored in js/src/link/protocol.ts.

Here a class travels as its *number*: its place among the problem's classes.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from laal_widgets.figures.palette import Ink
from laal_widgets.figures.specs import ChartSpec
from laal_widgets.session.lineup import Mode
from laal_widgets.session.track import Role
from laal_widgets.widgets import messages as m


class UpperGraph(NamedTuple):
    """Each edge of W once, from its lower row."""

    k: int
    settings: list[str]
    """How it differs from LAAL's usual graph, as in a strategy's title."""
    counts: m.Shorts
    tails: m.Shorts
    weights: NDArray[np.float64]


class Method(NamedTuple):
    """LAAL or the random control, in numbers alone, so that it fits into a link."""

    random: int
    graph: int
    """Its place among the problem's graphs."""
    t: int
    """0 is the problem's `steps`."""
    sigma2: float
    """0 is "median"."""
    adapt: int
    """0, 1, or 2 for "agreement"."""


class StepNote(NamedTuple):
    """How things stood as a step was taken."""

    method: Method
    answers: int
    reached: float | None
    accuracy: float | None
    flips: int | None
    standing: str


class Act(NamedTuple):
    kind: Literal["given", "answer", "skip", "edit"]
    """Answers and edits are steps. An edit takes back the answers to its rows."""
    rows: list[int]
    classes: list[int]
    note: StepNote | None
    bulk: bool = False


class LiveRun(NamedTuple):
    role: Role
    method: Method
    acts: list[Act]


class Replayed(NamedTuple):
    """A run that the page can't compute, after 0, 1, 2, … steps."""

    statuses: list[m.TrackStatus]
    shades: list[m.Shorts]
    charts: list[ChartSpec]


class Contents(NamedTuple):
    index_label: str | None
    item: m.Item | None
    summary: str
    bare: bool


class LiveProblem(NamedTuple):
    playground: m.PlaygroundStatus | None
    layout: m.Layout
    projected: bool
    classes: list[m.ClassInfo]
    graphs: list[UpperGraph]
    """The first is LAAL's usual one."""
    steps: int
    pool: m.Bytes
    originals: m.Shorts | None
    """Each row's first copy, where there are copies."""
    shuffled: m.Shorts
    """The order in which the random control asks."""
    truth: NDArray[np.int8] | None
    """−2 for a row without one, and −3 for one that is no class."""
    oracle: NDArray[np.int8] | None
    """What the simulated oracle says. It skips a row with −1."""
    borders: m.Shorts | None
    border_distances: NDArray[np.float32] | None
    typical_distance: float | None
    contents: list[Contents] | None


class Live(NamedTuple):
    options: m.Options
    constants: m.Constants
    alert_slot: int
    blank: m.Status
    """LAAL's on a toy, for its menus and wording."""
    inks: list[Ink]
    """LAAL's, the random control's, the muted one, and then the spare ones."""
    problems: list[LiveProblem]
    """The runs are on the first. The others are the playground's presets."""
    mode: Mode
    lead: int
    layer: str
    runs: list[LiveRun]
    script: list[Act]
    """The first run's steps, as they were when the `replayed` were recorded."""
    replayed: list[Replayed]
