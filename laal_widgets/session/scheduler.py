"""What the worker does next: the newest state first, and outdated states never."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import NamedTuple, Protocol

from laal_widgets.learner.learner import notices_are_shown
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.state import State
from laal_widgets.progress import reporter
from laal_widgets.session.dealer import likeliest
from laal_widgets.session.interrupts import on_interrupt
from laal_widgets.session.model import SessionModel, Source
from laal_widgets.session.simulation import can_simulate, simulate
from laal_widgets.session.track import Failure, Track
from laal_widgets.session.worker import Job, Worker, raise_if_dropped
from laal_widgets.strategies.protocol import Strategy

# A track this slow ranks enough rows for a person to go on meanwhile.
SLOW_SECONDS = 0.04
RANKED = {"quick": 4, "slow": 12}
MOST_AHEAD = 3
# While a cell keeps changing a learner, the worker stays out of its way for this long at a time.
CELL_SECONDS = 0.25
PROGRESS_SECONDS = 0.25
# Play waits, this long a step, for a page that is more steps behind than this. A page that fell
# ever further behind would go on playing long after Pause.
PAGE_SECONDS, PLAY_LEAD = 1.0, 1


class Viewer(Protocol):
    def next_job(self) -> Job | None:
        """The drawing that is due, if any."""

    def refresh(self) -> None:
        """Something small has changed."""


class Request(NamedTuple):
    run: Job
    cancel: Job


class _Work(NamedTuple):
    """What the worker is in the middle of."""

    strategies: dict[Track, Strategy]
    request: Request | None


class Scheduler:
    def __init__(self, session: SessionModel, announce_traits: Callable[[], None]) -> None:
        self.session = session
        self.worker: Worker[_Work] = Worker(self._next_job)
        self.viewer: Viewer | None = None
        """Set once a page has asked to see the session."""
        self.stopped = False
        self.progress: tuple[str, float | None] | None = None
        self.problem: Failure | None = None
        """Why play, or a feature's work in the background, has stopped."""
        self.seen: int | None = None
        """The last step of play that a page has drawn."""
        self.announce_traits = announce_traits
        self._arrived = threading.Condition()
        self._requests: deque[Request] = deque()
        self._request: Request | None = None
        self._reporting: threading.Thread | None = None
        self._requests_turn = False
        self._tried: set[bytes] = set()
        self._unnotable: dict[int, object] = {}
        self._resume_at = self._play_at = self._reported_at = 0.0
        session.listeners.append(self._on_change)
        on_interrupt(self.stop)

    @property
    def busy(self) -> bool:
        return not self.stopped and bool(self._due())

    def submit(self, request: Request) -> None:
        self._requests.append(request)
        if self.stopped:
            self._cancel_requests()
        self.worker.wake()

    def calling(
        self, strategies: dict[Track, Strategy] | None = None
    ) -> AbstractContextManager[None]:
        """Round the part of a job that calls these strategies, or by default any track's.

        If one of them is replaced meanwhile, the job is dropped, and a request is begun again.
        """
        in_use = {track: track.engine.strategy for track in self.session.lineup.tracks}
        return self.worker.droppable(_Work(strategies or in_use, self._request))

    def stop(self) -> None:
        """Drop the work in hand. The next change that a person or the session makes resumes it."""
        if self.worker.running:
            with self.session.changing("learner"):
                self.stopped, self.session.playing = bool(self._due()), False
                self._tried.update(state.digest for _, state in self._supposed())
                self._unnotable = {t.id: t.engine.strategy for t in self.session.lineup.tracks}
                self._drop(lambda work: True)
                self._cancel_requests()

    def close(self) -> None:
        self.viewer = None
        self.stop()
        self.stopped = True

    def wait(self, seconds: float, tracks: list[Track]) -> None:
        """Until these tracks have their results, or the time is up."""
        with self._arrived:
            self._arrived.wait_for(lambda: not {due for due, _ in self._due()} & {*tracks}, seconds)

    def compute_now(self, tracks: list[Track]) -> None:
        """On the caller's thread, where an interrupt reaches it."""
        while due := [pair for pair in self._due() if pair[0] in tracks]:
            self._compute(*due[0])
            self._announce()

    def ahead(self) -> dict[int, Snapshot]:
        """The results that are ready for the card's row, by the answer's class number."""
        lead = self.session.lineup.lead
        found = {number: lead.exact(state) for number, state in self._supposed()}
        return {number: snapshot for number, snapshot in found.items() if snapshot}

    def _on_change(self, source: Source) -> None:
        now, lineup = time.monotonic(), self.session.lineup
        if source != "learner":
            self.stopped, self._resume_at = False, 0.0
        elif self._resume_at < now - CELL_SECONDS:
            self._resume_at = now + CELL_SECONDS

        def is_replaced(track: Track, strategy: Strategy) -> bool:
            on_show = track.engine.strategy_at(lineup.state(track).step)
            is_current = strategy is on_show or strategy is track.engine.strategy
            return track not in lineup.tracks or not is_current

        self._drop(lambda work: any(is_replaced(*pair) for pair in work.strategies.items()))
        if not self.stopped:
            self.worker.wake()

    def _drop(self, is_unwanted: Callable[[_Work], bool]) -> None:
        if work := self.worker.drop(is_unwanted):
            self.progress = None
            self._requests.extendleft([work.request] if work.request else [])

    def _due(self) -> list[tuple[Track, State]]:
        """The lead first, unless it has had a turn since another fell behind."""
        with self.session.steady():
            lineup = self.session.lineup
            wanted = [(track, lineup.state(track)) for track in lineup.tracks]
            due = [(t, state) for t, state in wanted if not (t.shows(state) or t.failure(state))]

        def turn(pair: tuple[Track, State]) -> tuple[bool, int]:
            result = pair[0].result
            return not pair[0].engine.ready(pair[1]), result.serial if result else 0

        return sorted(due, key=turn)

    def _next_job(self) -> Job | float | None:
        session, lead, now = self.session, self.session.lineup.lead, time.monotonic()
        reporter.set(self._report)
        notices_are_shown.set(True)
        self._request = self.progress = None
        if self.stopped:
            return None
        if now < self._resume_at:
            return self._resume_at - now
        if self.viewer and (job := self.viewer.next_job() or self._next_follow_up(lead)):
            return job
        due = self._due()
        if self._requests and (self._requests_turn or not due):
            self._requests_turn, self._request = False, self._requests.popleft()
            return self._request.run
        if due:
            return partial(self._catch_up, *due[0])
        if session.playing:
            lagging = self.seen is not None and abs(session.lineup.step - self.seen) > PLAY_LEAD
            play_at = self._play_at + lagging * PAGE_SECONDS
            return self._play if now >= play_at else play_at - now
        self.seen = None
        if not self.viewer:
            return None
        for _, state in self._supposed() if session.source != "learner" else ():
            if state.digest not in self._tried and not lead.exact(state):
                return partial(self._compute_ahead, lead, state)
        unnoted = (track for track in session.lineup.tracks if self._noting_strategy(track))
        return next((partial(self._note, track) for track in unnoted), None)

    def _catch_up(self, track: Track, state: State) -> None:
        with self.calling({track: track.engine.strategy_at(state.step)}):
            self._compute(track, state)
        self._tried.clear()
        self._unnotable.pop(track.id, None)
        # Lookups get a turn after a slow result, or a long backlog would starve them.
        self._requests_turn = track.seconds > 10 * SLOW_SECONDS
        self._announce()

    def _compute(self, track: Track, state: State) -> None:
        subject = track.subject(state)
        try:
            snapshot = track.engine.ready(state) or self._advance(track, state)
            # Of the steps on the way to a warm start, only a later one is worth showing.
            shown = track.result.snapshot.state.step if track.result else -1
            if snapshot.state is state or shown < snapshot.state.step or shown > state.step:
                track.take(snapshot)
        except Exception as error:
            raise_if_dropped()
            track.fail(subject, error)

    def _advance(self, track: Track, state: State) -> Snapshot:
        result, began = track.result, time.perf_counter()
        behind = abs(state.step - result.snapshot.state.step) if result else 0
        slow = track.seconds > SLOW_SECONDS or not result
        depth = RANKED["slow"] + behind if slow else RANKED["quick"]
        if getattr(track.engine.strategy_at(state.step), "depends_on_batch_size", False):
            depth = 1  # the head of a longer ranking would be another row
        snapshot = track.engine.advance(state, depth if self.viewer or not result else 1)
        raise_if_dropped()
        if result:  # the first result includes building the graph
            took = time.perf_counter() - began
            track.seconds = (track.seconds + took) / 2 if track.seconds else took
        return snapshot

    def _next_follow_up(self, track: Track) -> Job | None:
        """A feature's slow work on the newest result, unless the proofs have changed since."""
        snapshot, now = track.result and track.result.snapshot, self.session.lineup.state(track)
        if not snapshot or len(snapshot.state.log.proofs) != len(now.log.proofs):
            return None
        offered = (feature.follow_up(snapshot) for feature in track.engine.features)
        work = next(filter(None, offered), None)
        return work and partial(self._follow_up, track, snapshot, work)

    def _follow_up(
        self, track: Track, snapshot: Snapshot, work: Callable[[], Event | None]
    ) -> None:
        try:
            with self.calling({track: snapshot.strategy}):
                event = work()
            if event:
                self.session.record_follow_up(track, event, snapshot.state)
        except Exception as error:
            self.problem = Failure.of(error)
        self._announce()

    def _announce(self) -> None:
        self.progress = None
        with self._arrived:
            self._arrived.notify_all()
        if self.viewer:
            self.viewer.refresh()
        self.announce_traits()

    def _supposed(self) -> list[tuple[int, State]]:
        """The likeliest answers to the card, each with the state that it would bring."""
        with self.session.steady():
            lineup, question = self.session.lineup, self.session.question()
            lead, state = lineup.lead, lineup.state()
            if lineup.in_past or not question or question.blind or not state.is_open(question.row):
                return []
        if (snapshot := lead.exact(state)) is None:
            return []
        row, classes = question.row, state.classes
        order = likeliest(state, snapshot, row) or list(range(len(classes)))
        if state.truth is not None and state.task.dataset.is_bare and state.truth[row] >= 0:
            order = list(dict.fromkeys([int(state.truth[row]), *order]))  # the card offers it
        order = order[: min(MOST_AHEAD, snapshot.most_kept - 1)]
        return [(n, lead.engine.supposing(snapshot.of(state), row, classes[n])) for n in order]

    def _compute_ahead(self, track: Track, state: State) -> None:
        self._tried.add(state.digest)
        with suppress(Exception):  # it is reported if that answer is really given
            with self.calling({track: track.engine.strategy}):
                self._advance(track, state).offers  # noqa: B018 - the card's text comes from them
            self._announce()

    def _noting_strategy(self, track: Track) -> Strategy | None:
        is_given_up = self._unnotable.get(track.id) is track.engine.strategy
        return None if is_given_up else track.engine.first_unnoted()

    def _note(self, track: Track) -> None:
        try:
            with self.calling({track: self._noting_strategy(track) or track.engine.strategy}):
                track.engine.note_one()
        except Exception:  # the chart keeps a gap; the present result says what is wrong
            self._unnotable[track.id] = track.engine.strategy
        if self.viewer and not self._noting_strategy(track):
            self.viewer.refresh()

    def _play(self) -> None:
        """Through the past, and in the present by the oracle. A replay stops at the present."""
        session = self.session
        self._play_at, self.problem = time.monotonic() + session.pace, None
        try:
            if session.lineup.in_past:
                with session.changing("session"):
                    if session.playing:
                        session.seek(session.lineup.step + 1)
                        session.playing = session.lineup.in_past
                return
            with self.calling():
                if can_simulate(session) and simulate(session):
                    return
        except Exception as error:
            self.problem = Failure.of(error)
        with session.changing("session"):
            session.playing = False

    def _report(self, description: str, share: float | None) -> None:
        raise_if_dropped()
        self.progress, now = (description, share), time.monotonic()
        if self.viewer and now > self._reported_at + PROGRESS_SECONDS:
            self._reported_at = now
            # Not on this thread: it holds the strategy's turn, for which a custom card may wait.
            if not (self._reporting and self._reporting.is_alive()):
                self._reporting = threading.Thread(target=self.viewer.refresh, daemon=True)
                self._reporting.start()

    def _cancel_requests(self) -> None:
        while self._requests:
            self._requests.popleft().cancel()
