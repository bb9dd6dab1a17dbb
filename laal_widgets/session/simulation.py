"""The simulated oracle's turn. It always answers the exact query."""

from laal_widgets.learner.target import asking
from laal_widgets.session.state import SessionState
from laal_widgets.session.track import Track


def can_simulate(state: SessionState) -> bool:
    return state.task.truth is not None and state.lineup.lead.role != "player"


def simulate(state: SessionState, picked: int | None = None) -> bool:
    """Answer once, waiting for the queries. False if nothing was left to ask.

    In a game, `picked` is the person's move.
    """
    with state.lock:
        state.require_present()
        lineup, told = state.lineup, state.lineup.told
        moments = [track.run.moment() for track in told]
    rows: dict[Track, int | None] = {}
    for track in told:
        asker = lineup.asker(track)
        if asker.role == "player":
            if picked is None or picked in asker.run.state.answers:
                raise ValueError("Pick a point that has no answer yet.")
            rows[track] = picked
        else:
            rows[track] = _asked_of(asker)
    with state.changing("session"):
        unchanged = (
            one.is_same(track.run.moment()) for one, track in zip(moments, told, strict=True)
        )
        if state.lineup.told != told or lineup.in_past or not all(unchanged):
            return True  # a person has acted meanwhile
        for track, row in rows.items():
            if row is None:
                continue
            label = state.oracle.label(track.learner, row)
            if label is None:
                track.learner.skip(row)
            else:
                track.learner.tell(row, label)
    return any(row is not None for row in rows.values())


def _asked_of(track: Track) -> int | None:
    track.run.snapshot(queries=1)  # it is kept, for the map
    return next((query.row for query in asking.queries(track.run, 1)), None)
