"""What was proven and how, and each class's share of the rows."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.checking.evidence import Evidence, evidence_of
from laal_widgets.checking.recall import RecallForecast
from laal_widgets.checking.trial import NO_ANSWER
from laal_widgets.data.names import counted
from laal_widgets.export.guess_quality import about_guesses
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.state import State
from laal_widgets.seeking.seeking import sought_name
from laal_widgets.shares.apportioning import missed_warning
from laal_widgets.shares.sample import checked_of
from laal_widgets.shares.table import NO_CHECKS, Groups, Shares, too_many
from laal_widgets.strategies.registry import title_of

MOST_GROUPS = 200

LIMITS = (
    "The answers are taken as right. The proof is of agreement with the people who gave them.",
    "It is about all rows together. A rare class can be mostly wrong within the target.",
    "It covers the labels that were exported with this report, and no later rows or edits.",
)
ON_TRUST = " This takes the labels that came with the data as right."
SEARCH_LIMITS = (
    LIMITS[0],
    "It is about the answered rows alone. The labels of the rest are not proven.",
    "It covers no later rows or edits.",
)


class Report(NamedTuple):
    is_proven: bool
    verdict: str
    facts: dict[str, str]
    method: str
    limits: tuple[str, ...]
    shares: pd.DataFrame | None = None
    """`class`, `rows` with that label, and its true `share` between `low` and `high`."""
    about_shares: str = ""
    by_group: Shares | None = None
    warning: str = ""
    """Of a class that is probably being missed."""


def percent(share: float) -> str:
    return f"{100 * share:.10g} %"


def percent_at_least(share: float) -> str:
    """Rounded down, so that it claims no more than was shown."""
    return percent(np.floor(share * 1000 + 1e-9) / 1000)


def report_of(snapshot: Snapshot, by: Any = None) -> Report | None:
    """Of a snapshot with its final labels. None without a target, a class to seek or `by`."""
    state, groups = snapshot.state, None if by is None else Groups.of(by, snapshot.task.dataset)
    if groups and len(groups.values) > MOST_GROUPS:
        raise ValueError(too_many(groups))
    evidence, is_seeking = evidence_of(state), state.sought is not None
    if not (evidence or is_seeking or groups):
        return None
    is_proven = bool(evidence and evidence.certificate)
    verdict = _search_verdict(state, evidence) if is_seeking else _verdict(evidence)
    if is_proven and (assumed := len(state.assumed)):
        condition = f"the {counted(assumed, 'label')} that came with the data can be trusted"
        verdict = verdict.replace("Proven:", f"Proven only if {condition}:", 1)
    report = Report(
        is_proven,
        verdict,
        _facts(snapshot, evidence),
        _search_method(evidence) if is_seeking else _method(evidence),
        limits=(SEARCH_LIMITS if is_seeking else LIMITS) if is_proven else (),
    )
    if is_seeking and not groups:  # the verdict has the one share that matters
        return report
    checked = checked_of(snapshot)
    whole, labels = Shares.of(snapshot, checked), snapshot.predicted
    rows = np.bincount(labels[labels >= 0], minlength=len(whole.classes))
    table = whole.frame().rename(columns={"label": "class"})
    table.insert(1, "rows", rows)
    return report._replace(
        shares=table.sort_values("share", ascending=False, kind="stable", ignore_index=True),
        about_shares=_about_shares(whole) + ON_TRUST * bool(len(state.assumed)),
        by_group=Shares.of(snapshot, checked, groups) if groups else None,
        warning=missed_warning(snapshot, checked),
    )


def _verdict(evidence: Evidence | None) -> str:
    if evidence is None:
        return "Not proven: this job has no target."
    goal = evidence.goal
    if not evidence.certificate:
        return f"Not proven: the target of {percent(goal.target)} has not been shown to hold."
    return (
        f"Proven: at least {percent(goal.target)} of the {evidence.n:,} labels are right, with "
        f"{percent(goal.confidence)} confidence."
    )


def _search_verdict(state: State, evidence: Evidence | None) -> str:
    name = f"“{sought_name(state)}”"
    if evidence and evidence.certificate:
        return (
            f"Proven: the {evidence.found:,} found are at least {percent(evidence.goal.target)} of "
            f"the rows that are {name}, with {percent(evidence.goal.confidence)} confidence."
        )
    now = RecallForecast(state).estimate
    if len(state.rows) == state.task.space.n:
        return f"Every row is answered, and {now.found:,} are {name}."
    return (
        f"Not proven: {now.found:,} found that are {name}. An estimate, which promises nothing, is "
        f"that about {now.remaining:,} more remain ({now.remaining_low:,}–{now.remaining_high:,})."
    )


def _search_method(evidence: Evidence | None) -> str:
    if evidence and evidence.proof:
        return (
            "The likeliest rows were read first. Rows were then drawn at random from the rest, "
            "likelier ones more often, and answered with the guess hidden. A sequential test, "
            "which allows for the weights and for stopping at any time, ruled out that more than "
            f"{evidence.proof.most_wrong:,} of the class are unread. The risks of all attempts add "
            f"up to at most {percent(1 - evidence.goal.confidence)}."
        )
    if evidence and evidence.certificate:
        return "So few rows are unread that the target holds even if all of them are of the class."
    return (
        "The likeliest rows were read first. The estimate extends the fall in the rate of finds, "
        "so it can't see a kind of row that was never met. Only a proven target bounds those."
    )


def _facts(snapshot: Snapshot, evidence: Evidence | None) -> dict[str, str]:
    path, n, answered = snapshot.task.dataset.path, snapshot.task.space.n, len(snapshot.state.rows)
    trial, is_seeking = evidence.trial if evidence else None, snapshot.state.sought is not None
    assumed, unread = len(snapshot.state.assumed), len(snapshot.state.unread)
    unknown = int((snapshot.predicted < 0).sum())
    inferred = n - answered - unread - unknown
    facts = {"Data": path.name} if path else {}
    facts["Labels"] = f"{answered - assumed:,} answered, {inferred:,} inferred"
    facts["Labels"] += f", {assumed:,} taken on trust" * bool(assumed)
    facts["Labels"] += f", {unread:,} given in bulk" * bool(unread)
    facts["Labels"] += f", {unknown:,} missing" * bool(unknown)
    facts["Strategy"] = title_of(snapshot.strategy)
    facts |= about_guesses(snapshot) | _about_second_looks(snapshot.state)
    if team := snapshot.state.team:
        facts["Answered by"] = ", ".join(team)
    if disputed := snapshot.state.disputed:
        facts["Conflicts"] = f"{counted(len(disputed), 'row')}, taken as unanswered"
    if trial:
        wrong = int(trial.is_mended[: trial.draw.done].sum())
        passed_over = int(trial.sample.wrong.sum()) - wrong
        met, fault = ("of the class", "missed") if is_seeking else ("wrong and mended", "wrong")
        facts["Random sample"] = f"{counted(trial.draw.done, 'row')}, {wrong:,} {met}"
        facts["Random sample"] += f", {passed_over:,} undecided and taken as {fault}" * bool(
            passed_over
        )
        facts["Attempt"] = f"number {trial.attempt.number}, at a risk of {100 * trial.risk:.2g} %"
        if changed := int((trial.is_changed & (trial.answers == NO_ANSWER)).sum()):
            facts["Changed since"] = f"{counted(changed, 'row')}, new or edited, taken as {fault}"
    if evidence and evidence.certificate:
        low = percent_at_least(evidence.certificate.low)
        facts["Lower bound"] = f"{low} {'found' if is_seeking else 'right'}"
    return facts | {"Written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}


def _about_second_looks(state: State) -> dict[str, str]:
    if not (rows := {row for step in state.steps for row in step.rechecks}):
        return {}
    repeated = sum(row in state.shared and row in state.answers for row in rows)
    return {"Second looks": f"{counted(len(rows), 'doubted answer')}, {repeated:,} the same again"}


def _method(evidence: Evidence | None) -> str:
    if evidence is None:
        return "These labels come with no promise. Set a target to get one."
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


def _about_shares(shares: Shares) -> str:
    if shares.lacks_intervals:
        return NO_CHECKS
    if not shares.checks.any():
        return "Every row is answered, so the shares are exact."
    return (
        "A classifier's counts are biased, so the shares are corrected by the errors in "
        f"{counted(shares.checks.sum(), 'random check')}. Each range is an approximate "
        f"{percent(shares.confidence)} interval for that share alone. An audit narrows them."
    )
