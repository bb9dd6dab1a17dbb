"""Two ways to choose, before each query, between exploring and refining an SVM."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import entr, softmax

from laal_widgets.arrays import Floats
from laal_widgets.strategies.baselines.rules import farthest_first
from laal_widgets.strategies.baselines.svm import KernelMachine, nearest_boundary
from laal_widgets.strategies.ordering import ascending
from laal_widgets.strategies.protocol import Belief, Problem, Query

LEAST_CHANCE = 0.05
GROWTH = 2.0

EXPERTS = ("simple", "farthest", "risk")
UNIFORM_SHARE = 0.2
RISK_CANDIDATES, RISK_JUDGES = 100, 300


@dataclass(frozen=True)
class Osugi(KernelMachine):
    """Osugi, Kun and Scott: a coin picks farthest-first or SIMPLE, and learns from surprises.

    After an exploring answer, the chance p of exploring becomes p · λ · exp(3 − 4s), where s is
    the cosine between the SVM's outputs before and after. The LAAL paper gives no constants: here
    λ = 2, and p stays within [0.05, 0.95], starting at the top. It explores until two classes are
    known.
    """

    def classify(self, problem: Problem) -> Belief:
        belief = super().classify(problem)
        chance = _recalled(problem, "explore_chance", 1 - LEAST_CHANCE)
        before = replace(problem, rows=problem.rows[:-1], labels=problem.labels[:-1])
        if _recalled(problem, "explores", 0) and before.known_classes == problem.known_classes > 1:
            similarity = _cosine(self.decisions(before), belief.details)
            chance *= GROWTH * math.exp(3 - 4 * similarity)
            chance = min(max(chance, LEAST_CHANCE), 1 - LEAST_CHANCE)
        explores = problem.known_classes < 2 or problem.rng().random() < chance
        return replace(belief, traces={"explore_chance": chance, "explores": float(explores)})

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        if belief.traces["explores"]:
            return farthest_first(problem)
        return nearest_boundary(problem, belief)


@dataclass(frozen=True)
class COMB(KernelMachine):
    """Baram, El-Yaniv and Luz: a bandit picks among SIMPLE, farthest-first and least risk.

    The reward is the rise in the entropy of the predicted classes' shares. Here each expert
    advises only its first choice, which makes the original's EXP4 an EXP3, with a fifth of the
    draws uniform. The least-risk expert is `expected_risks`. It explores until two classes are
    known.
    """

    def classify(self, problem: Problem) -> Belief:
        belief = super().classify(problem)
        credits = np.array([_recalled(problem, f"credit_{name}", 0) for name in EXPERTS])
        shares = np.bincount(belief.scores.argmax(axis=1)) / problem.space.n
        entropy = float(entr(shares).sum() / math.log(max(problem.known_classes, 2)))
        if "expert" in problem.previous:
            last = int(_recalled(problem, "expert", 0))
            rise = math.exp(entropy) - math.exp(_recalled(problem, "class_entropy", 0))
            reward = (rise / (math.e - 1) + 1) / 2  # within [0, 1]
            credits[last] += UNIFORM_SHARE / len(EXPERTS) * reward / _chances(credits)[last]
        traces = {f"credit_{name}": float(credits[index]) for index, name in enumerate(EXPERTS)}
        traces["class_entropy"] = entropy
        if problem.known_classes > 1:
            traces["expert"] = float(problem.rng().choice(len(EXPERTS), p=_chances(credits)))
        return replace(belief, traces=traces)

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        drawn = belief.traces.get("expert")
        expert = EXPERTS[int(drawn)] if isinstance(drawn, float) else "farthest"
        if expert == "farthest":
            yield from farthest_first(problem)
        elif expert == "simple":
            yield from nearest_boundary(problem, belief)
        else:
            for row in ascending(expected_risks(self, problem, belief), problem.candidates):
                yield Query(row, "refinement", "Its answer should leave the SVM most confident.")


def expected_risks(machine: KernelMachine, problem: Problem, belief: Belief) -> Floats:
    """Roy and McCallum's rule: the mean entropy left after each row's answer; ∞ if not tried.

    It tries 100 random candidates and judges on 300 random rows. The SVM is not retrained for each
    possible answer: its outputs move as those of its least-squares counterpart would.
    """
    space, rows, rng = problem.space, problem.rows, problem.rng()
    tried = rng.permutation(np.flatnonzero(problem.candidates))[:RISK_CANDIDATES]
    judges = rng.permutation(space.n)[:RISK_JUDGES]
    ridge, links = 1 / machine.cost, machine.kernel(space, rows, tried)
    weights = np.linalg.solve(machine.kernel(space, rows, rows) + ridge * np.eye(len(rows)), links)
    shared = machine.kernel(space, judges, tried) - machine.kernel(space, judges, rows) @ weights
    pulls = shared / (1 + ridge - (links * weights).sum(axis=0))
    decisions, risks = belief.details, np.full(space.n, np.inf)
    targets = 2 * np.eye(decisions.shape[1]) - 1
    for row, pull in zip(tried, pulls.T, strict=True):
        after = decisions[judges] + pull[:, None] * (targets - decisions[row])[:, None, :]
        entropies = entr(softmax(after, axis=2)).sum(axis=2).mean(axis=1)
        risks[row] = softmax(decisions[row]) @ entropies
    return risks


def _chances(credits: Floats) -> Floats:
    return np.asarray((1 - UNIFORM_SHARE) * softmax(credits) + UNIFORM_SHARE / len(credits))


def _cosine(first: Floats, second: Floats) -> float:
    """Between two sets of outputs, each taken relative to its row's mean."""
    first, second = (part - part.mean(axis=1, keepdims=True) for part in (first, second))
    lengths = float(np.linalg.norm(first) * np.linalg.norm(second))
    return float((first * second).sum()) / lengths if lengths else 1.0


def _recalled(problem: Problem, name: str, default: float) -> float:
    value = problem.previous.get(name)
    return value if isinstance(value, float) else float(default)
