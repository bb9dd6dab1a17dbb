"""Classifiers whose errors are known, so that whole jobs run in a moment."""

import numpy as np

import laal_widgets as lw


class Stubborn:
    """It never learns, and gives each of its `guesses` the same `sureness`, or one for each row."""

    def __init__(self, guesses, sureness=0.999):
        self.guesses, self.sureness = guesses, np.broadcast_to(sureness, guesses.shape)

    def classify(self, problem):
        mass = np.tile((1 - self.sureness[:, None]) / 2, problem.n_classes)
        mass[np.arange(len(mass)), self.guesses % problem.n_classes] = self.sureness
        return lw.Belief.from_mass(mass)

    def rank(self, problem, belief):
        return (lw.Query(int(row)) for row in np.argsort(self.sureness, kind="stable"))


class Job:
    """Three classes, and a classifier that has the last `wrong` rows wrong."""

    def __init__(self, n=1000, wrong=5, sureness=0.999):
        self.data = np.arange(n, dtype=float)[:, None]
        self.truth = np.arange(n) % 3
        self.strategy = Stubborn((self.truth + (np.arange(n) >= n - wrong)) % 3, sureness)

    def learner(self, **options):
        options = {"strategy": self.strategy, "classes": [0, 1, 2], "target": 0.9} | options
        return lw.Learner(options.pop("data", self.data), **options)

    def answer(self, learner, batch=25, until=lambda: False):
        while not until() and (queries := learner.ask_many(batch)):
            learner.tell_many({query.row: int(self.truth[query.row]) for query in queries})
        return learner

    def accuracy(self, learner):
        return (learner.predict() == self.truth).mean()
