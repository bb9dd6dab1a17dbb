"""What the kernel sends to the page. With `actions`, this is the wire protocol.

js/src/link/protocol.ts is generated from both, by scripts/protocol.py. A class travels as its
*id*: the number of its colour, which no renaming or merging of others changes.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from laal_widgets.figures.layers import LayerEntry
from laal_widgets.figures.painting import Legend
from laal_widgets.figures.palette import Ink
from laal_widgets.session.lineup import Mode
from laal_widgets.session.track import Failure, Role
from laal_widgets.strategies.standing import Standing

Bytes: TypeAlias = NDArray[np.uint8]
Shorts: TypeAlias = NDArray[np.uint16]
Rows: TypeAlias = NDArray[np.uint32]
View: TypeAlias = Literal["teach", "label", "debug"]
PartName: TypeAlias = Literal["view", "map", "card", "timeline", "chart", "diffusion"]


class Options(NamedTuple):
    """What one widget shows of its session. This alone is kept in the widget's state."""

    session: str
    bundle: str
    part: PartName
    view: View
    height: int | None
    hidden: list[str]
    learner: int | None
    chart: str


class Named(NamedTuple):
    name: str
    title: str


class Item(NamedTuple):
    text: str | None = None
    image: str | None = None
    html: str | None = None
    pixelated: bool = False
    fields: tuple[tuple[str, str], ...] = ()
    error: str | None = None


class Entry(NamedTuple):
    """A row as one line of a list."""

    row: int
    summary: str
    image: str | None
    pixelated: bool
    answer: int | None
    predicted: int | None
    suggested: int | None = None
    by: str = ""
    """Who answered it."""


class Opinion(NamedTuple):
    annotator: str
    answer: int


class Guessed(NamedTuple):
    """What `guesses=` has for a row."""

    name: str
    id: int | None
    """None if the job has no such class."""
    note: str
    """Where it came from, and how sure it claims to be."""


class Card(NamedTuple):
    row: int
    index_label: str | None
    item: Item | None
    summary: str
    standing: Standing | None
    reason: str
    exact: bool
    """Whether it is the strategy's query, and not the best row of an earlier ranking."""
    answer: int | None
    likely: list[int]
    truth: int | None
    bare: bool
    """Whether there is nothing to judge it by but its place on the map."""
    neighbours: list[Entry]
    opinions: list[Opinion]
    """Each person's answer, where there are colleagues."""
    blind: bool = False
    """Whether it is an audit's or a check's, and so carries no guess."""
    guess: Guessed | None = None
    bulk: int | None = None
    """The class that it was given in bulk, if it has no answer."""
    second_look: bool = False


class Ahead(NamedTuple):
    answer: int
    card: Card


class Upcoming(NamedTuple):
    """The cards that can follow the one for `row`, so that the page needn't wait for them."""

    row: int
    exact: list[Ahead]
    fallback: list[Card]
    patience: int
    """Milliseconds to wait for the kernel's card, before showing a fallback."""


class ClassInfo(NamedTuple):
    id: int
    name: str
    answered: int
    predicted: int
    definition: str


class SliderControl(NamedTuple):
    kind: Literal["slider"]
    name: str
    label: str
    hint: str
    value: float
    low: float
    high: float
    whole: bool
    log: bool
    trial: bool


class ChoiceControl(NamedTuple):
    kind: Literal["choice"]
    name: str
    label: str
    hint: str
    value: int
    """The place of the chosen one among `options`."""
    options: list[str]


class Radius(NamedTuple):
    name: str
    value: float
    across: float
    up: float
    """Both as shares of the map's unit square."""


class TrackStatus(NamedTuple):
    id: int
    title: str
    role: Role
    origin: int | None
    """For a branch, the id of the run that it came from."""
    ink: Ink
    strategy: str | None
    """Its name in the menu. None for a tuned one."""
    locked: bool
    revision: str
    """Changes whenever a lookup for this track could give another result."""
    behind: bool
    failure: Failure | None
    badge: str
    query: int | None
    answers: int
    bulk: int
    reached: float | None
    accuracy: float | None
    ring_rows: Rows
    ring_classes: Shorts
    classes: list[ClassInfo]
    controls: list[SliderControl | ChoiceControl]
    charts: list[Named]
    own_charts: int
    """How many of the first `charts` are the strategy's own."""
    stages: int
    has_table: bool
    radius: Radius | None


class AuditStatus(NamedTuple):
    pending: int
    checked: int
    correct: int
    skipped: int
    accuracy: float | None
    low: float
    high: float
    steps_since: int


class Guess(NamedTuple):
    accuracy: float
    low: float
    high: float


class TargetStatus(NamedTuple):
    target: float
    confidence: float
    stage: Literal["learning", "proving", "proven", "blocked"]
    guess: Guess | None
    left: int | None
    checked: int
    attempts: int
    proven: float | None
    """The certificate's lower bound."""
    missed: str
    """Of a finished job, a sentence on a class that is probably being missed."""
    assumed: int
    """The labels that came with the data, and are taken on trust."""


class RowsLeft(NamedTuple):
    about: int
    low: int
    high: int


class SeekStatus(NamedTuple):
    name: str
    found: int
    remaining: RowsLeft | None
    most: int | None
    """The unread hits that a certificate leaves possible."""
    passed_over: int
    """The rows that are skipped or can't be asked. A proof counts them as hits."""


class Progress(NamedTuple):
    text: str
    share: float | None


class PlaygroundStatus(NamedTuple):
    preset: str
    presets: list[Named]
    lesson: str
    n: int
    noise: float
    oracle_noise: float
    seed: int


class TeamStatus(NamedTuple):
    me: str
    conflicts: int


class Status(NamedTuple):
    """Everything small, sent whole after each change."""

    version: int
    n: int
    mode: Mode
    sharing: str
    lead: int
    tracks: list[TrackStatus]
    strategies: list[Named]
    more_strategies: list[Named]
    layer: str
    layers: list[LayerEntry]
    layout_progress: Progress | None
    progress: Progress | None
    has_truth: bool
    has_table: bool
    has_items: bool
    open_classes: bool
    """Whether a person may have to name the classes."""
    blind: bool
    audits: list[AuditStatus]
    target: TargetStatus | None
    seek: SeekStatus | None
    card: Card | None
    finished: str | None
    """Why nothing is left to ask."""
    selected: Card | None
    step: int
    steps: str
    """A letter for each step: its row's standing, ? where that is unknown, or - for an edit."""
    recent_flips: list[int]
    playing: bool
    pace: float
    stopped: bool
    problem: Failure | None
    past_branches: bool
    can_undo: bool
    can_redo: bool
    closed_branch: bool
    store: str | None
    file_stem: str
    notices: list[str]
    reading: str
    """What was read from the file, in a sentence."""
    added: list[str]
    """The files that were added to the job."""
    set_aside: int
    team: TeamStatus | None
    playground: PlaygroundStatus | None
    replay: bool = False


class Spread(NamedTuple):
    """How many edges from the new answer each changed row lies, out of `most`."""

    hops: Bytes
    most: int


class MapUpdate(NamedTuple):
    track: int
    serial: int
    base: int | None
    """The serial of the update that this one patches. None if it is whole."""
    rows: Rows | None
    shades: Shorts
    spread: Spread | None
    legend: Legend


class Layout(NamedTuple):
    kind: str
    positions: Shorts
    """x and y in turn, from 0 to 65,535."""


class Constants(NamedTuple):
    light: Bytes
    dark: Bytes
    """RGB for each shade."""
    levels: int
    fades: int
    class_slots: int
    quantity_slot: int
    gap_shade: int
    standings: dict[str, Ink]


class Reply(NamedTuple):
    id: str
    result: object = None
    error: str | None = None


class Message(NamedTuple):
    constants: Constants | None = None
    layout: Layout | None = None
    status: Status | None = None
    maps: list[MapUpdate] | None = None
    selection: Rows | None = None
    upcoming: Upcoming | None = None
    received: str | None = None
    """The id of a request whose reply will take a while."""
    reply: Reply | None = None
