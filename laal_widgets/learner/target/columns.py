"""What a target changes in the table of results."""

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.target.evidence import evidence_of
from laal_widgets.learner.target.foresight import probabilities
from laal_widgets.strategies.protocol import best_classes


def target_columns(snapshot: Snapshot, score: Floats) -> dict[str, Floats]:
    """Each label's `probability`. A frozen label that the classifier now disputes scores 0."""
    if evidence_of(snapshot.moment) is None:
        return {}
    labels, probability = snapshot.predicted, np.full(len(score), np.nan)
    rows = np.flatnonzero(labels >= 0)
    probability[rows] = probabilities(snapshot)[rows, labels[rows]]
    is_backed = labels == best_classes(snapshot.belief.scores)
    is_backed[snapshot.moment.rows] = True
    return {"score": np.where(is_backed, score, 0), "probability": probability}
