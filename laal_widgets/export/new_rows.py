"""A snapshot's results for rows outside the data."""

import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.checking.evidence import evidence_of
from laal_widgets.checking.probabilities import calibration_of
from laal_widgets.data import arrivals
from laal_widgets.data.arrivals import CHUNK_ROWS, Arrivals
from laal_widgets.data.names import counted
from laal_widgets.data.read.exports import REPORT_TITLE, UNFAMILIAR, UNKNOWN
from laal_widgets.data.writing import write_file
from laal_widgets.export import reopening, report_page, tables
from laal_widgets.guesses.consensus import shares_of
from laal_widgets.guesses.new_rows import weighed
from laal_widgets.learner import guessing
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.tables import named
from laal_widgets.outside.imitation import Imitation, Scored
from laal_widgets.outside.nearest import FALSE_ALARMS, Nearest
from laal_widgets.progress import progress
from laal_widgets.strategies.protocol import Belief, agreement, best_classes

UNPROVEN = (
    "A certificate doesn't extend to new rows, so these labels are not proven. To prove them, add "
    "the rows to the job."
)


class NewRowsWarning(UserWarning):
    """What to know before trusting the labels of new rows."""

    def __init__(self, message: str = "") -> None:  # without it, `inspect.signature` raises
        super().__init__(message)


@dataclass(frozen=True, eq=False)
class NewRows:
    snapshot: Snapshot
    rows: Arrivals
    scored: Scored
    is_unfamiliar: Bools

    @classmethod
    def of(cls, snapshot: Snapshot, new: Any) -> "NewRows":
        space = snapshot.task.space
        rows = arrivals.read(new, snapshot.task.dataset)
        nearest = space.memo("nearest", lambda: Nearest(space.features, space.metric))
        old, copied = _own_scores(snapshot), _copied_rows(snapshot)
        parts, flags, answered = [], [], []
        for features in progress(rows.chunks(), "Labelling new rows", -(-rows.n // CHUNK_ROWS)):
            neighbours = nearest.to(points := nearest.placed(features))
            part = _imitation(snapshot, nearest, old)(points, neighbours)
            is_copy = neighbours.distances[:, 0] == 0
            for ours, theirs in zip(part, old, strict=True):
                ours[is_copy] = theirs[copied[neighbours.indices[is_copy, 0]]]
            parts.append(part)
            answered.append(
                is_copy & np.isin(copied[neighbours.indices[:, 0]], snapshot.state.rows)
            )
            flags.append(nearest.are_unfamiliar(points, neighbours))
        scored = Scored(*map(np.concatenate, zip(*parts, strict=True)))
        _weigh_guesses(snapshot, rows, scored, ~np.concatenate(answered))
        return cls(snapshot, rows, scored, np.concatenate(flags))

    @property
    def predicted(self) -> Ints:
        return np.where(self.scored.reached, best_classes(self.scored.scores), -1)

    def labels(self) -> NDArray[np.object_]:
        return named(self.snapshot.state.classes, self.predicted)

    def probabilities(self) -> Floats:
        calibration = calibration_of(self.snapshot)
        return calibration.probabilities(self.scored.scores, self.scored.evidence)

    def results(self) -> pd.DataFrame:
        source = np.where(self.scored.reached, "inferred", UNKNOWN).astype(object)
        source[self.is_unfamiliar] = UNFAMILIAR
        label = pd.Series(self.labels(), dtype=object)
        score = agreement(self.scored.scores, self.scored.evidence)
        frame = pd.DataFrame({"label": label, "source": source, "score": score})
        if evidence_of(self.snapshot.state):
            best = self.probabilities().max(axis=1, initial=0)
            # The checks say nothing about a row that may be of a class which the job lacks.
            frame["probability"] = np.where(self.scored.reached & ~self.is_unfamiliar, best, np.nan)
        return frame.set_axis(self.rows.index)

    def labelled_rows(self) -> pd.DataFrame:
        return tables.beside(self.rows.source, self.results(), as_text=False)

    def file(self, suffix: str, verbatim: bool = False) -> bytes:
        report = [[REPORT_TITLE], *([line] for line in self._report())] if self._report() else []
        reopening.remember_guesses(self.rows.old, self.rows.values, results := self.results())
        return tables.file(self.rows.source, results, suffix, verbatim, report)

    def write(self, path: str | PathLike[str], verbatim: bool) -> None:
        target, source = Path(path).expanduser(), self.rows.source
        own = source.reading.path if source else None
        if own and own.exists() and target.exists() and target.samefile(own):
            raise ValueError(f"{path} holds the new rows themselves. Choose another name.")
        write_file(self.file(target.suffix, verbatim), target)
        if target.suffix.lower() != ".xlsx":
            report_page.write_note_beside(target, self._report())

    def _report(self) -> list[str]:
        """A job with a target has a report with every export. This one's says what it lacks."""
        return self.notices() if evidence_of(self.snapshot.state) else []

    def notices(self) -> list[str]:
        count, n = int(self.is_unfamiliar.sum()), self.rows.n
        unproven = [UNPROVEN] if evidence_of(self.snapshot.state) else []
        if not count:
            return unproven
        return [
            f"{count:,} of {counted(n, 'new row')} ({100 * count / n:.3g} %) "
            f"{'is' if count == 1 else 'are'} unfamiliar: unlike all the data, and perhaps of a "
            f"new class. Up to about {100 * FALSE_ALARMS:.0f} % is usual.",
            *unproven,
        ]

    def warn(self, stacklevel: int) -> None:
        for notice in self.notices():
            warnings.warn(notice, NewRowsWarning, stacklevel=stacklevel)


def _weigh_guesses(snapshot: Snapshot, rows: Arrivals, scored: Scored, among: Bools) -> None:
    """Amend the scores of the rows `among` them that bring a guess of their own."""
    old = snapshot.task.guesses
    if old is None or (brought := guessing.of_new_rows(old, rows.source)) is None:
        return
    (codes, confidence), belief = brought, Belief(*scored)
    chances = weighed(shares_of(belief), codes, confidence, old, shares_of(snapshot.belief))
    among = among & (codes >= 0) & scored.reached
    scored.scores[among] = ((2 * chances - 1) * scored.evidence[:, None])[among]


def _own_scores(snapshot: Snapshot) -> Scored:
    """The belief, but with each answered row in its answer's class."""
    belief, state = snapshot.belief, snapshot.state
    scores, evidence = np.array(belief.scores, float), np.array(belief.evidence, float)
    overruled = (best_classes(scores[state.rows]) != state.labels) | ~belief.reached[state.rows]
    rows, labels = state.rows[overruled], state.labels[overruled]
    evidence[rows] = np.where(evidence[rows] > 0, evidence[rows], 1)
    scores[rows] = -evidence[rows, None]
    scores[rows, labels] = evidence[rows]
    return Scored(scores, evidence, snapshot.predicted >= 0)


def _copied_rows(snapshot: Snapshot) -> Ints:
    """For each old row, the one whose result a copy of it gets: an answered one, if any is."""
    originals, answered = snapshot.task.space.originals, snapshot.state.rows
    chosen = np.arange(len(originals))
    chosen[originals[answered]] = answered
    return chosen[originals]


def _imitation(snapshot: Snapshot, nearest: Nearest, old: Scored) -> Imitation:
    """The last one is kept, for the next chunk or call."""
    state, subject = snapshot.state, (snapshot.state.digest, snapshot.strategy)
    kept: list[tuple[Any, Imitation]] = state.task.space.memo("imitation", list)
    same = (one for (digest, by), one in kept if digest == state.digest and by is subject[1])
    if (found := next(same, None)) is None:
        found = Imitation(nearest, old, state.rows, state.task.seed)
        kept[:] = [(subject, found)]
    return found
