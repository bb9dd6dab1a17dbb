"""A journal under a strategy. Changes go to the journal at once; snapshots follow on demand."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from laal_widgets.learner.engine import Engine, PastNeededError
from laal_widgets.learner.events import Event, Note
from laal_widgets.learner.journal import Journal
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.learner.state import State
from laal_widgets.learner.task import Task
from laal_widgets.strategies.protocol import Query, Strategy
from laal_widgets.strategies.registry import describe, from_description


class Run:
    """Safe for threads. `lock` guards the journal, and is never held while a strategy computes."""

    def __init__(self, task: Task, journal: Journal, strategy: Strategy) -> None:
        self.task, self.journal = task, journal
        journal.annotator = task.annotator
        journal.unstored_settings = self.task.settings_with(strategy)
        self.listed = len(journal.events)
        """The log's length when the person last had its conflicts before them."""
        self.lock = threading.RLock()
        self.notice: str | None = None
        """How the data has changed since the store last saw it."""
        self.offered: set[int] = set()
        """The rows that were handed out as blind checks."""
        self._eras: list[tuple[int, Strategy]] = [(0, strategy)]
        """Each strategy, with the id of the last event before it came into use."""
        self._taken_under: dict[int, Strategy] = {}
        """The strategy of each step that was logged without its note."""
        self._engine = Engine(task, strategy)
        self._spare: Engine | None = None
        self._present: tuple[int, Moment] | None = None
        self._watchers: list[weakref.WeakMethod[Callable[[], None]]] = []

    @property
    def state(self) -> State:
        """The journal's own, which changes. Hold `lock`, or read a moment's."""
        return self.journal.state

    @property
    def is_outdated(self) -> bool:
        return self.journal.store is not None and self.journal.store.is_outdated

    @property
    def strategy(self) -> Strategy:
        return self._engine.strategy

    def use(self, strategy: Strategy) -> None:
        self._eras.append((len(self.journal.events), strategy))
        self.journal.unstored_settings = self.task.settings_with(strategy)
        self._engine, self._spare, self._present = Engine(self.task, strategy), None, None

    def use_and_log(self, strategy: Strategy) -> None:
        """Switch, and let `resume_switches` repeat it for the same opening strategy."""
        opened_with = describe(self._eras[0][1])
        self.journal.record(
            Event("strategy", strategy={"opened_with": opened_with, "chosen": describe(strategy)})
        )
        self.use(strategy)

    def resume_switches(self) -> bool:
        """Repeat the logged switches, unless the run was opened with another strategy since."""
        opened_with, switches = describe(self._eras[0][1]), self.journal.switches
        if (
            len(self._eras) > 1
            or not switches
            or switches[-1].strategy["opened_with"] != opened_with
        ):
            return False
        for switch in switches:
            if switch.strategy["opened_with"] == opened_with:
                chosen = from_description(switch.strategy["chosen"]) or self._eras[0][1]
                self._eras.append((switch.id, chosen))
        self._engine, self._present = Engine(self.task, self._eras[-1][1]), None
        self.journal.unstored_settings = self.task.settings_with(self.strategy)
        return self.strategy != self._eras[0][1]

    def strategy_at(self, step: int) -> Strategy:
        """The strategy that was in use after `step` steps, when the next one was taken."""
        if step >= len(self.state.steps):
            return self.strategy
        taken = self.state.steps[step].id
        return next(strategy for since, strategy in reversed(self._eras) if since < taken)

    def watch(self, method: Callable[[], None]) -> None:
        """Call `method` after each change, for as long as its object lives."""
        if (watcher := weakref.WeakMethod(method)) not in self._watchers:
            self._watchers.append(watcher)

    @contextmanager
    def changing(self) -> Iterator[None]:
        try:
            with self.lock:
                yield
        finally:
            self._watchers = [watcher for watcher in self._watchers if watcher() is not None]
            for watcher in self._watchers:
                if method := watcher():
                    method()

    def take_step(self, step: Event) -> None:
        """Log it, with its note if the present belief is at hand. Nothing is classified."""
        if note := self._ready_note(step):
            self.journal.record(replace(step, phase=note.phase, before=note.before))
            return
        self.journal.record(replace(step, strategy=describe(self.strategy)))
        self._taken_under[self.state.steps[-1].id] = self.strategy

    def moment(self, step: int | None = None) -> Moment:
        """After `step` steps. None, or more than were taken, is the present."""
        with self.lock:
            if step is not None and step < len(self.state.steps):
                return self._moment_of(self.journal.state_at(step), self.strategy_at(step))
            version = len(self.journal.events)
            if self._present is None or self._present[0] != version:
                of_the_log = self.journal.proofs, self.is_outdated
                now = Moment(self.task, self.state.copy(), self.strategy, None, *of_the_log)
                self._present = version, now
            self._present = version, self._with_previous(self._present[1])
            return self._present[1]

    def ready(self, moment: Moment, queries: int = 1) -> Snapshot | None:
        """The moment's snapshot, if it needs no computing."""
        engines = (self._engine, self._spare)
        engine = next((one for one in engines if one and one.strategy is moment.strategy), None)
        found = engine and engine.kept(moment, queries)
        return _for(moment, found) if found else None

    def snapshot(self, step: int | None = None, queries: int = 0) -> Snapshot:
        """Wait for the result after `step` steps, with the first `queries` of its ranking."""
        moment = self.moment(step)
        while not (found := self.advance(moment, queries)).moment.is_same(moment):
            pass
        return found

    def advance(self, moment: Moment, queries: int = 0) -> Snapshot:
        """The moment's snapshot or, where that needs the steps before it, the next of those."""
        if found := self.ready(moment, queries):
            return found
        with self.task.computing:
            engine, moment = self._engine_for(moment.strategy), self._with_previous(moment)
            if moment.previous is not None or not engine.starts_warm:
                try:
                    return self._noting(_for(moment, engine.snapshot(moment, queries)))
                except PastNeededError:
                    pass
            return self._note(
                moment, self._first_gap(moment), max(queries, 1), Engine.snapshot
            ) or self.advance(moment, queries)

    def queries(self, count: int) -> list[Query]:
        """The present ranking's head. Where it can, it spares the copy that a snapshot makes."""
        if not count:
            return []
        moment = self.moment()
        if (found := self.ready(moment, count)) is None:
            with self.task.computing:
                engine = self._engine_for(moment.strategy)
                warm = moment.previous is not None
                found = engine.borrow(moment, count) if warm else self.snapshot(None, count)
        return list(found.queries[:count])

    def note_one(self) -> bool:
        """Compute the note of the earliest step that lacks one. False if none does."""
        with self.task.computing:
            moment = self.moment()
            steps = enumerate(moment.state.steps)
            gap = next((index for index, step in steps if not self.journal.note(step)), None)
            if gap is not None:
                self._note(moment, gap, 1, Engine.borrow)
            return gap is not None

    def waive_notes(self, first: int) -> None:
        """Give up on the missing notes from this step on: their strategy may never return."""
        with self.lock:
            for step, origin in zip(
                self.state.steps[first:], self.state.origins[first:], strict=True
            ):
                if not self.journal.note(step):
                    self.journal.annotate(step, origin.blank_note())

    def note_all(self) -> None:
        while self.note_one():
            pass

    def notes(self, moment: Moment) -> list[Note]:
        """One for each step. Those still to be computed hold only the number of answers."""
        steps = zip(moment.state.steps, moment.state.origins, strict=True)
        return [self.journal.note(step) or origin.blank_note() for step, origin in steps]

    def curve(self, snapshot: Snapshot) -> list[Measures]:
        """The measures after 0, 1, 2, … steps, up to the snapshot's."""
        return [*(dict(note.before) for note in self.notes(snapshot.moment)), snapshot.measures]

    def branch(self, step: int, strategy: Strategy) -> "Run":
        """A separate run in memory, as this one was after `step` steps."""
        with self.lock:
            twin = Run(self.task, self.journal.up_to(step), strategy)
            for index, copied in enumerate(twin.state.steps):
                if not twin.journal.note(copied):
                    twin._taken_under[copied.id] = self._noting_strategy(self.state, index)
            return twin

    def _moment_of(self, state: State, strategy: Strategy) -> Moment:
        return self._with_previous(Moment(self.task, state, strategy, None))

    def _with_previous(self, moment: Moment) -> Moment:
        if moment.previous is not None:
            return moment
        steps = moment.state.steps
        note = self.journal.note(steps[-1]) if steps else Note("", {})
        return replace(moment, previous=note.before.get("traces", {})) if note else moment

    def _engine_for(self, strategy: Strategy) -> Engine:
        if strategy is self._engine.strategy:
            return self._engine
        spare = self._spare
        if spare is None or spare.strategy is not strategy:
            self._spare = spare = Engine(self.task, strategy)
        return spare

    def _ready_note(self, step: Event) -> Note | None:
        moment, engine = self.moment(), self._engine
        if found := engine.kept(moment, 1):
            return found.note_for(step)
        # The latest snapshot's arrays are the scratch's, and another thread may be changing them.
        if not self.task.computing.acquire(blocking=False):
            return None
        try:
            found = engine.latest(moment, 1)
            return found.note_for(step) if found else None
        finally:
            self.task.computing.release()

    def _first_gap(self, moment: Moment) -> int:
        """The first of the moment's last steps that all lack their notes."""
        steps, gap = moment.state.steps, moment.step - 1
        while gap > 0 and not self.journal.note(steps[gap - 1]):
            gap -= 1
        return gap

    def _noting_strategy(self, state: State, index: int) -> Strategy:
        step = state.steps[index]
        if step.id not in self._taken_under:  # it came from the store
            stored = from_description(step.strategy)
            known = (self.strategy, *self._taken_under.values())  # one engine serves equal ones
            same = (strategy for strategy in known if strategy == stored)
            self._taken_under[step.id] = next(same, stored or self.strategy)
        return self._taken_under[step.id]

    def _note(
        self,
        moment: Moment,
        index: int,
        queries: int,
        compute: Callable[[Engine, Moment, int], Snapshot],
    ) -> Snapshot | None:
        """Note one of the moment's steps, and return the snapshot that it was taken from.

        The step before it must have its note.
        """
        step, origin = moment.state.steps[index], moment.state.origins[index]
        with self.lock:
            strategy = self._noting_strategy(moment.state, index)
            before = self._moment_of(self.journal.state_before(moment.state, index), strategy)
        try:
            snapshot = _for(before, compute(self._engine_for(strategy), before, queries))
        except Exception:
            if strategy is self.strategy:
                raise
            # A strategy that was given up for failing must not stop the one that replaced it.
            self.journal.annotate(step, origin.blank_note())
            return None
        self.journal.annotate(step, snapshot.note_for(step))
        return snapshot

    def _noting(self, snapshot: Snapshot) -> Snapshot:
        """Note the step that was taken from this snapshot while it was being computed."""
        with self.lock:
            state, index = self.state, snapshot.moment.step
            if snapshot.ranked and index < len(state.steps):
                step = state.steps[index]
                if (
                    state.origins[index].digest == snapshot.state.digest
                    and not self.journal.note(step)
                    and self._noting_strategy(state, index) is snapshot.moment.strategy
                ):
                    self.journal.annotate(step, snapshot.note_for(step))
        return snapshot


def _for(moment: Moment, snapshot: Snapshot) -> Snapshot:
    """An equal moment may hold other events: those of an answer computed ahead have no id."""
    return snapshot if snapshot.moment.state is moment.state else replace(snapshot, moment=moment)
