"""Any strategy, with guesses: the blended belief, and queries that mend the most."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.guesses import insight
from laal_widgets.guesses.blend import Guessed
from laal_widgets.guesses.column import Guesses
from laal_widgets.guesses.consensus import by_diffusion, by_shortcut, pooled, with_answers
from laal_widgets.guesses.track_record import TrackRecord, Verdict, opinion_of, remembered
from laal_widgets.strategies.offers import Offers, offers_of
from laal_widgets.strategies.ordering import ascending
from laal_widgets.strategies.protocol import Belief, Problem, Query, Strategy, checked_belief

# The strategy chooses among the rows that are likeliest to be wrong, so many from so many.
SHORTLIST, PICKS = 120, 25
# This share of the turns is the strategy's own, to find where the guesses are sure and wrong.
# Beyond so many answers, it falls as their inverse.
FREE_TURNS, FREE_ANSWERS = 0.2, 150
MOST_STRATEGIES = 8


class Details(NamedTuple):
    own: Belief
    """The strategy's, from the answers alone."""
    verdict: Verdict
    chances: Floats


@dataclass(frozen=True, eq=False)
class Guided:
    """The strategy never sees the guesses, so it needs to know nothing of them."""

    strategy: Strategy
    guesses: Guesses
    labels: Sequence[Any]
    """The job's classes."""
    numbers: Ints
    """The class of each of the guesses' names, or −1."""
    given: Ints | None = None
    """The rows of `labels=`, which often come sorted by class."""
    bulk: Ints | None = None
    """The rows of bulk labels. They teach the strategy, but can't judge the guesses."""

    @cached_property
    def classes(self) -> Ints:
        """Each row's guess as a class number. −1 for a gap, or a name that is no class."""
        return np.asarray(np.append(self.numbers, -1)[self.guesses.codes])

    def classify(self, problem: Problem) -> Belief:
        guessed, (verdict, by_guesses) = self._guessed(problem), self._weighed(problem)
        own = _copied(checked_belief(self.strategy.classify(problem), problem))
        opinion = opinion_of(own, problem.labels)
        chances = verdict.blend.chances(by_guesses, opinion) * verdict.use
        chances += opinion.shares * (1 - verdict.use)
        chances[problem.rows] = 0
        chances[problem.rows, problem.labels] = 1

        reached = own.reached | self._informed(guessed)
        evidence = np.maximum(verdict.use + (1 - verdict.use) * own.evidence.clip(max=1), 1e-30)
        named = np.flatnonzero(self.classes >= 0)
        trust = chances[named, self.classes[named]].sum() / (self.guesses.codes >= 0).sum()
        return Belief.from_mass(
            chances * (evidence * reached)[:, None],
            reached,
            traces={**own.traces, "trust_guesses": float(trust)},
            details=Details(own, verdict, chances),
        )

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        details: Details = belief.details
        # Where the guesses lack classes, only the strategy can find their rows.
        lacking = np.isin(np.arange(problem.n_classes), self.numbers, invert=True).mean()
        least = FREE_TURNS * FREE_ANSWERS / max(len(problem.rows), FREE_ANSWERS)
        share = max(least, 1 - details.verdict.use, lacking)
        free = iter(self.strategy.rank(problem, details.own))
        mending, left = self._mending(problem, details), problem.candidates.copy()
        for turn in range(len(problem.rows), len(problem.rows) + int(left.sum())):
            is_free = round((turn + 1) * share) > round(turn * share)
            query = _next(free, left) if is_free else None
            if (query := query or _next(mending, left)) is None:
                return
            left[query.row] = False
            yield query

    def offers(self, problem: Problem, belief: Belief) -> Offers:
        own = offers_of(self.strategy, problem, belief.details.own)
        return insight.offers(own, problem, belief, self.classes, self.labels)

    def by_guesses(self, problem: Problem) -> Floats:
        """(answered rows, classes) probabilities, from the guesses as the answers weigh them."""
        return np.asarray(softmax(self._weighed(problem)[1][problem.rows], axis=1))

    def _weighed(self, problem: Problem) -> tuple[Verdict, Floats]:
        """With the guesses' part of every row's scores, which only a new verdict changes."""
        guessed = self._guessed(problem)
        meanings = (self.numbers[:, None] == np.arange(problem.n_classes)).astype(np.float32)
        record = TrackRecord(self.strategy, self._judges(problem), guessed, meanings, self._kept)
        verdict, last = record.verdict(), problem.scratch.get("guesses")
        if last is None or last[0] is not verdict:
            last = problem.scratch["guesses"] = verdict, verdict.blend.by_guesses(guessed)
        return verdict, last[1]

    def _guessed(self, problem: Problem) -> Guessed:
        """The guesses, cleaned by each other. No answer has a part in it."""

        def compute() -> Guessed:
            guesses, everyone = self.guesses, np.arange(problem.space.n)
            rows = np.flatnonzero(guesses.codes >= 0)
            posed = replace(problem, rows=rows, labels=guesses.codes[rows], scratch={})
            posed = replace(posed, n_classes=len(guesses.names))
            opinions = [by_diffusion(posed, everyone), *by_shortcut(self.strategy, posed, everyone)]
            consensus = pooled(opinions, guesses.codes)
            cleaned = consensus.given(
                posed.one_hot() if guesses.chances is None else guesses.chances
            )
            sureness = np.zeros(len(everyone), np.float32) + guesses.sureness(guesses.confidence)
            return Guessed(
                cleaned,
                consensus.chances,
                guesses.codes,
                sureness.astype(np.float32),
                consensus.coherence(guesses.codes),
            )

        return remembered(self._kept.setdefault("guessed", {}), None, compute, 1)

    @cached_property
    def _kept(self) -> dict[Hashable, Any]:
        # The entry holds the strategy, so that its id stays its own.
        new: dict[Hashable, Any] = {"strategy": self.strategy}
        return remembered(self.guesses.kept, id(self.strategy), lambda: new, MOST_STRATEGIES)

    def _judges(self, problem: Problem) -> Problem:
        """The answers that the guesses are judged by, with those of `labels=` shuffled."""
        places = np.flatnonzero(~np.isin(problem.rows, () if self.bulk is None else self.bulk))
        is_given = np.isin(problem.rows[places], () if self.given is None else self.given)
        shuffled = np.random.default_rng(problem.seed).permutation(places[is_given])
        return with_answers(problem, np.concatenate([shuffled, places[~is_given]]))

    def _informed(self, guessed: Guessed) -> Bools:
        """The rows for which the guesses favour some class of the job."""

        def favourites() -> Ints:
            is_flat = np.ptp(guessed.cleaned, axis=1) < 1e-4
            return np.where(is_flat, guessed.codes, guessed.cleaned.argmax(axis=1))

        best = remembered(self._kept.setdefault("favourites", {}), None, favourites, 1)
        return np.asarray(np.append(self.numbers, -1)[best] >= 0)

    def _mending(self, problem: Problem, details: Details) -> Iterator[Query]:
        """A row may come more than once."""
        safety = details.chances.max(axis=1) + 1e-6 * problem.rng().random(problem.space.n)
        riskiest = ascending(safety, problem.candidates)
        shortlist = list(islice(riskiest, SHORTLIST))
        allowed = np.zeros_like(problem.candidates)
        allowed[shortlist] = True
        chosen = self.strategy.rank(replace(problem, candidates=allowed), details.own)
        picks = (query.row for query in islice(chosen, PICKS) if allowed[query.row])
        for rows in (picks, shortlist, riskiest):
            for row in rows:
                yield Query(row, "refinement", "Its label is among the likeliest to be wrong.")


def _next(queries: Iterator[Query], left: Bools) -> Query | None:
    return next((query for query in queries if left[query.row]), None)


def _copied(belief: Belief) -> Belief:
    """The strategy's next call may overwrite its arrays."""
    scores, evidence, reached = belief.scores.copy(), belief.evidence.copy(), belief.reached.copy()
    return replace(belief, scores=scores, evidence=evidence, reached=reached, changed=None)
