"""The part of `Learner` that works to a target."""

import warnings

from laal_widgets.learner.events import Event
from laal_widgets.learner.run import Run
from laal_widgets.learner.target.attempts import DEFAULT_CONFIDENCE, Goal, checked_share, goal_in
from laal_widgets.learner.target.checks import blind_rows
from laal_widgets.learner.target.evidence import Certificate, evidence_of
from laal_widgets.learner.target.outlook import Estimate, Outlook
from laal_widgets.learner.team.teamwork import take_in_others


class Targeting:
    _run: Run

    @property
    def target(self) -> float | None:
        """The share of all rows that must be right. Assign another, or None to drop it."""
        goal = goal_in(self._run.moment().proofs)
        return goal.target if goal else None

    @target.setter
    def target(self, target: float | None) -> None:
        if target is not None:
            aim(self._run, *checked_goal(target, None))
            _warn_if_out_of_reach(self._run, stacklevel=3)
        elif self.target is not None:
            with self._run.changing():
                self._run.journal.record(Event("target"))

    @property
    def certificate(self) -> Certificate | None:
        """The proof that today's labels meet the target, or None. See docs/target.md."""
        take_in_others(self._run)
        evidence = evidence_of(self._run.moment())
        return evidence.certificate if evidence else None

    @property
    def estimate(self) -> Estimate | None:
        """The accuracy so far, and the answers left. None before there are a few blind checks."""
        take_in_others(self._run)
        if self.target is None and not len(blind_rows(self._run.moment())):
            return None
        return Outlook(self._run.snapshot()).estimate

    def _aim_from_the_start(self, target: float | None, confidence: float | None) -> None:
        run, stored = self._run, self.target
        aim(run, target, confidence)
        if stored and target and stored != target:
            change = f"The target is {target}, as target= says. The store had {stored}."
            run.notice = f"{run.notice} {change}" if run.notice else change
        _warn_if_out_of_reach(run, stacklevel=4)


def checked_goal(target: object, confidence: object) -> tuple[float | None, float | None]:
    return (
        None if target is None else checked_share("target", target, may_be_all=True),
        None if confidence is None else checked_share("confidence", confidence, may_be_all=False),
    )


def aim(run: Run, target: float | None, confidence: float | None) -> None:
    """What is left out stays as the log has it."""
    with run.changing():
        old = goal_in(run.moment().proofs)
        if (target := target or (old.target if old else None)) is None:
            return
        goal = Goal(target, confidence or (old.confidence if old else DEFAULT_CONFIDENCE))
        if goal != old:
            run.journal.record(goal.event())


def _warn_if_out_of_reach(run: Run, stacklevel: int) -> None:
    evidence = evidence_of(run.moment())
    if evidence and evidence.spare < 0 and not evidence.certificate:
        warnings.warn(
            f"The target can't be proven as things stand: it allows {evidence.allowed:,} wrong "
            f"labels, and {evidence.allowed - evidence.spare:,} rows can't be checked, being "
            "skipped, in conflict or outside pool=. Answer some of those, or lower the target.",
            stacklevel=stacklevel,
        )
