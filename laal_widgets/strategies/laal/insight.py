"""What the views show of one LAAL classification, all from the plain path."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.strategies.laal import diffusion
from laal_widgets.strategies.offers import Layer, Stage
from laal_widgets.strategies.protocol import Belief, Problem, margins
from laal_widgets.strategies.standing import Standing

# An edge counts as weakened once it has lost this share of its weight.
WEAKENED = 0.01

PHASES: dict[Standing, tuple[str, str]] = {
    "unreached": ("exploring", "No label reaches it, and it is the densest such point."),
    "faint": ("exploring", "Labels barely reach it, so it is the least certain."),
    "contested": ("refining", "Two classes pull on it almost equally."),
    "sure": ("refining", "No point is in much doubt. This one has the smallest |χ̂|."),
}


class Classification:
    """The stages of LAClassifier. Like `diffusion`, it works in mass: χ = 2·mass − evidence."""

    def __init__(
        self, problem: Problem, weights: Sparse, t: int, adapt: Callable[[Floats], Sparse] | None
    ) -> None:
        self.problem, self.weights, self.t, self._adapt = problem, weights, t, adapt

    def mass(self, weights: Sparse, steps: int) -> Floats:
        start, rows = self.problem.one_hot(), self.problem.rows
        return diffusion.diffuse(diffusion.kernel(weights), start, rows, steps) if steps else start

    @cached_property
    def first_mass(self) -> Floats:
        """The mass behind χ̄."""
        return self.mass(self.weights, self.t)

    @cached_property
    def adapted(self) -> Sparse:
        """The weights of the second diffusion, on the same edges as `weights`."""
        return self._adapt(self.first_mass) if self._adapt else self.weights

    def weakened(self) -> Sparse:
        """The share of its weight that each edge loses, where that is more than `WEAKENED`."""
        loss = 1 - self.adapted.data / self.weights.data
        return diffusion.with_values(self.weights, np.where(loss > WEAKENED, loss, 0))

    def contributions(self, row: int) -> Floats:
        """For each answer, the chance that a walk of t steps from `row` meets it first.

        χ̂ at `row` is exactly the sum of these, each times its answer's ±1.
        """
        answered, backwards = self.problem.rows, diffusion.kernel(self.adapted).T
        walk = np.zeros(self.problem.space.n)
        walk[row] = 1
        absorbed = np.zeros(len(answered))
        for step in range(self.t + 1):
            walk = backwards @ walk if step else walk
            absorbed += walk[answered]
            walk[answered] = 0
        return absorbed

    def stages(self) -> list[Stage]:
        """The answers; χ̄'s t steps; the adapted kernel; and χ̂'s t steps."""
        t, pictured = self.t, {1, (self.t + 2) // 3, self.t}

        def first(step: int) -> Belief:
            return Belief.from_mass(self.first_mass if step == t else self.mass(self.weights, step))

        def second(step: int) -> Belief:
            return Belief.from_mass(self.mass(self.adapted, step))

        stages = [
            Stage("answers", "The answers: ±1 where a row has one, else 0.", partial(first, 0))
        ]
        for step in range(1, t + 1):
            caption = f"χ̄, step {step} of {t}: each point takes the mean of its neighbours."
            belief, shown = partial(first, step), step in pictured
            stages.append(Stage(f"χ̄, step {step}", caption, belief, None, shown, step))
        if self._adapt:
            caption = f"In red: the edges that lose over {WEAKENED:.0%}, as χ̄ changes across them."
            stages.append(Stage("weakened", caption, partial(first, t), self.weakened, True))
            for step in range(1, t + 1):
                caption = f"χ̂, step {step} of {t}: the same diffusion afresh, on the adapted edges."
                title = "χ̂" if step == t else f"χ̂, step {step}"
                stages.append(Stage(title, caption, partial(second, step), None, step == t, step))
        return stages

    def layers(self, belief: Belief) -> dict[str, Layer]:
        def first() -> Belief:
            return Belief.from_mass(self.first_mass, belief.reached)

        def difference() -> Floats:
            gaps: Floats = np.abs(belief.scores - first().scores).max(axis=1)
            return gaps

        return {
            "first": Layer("χ̄: before adaptation", first, "χ̄: the first diffusion."),
            "difference": Layer(
                "|χ̂ − χ̄|", difference, "What adaptation changed.", log=True, gap="no change"
            ),
        }

    def query_order(self, belief: Belief) -> Ints:
        """Every candidate, best first, as the paper's rule ranks them one at a time."""
        problem, degrees = self.problem, self.weights.sum(axis=1)
        doubt = belief.evidence if problem.known_classes < 2 else margins(belief.scores)
        order = np.lexsort((np.where(belief.reached, doubt, -degrees), belief.reached))
        return order[problem.candidates[order]]
