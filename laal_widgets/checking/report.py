"""What was proven and how, and each class's share of the rows."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.arrays import Floats, Ints
from laal_widgets.checking.evidence import Evidence, evidence_of
from laal_widgets.checking.trial import NO_ANSWER
from laal_widgets.data.names import counted
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.proof.shares import corrections
from laal_widgets.strategies.registry import title_of

# Fewer checks than this say nothing useful of a class.
LEAST_FOR_SHARES = 10

LIMITS = (
    "The answers are taken as right. The proof is of agreement with the people who gave them.",
    "It is about all rows together. A rare class can be mostly wrong within the target.",
    "It covers the labels that were exported with this report, and no later rows or edits.",
)


class Report(NamedTuple):
    is_proven: bool
    verdict: str
    facts: dict[str, str]
    method: str
    shares: pd.DataFrame
    """`class`, `rows` with that label, and its true `share` between `low` and `high`."""
    about_shares: str
    limits: tuple[str, ...]


def percent(share: float) -> str:
    return f"{100 * share:.10g} %"


def percent_at_least(share: float) -> str:
    """Rounded down, so that it claims no more than was shown."""
    return percent(np.floor(share * 1000 + 1e-9) / 1000)


def report_of(snapshot: Snapshot) -> Report | None:
    """Of a snapshot with its final labels. None without a target."""
    if (evidence := evidence_of(snapshot.state)) is None:
        return None
    goal, certificate = evidence.goal, evidence.certificate
    verdict = f"Not proven: the target of {percent(goal.target)} has not been shown to hold."
    if certificate:
        verdict = (
            f"Proven: at least {percent(goal.target)} of the {evidence.n:,} labels are right, with "
            f"{percent(goal.confidence)} confidence."
        )
    shares, about = _shares(snapshot, evidence)
    facts, limits = _facts(snapshot, evidence), LIMITS if certificate else ()
    return Report(bool(certificate), verdict, facts, _method(evidence), shares, about, limits)


def _facts(snapshot: Snapshot, evidence: Evidence) -> dict[str, str]:
    path, trial, n = snapshot.task.dataset.path, evidence.trial, evidence.n
    inferred = int((snapshot.predicted >= 0).sum()) - evidence.answered
    unknown = n - evidence.answered - inferred
    facts = {"Data": path.name} if path else {}
    facts["Labels"] = f"{evidence.answered:,} answered, {inferred:,} inferred"
    facts["Labels"] += f", {unknown:,} missing" * bool(unknown)
    facts["Strategy"] = title_of(snapshot.strategy)
    if team := snapshot.state.team:
        facts["Answered by"] = ", ".join(team)
    if disputed := snapshot.state.disputed:
        facts["Conflicts"] = f"{counted(len(disputed), 'row')}, taken as unanswered"
    if trial:
        wrong = int(trial.is_mended[: trial.draw.done].sum())
        passed_over = int(trial.sample.wrong.sum()) - wrong
        facts["Random sample"] = f"{counted(trial.draw.done, 'row')}, {wrong:,} wrong and mended"
        facts["Random sample"] += f", {passed_over:,} undecided and taken as wrong" * bool(
            passed_over
        )
        facts["Attempt"] = f"number {trial.attempt.number}, at a risk of {100 * trial.risk:.2g} %"
        if changed := int((trial.is_changed & (trial.answers == NO_ANSWER)).sum()):
            facts["Changed since"] = f"{counted(changed, 'row')}, new or edited and taken as wrong"
    if evidence.certificate:
        facts["Lower bound"] = f"{percent_at_least(evidence.certificate.low)} right"
    return facts | {"Written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}


def _method(evidence: Evidence) -> str:
    if evidence.proof:
        return (
            "The inferred labels were frozen. Rows were then drawn at random, doubtful ones more "
            "often, and answered with the guess hidden. A sequential test, which allows for the "
            "weights and for stopping at any time, ruled out more than "
            f"{counted(evidence.proof.most_wrong, 'wrong label')}. The risks of all attempts add "
            f"up to at most {percent(1 - evidence.goal.confidence)}."
        )
    if evidence.certificate:
        return "So many rows are answered that the target holds even if all the others are wrong."
    if evidence.spare < 0:
        return "Too many rows are skipped, disputed or outside the pool for a proof to succeed."
    return "These labels come with no promise. Answer on until the learner has no more questions."


def _shares(snapshot: Snapshot, evidence: Evidence) -> tuple[pd.DataFrame, str]:
    classes, n, trial = snapshot.state.classes, evidence.n, evidence.trial

    def count(labels: Ints) -> Floats:
        return np.bincount(labels[labels >= 0], minlength=len(classes)).astype(float)

    rows, answered = count(snapshot.predicted), count(snapshot.state.labels)
    estimate, low, high = rows, answered, answered + n - evidence.answered
    about = (
        "No random sample corrects these shares. Each is the labels' own, and its range is all "
        "that the answers leave possible."
    )
    if trial and (done := trial.draw.done) >= LEAST_FOR_SHARES:
        others = done + np.flatnonzero(trial.is_mended[done:])
        mended = count(trial.said[others]) - count(trial.frozen[others])
        drawn = trial.frozen[:done], trial.said[:done]
        more = corrections(trial.sample, *drawn, mended, evidence.goal.confidence)
        frozen = count(np.where(trial.answers == NO_ANSWER, trial.labels, trial.answers))
        slack = trial.unvouched + int((trial.said[:done] == NO_ANSWER).sum())
        estimate = (frozen + more.estimate).clip(low, high)
        spare = estimate - answered  # what is corrected must still add up to all the rows
        estimate = answered + spare * (n - evidence.answered) / max(spare.sum(), 1e-9)
        low, high = (
            np.minimum((frozen + more.low - slack).clip(low, high), estimate),
            np.maximum((frozen + more.high + slack).clip(low, high), estimate),
        )
        about = (
            "A classifier's counts are biased, so the shares are corrected by the errors in the "
            f"random sample. Each range is an approximate {percent(evidence.goal.confidence)} "
            "interval for that class alone."
        )
    columns = {"rows": rows.astype(int), "share": estimate / n, "low": low / n, "high": high / n}
    table = pd.DataFrame({"class": pd.Series(classes, dtype=object), **columns})
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True), about
