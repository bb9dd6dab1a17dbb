"""A journal under a strategy. Changes go to the journal at once; snapshots follow on demand."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from laal_widgets.learner.calls import StuckError
from laal_widgets.learner.feature import Feature
from laal_widgets.learner.runner import PastNeededError, Runner
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.log.events import Event, Note
from laal_widgets.log.journal import Amend, Journal
from laal_widgets.log.labels import Label
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Query, Strategy, Traces
from laal_widgets.strategies.registry import describe, from_description

SomeFeature = TypeVar("SomeFeature", bound=Feature)


class Engine:
    """Safe for threads. Logging an answer never waits for a strategy.

    A step's *note* is what the strategy believed as the step was taken. A step that is taken before
    that is known gets its note later, from the strategy that was in use then.
    """

    def __init__(
        self, journal: Journal, strategy: Strategy, features: Sequence[type[Feature]]
    ) -> None:
        self.journal, self.task = journal, journal.task
        self.features = [kind(journal.state) for kind in features]
        self.opening_notices: list[str] = []
        """What the person should know about how the job was opened."""
        self.dealt_blind = {row for event in journal.state.log.events for row in _blind_rows(event)}
        self._eras: list[tuple[int, Strategy]] = []
        """Each strategy, with the id of the last event before it came into use."""
        self._noted_by: dict[int, Strategy] = {}
        """By the id of a step that lacks its note, the strategy that it was taken under."""
        self._spare: Runner | None = None
        self._runner = self._begin_era(0, strategy)

    @property
    def state(self) -> State:
        return self.journal.state

    @property
    def strategy(self) -> Strategy:
        return self._runner.strategy

    def feature(self, kind: type[SomeFeature]) -> SomeFeature:
        return next(feature for feature in self.features if isinstance(feature, kind))

    def notices(self) -> list[str]:
        state = self.state
        return [notice for feature in self.features for notice in feature.notices(state)]

    def sibling(self, journal: Journal, strategy: Strategy) -> "Engine":
        return Engine(journal, strategy, [type(feature) for feature in self.features])

    def branch(self, step: int, strategy: Strategy) -> "Engine":
        """A separate engine in memory, as this one was after `step` steps."""
        steps, twin = self.state.steps, self.sibling(self.journal.copy_up_to(step), strategy)
        for original, copied in zip(steps, twin.state.steps, strict=False):
            if not twin.journal.note(copied):
                twin._noted_by[copied.id] = self._noting_strategy(original)
        return twin

    def use(self, strategy: Strategy, remember: bool = False) -> None:
        """Switch strategy. A switch that is remembered comes back with `resume_switches`."""
        if remember:
            both = {"opened_with": describe(self._eras[0][1]), "chosen": describe(strategy)}
            self.journal.record(Event("strategy", strategy=both))
        replaced = self._runner
        self._runner, self._spare = self._begin_era(len(self.state.log.events), strategy), None
        replaced.caller.is_in_use = False
        self.journal.announce()

    def resume_switches(self) -> bool:
        """Repeat the logged switches, unless the job was opened with another strategy since."""
        first, log = self._eras[0][1], self.state.log
        switches = [event for event in log.events if event.kind == "strategy"]
        ours = [one for one in switches if one.strategy["opened_with"] == describe(first)]
        for switch in ours if len(self._eras) == 1 and ours[-1:] == switches[-1:] else ():
            chosen = from_description(switch.strategy["chosen"]) or first
            self._runner = self._begin_era(switch.id, chosen)
        return self.strategy != first

    def strategy_at(self, step: int) -> Strategy:
        """The strategy that was in use after `step` steps, when the next one was taken."""
        following = self.state.steps[step : step + 1]
        return self._strategy_of(following[0]) if following else self.strategy

    def take_step(self, step: Event, amend: Amend = lambda event, _: event) -> None:
        """Log it, with its note if the present belief is at hand. Nothing is classified."""

        def noted(event: Event, state: State) -> Event | None:
            if (amended := amend(event, state)) is None:
                return None
            for feature in self.features if amended.kind == "answer" and not amended.bulk else ():
                amended = feature.amended(amended, state, self.dealt_blind)
            if note := self._ready_note(state, amended):
                return replace(amended, phase=note.phase, before=note.before)
            return replace(amended, strategy=describe(self.strategy))

        self.journal.record(step, noted)

    def deal(self, blind: Iterable[int] = (), shown: Iterable[int] = ()) -> None:
        """The one rule of blindness: a row that was handed out blind stays so, also after an undo
        or a restart, until it is handed out with its guesses shown.
        """
        self.dealt_blind = self.dealt_blind.difference(shown).union(blind)

    def ranked(self, count: int) -> list[Query]:
        """The head of the present ranking. It avoids copying the belief, as `snapshot` must."""
        if not count:
            return []
        state, runner = self.state, self._runner
        if (found := runner.kept(state, count)) is None:
            previous = self._previous(state)
            is_warm = previous is not None
            found = runner.borrow(state, previous, count) if is_warm else self.snapshot(None, count)
        return list(found.queries[:count])

    def is_result(self, snapshot: Snapshot, state: State) -> bool:
        """Whether it is what the strategy in use at `state` makes of it."""
        is_same = snapshot.state.digest == state.digest
        return is_same and snapshot.strategy is self.strategy_at(state.step)

    def ready(self, state: State, queries: int = 1) -> Snapshot | None:
        """The state's snapshot, if it needs no computing."""
        strategy, runners = self.strategy_at(state.step), (self._runner, self._spare)
        runner = next((one for one in runners if one and one.strategy is strategy), None)
        return runner.kept(state, queries) if runner else None

    def snapshot(self, step: int | None = None, queries: int = 0) -> Snapshot:
        """Wait for the result after `step` steps, with the first `queries` of its ranking."""
        state = self.journal.state_at(step)
        while True:
            strategy = self.strategy_at(state.step)
            try:
                if (found := self.advance(state, queries)).state is state:
                    return found
            except StuckError:  # it may have been replaced while this thread waited for it
                if self.strategy_at(state.step) is strategy:
                    raise

    def advance(self, state: State, queries: int = 0) -> Snapshot:
        """The state's snapshot or, where that needs the steps before it, the next of those."""
        if found := self.ready(state, queries):
            return found
        runner = self._runner_of(self.strategy_at(state.step))
        with runner.caller.turn():  # first, since another thread may be computing the last note
            previous = self._previous(state)
            if previous is not None or not runner.starts_warm:
                try:
                    return self._noting(runner.snapshot(state, previous, queries))
                except PastNeededError:
                    pass
        gap = state.step - 1
        while gap > 0 and not self.journal.note(state.steps[gap - 1]):
            gap -= 1
        found = self._note(state, gap, max(queries, 1), Runner.snapshot)
        return found or self.advance(state, queries)

    def final(self, snapshot: Snapshot) -> Snapshot:
        """With the labels that are listed and exported: under a certificate, the frozen ones."""
        for labels in (feature.final_labels(snapshot) for feature in self.features):
            if labels is not None:
                return replace(snapshot, predicted=labels)
        return snapshot

    def supposing(self, snapshot: Snapshot, row: int, label: Label) -> State:
        """The state that this answer would bring, for computing it ahead."""
        state, me = snapshot.state, self.task.annotator
        answer = Event("answer", (row,), (label,), before=snapshot.measures, annotator=me)
        return state.after([state.completed(answer)])

    def trial(self, state: State, strategy: Strategy) -> Snapshot:
        """What another strategy would make of a state. The engine keeps its own."""
        runner = Runner(self.task, strategy, self.features)
        return runner.borrow(state, self._previous(state) or {})

    def notes(self, state: State) -> list[Note]:
        """One for each step. Those still to be computed hold only the number of answers."""
        steps = zip(state.steps, state.origins, strict=True)
        return [self.journal.note(step) or origin.blank_note() for step, origin in steps]

    def curve(self, state: State, last: Measures) -> list[Measures]:
        """The measures after 0, 1, 2, … steps. `last` is the state's own."""
        return [*(dict(note.before) for note in self.notes(state)), last]

    def first_unnoted(self) -> Strategy | None:
        """The strategy that `note_one` would call, or None if every step has its note."""
        state = self.state
        gap = self._first_gap(state)
        return None if gap is None else self._noting_strategy(state.steps[gap])

    def note_one(self) -> bool:
        """Compute the note of the earliest step that lacks one. False if none does."""
        state = self.state
        gap = self._first_gap(state)
        if gap is not None:
            self._note(state, gap, 1, Runner.borrow)
        return gap is not None

    def note_all(self) -> None:
        while self.note_one():
            pass

    def waive_notes(self, first: int) -> None:
        """Give up on the missing notes from this step on: their strategy may never return."""
        state = self.state
        for step, origin in zip(state.steps[first:], state.origins[first:], strict=True):
            if not self.journal.note(step):
                self.journal.annotate(step, origin.blank_note())

    def _first_gap(self, state: State) -> int | None:
        """The index of the earliest step that lacks its note."""
        return next((i for i, step in enumerate(state.steps) if not self.journal.note(step)), None)

    def _begin_era(self, after: int, strategy: Strategy) -> Runner:
        self._eras.append((after, strategy))
        self.journal.unstored_settings = self.task.settings_with(strategy)
        return Runner(self.task, strategy, self.features, is_in_use=True)

    def _strategy_of(self, step: Event) -> Strategy:
        return next(strategy for after, strategy in reversed(self._eras) if after < step.id)

    def _runner_of(self, strategy: Strategy) -> Runner:
        for runner in (self._runner, self._spare):
            if runner and runner.strategy is strategy:
                return runner
        self._spare = runner = Runner(self.task, strategy, self.features)
        return runner

    def _previous(self, state: State) -> Traces | None:
        """The traces before the last step, or None while they are still to be computed."""
        note = self.journal.note(state.steps[-1]) if state.steps else Note("", {})
        return note.before.get("traces", {}) if note else None

    def _ready_note(self, state: State, step: Event) -> Note | None:
        runner = self._runner

        def note(snapshot: Snapshot | None) -> Note | None:
            return snapshot.note_for(step) if snapshot else None

        # The latest snapshot's arrays are the scratch's, which another thread may be changing.
        found: Note | None = note(runner.kept(state, 1))
        return found or runner.caller.if_free(lambda: note(runner.latest(state, 1)))

    def _noting_strategy(self, step: Event) -> Strategy:
        if step.id not in self._noted_by:
            ours, stored = self._strategy_of(step), from_description(step.strategy)
            known = (ours, self.strategy, *self._noted_by.values())  # one runner serves equal ones
            same = (strategy for strategy in known if strategy == stored)
            self._noted_by[step.id] = next(same, stored or ours)
        return self._noted_by[step.id]

    def _note(
        self,
        state: State,
        index: int,
        queries: int,
        compute: Callable[[Runner, State, Traces | None, int], Snapshot],
    ) -> Snapshot | None:
        """Note one of the state's steps, and return the snapshot that it was taken from.

        The step before it must have its note.
        """
        step, before = state.steps[index], self.journal.state_at(index, state)
        runner = self._runner_of(self._noting_strategy(step))
        try:
            with runner.caller.turn():
                if self.journal.note(step):  # by another thread, while this one waited
                    return None
                snapshot = compute(runner, before, self._previous(before), queries)
                self.journal.annotate(step, snapshot.note_for(step))
                return snapshot
        except Exception:
            if runner.strategy is self.strategy:
                raise
            # A strategy that was given up for failing must not stop the one that replaced it.
            self.journal.annotate(step, state.origins[index].blank_note())
            return None

    def _noting(self, snapshot: Snapshot) -> Snapshot:
        """Note the step that was taken from this snapshot while it was being computed."""
        state, index = self.state, snapshot.state.step
        if snapshot.ranked and index < state.step:
            step = state.steps[index]
            if (
                state.origins[index].digest == snapshot.state.digest
                and not self.journal.note(step)
                and self._noting_strategy(step) is snapshot.strategy
            ):
                self.journal.annotate(step, snapshot.note_for(step))
        return snapshot


def _blind_rows(event: Event) -> tuple[int, ...]:
    return event.rows if event.kind == "audit" else (*event.checks, *event.rechecks)
