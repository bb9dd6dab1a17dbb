"""Everything that one widget shows, apart from how it reaches a browser."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from laal_widgets.learner.audit import assess
from laal_widgets.widgets.board import Board
from laal_widgets.widgets.cards import Render
from laal_widgets.widgets.positions import Positions

TOOLS = (
    *("answers", "find", "batch", "classes", "audit", "data", "export"),
    *("inspect", "diffusion", "parameters", "sigma", "branch"),
)
CONTROLS = ("strategy", "layers", "lasso", "timeline", "play", "charts", "truth")


@dataclass
class Scene:
    board: Board
    positions: Positions
    hidden: frozenset[str] = frozenset()
    render: Render | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    """More fields for each frame, such as the playground's settings."""

    def audit_row(self) -> int | None:
        """The row that a running audit needs next. While there is one, the widget is blind."""
        audit = None if self.board.in_past else assess(self.board.lead.run.state)
        return audit.pending[0] if audit and audit.pending else None


def hidden_parts(hide: str | Iterable[str]) -> frozenset[str]:
    names = {hide} if isinstance(hide, str) else set(hide)
    if unknown := names - {"tools", *TOOLS, *CONTROLS}:
        choices = ", ".join(("tools", *TOOLS, *CONTROLS))
        raise ValueError(f"hide= doesn't know {sorted(unknown)}. Choose from {choices}.")
    return frozenset(names.union(TOOLS) if "tools" in names else names)
