"""What guesses gain, what bad ones cost, how old labels are cleaned, and what slips cost.

    python -m benchmarks.guesses FOLDER --out runs.jsonl

FOLDER holds NAME.csv.gz for each set, with the class in the column `label`. stance also has a
model's `guess` and `confidence`. The study "cleanlab" needs that package. Runs that are in `--out`
already are not repeated.
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import laal_widgets as lw
from laal_widgets.arrays import Ints

BATCH, LOOKS = 10, 200
CHANGED, SLIPS = 0.08, 0.04
TABLES = ("mlc_churn", "hpc_jobs", "splice", "hypothyroid", "credit")
Figures = dict[str, float]


class Job(NamedTuple):
    table: pd.DataFrame
    truth: Ints
    names: list[Any]

    def learner(self, seed: int, **options: Any) -> lw.Learner:
        texts: dict[str, Any] = {"text": "text", "embed": True} if "text" in self.table else {}
        return lw.Learner(self.table, strategy="auto", seed=seed, **texts, **options)

    def named(self, numbers: Ints) -> Any:
        return np.array(self.names, dtype=object)[numbers]

    def answer(self, learner: lw.Learner, rows: list[int]) -> None:
        learner.tell_many({row: self.names[self.truth[row]] for row in rows})

    def wrong(self, learner: lw.Learner) -> int:
        return int((learner.predict() != self.named(self.truth)).sum())

    def changed(self, labels: Ints, share: float, rng: np.random.Generator) -> Ints:
        others = (labels + rng.integers(1, len(self.names), len(labels))) % len(self.names)
        return np.where(rng.random(len(labels)) < share, others, labels)

    def guesses(self, kind: str, seed: int) -> dict[str, Any]:
        """`Learner`'s keywords."""
        truth, rng = self.truth, np.random.default_rng(seed)
        if kind == "none":
            return {}
        if kind == "model":
            return {"guesses": "guess", "guess_confidence": "confidence"}
        if kind == "codebook":
            return {"classes": dict.fromkeys(self.names, ""), "guesses": True}
        if kind == "coarse":
            return {"classes": self.names, "guesses": [f"group {one // 2}" for one in truth]}
        random, swap = rng.integers(len(self.names), size=len(truth)), np.arange(len(self.names))
        largest = np.argsort(-np.bincount(truth))[:2]
        swap[largest] = largest[::-1]
        noisy = np.where(rng.random(len(truth)) < 0.2, random, truth)
        made = {"random": random, "swapped": swap[truth], "noisy": noisy}
        return {"guesses": self.named(made[kind])}


@cache
def load(name: str, folder: Path) -> Job:
    table = pd.read_csv(folder / f"{'banking77' if name == 'banking20' else name}.csv.gz")
    if name == "banking20":
        table = table[table["label"].isin(sorted(set(table["label"]))[:20])]
    if len(table) > (most := 3000 if name == "banking77" else 2500):
        table = table.sample(most, random_state=0)
    names, truth = np.unique(table.pop("label"), return_inverse=True)
    return Job(table.reset_index(drop=True), truth, names.tolist())


def curve(job: Job, kind: str, seed: int, answers: int = LOOKS) -> Figures:
    """Per cent right over all rows. "along" is the mean from 10 answers on."""
    learner = job.learner(seed, **job.guesses(kind, seed))
    wrong = [job.wrong(learner)]
    for _ in range(answers // BATCH):
        job.answer(learner, [query.row for query in learner.ask_many(BATCH)])
        wrong.append(job.wrong(learner))
    right = 100 * (1 - np.array(wrong) / len(job.truth))
    points = {f"at {at}": right[at // BATCH] for at in (0, 30, 100, 200) if at <= answers}
    return points | {"along": right[1:].mean()}


def harm(job: Job, kind: str, seed: int) -> Figures:
    return curve(job, kind, seed, 100)


def least_confident(job: Job, _: str, seed: int) -> Figures:
    order = np.lexsort(
        (np.random.default_rng(seed).random(len(job.truth)), job.table["confidence"])
    )
    is_wrong = (job.table["guess"].to_numpy() != job.named(job.truth))[order]
    right = 100 * (1 - (is_wrong.sum() - np.append(0, is_wrong.cumsum())) / len(order))
    along = right[BATCH : LOOKS + 1 : BATCH].mean()
    return {f"at {at}": right[at] for at in (0, 30, 100, 200)} | {"along": along}


def proof(job: Job, target: str, seed: int) -> Figures:
    learner = job.learner(seed, target=float(target), **job.guesses("model", seed))
    answers = 0
    while rows := [query.row for query in learner.ask_many(BATCH)]:
        job.answer(learner, rows)
        answers += len(rows)
    is_false = job.wrong(learner) > (1 - float(target)) * len(job.truth)
    return {"answers": answers, "false": float(is_false)}


def cleaning(job: Job, route: str, seed: int) -> Figures:
    """The wrong labels that are left after 200 looks."""
    old = job.changed(job.truth, CHANGED, np.random.default_rng(seed))
    if route == "guesses":
        learner = job.learner(seed, guesses=job.named(old))
        for _ in range(LOOKS // BATCH):
            job.answer(learner, [query.row for query in learner.ask_many(BATCH)])
    else:
        learner = job.learner(seed, labels=job.named(old))
        job.answer(learner, learner.mistakes()["row"].head(LOOKS).tolist())
    return {"left": job.wrong(learner)}


def cleanlab(job: Job, model: str, seed: int) -> Figures:
    from cleanlab.rank import get_label_quality_scores  # type: ignore[import-not-found]
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    old = job.changed(job.truth, CHANGED, np.random.default_rng(seed))
    forest, logistic = RandomForestClassifier(random_state=seed), LogisticRegression(max_iter=500)
    features, fitted = lw.Learner(job.table).features, forest if model == "forest" else logistic
    chances = cross_val_predict(fitted, features, old, method="predict_proba")
    unseen = np.argsort(get_label_quality_scores(old, chances))[LOOKS:]
    return {"left": int((old != job.truth)[unseen].sum())}


def slips(job: Job, kind: str, seed: int) -> Figures:
    """Every look is counted, and each may slip afresh."""
    learner = job.learner(seed, target=0.95, recheck=kind == "recheck")
    rng, looks, slipped = np.random.default_rng(seed), 0, set()
    while len(rows := np.array([query.row for query in learner.ask_many(BATCH)], dtype=int)):
        given = job.changed(job.truth[rows], 0 if kind == "none" else SLIPS, rng)
        learner.tell_many(dict(zip(rows.tolist(), job.named(given), strict=True)))
        slipped.update(rows[given != job.truth[rows]].tolist())
        looks += len(rows)
    left = (learner.predict() != job.named(job.truth))[list(slipped)].sum()
    is_false = job.wrong(learner) > 0.05 * len(job.truth)
    return {"looks": looks, "slips": len(slipped), "left": int(left), "false": float(is_false)}


def speed(job: Job, kind: str, seed: int) -> Figures:
    """CPU time to the first query, and for each of 200 single answers, with and without in turn."""
    learners = {"with": job.learner(seed, **job.guesses(kind, seed)), "without": job.learner(seed)}
    seconds: dict[str, list[float]] = {name: [] for name in learners}
    for _ in range(LOOKS + 1):
        for name, learner in learners.items():
            start = time.process_time()
            job.answer(learner, [query.row for query in learner.ask_many(1)])
            seconds[name].append(time.process_time() - start)
    first = {f"first s, {name}": taken[0] for name, taken in seconds.items()}
    return first | {f"ms, {name}": 1000 * sum(s[1:]) / LOOKS for name, s in seconds.items()}


def each(sets: tuple[str, ...], *kinds: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in sets for kind in kinds]


GOOD = [("stance", "model"), *each(("banking20", "banking77"), "codebook")]
BAD = ("none", "random", "swapped", "coarse")
STUDIES: dict[str, tuple[Callable[[Job, str, int], Figures], list[tuple[str, str]]]] = {
    "curve": (curve, [*GOOD, ("banking20", "noisy")]),
    "least-confident": (least_confident, [("stance", "model")]),
    "harm": (harm, each(("banking20", "hpc_jobs", "splice"), *BAD)),
    "proof": (proof, each(("stance",), "0.9", "0.95")),
    "cleaning": (cleaning, each(TABLES, "mistakes", "guesses")),
    "cleanlab": (cleanlab, each(TABLES, "forest", "logistic")),
    "slips": (slips, each(("banking20",), "none", "slips", "recheck")),
    "speed": (speed, GOOD),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--studies", nargs="+", default=list(STUDIES), choices=list(STUDIES))
    parser.add_argument("--only", nargs="+", help="only these sets, or these kinds")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    options.out.touch()
    runs = [json.loads(line) for line in options.out.read_text().splitlines()]
    keys = ["study", "set", "kind", "seed"]
    done = {tuple(run[key] for key in keys) for run in runs}
    for seed in range(options.seeds):
        for study in options.studies:
            measure, cases = STUDIES[study]
            for name, kind in cases:
                case = study, name, kind, seed
                if case not in done and {name, kind} & set(options.only or [name]):
                    figures = measure(load(name, options.folder), kind, seed)
                    runs.append(dict(zip(keys, case, strict=True)) | figures)
                    with options.out.open("a") as file:
                        print(json.dumps(runs[-1]), file=file)
    for study, some in pd.DataFrame(runs).groupby("study"):
        groups = some.drop(columns=["study", "seed"]).dropna(axis=1).groupby(["set", "kind"])
        print(study, groups.mean().round(2).assign(seeds=groups.size()).to_string(), sep="\n")


if __name__ == "__main__":
    main()
