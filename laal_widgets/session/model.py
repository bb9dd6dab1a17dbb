"""All that a session knows, and the changes that Python and the page can make to it."""

import copy
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, Literal

from laal_widgets.learner.learner import CoreLearner
from laal_widgets.learner.oracle import Oracle
from laal_widgets.log.events import Event
from laal_widgets.log.labels import ClassId, Label
from laal_widgets.log.state import State
from laal_widgets.log.task import Task
from laal_widgets.session.dealer import Dealer, Question
from laal_widgets.session.history import Deed, History, earlier_deed
from laal_widgets.session.lineup import MOST_TRACKS, Lineup
from laal_widgets.session.positions import Positions
from laal_widgets.session.track import Track
from laal_widgets.strategies.protocol import Belief, Strategy
from laal_widgets.strategies.registry import STRATEGIES, describe, title_of

DEFAULT_LAYER = "agreement"

Source = Literal["page", "session", "learner"]
"""Who made a change: a person, a call to the session, or a call to one of its learners."""


class _Changes(threading.local):
    """Two sessions may show one learner. Each hears of the other's change once that is whole."""

    def __init__(self) -> None:
        self.depth = 0
        self.deferred: list[Callable[[], None]] = []


_this_thread = _Changes()


class SessionModel:
    """Change it within `changing`. Its lock is never held while a strategy computes."""

    def __init__(self, lineup: Lineup, oracle: Oracle, coords: Any = None) -> None:
        self._lock = threading.RLock()
        self.listeners: list[Callable[[Source], None]] = []
        self.layer = DEFAULT_LAYER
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
        self.positions = Positions(lineup.lead.engine.task, coords)
        self.lineup, self.oracle = lineup, oracle
        self.selected: int | None = None
        self.selection: list[int] = []
        self.playing = False
        self.closed_branches: list[Track] = []
        self._history = History()
        self.own_layers.clear()
        self.version += 1
        self._dealer = Dealer(lineup)
        self._colours: tuple[int, dict[int, ClassId]] = 0, {}
        """How many events had come from elsewhere, and the class that each colour last meant."""
        self._follow_colours()
        self.note_strategies(lineup.given)
        for track in lineup.tracks:
            self._adopt(track)
        if earlier := earlier_deed(lineup.lead):
            self.did(earlier)

    @property
    def task(self) -> Task:
        return self.lineup.lead.engine.task

    def steady(self) -> AbstractContextManager[object]:
        """Within it, no other thread changes the session. Call no strategy there."""
        return self._lock

    @contextmanager
    def changing(self, source: Source) -> Iterator[None]:
        """The listeners hear of the change once it is whole, also if it failed half way."""
        try:
            _this_thread.depth += 1
            with self._lock:
                outermost, self._changer = self._changer is None, threading.current_thread()
                self.source = source if outermost else self.source
                try:
                    yield
                finally:
                    self._changer = None if outermost else self._changer
        finally:
            _this_thread.depth -= 1
            while _this_thread.deferred and not _this_thread.depth:
                _this_thread.deferred.pop()()
            if self._changer is not threading.current_thread():
                for listener in self.listeners:
                    listener(source)

    def onlooker(self) -> "SessionModel":
        """The same run, whole, in a state that an export can move without moving the widgets."""
        with self._lock:
            other = copy.copy(self)
            other._lock, other.listeners, other.closed_branches = threading.RLock(), [], []
            other.lineup = self.lineup.onlooker()
            other.layer, other.selected, other.playing = DEFAULT_LAYER, None, False
            other._dealer, other._history = Dealer(other.lineup), History()
            return other

    def question(self) -> Question | None:
        with self._lock:
            return self._dealer.question()

    def following(self, question: Question, count: int, exact: list[int]) -> list[Question]:
        with self._lock:
            return self._dealer.following(question, count, exact)

    def hold(self, row: int | None = None) -> None:
        with self._lock:
            self._dealer.hold(row)

    @property
    def is_blind(self) -> bool:
        """Whether the card has a blind check. Every view then hides what the learner believes."""
        question = self.question()
        return question is not None and question.blind

    def take_in_colleagues(self) -> None:
        """Read what other kernels have written to the store."""
        journal = self.lineup.tracks[0].engine.journal
        if journal.has_news():
            with self.changing("session"):
                self.question()  # so that it is the card that stays
                journal.catch_up()

    def record_follow_up(self, track: Track, event: Event, seen: State) -> None:
        """Log an attempt that was planned in the state `seen`, unless something was undone since.

        Answers that came meanwhile do an attempt no harm.
        """
        with self.changing("session"):
            now = self.lineup.state(track).events
            if track is self.lineup.lead and now[: len(seen.events)] == seen.events:
                if question := self.question():
                    self.hold(question.row)
                track.engine.journal.record_proof(event, seen)

    def tell(
        self,
        answers: Mapping[int, Label],
        may_branch: bool = True,
        add_classes: bool = False,
        bulk: bool = False,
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
            track.learner.tell_many(answers, bulk=bulk)
        if self.selected in answers:
            self.selected = None

    def for_each(self, action: Callable[[CoreLearner], object]) -> None:
        self.require_present()
        self.playing = False
        for track in self.lineup.told:
            action(track.learner)

    def did(self, deed: Deed) -> None:
        """Note something that the log's undo would pass over."""
        self._history.add(deed, [*self.lineup.tracks, *self.closed_branches])

    @property
    def can_undo(self) -> bool:
        own = self.lineup.lead.engine.state.log.undoable(self.task.annotator)
        return not self.lineup.in_past and bool(own or self._history.undoable(self.lineup.tracks))

    @property
    def can_redo(self) -> bool:
        own = self.lineup.lead.engine.state.log.redoable(self.task.annotator)
        return not self.lineup.in_past and bool(own or self._history.redoable(self.lineup.tracks))

    def undo(self) -> str | None:
        """Take back the last thing done. Returns a sentence, unless the card shows it."""
        self.require_present()
        if not self.can_undo:
            return "There is nothing to undo."
        if self._history.undoable(self.lineup.tracks):
            return self._history.undo()
        self.undo_event()
        return None

    def undo_event(self) -> None:
        undone = self.lineup.lead.engine.state.log.undoable(self.task.annotator)
        ahead = [track.learner for track in self.lineup.last_to_act()]
        self.for_each(lambda learner: learner in ahead and learner.undo())
        if undone:
            self._dealer.take_back(undone)

    def redo(self) -> str | None:
        self.require_present()
        if not self.can_redo:
            return "There is nothing to redo."
        if self._history.redoable(self.lineup.tracks):
            return self._history.redo()
        self.for_each(lambda learner: learner.redo())
        return None

    def seek(self, step: int | None) -> None:
        if not self.is_blind:  # the past would show what a blind check hides
            self.lineup.seek(step)

    def set_lead(self, track: Track) -> None:
        self.lineup.lead, self.version = track, self.version + 1

    def use(
        self, track: Track, strategy: Strategy, may_branch: bool = True, control: str = ""
    ) -> None:
        """In the past, another strategy starts a branch. Beside one, the original stays as is.

        `control` names the one setting in which it differs, if it is the old strategy tuned.
        """
        if self.lineup.has_branch and track.role != "branch":
            raise ValueError(f"{track.title} is the original run. Change a branch, or close them.")
        if self.lineup.in_past:
            self._leave_the_past(may_branch, track, strategy)
            return
        # In a game both sides keep one classifier, or it would be no contest of the questions.
        fair = self.lineup.mode == "game" and type(strategy) is type(
            self.lineup.tracks[0].engine.strategy
        )
        tracks = (track, self.lineup.tracks[0]) if fair and track.role == "plain" else (track,)
        undo = partial(_switch, {one: one.engine.strategy for one in tracks})
        (redo := partial(_switch, dict.fromkeys(tracks, strategy)))()
        name = f"the change of {'setting' if control else 'strategy'}"
        self.did(Deed(name, undo, redo, control and (track.id, control)))

    def strategy_named(self, name: str) -> Strategy:
        return (
            self.own_strategies[name] if name in self.own_strategies else STRATEGIES[name].strategy
        )

    def branch(self, origin: Track | None = None, strategy: Strategy | None = None) -> None:
        origin = origin or self.lineup.lead
        step = self.lineup.state(origin).step
        learner = origin.learner.branch(step, strategy=strategy)
        self._open_as_deed(Track(learner, "branch", origin.origin or origin))

    def close_branch(self, track: Track) -> None:
        if track.role == "branch":
            self._close(track)
            undo, redo = partial(self._open, track), partial(self._close, track)
            self.did(Deed("the closing of the branch", undo, redo))

    def reopen_branch(self) -> None:
        if self.closed_branches:
            self._open_as_deed(self.closed_branches[-1])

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
        for strategy in (*given, *(track.engine.strategy for track in self.lineup.tracks)):
            if not describe(strategy):
                self.own_strategies[f"own:{title_of(strategy).split('(')[0]}"] = strategy

    def _leave_the_past(
        self, may_branch: bool, origin: Track | None = None, strategy: Strategy | None = None
    ) -> None:
        if self.lineup.in_past and may_branch and self.past_branches:
            self.branch(origin, strategy)
        self.require_present()

    def _open_as_deed(self, track: Track) -> None:
        self._open(track)
        undo, redo = partial(self._close, track), partial(self._open, track)
        self.did(Deed("the opening of the branch", undo, redo))

    def _close(self, track: Track) -> None:
        lineup = self.lineup
        lineup.tracks = [other for other in lineup.tracks if other is not track]
        self.closed_branches.append(track)
        to_first = lineup.lead is track or lineup.mode == "game"
        self.set_lead(lineup.tracks[0] if to_first else lineup.lead)
        lineup.seek(None)
        self.playing = False

    def _open(self, track: Track) -> None:
        if len(self.lineup.tracks) >= MOST_TRACKS:
            raise ValueError(f"At most {MOST_TRACKS} maps fit side by side. Close a branch first.")
        self.lineup.tracks = [*self.lineup.tracks, track]
        self.closed_branches = [other for other in self.closed_branches if other is not track]
        self.set_lead(track)
        self.lineup.seek(None)
        self.playing = False
        self._adopt(track)

    def _adopt(self, track: Track) -> None:
        track.engine.journal.watch(self._on_learner_change)
        self.note_strategies()

    def _on_learner_change(self) -> None:
        if self._changer is threading.current_thread():
            self._follow_colours()
        elif _this_thread.depth:  # it holds another session's lock, and must not wait for this one
            _this_thread.deferred.append(self._on_learner_change)
        else:
            with self.changing("learner"):
                self._follow_colours()
                self.note_strategies()

    def _follow_colours(self) -> None:
        """The page names a class by its colour, which a colleague's undo can hand to another."""
        journal = self.lineup.tracks[0].engine.journal
        table, (taken_in, known) = journal.state.table, self._colours
        has_shifted = any(
            colour in known and table.numbers.get(known[colour]) != number
            for number, colour in enumerate(table.colours)
        )
        self.version += has_shifted and journal.taken_in != taken_in
        now = dict(zip(table.colours, table.ids, strict=True))
        self._colours = journal.taken_in, now if has_shifted else known | now


def _switch(strategies: Mapping[Track, Strategy]) -> None:
    for track, strategy in strategies.items():
        if track.result:
            track.engine.waive_notes(track.result.snapshot.state.step + 1)
        track.engine.use(strategy, remember=True)
