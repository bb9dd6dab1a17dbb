"""What a proof costs, and how honest the probabilities and the estimate are.

    python -m benchmarks.target FOLDER --out runs.jsonl

FOLDER holds NAME.csv.gz for each set, with the class in the column `label`. Runs that are in
`--out` already are not repeated.
"""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr
from sklearn.linear_model import LogisticRegression

import laal_widgets as lw
from benchmarks.calibration import calibration_error
from laal_widgets.arrays import Bools, Ints
from laal_widgets.checking.evidence import evidence_of
from laal_widgets.export.exporting import newest_labels
from laal_widgets.export.report import report_of
from laal_widgets.learner.learner import engine_of
from laal_widgets.proof.betting import allowed_errors
from laal_widgets.strategies.protocol import margins

DESIGN = {
    "mlc_churn": 0.93,
    "splice": 0.95,
    "segmentation": 0.95,
    "usps": 0.95,
    "magic": 0.85,
    "banking77": 0.95,
}
HELD_OUT = {"waveform": 0.85, "hypothyroid": 0.98, "credit": 0.8, "mushroom": 0.99}
MOST_ROWS = 2500
BATCH = 10
AUDIT_SIZE = 100


class Job(NamedTuple):
    data: Any
    truth: Ints
    target: float
    options: dict[str, Any]

    def learner(self, strategy: Any, seed: int, **options: Any) -> lw.Learner:
        return lw.Learner(self.data, strategy=strategy, seed=seed, **self.options, **options)

    def answer(self, learner: lw.Learner, rows: list[int]) -> None:
        learner.tell_many({row: int(self.truth[row]) for row in rows})

    def right(self, learner: lw.Learner) -> Bools:
        return np.asarray(learner.predict() == self.truth)


class Logistic:
    """Logistic regression on the same features, asking by smallest margin."""

    def classify(self, problem: lw.Problem) -> lw.Belief:
        features, mass = problem.space.features, problem.one_hot()
        if problem.known_classes > 1:
            model = LogisticRegression(
                C=10 if problem.space.metric == "cosine" else 1, max_iter=500
            )
            model.fit(features[problem.rows], problem.labels)
            mass[:, model.classes_] = model.predict_proba(features)
        return lw.Belief.from_mass(mass)

    def rank(self, problem: lw.Problem, belief: lw.Belief) -> Iterator[lw.Query]:
        lots = problem.rng().random(problem.space.n)
        return (lw.Query(int(row)) for row in np.lexsort((lots, margins(belief.scores))))


def load(name: str, folder: Path) -> Job:
    table = pd.read_csv(folder / f"{name}.csv.gz")
    if name == "banking77":
        table = table[table["label"].isin(sorted(set(table["label"]))[:20])]
    if len(table) > MOST_ROWS:
        table = table.sample(MOST_ROWS, random_state=0)
    truth = np.unique(table.pop("label"), return_inverse=True)[1]
    options = {"text": "text", "embed": True} if name == "banking77" else {}
    data = table.to_numpy(float) if name == "usps" else table
    return Job(data, truth, (DESIGN | HELD_OUT)[name], options)


def proven(job: Job, strategy: Any, seed: int) -> dict[str, Any]:
    learner = job.learner(strategy, seed, target=job.target)
    result: dict[str, Any] = {"answers": 0, "estimates": []}
    while queries := learner.ask_many(BATCH - result["answers"] % BATCH):
        job.answer(learner, [query.row for query in queries])
        result["answers"] += len(queries)
        if result["answers"] % 50 == 0 and (now := learner.estimate):
            seen = now.low, now.accuracy, now.high, job.right(learner).mean()
            result["estimates"].append([result["answers"], now.answers_left, *seen])
        if result["answers"] == 200:
            inferred = (learner.to_frame()["source"] == "inferred").to_numpy()
            chances = learner.predict_proba().max(axis=1)
            result["ece"] = calibration_error(chances[inferred], job.right(learner)[inferred])
    snapshot = newest_labels(engine_of(learner))
    evidence = evidence_of(snapshot.state)
    assert evidence is not None
    assert evidence.certificate is not None
    result |= {"checks": evidence.certificate.checked, "attempts": evidence.attempts}
    report = report_of(snapshot)
    assert report is not None
    assert report.shares is not None
    shares, n = report.shares, len(job.truth)
    true = np.bincount(job.truth)[shares["class"].to_numpy(int)] / n
    return result | {
        "right": job.right(learner).mean(),
        "raw_share_error": (shares["rows"] / n - true).abs().mean(),
        "share_error": (shares["share"] - true).abs().mean(),
        "shares_covered": ((shares["low"] <= true) & (true <= shares["high"])).mean(),
    }


def with_auto(job: Job, seed: int) -> dict[str, Any]:
    return proven(job, "auto", seed)


def with_logistic(job: Job, seed: int) -> dict[str, Any]:
    return proven(job, Logistic(), seed)


def hindsight(job: Job, seed: int) -> dict[str, Any]:
    """The least answers + ln 20 / KL over time: Wald's sample size, given the truth."""
    learner, n, best = job.learner("auto", seed), len(job.truth), math.inf
    for answers in range(25, n, 25):
        if answers >= best:
            break
        job.answer(learner, [query.row for query in learner.ask_many(25)])
        rate = (~job.right(learner)).sum() / (n - answers)
        allowed = min(allowed_errors(job.target, n) / (n - answers), 1)
        if rate < allowed:
            divergence = rel_entr([rate, 1 - rate], [allowed, 1 - allowed]).sum()
            best = min(best, answers + math.log(20) / divergence)
    return {"answers": best}


def with_audits(job: Job, seed: int) -> dict[str, Any]:
    """Learn 200 answers, audit 100, and repeat until an audit's interval clears the target.

    Nothing pays for the repeated tries, so this makes no promise.
    """
    learner, n, answers, audits = job.learner("auto", seed), len(job.truth), 0, 0
    while True:
        for _ in range(8):
            job.answer(learner, [query.row for query in learner.ask_many(25)])
        inferred = n - answers - 200
        job.answer(learner, list(learner.start_audit(AUDIT_SIZE).pending))
        answers, audits = answers + 200 + AUDIT_SIZE, audits + 1
        assert learner.audit is not None
        if (1 - learner.audit.low) * inferred <= (1 - job.target) * n or answers + 300 > n:
            return {"answers": answers, "attempts": audits, "right": job.right(learner).mean()}


METHODS = {
    "auto": with_auto,
    "hindsight": hindsight,
    "logistic": with_logistic,
    "audits": with_audits,
}


def summarise(runs: pd.DataFrame) -> None:
    print(runs.pivot_table("answers", "set", "method", ["mean", "count"]).round().to_string())
    ours = runs[runs["method"] == "auto"]
    print(ours.drop(columns=["method", "estimates"]).groupby("set").mean().round(4).to_string())
    missed = ours["right"] < ours["set"].map(DESIGN | HELD_OUT)
    print(f"Certificates that missed their target: {missed.sum()} of {len(ours)}")
    names = ["set", "total", "answers", "left", "low", "accuracy", "high", "truth"]
    jobs = zip(ours["set"], ours["answers"], ours["estimates"], strict=True)
    seen = pd.DataFrame([(*job[:2], *one) for job in jobs for one in job[2]], columns=names)
    seen["covered"] = seen["truth"].between(seen["low"], seen["high"])
    seen["width"], seen["miss"] = seen["high"] - seen["low"], seen["accuracy"] - seen["truth"]
    seen["off"] = ((seen["answers"] + seen["left"]) / seen["total"] - 1).abs()
    seen["error"] = seen["miss"].abs()
    figures = ["covered", "width", "miss", "error", "off"]
    print(seen.groupby("set")[figures].mean().round(3).to_string())
    print(f"All {len(seen)} estimates: {seen[figures].mean().round(3).to_dict()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", default=[*DESIGN, *HELD_OUT])
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=list(METHODS))
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    options.out.touch()
    runs = [json.loads(line) for line in options.out.read_text().splitlines()]
    done = {(run["set"], run["method"], run["seed"]) for run in runs}
    jobs = {name: load(name, options.folder) for name in options.sets}
    for seed in range(options.seeds):
        for name, job in jobs.items():
            for method in options.methods:
                if (name, method, seed) not in done:
                    found = METHODS[method](job, seed)
                    runs.append({"set": name, "method": method, "seed": seed, **found})
                    with options.out.open("a") as file:
                        print(json.dumps(runs[-1]), file=file)
    summarise(pd.DataFrame(runs))


if __name__ == "__main__":
    main()
