"""The data and the fixed facts that a learner shares with its branches."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from laal_widgets.arrays import Bools
from laal_widgets.data.dataset import Dataset
from laal_widgets.graph.space import Space
from laal_widgets.guesses.column import Guesses
from laal_widgets.log.labels import LabelColumn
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
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The keywords that decide the labels, as the store keeps them."""
    annotator: str = ""
    overlap: float = 0.0
    guesses: Guesses | None = None
    recheck: bool = False

    def settings_with(self, strategy: Strategy) -> dict[str, Any]:
        return {**self.settings, "strategy": describe(strategy)}
