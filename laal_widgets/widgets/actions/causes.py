"""Going through the wrong rows, and trying what would mend one."""

import numpy as np

from laal_widgets.causes import remedies
from laal_widgets.causes.diagnosis import CAUSES, diagnose
from laal_widgets.causes.remedies import Remedy
from laal_widgets.checks import require_choice
from laal_widgets.figures import layers
from laal_widgets.learner.given import checked_row
from laal_widgets.strategies.protocol import margins
from laal_widgets.widgets.context import Context


def next_wrong(context: Context, track: int, cause: str | None = None) -> int:
    """Select the next wrong point, the surest mistakes first. Returns how many there are."""
    snapshot, session = context.drawn(track), context.session
    if cause is None:
        wrong = layers.wrong_rows(snapshot)
    else:
        require_choice("cause", cause, CAUSES)
        wrong = np.flatnonzero(diagnose(snapshot) == CAUSES.index(cause))
    order = wrong[np.argsort(-margins(snapshot.belief.scores[wrong]), kind="stable")].tolist()
    with session.changing("page"):
        after = order.index(session.selected) + 1 if session.selected in order else 0
        session.selected, session.playing = order[after % len(order)] if order else None, False
    return len(order)


def remedy(context: Context, track: int, row: int) -> Remedy | None:
    return remedies.remedy(context.session.lineup.track(track).engine, context.drawn(track), row)


def try_remedy(context: Context, track: int, row: int, answers: list[int]) -> None:
    """Give these rows their true labels in a new branch, and keep `row` in view."""
    session, origin = context.session, context.session.lineup.track(track)
    rows = [checked_row(one, session.task.space.n) for one in (row, *answers)]
    labels = remedies.true_answers(session.lineup.state(origin), rows[1:])
    session.branch(origin)
    session.tell(labels)
    session.selected = rows[0]


CHANGES = (try_remedy,)
JOBS = (next_wrong, remedy)
