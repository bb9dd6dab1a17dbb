"""All that a session knows, and the changes that Python and the page can make to it."""

import copy
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, Literal, NamedTuple

from laal_widgets.experiments.oracle import Oracle
from laal_widgets.figures import layers
from laal_widgets.learner.labels import Label
from laal_widgets.learner.learner import Learner
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.target import checks
from laal_widgets.learner.target.evidence import is_proven
from laal_widgets.learner.task import Task
from laal_widgets.learner.team.sharing import awaits_opinion, own_first
from laal_widgets.session.lineup import MOST_TRACKS, Lineup
from laal_widgets.session.positions import Positions
from laal_widgets.session.question import Question, exact_result, remaining_rows
from laal_widgets.session.steady import SteadyCard
from laal_widgets.session.track import Track
from laal_widgets.strategies.protocol import Belief, Strategy
from laal_widgets.strategies.registry import STRATEGIES, describe, title_of

Source = Literal["page", "session", "learner"]
"""Who made a change: a person, a call to the session, or a call to one of its learners."""


class ClosedBranch(NamedTuple):
    track: Track
    actions: dict[Track, int]
    """How many each other track had then. Undo reopens it when none has more."""


class SessionState:
    """`lock` guards it, and is never held while a strategy computes."""

    def __init__(self, lineup: Lineup, oracle: Oracle, coords: Any = None) -> None:
        self.lock = threading.RLock()
        self.listeners: list[Callable[[Source], None]] = []
        self.layer = layers.DEFAULT_LAYER
        self.own_layers: dict[str, Callable[[Belief], Any]] = {}
        self.own_strategies: dict[str, Strategy] = {}
        """The user's, by title. They stay in the menu after a switch."""
        self.pace = 0.4
        """Seconds between the steps of play."""
        self.version = 0
        """Goes up when the data or the lead changes. An answer for an older one is refused."""
        self.source: Source = "session"
        self._changer: threading.Thread | None = None
        self.start(lineup, oracle, coords)

    def start(self, lineup: Lineup, oracle: Oracle, coords: Any = None) -> None:
        """Begin afresh with other learners, maybe on other data."""
        self.positions = Positions(lineup.lead.run.task, coords)
        self.lineup, self.oracle = lineup, oracle
        self.selected: int | None = None
        self.selection: list[int] = []
        self.playing = False
        self.closed_branches: list[ClosedBranch] = []
        self.own_layers.clear()
        self.version += 1
        self._held: tuple[Moment, int] | None = None
        self._steady = SteadyCard()
        self._undone_row = -1
        """It stands in first, so that undo brings its card back also while the model is slow."""
        self.note_strategies(lineup.given)
        for track in lineup.tracks:
            self._adopt(track)

    @property
    def task(self) -> Task:
        return self.lineup.lead.run.task

    @contextmanager
    def changing(self, source: Source) -> Iterator[None]:
        """The listeners hear of the change once it is whole, also if it failed half way."""
        try:
            with self.lock:
                outermost, self._changer = self._changer is None, threading.current_thread()
                self.source = source if outermost else self.source
                try:
                    yield
                finally:
                    self._changer = None if outermost else self._changer
        finally:
            if self._changer is not threading.current_thread():
                for listener in self.listeners:
                    listener(source)

    def onlooker(self) -> "SessionState":
        """The same run, whole, in a state that an export can move without moving the widgets."""
        with self.lock:
            other = copy.copy(self)
            other.lock, other.listeners, other.lineup = (
                threading.RLock(),
                [],
                self.lineup.onlooker(),
            )
            other.layer, other.selected, other.playing = layers.DEFAULT_LAYER, None, False
            other.closed_branches, other._steady = [], SteadyCard()
            return other

    def layer_menu(self) -> list[layers.LayerEntry]:
        snapshots = [track.result.snapshot for track in self.lineup.tracks if track.result]
        return layers.menu(snapshots, self.task.truth is not None, self.own_layers)

    def audit_row(self) -> int | None:
        """The row that a running audit needs next."""
        lineup = self.lineup
        if lineup.in_past or lineup.lead.role == "branch" or lineup.whole:
            return None
        moment = lineup.moment()
        return next(iter(own_first(moment, moment.state.audit_pending())), None)

    def blind_row(self) -> int | None:
        """The card's row, if it is an audit's or a check's. The views are then blind."""
        question = self.question()
        return question.row if question and question.blind else None

    def _next_blind_row(self) -> int | None:
        lineup, moment = self.lineup, self.lineup.moment()
        if (audited := self.audit_row()) is not None or lineup.whole or is_proven(moment):
            return audited
        if self._held and self._held[0].is_same(moment):
            return self._held[1] if self._held[1] in lineup.lead.run.offered else None
        return next(iter(checks.due_checks(moment, 1)), None)

    def question(self) -> Question | None:
        """None if nothing is left to ask, or while the answer to that is being computed."""
        with self.lock:
            return self._steady.question(self.lineup, self._fresh_question)

    def _fresh_question(self) -> Question | None:
        lead, moment, audited = self.lineup.lead, self.lineup.moment(), self._next_blind_row()
        if audited is not None or lead.role == "player" or is_proven(moment):
            return None if audited is None else Question(audited, blind=True)
        exact = exact_result(lead, moment)
        held = self._held[1] if self._held and self._held[0].is_same(moment) else None
        if exact and exact.query and held in (None, exact.query.row):
            return Question(exact.query.row, exact.query, exact)
        return None if held is None else Question(held)

    def hold(self, row: int | None = None) -> None:
        """Keep a row on the card until the next change: by default, the best that is ready.

        A card never changes under a person's hand just because the exact query has arrived.
        """
        moment = self.lineup.moment()

        def may_be_asked(row: int) -> bool:
            return row >= 0 and (moment.is_open(row) or awaits_opinion(moment, row))

        if row is None or not may_be_asked(row):
            exact = exact_result(self.lineup.lead, moment)
            rows = chain([self._undone_row], remaining_rows(self.lineup.lead, moment))
            row = None if exact else next(filter(may_be_asked, rows), None)
        self._undone_row = -1
        self._held = None if row is None or self.lineup.in_past else (moment, row)
        self._steady.forget()
        self.question()  # now, before a colleague's answer can come between

    def tell(
        self, answers: Mapping[int, Label], may_branch: bool = True, add_classes: bool = False
    ) -> None:
        """In the past, answers start a branch, since the past can't change.

        With `add_classes`, a new name adds a class even where the classes were declared.
        """
        self._leave_the_past(may_branch)
        self.playing = False
        for track in self.lineup.told:
            for label in (
                dict.fromkeys(answers.values()) if add_classes and self.task.closed_classes else ()
            ):
                track.learner.add_class(label)
            track.learner.tell_many(answers)
        if self.selected in answers:
            self.selected = None

    def for_each(self, action: Callable[[Learner], object]) -> None:
        self.require_present()
        self.playing = False
        for track in self.lineup.told:
            action(track.learner)

    def undo(self) -> None:
        if self.can_reopen_branch:
            self.reopen_branch()
            return
        journal = self.lineup.lead.run.journal
        undone = journal.last_own(journal.active)
        ahead = [track.learner for track in self.lineup.last_to_act()]
        self.for_each(lambda learner: learner in ahead and learner.undo())
        if (
            undone
            and len(undone.rows) == 1
            and not exact_result(self.lineup.lead, self.lineup.moment())
        ):
            self._undone_row = undone.rows[0]
        if undone and len(undone.rows) == 1 and self._next_blind_row() != self.audit_row():
            self.hold(undone.rows[0])  # or a check that has come due would take its place

    def seek(self, step: int | None) -> None:
        if self.blind_row() is None:  # the past would show what a blind check hides
            self.lineup.seek(step)

    def set_lead(self, track: Track) -> None:
        self.lineup.lead, self.version = track, self.version + 1

    def use(self, track: Track, strategy: Strategy, may_branch: bool = True) -> None:
        """In the past, another strategy starts a branch. Beside one, the original stays as is."""
        if self.lineup.has_branch and track.role != "branch":
            raise ValueError(f"{track.title} is the original run. Change a branch, or close them.")
        if self.lineup.in_past:
            self._leave_the_past(may_branch, track, strategy)
            return
        # In a game both sides keep one classifier, or it would be no contest of the questions.
        fair = self.lineup.mode == "game" and type(strategy) is type(
            self.lineup.tracks[0].run.strategy
        )
        for one in (track, self.lineup.tracks[0]) if fair and track.role == "plain" else (track,):
            if one.result:
                one.run.waive_notes(one.result.snapshot.moment.step + 1)
            one.run.use_and_log(strategy)

    def strategy_named(self, name: str) -> Strategy:
        return (
            self.own_strategies[name] if name in self.own_strategies else STRATEGIES[name].strategy
        )

    def branch(self, origin: Track | None = None, strategy: Strategy | None = None) -> None:
        origin = origin or self.lineup.lead
        step = self.lineup.moment(origin).step
        self._add_branch(Track(origin.learner.branch(step, strategy=strategy), "branch"))

    def close_branch(self, track: Track) -> None:
        lineup = self.lineup
        if track.role == "branch":
            lineup.tracks = [other for other in lineup.tracks if other is not track]
            actions = {one: len(one.run.journal.active) for one in lineup.tracks}
            self.closed_branches.append(ClosedBranch(track, actions))
            to_first = lineup.lead is track or lineup.mode == "game"
            self.set_lead(lineup.tracks[0] if to_first else lineup.lead)
            lineup.seek(None)
            self.playing = False

    @property
    def can_reopen_branch(self) -> bool:
        """Whether closing it was the last thing done, and so is what undo takes back."""
        now = {one: len(one.run.journal.active) for one in self.lineup.tracks}
        return any(closed.actions == now for closed in self.closed_branches[-1:])

    def reopen_branch(self) -> None:
        if self.closed_branches:
            self._add_branch(self.closed_branches[-1].track)
            self.closed_branches.pop()

    @property
    def past_branches(self) -> bool:
        """Whether a change made in the past starts a branch.

        Not with a store: one stray look back would send all later answers to memory instead.
        """
        return self.lineup.told[0].learner.store is None

    def require_present(self) -> None:
        if self.lineup.in_past:
            raise ValueError("The past can't be changed. Go to the last step, or branch from here.")

    def note_strategies(self, given: Sequence[Strategy] = ()) -> None:
        """Keep the user's strategies for the menu. A tuned copy takes its original's place."""
        for strategy in (*given, *(track.run.strategy for track in self.lineup.tracks)):
            if not describe(strategy):
                self.own_strategies[f"own:{title_of(strategy).split('(')[0]}"] = strategy

    def _leave_the_past(
        self, may_branch: bool, origin: Track | None = None, strategy: Strategy | None = None
    ) -> None:
        if self.lineup.in_past and may_branch and self.past_branches:
            self.branch(origin, strategy)
        self.require_present()

    def _add_branch(self, track: Track) -> None:
        if len(self.lineup.tracks) >= MOST_TRACKS:
            raise ValueError(f"At most {MOST_TRACKS} maps fit side by side. Close a branch first.")
        self.lineup.tracks = [*self.lineup.tracks, track]
        self.set_lead(track)
        self.lineup.seek(None)
        self.playing = False
        self._adopt(track)

    def _adopt(self, track: Track) -> None:
        track.run.watch(self._on_learner_change)
        self.note_strategies()

    def _on_learner_change(self) -> None:
        if self._changer is not threading.current_thread():
            with self.changing("learner"):
                self.note_strategies()
