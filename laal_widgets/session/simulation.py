"""The simulated oracle's turn. It always answers the exact query."""

from laal_widgets.session.model import SessionModel
from laal_widgets.session.track import Track
from laal_widgets.session.worker import raise_if_dropped


def can_simulate(session: SessionModel) -> bool:
    return session.task.truth is not None and session.lineup.lead.role != "player"


def simulate(session: SessionModel, picked: int | None = None) -> bool:
    """Answer once, waiting for the queries. False if nothing was left to ask.

    In a game, `picked` is the person's move.
    """

    def subjects() -> list[object]:
        return [(track, track.subject(track.engine.state)) for track in session.lineup.told]

    with session.steady():
        session.require_present()
        lineup, told, before = session.lineup, session.lineup.told, subjects()
    rows: dict[Track, int | None] = {}
    for track in told:
        asker = lineup.asker(track)
        if asker.role == "player":
            if picked is None or picked in asker.engine.state.answers:
                raise ValueError("Pick a point that has no answer yet.")
            rows[track] = picked
        else:
            asker.engine.snapshot(queries=1)  # it is kept, for the map
            rows[track] = query.row if (query := asker.learner.ask()) else None
    raise_if_dropped()
    with session.changing("session"):
        if lineup.in_past or subjects() != before:
            return True  # a person has acted meanwhile
        for track, row in rows.items():
            if row is None:
                continue
            label = session.oracle.label(track.engine.state, row)
            if label is None:
                track.learner.skip(row)
            else:
                track.learner.tell(row, label)
    return any(row is not None for row in rows.values())
