"""Answers until 90 % of a rare class is seen, and until the search may stop.

    python -m benchmarks.seeking FOLDER --out runs.jsonl

Each seed takes 75 rows of the class and at most 2,425 others; kitchenham is whole. A run starts
from one hit and one miss, and is answered in tens, or in tenths of the answers so far.
"""

import argparse
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import laal_widgets as lw
from benchmarks.labels import sets
from benchmarks.runs import Result, resumed
from laal_widgets.arrays import Bools

DESIGN = ("kitchenham", "news20_rec", "mlc_churn", "hypothyroid")
HELD_OUT = ("segmentation", "splice", "openintro.email", "modeldata.cells")
HITS, MISSES, LEAST_CLASS = 75, 2425, 70
RECALL, RISK = 0.9, 0.05


def job(folder: Path, name: str, seed: int) -> tuple[pd.DataFrame, Bools, list[int]]:
    """The table, which of its rows are hits, and the rows to start from."""
    table, truth = sets.sample(name, folder, most_rows=10**9)
    sizes, rng = np.bincount(truth), np.random.default_rng(seed)
    smallest = np.where(sizes >= LEAST_CLASS, sizes, len(truth)).argmin()
    is_hit = truth == (1 if name in ("kitchenham", "news20_rec") else smallest)
    hits, misses = (rng.permutation(np.flatnonzero(some)) for some in (is_hit, ~is_hit))
    rows = rng.permutation([*hits[:HITS], *misses[:MISSES]])
    start = [rows.tolist().index(row) for row in (hits[0], misses[0])]
    return table.iloc[rows].reset_index(drop=True), is_hit[rows], start


def batch(answers: int) -> int:
    return max(10, answers // 10)


def answers_to_see(is_hit: Bools, rows: list[int]) -> int:
    """A run that stopped short of the recall counts as having needed every row."""
    is_seen = is_hit[rows].cumsum() >= RECALL * is_hit.sum()
    return int(is_seen.argmax()) + 1 if is_seen.any() else len(is_hit)


def may_stop(said: Bools, n: int) -> bool:
    """Callaghan and Müller-Hansen (2020): each run of the last answers is tested as a sample."""
    draws = np.append(np.flatnonzero(said[::-1]), len(said))  # the longest with 0, 1, 2, … hits
    found = np.arange(len(draws))
    too_many = math.floor(said.sum() / RECALL) + 1 - said.sum() + found
    return bool((hypergeom.cdf(found, n - len(said) + draws, too_many, draws) < RISK).any())


def by_a_peer(table: pd.DataFrame, is_hit: Bools, rows: list[int], method: str) -> Result:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    is_text = "text" in table
    features = words.fit_transform(table["text"].fillna("")) if is_text else sets.encoded(table)
    model: Any = LogisticRegression(class_weight="balanced", solver="liblinear")
    if method != "logistic":
        forest = RandomForestClassifier(class_weight="balanced", random_state=0)
        model = LinearSVC(class_weight="balanced", random_state=0) if is_text else forest
    scores, stop = np.zeros(len(table)), None
    while stop is None or answers_to_see(is_hit, rows) > len(rows):
        model.fit(features[rows], is_hit[rows])
        if hasattr(model, "decision_function"):
            scores = model.decision_function(features)
        else:
            scores = model.predict_proba(features)[:, 1]
        order = np.argsort(-scores, kind="stable")
        before, rows = len(rows), [*rows, *order[~np.isin(order, rows)][: batch(len(rows))]]
        if stop is None and (may_stop(is_hit[rows], len(table)) or len(rows) == len(table)):
            ends = range(before, len(rows))
            stop = next(
                (end for end in ends if may_stop(is_hit[rows[:end]], len(table))), len(rows)
            )
    recall = is_hit[rows[:stop]].sum() / is_hit.sum()
    return {"to see": answers_to_see(is_hit, rows), "to stop": stop, "recall": recall}


def by_us(table: pd.DataFrame, is_hit: Bools, rows: list[int], method: str, seed: int) -> Result:
    strategy, _, embedded = method.partition("+")
    options: dict[str, Any] = {"text": "text", "embed": bool(embedded)} if "text" in table else {}
    learner = lw.Learner(table, strategy=strategy, seek="hit", target=RECALL, seed=seed, **options)
    asked, estimates = rows, []
    rows = []
    while asked:
        learner.tell_many({row: "hit" if is_hit[row] else "miss" for row in asked})
        rows += asked
        if now := learner.estimate:
            left = int(is_hit.sum() - is_hit[rows].sum())
            guess = now.remaining_low, now.remaining, now.remaining_high
            estimates.append([len(rows), now.answers_left, *guess, left])
        asked = [query.row for query in learner.ask_many(batch(len(rows)))]
    return {
        "to see": answers_to_see(is_hit, rows),
        "to stop": len(rows),
        "recall": is_hit[rows].sum() / is_hit.sum(),
        "estimates": estimates,
    }


def measured(folder: Path, name: str, method: str, seed: int) -> Result:
    if method in ("logistic", "forest-or-svm"):
        return by_a_peer(*job(folder, name, seed), method)
    return by_us(*job(folder, name, seed), method, seed)


def summarise_estimates(runs: pd.DataFrame) -> None:
    names = ["method", "set", "total", "answers", "left", "low", "remaining", "high", "truth"]
    jobs = runs[["method", "set", "to stop", "estimates"]].dropna().itertuples(index=False)
    seen = pd.DataFrame([(*job[:3], *one) for job in jobs for one in job[3]], columns=names)
    seen["covered"] = seen["truth"].between(seen["low"], seen["high"])
    seen["width"] = seen["high"] - seen["low"]
    seen["error"] = (seen["remaining"] - seen["truth"]).abs()
    seen["total off by"] = ((seen["answers"] + seen["left"]) / seen["total"] - 1).abs()
    figures = ["covered", "width", "error", "total off by"]
    for groups in (["method", "set"], ["method"]):
        print(seen.groupby(groups)[figures].mean().round(2).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", default=[*HELD_OUT, *DESIGN])
    parser.add_argument("--methods", nargs="+", default=["logistic", "forest-or-svm", "auto"])
    parser.add_argument("--seeds", type=int, default=3)
    runs = resumed(parser.parse_args(), measured)
    print(runs.pivot_table(["to see", "to stop"], "set", "method").round().to_string())
    print((runs["recall"] < RECALL).groupby(runs["method"]).sum().rename("stopped short"))
    if "estimates" in runs:
        summarise_estimates(runs)


if __name__ == "__main__":
    main()
