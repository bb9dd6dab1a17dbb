"""The data and the fixed facts that a learner shares with its branches."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from laal_widgets.arrays import Bools
from laal_widgets.data.dataset import Dataset
from laal_widgets.graph.space import Space
from laal_widgets.learner.labels import LabelColumn
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import describe


@dataclass(frozen=True, eq=False)
class Task:
    dataset: Dataset
    space: Space
    truth: LabelColumn | None
    pool: Bools
    seed: int
    closed_classes: bool
    reserved: tuple[Any, ...]
    """The names of the columns that hold labels."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The keywords that decide the labels, as the store keeps them."""
    annotator: str = ""
    overlap: float = 0.0
    computing: "threading.RLock" = field(default_factory=threading.RLock)
    """Held round every call of a strategy, so that none has to be safe for threads."""

    def settings_with(self, strategy: Strategy) -> dict[str, Any]:
        return {**self.settings, "strategy": describe(strategy)}
