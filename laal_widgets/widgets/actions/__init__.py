"""What the front end can ask for. Each action takes the scene and the message's arguments."""

from collections.abc import Callable
from typing import Any

from laal_widgets.widgets.actions import explaining, labelling, reviewing, steering

Action = Callable[..., Any]

CHANGES: dict[str, Action] = {**labelling.ACTIONS, **steering.ACTIONS}
"""Actions that alter the picture: their reply carries a frame."""
QUESTIONS: dict[str, Action] = {**reviewing.ACTIONS, **explaining.ACTIONS}
