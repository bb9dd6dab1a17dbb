"""The learners that one widget shows, and who gets each answer."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Literal

from laal_widgets.experiments.oracle import Oracle
from laal_widgets.figures.charts import Chart, Series, run_charts
from laal_widgets.figures.layers import DEFAULT_LAYER
from laal_widgets.learner.labels import Label
from laal_widgets.learner.learner import Learner
from laal_widgets.learner.run import Run
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import title_of

Mode = Literal["shared", "race", "game"]
"""shared: one learner asks and all are told. race: with the oracle, each asks for itself.
game: the person picks the first learner's points, and the others ask for themselves."""

MOST_PANES = 4


class Pane:
    """One map."""

    def __init__(self, learner: Learner, role: Literal["", "player", "branch"] = "") -> None:
        self.learner = learner
        self.role = role
        self.run = learner._run
        self.rewinder = Rewinder(self.run)

    @property
    def title(self) -> str:
        title = title_of(self.run.strategy)
        return {"": title, "player": "You", "branch": f"Branch: {title}"}[self.role]

    @property
    def steps(self) -> int:
        return len(self.run.state.steps)


class Board:
    def __init__(self, panes: Sequence[Pane], mode: Mode, oracle: Oracle) -> None:
        self.panes = list(panes)
        self.mode = mode
        self.oracle = oracle
        self.lead = self.panes[0]
        """The pane whose query the card shows."""
        self.layer = DEFAULT_LAYER
        self._viewing: int | None = None

    @property
    def step(self) -> int:
        """The step on show."""
        self.seek(self._viewing)  # an undo from Python can bring the present back to it
        return self.lead.steps if self._viewing is None else self._viewing

    @property
    def in_past(self) -> bool:
        return self.step < self.lead.steps

    @property
    def stamp(self) -> str:
        """Changes whenever an action begun on the old picture could mean something else."""
        journal = self.lead.run.journal
        return f"{id(journal)}:{len(journal.events)}:{self.step}"

    @property
    def learners_told(self) -> list[Learner]:
        """A branch and its origin never share an action. The first has the store, if any has."""
        if self.lead.role == "branch":
            return [self.lead.learner]
        return [pane.learner for pane in self.panes if pane.role != "branch"]

    def shown(self, pane: Pane | None = None) -> Run:
        """A pane's run at the step on show: beside a branch, its origin at the same step."""
        pane = pane or self.lead
        in_step = self.in_past or "branch" in (pane.role, self.lead.role)
        return pane.rewinder.at(self.step if in_step else None)

    def seek(self, step: int | None) -> None:
        self._viewing = None if step is None or step >= self.lead.steps else max(step, 0)

    def charts(self) -> list[Chart]:
        return run_charts([Series(pane.title, pane.run.curve()) for pane in self.panes])

    def tell(self, answers: dict[int, Label]) -> None:
        """A person's answers. In the past they start a branch, since the past can't change."""
        if self.in_past:
            self.branch()
        for learner in self.learners_told:
            for label in (
                dict.fromkeys(answers.values()) if self.lead.run.setting.closed_classes else ()
            ):
                learner.add_class(label)
            learner.tell_many(answers)

    def simulate(self, row: int | None = None) -> bool:
        """Let the oracle answer once: in a game, the `row` that the person picked."""
        first, *others = learners = self.learners_told
        if self.mode == "game" and self.lead.role == "player":
            if row is None or row in first._run.state.answers:
                raise ValueError("Pick a point that has no answer yet.")
            self._relay(row, [first])
            learners = others
        elif self.mode == "shared":
            query = self.lead.learner.ask()
            if query is not None:
                self._relay(query.row, learners)
            return query is not None
        answered = [self.oracle.answer(learner) for learner in learners]
        return any(answered)

    def branch(self, strategy: str | Strategy | None = None) -> None:
        if len(self.panes) >= MOST_PANES:
            raise ValueError(f"At most {MOST_PANES} maps fit side by side. Close a branch first.")
        self.lead = Pane(self.lead.learner.branch(self.step, strategy=strategy), "branch")
        self.panes.append(self.lead)
        self.seek(None)

    def close_branch(self, pane: Pane) -> None:
        if pane.role == "branch":
            self.panes.remove(pane)
            self.lead = self.panes[0] if self.lead is pane else self.lead
            self.seek(None)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a running cell from changing any learner meanwhile."""
        with ExitStack() as stack:
            for pane in self.panes:
                stack.enter_context(pane.learner._lock)
            yield

    def _relay(self, row: int, learners: list[Learner]) -> None:
        label = self.oracle.label(self.lead.learner, row)
        for learner in learners:
            if label is None:
                learner.skip(row)
            else:
                learner.tell(row, label)
