"""The classes whose rows a finished job has probably given to other classes."""

from typing import NamedTuple

import numpy as np

from laal_widgets.checking.probabilities import probabilities
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.labels import Label
from laal_widgets.proof.planning import TRUST
from laal_widgets.proof.shares import Checked

# A class is named if about this share of its rows, and this many, have another label, and if that
# is so many times the share among all rows.
LEAST_SHARE, LEAST_ROWS, LEAST_RATIO = 0.15, 3, 1.5
MOST_NAMED = 3


class Missed(NamedTuple):
    label: Label
    labelled: int
    missed: int
    """A guess at how many more of its rows have another label."""


def missed_classes(snapshot: Snapshot, checked: Checked) -> list[Missed]:
    """The worst first. The calibrated probabilities give a forecast, and the checks correct it."""
    labels, classes = snapshot.predicted, snapshot.state.classes
    chances, has_label = probabilities(snapshot), labels[:, None] == np.arange(len(classes))
    right, stray = (chances * has_label).sum(axis=0), chances * ~has_label
    drawn = np.where(checked.is_drawn, 0, checked.chances).clip(max=0.9)
    is_error = checked.is_drawn & (checked.answers >= 0) & (checked.answers != checked.labels)
    met = np.bincount(checked.answers[is_error], minlength=len(classes))
    missed = stray.sum(axis=0) * (TRUST + met) / (TRUST + drawn / (1 - drawn) @ stray)
    share = missed / np.maximum(missed + right, 1)
    least = max(LEAST_SHARE, LEAST_RATIO * missed.sum() / len(labels))
    return [
        Missed(classes[number], int(has_label[:, number].sum()), round(missed[number]))
        for number in np.argsort(-share, kind="stable")
        if share[number] >= least and missed[number] >= LEAST_ROWS
    ]


def warning_of(missed: list[Missed]) -> str:
    """Empty if there are none."""
    if not missed:
        return ""
    worst, *others = missed
    rough = int(float(f"{worst.missed:.1g}" if worst.missed < 100 else f"{worst.missed:.2g}"))
    text = (
        f"“{worst.label}” is probably being missed: besides the {worst.labelled:,} with that "
        f"label, roughly {rough:,} of its rows have another."
    )
    if others:
        names = ", ".join(f"“{one.label}”" for one in others[: MOST_NAMED - 1])
        more = f" and {len(missed) - MOST_NAMED} more" * (len(missed) > MOST_NAMED)
        text += f" The same goes for {names}{more}."
    return f"{text} To find them, open the job with seek={worst.label!r}."
