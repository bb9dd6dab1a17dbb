"""The causes of errors as a layer, and as a stacked chart."""

from collections.abc import Mapping, Sequence

import numpy as np

from laal_widgets.causes.diagnosis import CAUSES, NO_CAUSE, Cause, counts_of, diagnose
from laal_widgets.figures import palette, shading
from laal_widgets.figures.painting import Key, Legend, Picture
from laal_widgets.figures.specs import ChartLine, ChartSpec
from laal_widgets.learner.snapshot import Snapshot

TITLE = "Errors by cause"
# From the floor up. The causes that go first lie on top, so that they are seen to melt away.
STACK: tuple[Cause, ...] = ("border", "leak", "undiscovered", "misled", "unreached")
CEILINGS = (0.05, 0.1, 0.25, 0.5)


def layer(snapshot: Snapshot) -> Picture:
    causes = diagnose(snapshot)
    slots = {cause: palette.CAUSES + place for place, cause in enumerate(palette.CAUSE_INKS)}
    by_row = np.array([slots[cause] for cause in CAUSES])[causes]
    keys = tuple(Key(cause, palette.own_shade(slots[cause])) for cause in reversed(STACK))
    counts = counts_of(causes)
    listed = ", ".join(f"{counts[cause]:,} {cause}" for cause in reversed(STACK) if counts[cause])
    truth = snapshot.task.truth
    gap = "right, or no truth" if truth and (truth.codes < 0).any() else "right"
    legend = Legend(f"{listed or 'No row is wrong'}.", "other", gap, keys)
    return Picture(shading.shades(by_row, 1.0, causes != NO_CAUSE), legend)


def chart(
    answers: Sequence[float], shares: Sequence[Mapping[Cause, float]], steps: Sequence[int] = ()
) -> ChartSpec:
    """It has a band for each cause that ever occurs."""
    bands = [
        ChartLine(cause, "area", palette.CAUSE_INKS[cause], [*answers], [*heights], [*steps], [])
        for cause in STACK
        if any(heights := [point[cause] for point in shares])
    ]
    # At first nearly every row is wrong. An axis that held that would flatten the rest of the run.
    later = (one for x, one in zip(answers, shares, strict=True) if 4 * x >= answers[-1])
    highest = max((sum(point.values()) for point in later), default=1)
    ceiling = next((one for one in CEILINGS if one >= 1.25 * highest), 1)
    return ChartSpec("causes", TITLE, bands, y_scale="share", y_range=(0, ceiling))


def on_one_scale(charts: Sequence[ChartSpec]) -> list[ChartSpec]:
    """Those that are charts of causes get the tallest one's axis."""
    ends = max(
        (one.y_range for one in charts if one.name == "causes" and one.y_range), default=None
    )
    return [one._replace(y_range=ends) if one.name == "causes" else one for one in charts]
