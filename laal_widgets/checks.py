"""Checks on arguments, with messages that name the argument and what it takes."""

import math
from collections.abc import Sequence
from numbers import Integral, Real


def require_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}.")


def require_positive(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number above 0, not {value!r}.")
    if not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {value}.")


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
