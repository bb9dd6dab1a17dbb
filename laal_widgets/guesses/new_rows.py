"""How the guesses of rows outside the data count: by how the data's own guesses have fared."""

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.guesses.column import Guesses

# The guesses are cut into thirds by their confidence, at these normal scores.
THIRDS = (-0.43, 0.43)
# A new row's neighbours are never taken to rule a class out.
HEDGE = 0.03


def weighed(
    context: Floats, codes: Ints, confidence: Floats | None, old: Guesses, chances: Floats
) -> Floats:
    """Bayes' rule: each class's chance by a row's `context`, times that of its guess in the class.

    `chances` are the classes' probabilities for the data's rows, whose guesses are `old`.
    """
    classes, has_guess = chances.shape[1], old.codes >= 0
    counts = np.zeros((len(old.names), len(THIRDS) + 1, classes))
    thirds = np.digitize(np.zeros(len(old.codes)) + old.sureness(old.confidence), THIRDS)
    np.add.at(counts, (old.codes[has_guess], thirds[has_guess]), chances[has_guess])
    sizes = counts.sum(axis=(0, 1)) + 1e-9
    counts += sizes / sizes.sum()  # one more row of each kind, which favours no class
    if confidence is None:
        seen = counts.sum(axis=1)[codes]
    else:
        seen = counts[codes, np.digitize(np.zeros(len(codes)) + old.sureness(confidence), THIRDS)]
    joint = ((1 - HEDGE) * context + HEDGE / classes) * seen / sizes
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))
