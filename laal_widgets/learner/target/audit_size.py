"""How large a fixed audit has to be."""

import numpy as np
from scipy.special import bdtr, betaincinv

from laal_widgets.learner.audit import CONFIDENCE
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.target.outlook import Outlook

SIZES = np.arange(30, 1001, 10)
POWER = 0.8
MARGIN = 0.04


def suggested_size(snapshot: Snapshot) -> int:
    """The least that is likely to show the target. Failing that, to come within `MARGIN`."""
    outlook, tail = Outlook(snapshot), (1 - CONFIDENCE) / 2
    inferred = int((snapshot.predicted >= 0).sum()) - len(snapshot.moment.rows)
    if inferred <= 0:
        return int(SIZES[0])
    rate = outlook.error_rate
    enough = 1 - betaincinv(SIZES * (1 - rate), SIZES * rate + 1, tail) <= rate + MARGIN
    if evidence := outlook.evidence:
        unknown = evidence.n - evidence.answered - inferred
        allowed = np.clip((evidence.allowed - unknown) / inferred, 0, 1)
        errors = np.arange(SIZES[-1])[:, None].clip(max=SIZES)
        is_passed = bdtr(errors, SIZES, allowed) <= tail
        shows = (bdtr(errors, SIZES, rate) * is_passed).max(axis=0) >= POWER
        enough = shows if shows.any() else enough
    return min(int(SIZES[enough].min(initial=SIZES[-1])), inferred)
