"""What colleagues add to a learner, and the hooks by which they reach the core."""

import unicodedata
import warnings
from collections.abc import Iterator
from numbers import Real
from os import PathLike
from typing import Any

import pandas as pd

from laal_widgets.arrays import Bools
from laal_widgets.learner.feature import Feature
from laal_widgets.learner.learner import CoreLearner
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Belief, Problem, Query
from laal_widgets.team import conflicts, merging, sharing
from laal_widgets.team.agreement import Agreement, agreement

LONGEST_NAME = 60
OUTDATED = (
    "This job has since been opened elsewhere with added or changed rows. Run the cell again to "
    "get them. Your answers are kept, but no proof begins here until you do."
)


def checked_name(annotator: Any) -> str:
    if annotator is None:
        return ""
    if not isinstance(annotator, str):
        raise TypeError(f"annotator= takes a person's name, as text, not {annotator!r}.")
    name = " ".join(unicodedata.normalize("NFC", annotator).split())
    if not 0 < len(name) <= LONGEST_NAME or {*map(unicodedata.category, name)} & {"Cc", "Cs"}:
        raise ValueError(
            f"annotator= takes a name of 1 to {LONGEST_NAME} printable characters, "
            f"not {annotator!r}."
        )
    return name


def checked_overlap(overlap: Any) -> float:
    if isinstance(overlap, bool) or not isinstance(overlap, Real):
        raise TypeError(f"overlap= takes a share from 0 to 1, not {overlap!r}.")
    if not 0 <= float(overlap) <= 1:
        raise ValueError(f"overlap= takes a share from 0 to 1, such as 0.1, not {overlap}.")
    return float(overlap)


class Colleagues(Feature):
    def __init__(self, opened: State) -> None:
        self.listed = len(opened.log.events)
        """How many events the log had when this person last listed the conflicts.

        Their answer settles only conflicts older than that.
        """

    def preferred_rows(self, state: State) -> Bools | None:
        return sharing.own_rows(state)

    def reordered(
        self, state: State, queries: Iterator[Query], problem: Problem, belief: Belief
    ) -> Iterator[Query]:
        return sharing.shared_out(state, queries, problem.candidates)

    def asks_again(self, state: State, row: int) -> bool:
        return sharing.awaits_opinion(state, row)

    def amended(self, answer: Event, state: State, dealt_blind: set[int]) -> Event:
        return conflicts.settling(answer, state, self.listed)

    def columns(self, snapshot: Snapshot, results: pd.DataFrame) -> dict[str, Any]:
        return conflicts.export_columns(snapshot.state, results["source"])

    def notices(self, state: State) -> list[str]:
        """Only colleagues and proofs need every kernel to have the same rows."""
        matters = state.task.annotator or state.log.proofs or state.aside
        return [OUTDATED] if state.is_outdated and matters else []


class Teamwork(CoreLearner):
    def conflicts(self) -> pd.DataFrame:
        """The rows that people answered differently: `row`, `labels`, `annotators` and `item`.

        None of those answers counts until `tell(row, label)` settles the conflict.
        """
        state = self._engine.journal.newest()
        self._engine.feature(Colleagues).listed = len(state.log.events)
        return conflicts.table(state)

    @property
    def agreement(self) -> Agreement | None:
        """Cohen's κ, a float that also has `rows`, `observed` and `confused`.

        None until two people have answered the same rows, with more than one class among them.
        """
        return agreement(self._engine.journal.newest())

    def merge(self, store: str | PathLike[str]) -> int:
        """Take in a colleague's copy of the store, and return how many answers were new.

        Their file is only read. Where their answer differs from one here, that is a conflict.
        """
        outcome = merging.merge(self._engine.journal, store)
        self._warn_of_news()
        if outcome.left:
            warnings.warn(str(outcome), stacklevel=2)
        return outcome.answers
