"""Setting a target, and what the person is told of it when a job is opened."""

import warnings
from dataclasses import replace

from laal_widgets.checking.attempts import DEFAULT_CONFIDENCE, Goal, checked_share, goal_in
from laal_widgets.checking.evidence import Evidence, evidence_of
from laal_widgets.data.names import counted
from laal_widgets.log.events import Event
from laal_widgets.log.journal import Journal
from laal_widgets.log.state import State
from laal_widgets.proof.betting import allowed_errors

BY_HAND = "by hand"
"""The `phase` of a target that was set in the widget."""


def checked_goal(target: object, confidence: object) -> tuple[float | None, float | None]:
    return (
        None if target is None else checked_share("target", target, may_be_all=True),
        None if confidence is None else checked_share("confidence", confidence, may_be_all=False),
    )


def aim(journal: Journal, target: float | None, confidence: float | None) -> None:
    goal = _completed(goal_in(journal.state), target, confidence)
    if goal and (goal != goal_in(journal.state) or _is_by_hand(journal.state)):
        journal.record(goal.event())


def aim_by_hand(journal: Journal, goal: Goal | None) -> None:
    """As the Target tab does. It stands until the cell's own `target=` is changed."""
    journal.record(replace(goal.event() if goal else Event("target"), phase=BY_HAND))


def aim_on_opening(journal: Journal, target: float | None, confidence: float | None) -> str:
    """Returns a notice, if the store's target and the one asked for differ."""
    if target is None and confidence is None:
        return ""
    old, events = goal_in(journal.state), reversed(journal.state.log.proofs)
    asked = next((e.proof for e in events if e.kind == "target" and e.phase != BY_HAND), {})
    again = {"target": target, "confidence": confidence}.items()
    is_unchanged = all(value in (None, asked.get(name)) for name, value in again)
    if is_unchanged and _is_by_hand(journal.state):
        if old and old == _completed(old, target, confidence):
            return ""
        now = f"is {100 * old.target:g} %, as it was set" if old else "was dropped"
        return f"The target {now} in the Target tab, which overrules the cell's target=."
    aim(journal, target, confidence)
    if old and target and target != old.target:
        return f"The target is {target}, as target= says. The store had {old.target}."
    return ""


def _completed(old: Goal | None, target: float | None, confidence: float | None) -> Goal | None:
    """What is left out stays as it was."""
    if target := target or (old.target if old else None):
        return Goal(target, confidence or (old.confidence if old else DEFAULT_CONFIDENCE))
    return None


def _is_by_hand(state: State) -> bool:
    return next((e.phase for e in reversed(state.log.proofs) if e.kind == "target"), "") == BY_HAND


def warn_if_out_of_reach(state: State) -> None:
    evidence = evidence_of(state)
    if evidence and evidence.found is not None:  # what it allows grows with the hits found
        if outside := int((~state.task.pool).sum() - (~state.task.pool[state.rows]).sum()):
            warnings.warn(
                f"The {outside:,} rows outside pool= can't be checked, so the proof counts them "
                "as rows of the class that were missed. Leave them out of the data instead.",
                stacklevel=3,
            )
    elif evidence and evidence.spare < 0 and not evidence.certificate:
        warnings.warn(
            f"The target can't be proven as things stand: it allows {evidence.allowed:,} wrong "
            f"labels, and {evidence.allowed - evidence.spare:,} rows can't be checked, being "
            "skipped, in conflict or outside pool=. Answer some of those, or lower the target.",
            stacklevel=3,
        )


def warn_of_assumed(state: State) -> None:
    """If the labels that are taken on trust could by themselves make the claim untrue."""
    evidence = evidence_of(state)
    if evidence and evidence.assumed > evidence.allowed:
        warnings.warn(
            f"The proof takes the {evidence.assumed:,} labels that came with the data as right, "
            "and will say so. If nobody has checked them, pass them as guesses=, not as labels=.",
            stacklevel=3,
        )


def fate_of_certificate(state: State, rows_before: int) -> str:
    """What a change of the data has done to it. Empty if there was none.

    It is in the past tense, since a view shows it for as long as it is open.
    """
    if (evidence := evidence_of(state)) is None:
        return ""
    if evidence.certificate:
        return "The certificate survived this change."
    if not _was_proven(evidence, rows_before - len(state.aside), rows_before):
        return ""
    changed = len(evidence.trial.changed_rows) if evidence.trial else evidence.n - rows_before
    cause = f"it can't vouch for {counted(changed, 'new or edited row')}"
    cause = cause if changed > 0 else "the rows that are left must meet the target by themselves"
    return f"The certificate went with this change: {cause}. Answer on to get it back."


def _was_proven(evidence: Evidence, rows_kept: int, rows_before: int) -> bool:
    target, trial = evidence.goal.target, evidence.trial
    if evidence.found is not None:
        unread = rows_kept - evidence.answered
        return (trial.most_wrong_unchanged if trial else unread) <= evidence.allowed
    if trial and trial.most_wrong_unchanged <= allowed_errors(target, trial.attempt.rows_then):
        return True
    return rows_kept - evidence.answered <= allowed_errors(target, rows_before)
