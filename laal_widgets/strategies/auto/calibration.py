"""How much to widen the process's error bars, judged by how well it foresaw each answer."""

import numpy as np
from scipy.special import log_ndtr, softmax

from laal_widgets.arrays import Floats

LOG_FACTORS = np.linspace(-0.7, 1.5, 12)
LOG_PRIOR = -0.5 * ((LOG_FACTORS - 0.2) / 0.8) ** 2


def gap_scale(targets: Floats, surprises: Floats, deviations: Floats) -> float:
    """What turns a row's standard deviation into that of the gap between two of its classes.

    Row i of `surprises` is the error in predicting answer i from those before it, in units of
    `deviations[i]`. These are fair tests however the rows were chosen, which leave-one-out's are
    not. Confident mistakes raise the scale, and that spreads the queries out.
    """
    answers, classes = targets.shape
    if classes < 2:
        return 1.0
    turns = np.arange(answers)
    scales = np.sqrt(2 * np.square(surprises).sum(axis=1).cumsum() / (turns + 1) / (classes - 1))
    foreseen = targets - surprises * deviations[:, None]
    labels = targets.argmax(axis=1)
    own = foreseen[turns, labels]
    foreseen[turns, labels] = -np.inf
    leads = (own - foreseen.max(axis=1)) / (deviations * scales)
    # The doubt is about the two best classes, and nothing could foresee a new one.
    tested = (foreseen > own[:, None]).sum(axis=1) < 2
    tested[np.unique(labels, return_index=True)[1]] = False
    likelihood = log_ndtr(leads[tested, None] / np.exp(LOG_FACTORS)).sum(axis=0)
    return float(scales[-1] * np.exp(softmax(LOG_PRIOR + likelihood) @ LOG_FACTORS))
