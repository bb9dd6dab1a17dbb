"""What a learner tells of its progress."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """The share of all rows whose label is right. It is a guide, and no proof.

    With `seek=`, the share is that of the class's rows which are among the answers.
    """

    accuracy: float
    low: float
    high: float
    answers_left: int | None
    """A forecast of the answers until the target is proven. None without a target."""
    found: int | None = None
    """The answers in the class that is sought. This and the rest are None without `seek=`."""
    remaining: int | None = None
    """About how many of its rows have no answer."""
    remaining_low: int | None = None
    remaining_high: int | None = None
