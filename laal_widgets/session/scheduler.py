"""What the worker does next: the newest state first, and outdated states never."""

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from laal_widgets.learner.engine import Engine
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.target import asking
from laal_widgets.learner.target.outlook import Outlook
from laal_widgets.progress import reporter
from laal_widgets.session import pursuit
from laal_widgets.session.interrupts import on_interrupt
from laal_widgets.session.question import exact_result, likeliest
from laal_widgets.session.simulation import can_simulate, simulate
from laal_widgets.session.state import SessionState, Source
from laal_widgets.session.track import Failure, Track
from laal_widgets.session.worker import Job, Worker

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


class Scheduler:
    def __init__(self, state: SessionState, announce_traits: Callable[[], None]) -> None:
        self.state = state
        self.worker = Worker(self._next_job)
        self.viewer: Viewer | None = None
        """Set once a page has asked to see the session."""
        self.stopped = False
        self.progress: tuple[str, float | None] | None = None
        self.problem: Failure | None = None
        """Why play, or the work towards the target, has stopped."""
        self.seen: int | None = None
        """The last step of play that a page has drawn."""
        self.announce_traits = announce_traits
        self._arrived = threading.Condition()
        self._requests: deque[Request] = deque()
        self._computing: tuple[Track, Moment] | None = None
        self._reporting: threading.Thread | None = None
        self._requests_turn = False
        self._tried: set[bytes] = set()
        self._unnotable: dict[int, object] = {}
        self._resume_at = self._play_at = self._reported_at = 0.0
        state.listeners.append(self._on_change)
        on_interrupt(self.stop)

    @property
    def busy(self) -> bool:
        return not self.stopped and bool(self._due())

    def submit(self, request: Request) -> None:
        self._requests.append(request)
        if self.stopped:
            self._cancel_requests()
        self.worker.wake()

    def stop(self) -> None:
        """Drop the work in hand. The next change that a person or the session makes resumes it."""
        if self.worker.running:
            with self.state.changing("learner"):
                self.stopped, self.state.playing = bool(self._due()), False
                self._tried.update(moment.state.digest for _, moment in self._guesses())
                self._unnotable = {one.id: one.run.strategy for one in self.state.lineup.tracks}
                self._cancel_requests()
            self.worker.abort()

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

    def pursue_now(self) -> None:
        """Begin a proof that is due, so that the next query doesn't depend on the worker's pace."""
        lead, moment = self.state.lineup.lead, self.state.lineup.moment()
        if moment.proofs and not lead.failure(moment):
            asking.queries(lead.run, 1)

    def ahead(self) -> dict[int, Snapshot]:
        """The results that are ready for the card's row, by the answer's class number."""
        lead = self.state.lineup.lead
        found = {number: exact_result(lead, moment) for number, moment in self._guesses()}
        return {number: snapshot for number, snapshot in found.items() if snapshot}

    def _on_change(self, source: Source) -> None:
        now = time.monotonic()
        if source != "learner":
            self.stopped, self._resume_at = False, 0.0
        elif self._resume_at < now - CELL_SECONDS:
            self._resume_at = now + CELL_SECONDS
        if computing := self._computing:
            track, moment = computing
            current = self.state.lineup.moment(track).strategy, track.run.strategy
            if track not in self.state.lineup.tracks or all(
                moment.strategy is not s for s in current
            ):
                self.worker.abort()  # it may never return
        if not self.stopped:
            self.worker.wake()

    def _due(self) -> list[tuple[Track, Moment]]:
        """The lead first, unless it has had a turn since another fell behind."""
        with self.state.lock:
            lineup = self.state.lineup
            wanted = [(track, lineup.moment(track)) for track in lineup.tracks]
            due = [
                (t, moment) for t, moment in wanted if not (t.shows(moment) or t.failure(moment))
            ]

        def turn(pair: tuple[Track, Moment]) -> tuple[bool, int]:
            result = pair[0].result
            return not pair[0].run.ready(pair[1]), result.serial if result else 0

        return sorted(due, key=turn)

    def _next_job(self) -> Job | float | None:
        state, now = self.state, time.monotonic()
        reporter.set(self._report)
        if self.stopped:
            return None
        if now < self._resume_at:
            return self._resume_at - now
        if self.viewer and (drawing := self.viewer.next_job()):
            return drawing
        if self.viewer and (snapshot := pursuit.due(state)):
            return partial(self._pursue, state.lineup.lead, snapshot)
        due = self._due()
        if self._requests and (self._requests_turn or not due):
            self._requests_turn = False
            return self._requests.popleft().run
        if due:
            return partial(self._catch_up, *due[0])
        if state.playing:
            lagging = self.seen is not None and abs(state.lineup.step - self.seen) > PLAY_LEAD
            play_at = self._play_at + lagging * PAGE_SECONDS
            return self._play if now >= play_at else play_at - now
        self.seen = None
        if not self.viewer:
            return None
        for _, moment in self._guesses() if state.source != "learner" else ():
            if moment.state.digest not in self._tried and not exact_result(
                state.lineup.lead, moment
            ):
                return partial(self._compute_ahead, state.lineup.lead, moment)
        return next(
            (partial(self._note, one) for one in state.lineup.tracks if self._lacks_notes(one)),
            None,
        )

    def _catch_up(self, track: Track, moment: Moment) -> None:
        self._computing = track, moment
        try:
            with self.worker.abortable():
                self._compute(track, moment)
        finally:
            self._computing = self.progress = None
        self._tried.clear()
        self._unnotable.pop(track.id, None)
        # Lookups get a turn after a slow result, or a long backlog would starve them.
        self._requests_turn = track.seconds > 10 * SLOW_SECONDS
        self._announce()

    def _pursue(self, track: Track, snapshot: Snapshot) -> None:
        pursuit.note(track, snapshot)
        self._computing = track, snapshot.moment
        try:
            with self.worker.abortable():
                outlook = Outlook(snapshot)
            pursuit.pursue(self.state, track, outlook)
        except Exception as error:
            self.problem = Failure.of(error)
        finally:
            self._computing = self.progress = None
        self._announce()

    def _compute(self, track: Track, moment: Moment) -> None:
        try:
            if (snapshot := track.run.ready(moment)) is None:
                with moment.task.computing:
                    moment = self.state.lineup.moment(track)  # a cell may have gone on meanwhile
                    snapshot = self._advance(track, moment)
            # Of the steps on the way to a warm start, only a later one is worth showing.
            shown = track.result and track.result.snapshot.moment
            nearer = not shown or not shown.step >= snapshot.moment.step or shown.step > moment.step
            if snapshot.moment.is_same(moment) or nearer:
                track.take(snapshot)
        except Exception as error:
            track.fail(moment, error)

    def _advance(self, track: Track, moment: Moment) -> Snapshot:
        result = track.result
        behind = abs(moment.step - result.snapshot.moment.step) if result else 0
        slow = track.seconds > SLOW_SECONDS or not result
        depth = RANKED["slow"] + behind if slow else RANKED["quick"]
        if getattr(moment.strategy, "depends_on_batch_size", False):
            depth = 1  # the head of a longer ranking would be another row
        with moment.task.computing:
            began = time.perf_counter()
            snapshot = track.run.advance(moment, depth if self.viewer or not result else 1)
        if result:  # the first result includes building the graph
            took = time.perf_counter() - began
            track.seconds = (track.seconds + took) / 2 if track.seconds else took
        return snapshot

    def _announce(self) -> None:
        with self._arrived:
            self._arrived.notify_all()
        if self.viewer:
            self.viewer.refresh()
        self.announce_traits()

    def _guesses(self) -> list[tuple[int, Moment]]:
        """The likeliest answers to the card, each with the moment that it would bring."""
        with self.state.lock:
            lineup, question = self.state.lineup, self.state.question()
            lead, moment = lineup.lead, lineup.moment()
            if lineup.in_past or not question or question.blind or not moment.is_open(question.row):
                return []
        if (snapshot := exact_result(lead, moment)) is None:
            return []
        row, classes = question.row, moment.state.classes
        order = likeliest(moment, snapshot, row) or list(range(len(classes)))
        if moment.truth is not None and moment.task.dataset.is_bare and moment.truth[row] >= 0:
            order = list(dict.fromkeys([int(moment.truth[row]), *order]))  # the card offers it
        room = max(min(MOST_AHEAD, Engine.capacity(snapshot) - 1), 0)
        traces = snapshot.measures["traces"]
        return [(number, moment.after(row, classes[number], traces)) for number in order[:room]]

    def _compute_ahead(self, track: Track, moment: Moment) -> None:
        self._tried.add(moment.state.digest)
        self._computing = track, moment
        try:
            with self.worker.abortable():
                snapshot = self._advance(track, moment)
                with moment.task.computing:
                    snapshot.offers  # noqa: B018 - the card's text comes from them
        except Exception:  # it is reported if that answer is really given
            return
        finally:
            self._computing = None
        self._announce()

    def _lacks_notes(self, track: Track) -> bool:
        if self._unnotable.get(track.id) is track.run.strategy:
            return False
        return not all(map(track.run.journal.note, track.run.moment().state.steps))

    def _note(self, track: Track) -> None:
        try:
            with self.worker.abortable():
                track.run.note_one()
        except Exception:  # the chart keeps a gap; the present result says what is wrong
            self._unnotable[track.id] = track.run.strategy
        if self.viewer and not self._lacks_notes(track):
            self.viewer.refresh()

    def _play(self) -> None:
        """Through the past, and in the present by the oracle. A replay stops at the present."""
        state = self.state
        self._play_at, self.problem = time.monotonic() + state.pace, None
        try:
            if state.lineup.in_past:
                with state.changing("session"):
                    if state.playing:
                        state.seek(state.lineup.step + 1)
                        state.playing = state.lineup.in_past
                return
            if can_simulate(state) and simulate(state):
                return
        except Exception as error:
            self.problem = Failure.of(error)
        with state.changing("session"):
            state.playing = False

    def _report(self, description: str, share: float | None) -> None:
        self.progress, now = (description, share), time.monotonic()
        if self.viewer and now > self._reported_at + PROGRESS_SECONDS:
            self._reported_at = now
            # Not on this thread: it holds the strategy's lock, for which a custom card may wait.
            if not (self._reporting and self._reporting.is_alive()):
                self._reporting = threading.Thread(target=self.viewer.refresh, daemon=True)
                self._reporting.start()

    def _cancel_requests(self) -> None:
        while self._requests:
            self._requests.popleft().cancel()
