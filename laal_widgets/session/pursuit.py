"""A session's work towards its learner's target, which is done between one result and the next."""

from dataclasses import replace

from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.target import asking
from laal_widgets.learner.target.attempts import goal_in
from laal_widgets.learner.target.outlook import Outlook
from laal_widgets.session.state import SessionState
from laal_widgets.session.track import Track


def due(state: SessionState) -> Snapshot | None:
    """The lead's newest result under today's target, if no estimate was made from it yet."""
    with state.lock:
        lead, now = state.lineup.lead, state.lineup.moment()
    if lead.result is None or goal_in(now.proofs) is None:
        return None
    snapshot = lead.result.snapshot
    if snapshot.moment.is_same(now):
        snapshot = replace(snapshot, moment=now)
    elif snapshot.moment.proofs != now.proofs:
        return None
    return None if lead.estimated == _subject(snapshot) else snapshot


def pursue(state: SessionState, track: Track, outlook: Outlook) -> None:
    """Take the outlook's estimate, and begin a proof if it calls for one."""
    track.estimate, attempt = outlook.estimate, outlook.attempt()
    if attempt is None:
        return
    with state.changing("session"):
        # Later answers do no harm, but an undo could void the attempt as it begins.
        then, now = outlook.snapshot.state.events, state.lineup.moment(track).state.events
        if track is state.lineup.lead and now[: len(then)] == then:
            if question := state.question():
                state.hold(question.row)  # a card never changes under a person's hand
            asking.begin(track.run, attempt)


def note(track: Track, snapshot: Snapshot) -> None:
    """Beforehand, so that an estimate which fails is not tried again."""
    track.estimated = _subject(snapshot)


def _subject(snapshot: Snapshot) -> object:
    return snapshot.state.digest, id(snapshot.moment.strategy), len(snapshot.moment.proofs)
