"""Our strategies as contestants, driven through the public `Learner`."""

import numpy as np
from scipy import sparse

import laal_widgets as lw
from benchmarks.labels.sets import DataSet
from laal_widgets.arrays import Ints


class Ours:
    def __init__(self, strategy: str, data: DataSet, rows: Ints, labels: Ints, seed: int) -> None:
        known: list[int | None] = [None] * len(data.truth)
        for row, label in zip(rows, labels, strict=True):
            known[row] = int(label)
        self.learner = lw.Learner(
            data.features if data.table is None else data.table,
            strategy=strategy,
            labels=known if len(rows) else None,
            metric="cosine" if data.embedded or sparse.issparse(data.features) else "euclidean",
            seed=seed,
        )

    def ask(self, count: int) -> Ints:
        queries = self.learner.ask_many(count)
        if len(queries) < count:
            raise ValueError("The data set has fewer rows than the budget of answers.")
        return np.array([query.row for query in queries])

    def tell(self, rows: Ints, labels: Ints) -> None:
        self.learner.tell_many(dict(zip(rows.tolist(), labels.tolist(), strict=True)))

    def predict(self) -> Ints:
        return np.array([-1 if label is None else label for label in self.learner.predict()])
