"""Second looks: an answer that the model firmly doubts is asked once more, later and blind.

A second look stands beside the first answer. If they differ, that is a conflict like one between
colleagues, and it is put to the person at once.
"""

from collections.abc import Callable
from dataclasses import replace

from laal_widgets.checking.evidence import evidence_of
from laal_widgets.guesses.doubts import slips
from laal_widgets.guesses.track_record import checkpoints
from laal_widgets.learner.feature import Feature
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.labels import ClassId
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Query

# An answer is asked again if it is at least this likely to be a slip.
FIRM_DOUBT = 0.2
# A check that contradicts its frozen label is that likely to be one, for a person who slips once
# in 25 answers, if the label's risk was under this.
SAFE_LABEL = 0.16
# All answers are reviewed whenever they have grown by this factor, and by at least so many.
REVIEW_GROWTH, LEAST_GAP = 1.08, 20
# So many answers come between a doubt and its second look.
LATER = 3

RECHECK = "You have answered it before. Take a fresh look: your first answer is hidden."
SETTLE = "Your two answers differ. The one that you give now stands."


class Rechecks(Feature):
    def __init__(self, opened: State) -> None:
        self._reviewed = 0
        self._doubted: dict[int, tuple[ClassId, int]] = {}
        """For each row, the class that is doubted, and the number of answers at its review."""

    def asks_again(self, state: State, row: int) -> bool:
        return any(query.row == row for query in self._due(state, LATER))

    def blind_queries(self, state: State, count: int) -> list[Query]:
        return self._due(state, 0)[:count]

    def blind_queries_next(self, state: State, count: int) -> list[Query]:
        return self._due(state, 1)[:count]

    def amended(self, answer: Event, state: State, dealt_blind: set[int]) -> Event:
        """A page may deal a second look a little early, but never without saying so."""
        due = {query.row for query in self._due(state, LATER) if query.phase == "recheck"}
        return replace(answer, rechecks=tuple(sorted(due & dealt_blind & {*answer.rows})))

    def lacks_review(self, state: State) -> bool:
        return state.task.recheck and self._reviewed != _next_review(state)

    def follow_up(self, snapshot: Snapshot) -> Callable[[], Event | None] | None:
        """A review of the answers, if one is due."""
        if not self.lacks_review(state := snapshot.state):
            return None
        self._reviewed = count = _next_review(state)

        def review() -> None:
            doubts = snapshot.doubts(state.rows[:count], state.labels[:count], slips)
            firm = (doubt.row for doubt in doubts if doubt.disagreement >= FIRM_DOUBT)
            found = {row: (state.answers[row].id, count) for row in firm}
            old = self._doubted  # a doubt that is already waiting keeps its turn
            self._doubted = found | {
                r: old[r] for r in found if r in old and old[r][0] == found[r][0]
            }

        return review

    def _due(self, state: State, ahead: int) -> list[Query]:
        """As things will stand after `ahead` more answers. Once the job is done, none waits."""
        if not state.task.recheck or state.audit_pending():
            return []
        evidence, rows = evidence_of(state), []
        is_over = bool(evidence and evidence.certificate) or not state.open_rows().any()
        wait = 0 if is_over else max(LATER - ahead, 0)
        for row, (id, count) in self._doubted.items():
            if _is_unrepeated(state, row) and state.answers[row].id == id:
                rows += [row] if is_over or len(state.rows) >= count + wait or not wait else []
        if evidence and (trial := evidence.trial):
            done, recent = trial.draw.done, state.rows[len(state.rows) - wait :]
            surprises = trial.is_mended[:done] & (trial.underway.forecast < SAFE_LABEL)
            drawn = trial.draw.drawn[surprises].tolist()
            rows += [row for row in drawn if _is_unrepeated(state, row) and row not in recent]
        return [
            *(Query(row, "settle", SETTLE) for row in state.disputed if is_unsettled(state, row)),
            *(Query(row, "recheck", RECHECK) for row in dict.fromkeys(rows)),
        ]


def _next_review(state: State) -> int:
    """How many of the answers it covers."""
    return checkpoints(len(state.rows), REVIEW_GROWTH, LEAST_GAP)[-1]


def is_unsettled(state: State, row: int) -> bool:
    """Whether this person's second look differs from their first, and they are yet to choose."""
    events = [*map(state.event_of, state.opinions(row))]
    is_own = any(row in one.rechecks and one.annotator == state.task.annotator for one in events)
    return is_own and row not in state.answers and row not in state.skipped


def _is_unrepeated(state: State, row: int) -> bool:
    """Whether this person has answered the row, and that is all that anyone has done with it."""
    steps = state.steps_on.get(row, ())
    is_own = len(steps) == 1 and steps[0].annotator == state.task.annotator
    is_single = row in state.answers and row not in state.shared
    return is_own and is_single and not steps[0].imported and row not in state.skipped
