"""What shares add to a learner, and the hook by which a view learns of a missed class."""

import warnings
from collections.abc import Callable
from typing import Any

import pandas as pd

from laal_widgets.checking.evidence import evidence_of
from laal_widgets.learner.feature import Feature
from laal_widgets.learner.learner import CoreLearner
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.state import State
from laal_widgets.proof.shares import Checked
from laal_widgets.shares.missed import missed_classes, warning_of
from laal_widgets.shares.sample import checked_of
from laal_widgets.shares.table import NO_CHECKS, Groups, Shares


class MissedClasses(Feature):
    def __init__(self, opened: State) -> None:
        self.warning = ""
        """Of the newest finished job that a view had computed."""
        self._judged: object = None

    def follow_up(self, snapshot: Snapshot) -> Callable[[], None] | None:
        subject = snapshot.state.digest, id(snapshot.strategy), len(snapshot.state.log.proofs)
        if subject == self._judged or not _is_finished(snapshot.state):
            return None
        self._judged = subject

        def work() -> None:
            self.warning = missed_warning(snapshot, checked_of(snapshot))

        return work


class Apportioning(CoreLearner):
    def shares(self, by: Any = None) -> pd.DataFrame:
        """Each class's `share` of the rows, corrected by the blind checks, from `low` to `high`.

        `by` is any column's name, or a value for each row: then each group has its own shares.
        Without checks, `low` and `high` are NaN.
        """
        engine = self._engine
        groups = None if by is None else Groups.of(by, engine.task.dataset)
        engine.journal.newest()
        snapshot = engine.final(engine.snapshot())
        shares = Shares.of(snapshot, checked_of(snapshot), groups)
        if shares.lacks_intervals:
            warnings.warn(NO_CHECKS, stacklevel=2)
        return shares.frame()


def missed_warning(snapshot: Snapshot, checked: Checked) -> str:
    """Empty unless the labels are proven right overall while a class is probably missed."""
    return warning_of(missed_classes(snapshot, checked)) if _is_finished(snapshot.state) else ""


def _is_finished(state: State) -> bool:
    evidence = evidence_of(state)
    return state.sought is None and evidence is not None and evidence.certificate is not None
