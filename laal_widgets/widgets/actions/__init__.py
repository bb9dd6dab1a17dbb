"""What the page can ask for. Each action takes the context and the request's arguments."""

from collections.abc import Callable
from typing import Any

from laal_widgets.widgets.actions import (
    causes,
    explaining,
    labelling,
    new_rows,
    reviewing,
    steering,
    teamwork,
)

Action = Callable[..., Any]


def _by_name(*actions: Action) -> dict[str, Action]:
    return {action.__name__: action for action in actions}


CHANGES = _by_name(
    *labelling.CHANGES, *steering.CHANGES, *teamwork.CHANGES, *new_rows.CHANGES, *causes.CHANGES
)
"""Done at once and in order. Their reply carries the new status, and maybe a sentence to show."""
LOOKUPS = _by_name(*reviewing.LOOKUPS, *steering.LOOKUPS, *teamwork.LOOKUPS)
"""Answered at once, from the newest snapshot."""
JOBS = _by_name(
    *labelling.JOBS, *reviewing.JOBS, *explaining.JOBS, *teamwork.JOBS, *new_rows.JOBS, *causes.JOBS
)
"""These call a strategy or take long, so the worker does them in its turn."""
