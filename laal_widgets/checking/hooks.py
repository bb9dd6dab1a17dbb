"""How audits and targets reach the core: blind cards, frozen labels, and notices."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools, Ints
from laal_widgets.checking import due
from laal_widgets.checking.attempts import Goal, goal_in
from laal_widgets.checking.estimate import Estimate
from laal_widgets.checking.evidence import evidence_of
from laal_widgets.checking.forecast import Forecast
from laal_widgets.checking.probabilities import probabilities
from laal_widgets.checking.recall import RecallForecast
from laal_widgets.checking.rechecks import is_unsettled
from laal_widgets.checking.trial import NO_ANSWER
from laal_widgets.learner.feature import Feature
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Query, best_classes

REASON = "It was drawn at random, to check the inferred labels."
REASON_IN_A_SEARCH = "It was drawn at random, to check the rows that look unlikely."


class Checks(Feature):
    def __init__(self, opened: State) -> None:
        self.estimate: Estimate | None = None
        """The newest that a view had computed. It may be a few answers behind."""
        self._estimated: object = None
        self._proven: tuple[Goal, int] | None = None
        """The goal and the number of attempts when there was last seen to be a certificate."""

    def preferred_rows(self, state: State) -> Bools | None:
        evidence = evidence_of(state)
        is_due = evidence and evidence.asks_changed_rows
        return evidence.trial.is_changed if is_due and evidence and evidence.trial else None

    def blind_queries(self, state: State, count: int) -> list[Query]:
        return as_queries(state, due.audit_rows(state, count) or due.target_rows(state, count))

    def blind_queries_next(self, state: State, count: int) -> list[Query]:
        return as_queries(state, due.audit_rows(state, count) or due.target_rows_next(state, count))

    def is_finished(self, state: State) -> bool:
        evidence = evidence_of(state)
        return evidence is not None and evidence.certificate is not None

    def amended(self, answer: Event, state: State, dealt_blind: set[int]) -> Event:
        """Its checks are the rows that were handed out blind, or that were next in line."""
        if not state.log.proofs:
            return answer
        rows = {row for row in answer.rows if row not in answer.rechecks}
        rows = {row for row in rows if not is_unsettled(state, row)}
        in_line = takewhile(rows.__contains__, due.target_rows(state, len(rows)))
        blind = (dealt_blind & rows).difference(state.audit.rows if state.audit else ())
        return replace(answer, checks=tuple(sorted({*in_line, *blind})))

    def follow_up(self, snapshot: Snapshot) -> Callable[[], Event | None] | None:
        """A new estimate, and the start of a proof if that calls for one."""
        state = snapshot.state
        subject = state.digest, id(snapshot.strategy), len(state.log.proofs)
        if (goal_in(state) is None and state.sought is None) or subject == self._estimated:
            return None
        self._estimated = subject

        def work() -> Event | None:
            if state.sought is not None:
                recall = RecallForecast(state)
                self.estimate = recall.estimate
                return recall.attempt(snapshot)
            forecast = Forecast(snapshot)
            self.estimate = forecast.estimate
            return forecast.attempt()

        return work

    def final_labels(self, snapshot: Snapshot) -> Ints | None:
        """While a certificate stands, the labels are those that it covers: frozen, or answered."""
        evidence = evidence_of(snapshot.state)
        if evidence is None or (proof := evidence.proof) is None or proof.attempt.sought:
            return None
        inferred = np.where(proof.is_changed, snapshot.predicted, proof.labels)
        return np.where(proof.answers == NO_ANSWER, inferred, proof.answers)

    def columns(self, snapshot: Snapshot, results: pd.DataFrame) -> dict[str, Any]:
        """Each label's `probability`. A frozen label that the classifier now disputes scores 0."""
        if goal_in(snapshot.state) is None:
            return {}
        labels, probability = snapshot.predicted, np.full(len(results), np.nan)
        rows = np.flatnonzero(labels >= 0)
        probability[rows] = probabilities(snapshot)[rows, labels[rows]]
        is_backed = labels == best_classes(snapshot.belief.scores)
        is_backed[snapshot.state.rows] = True
        return {"score": np.where(is_backed, results["score"], 0), "probability": probability}

    def notices(self, state: State) -> list[str]:
        """That the certificate has gone, until it is back or another attempt has begun."""
        if (evidence := evidence_of(state)) is None:
            return []
        if evidence.certificate:
            self._proven = evidence.goal, evidence.attempts
        if evidence.certificate or self._proven != (evidence.goal, evidence.attempts):
            return []
        if any(is_unsettled(state, row) for row in state.disputed):  # the next answer decides
            return []
        cause = "an answer that it rested on was changed, taken back or disputed"
        return [f"The certificate no longer holds: {evidence.objection or cause}."]


def as_queries(state: State, rows: list[int]) -> list[Query]:
    reason = REASON if state.sought is None else REASON_IN_A_SEARCH
    return [Query(row, "check", reason) for row in rows]
