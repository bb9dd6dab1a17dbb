"""Everything that one widget shows, apart from how it reaches a browser."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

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
        if self.board.in_past or self.board.lead.role == "branch" or "replay" in self.extras:
            return None
        return next(iter(self.board.lead.run.state.audit_pending()), None)

    @property
    def past_branches(self) -> bool:
        """Whether a change made in the past starts a branch.

        Not with a store: one stray look back would send all later answers to memory instead.
        """
        return "branch" not in self.hidden and self.board.learners_told[0].store is None

    def refuse_silent_branch(self) -> None:
        if self.board.in_past and not self.past_branches:
            raise ValueError("This is the past, which can't be changed. Go to the last step first.")


def hidden_parts(hide: str | Iterable[str]) -> frozenset[str]:
    names = {hide} if isinstance(hide, str) else set(hide)
    if unknown := names - {"tools", *TOOLS, *CONTROLS}:
        choices = ", ".join(("tools", *TOOLS, *CONTROLS))
        raise ValueError(f"hide= doesn't know {sorted(unknown)}. Choose from {choices}.")
    return frozenset(names.union(TOOLS) if "tools" in names else names)
