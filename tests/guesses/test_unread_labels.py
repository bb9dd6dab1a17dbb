"""Nothing is proven by labels that nobody read, and a slip gets a second look."""

import numpy as np
import pytest

import laal_widgets as lw

N = 400
Y = np.arange(N) % 3
X = 5 * np.eye(3)[Y] + np.random.default_rng(0).normal(size=(N, 3))


def finish(learner, oracle=Y.__getitem__, batch=10):
    asked = []
    while queries := learner.ask_many(batch):
        learner.tell_many({query.row: oracle(query.row) for query in queries})
        asked += queries
    return asked


def test_a_claim_that_rests_on_given_labels_says_so(tmp_path):
    with pytest.warns(UserWarning, match="guesses="):
        learner = lw.Learner(X, labels=Y, target=0.95)
    assert learner.certificate.assumed == N
    learner.tell(0, Y[0])
    assert learner.certificate.assumed == N - 1
    learner.export(tmp_path / "report.html")
    assert "Proven only if the 399 labels" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("wrong", [0, 0.3])
def test_a_proof_checks_bulk_labels(wrong):
    learner = lw.Learner(X, target=0.9)
    learner.tell_many(
        dict(enumerate(np.where(np.arange(N) < wrong * N, (Y + 1) % 3, Y))), bulk=True
    )
    assert learner.certificate is None
    assert set(learner.to_frame()["source"]) == {"bulk"}
    assert learner.to_frame()["probability"].max() < 0.9
    asked = finish(learner)
    assert (learner.predict() == Y).mean() >= learner.certificate.low >= 0.9
    assert len(asked) > 130 if wrong else 20 < len(asked) < 130


def test_answers_overrule_bulk_labels_whichever_came_first(tmp_path):
    learner = lw.Learner(X, store=tmp_path / "job.laal", classes=[0, 1, 2])
    learner.tell(0, 0)
    learner.tell_many(dict.fromkeys([0, 1, 2, 4], 1), bulk=True)
    learner.tell(2, 2)
    learner.retract(4)
    learner.rename_class(1, "one")
    colleague = lw.Learner(X)
    colleague.merge(learner.store)
    for one in (learner, lw.Learner(X, store=learner.store), colleague):
        frame = one.to_frame()
        assert frame["label"][:3].tolist() == [0, "one", 2]
        assert frame["source"][:3].tolist() == ["answered", "bulk", "answered"]
        assert frame["source"][4] != "bulk"
        assert (frame["label"][Y == 1] == "one").mean() > 0.8
        assert one.history.set_index("row")["phase"][1] == "bulk"
    assert 1 not in [query.row for query in learner.ask_many(N - 3)]


@pytest.mark.parametrize("strategy", ["laal", "auto"])
def test_mistakes_lists_changed_labels_until_they_are_confirmed(strategy):
    changed = np.arange(N) % 25 == 0
    old = np.where(changed, (Y + 1) % 3, Y)
    learner = lw.Learner(X, labels=old, strategy=strategy)
    listed = learner.mistakes()
    assert set(listed["row"][: changed.sum()]) == set(np.flatnonzero(changed))
    assert (listed["suggested"] == Y[listed["row"]])[: changed.sum()].all()
    learner.tell(0, old[0])
    learner.tell(1, 0)  # a new mistake
    assert {0, 1} & set(learner.mistakes()["row"]) == {1}
    learner.tell(1, 0)
    assert 1 not in set(learner.mistakes()["row"])


def with_a_slip(**options):
    learner = lw.Learner(X, recheck=True, **options)
    learner.tell_many({row: Y[row] for row in range(39)})
    learner.tell(100, 0)
    for _ in range(3):
        query = learner.ask()
        assert query.phase != "recheck"
        learner.tell(query.row, Y[query.row])
    assert (learner.ask().row, learner.ask().phase) == (100, "recheck")
    return learner


@pytest.mark.parametrize("annotator", [None, "Ada"])
def test_a_second_look_that_differs_is_left_to_the_person(tmp_path, annotator):
    options = {"store": tmp_path / "job.laal", "annotator": annotator}
    with_a_slip(**options).tell(100, 1)
    learner = lw.Learner(X, recheck=True, **options)
    assert learner.conflicts()["labels"].tolist() == [[0, 1]]
    assert (learner.ask().row, learner.ask().phase) == (100, "settle")
    learner.tell(100, 1)
    assert learner.conflicts().empty
    assert learner.to_frame().loc[100, ["label", "source"]].tolist() == [1, "answered"]
    assert learner.ask().row != 100


def test_an_answer_that_is_repeated_stands_and_never_comes_back():
    learner = with_a_slip()
    learner.tell(100, 0)
    assert learner.history.query("row == 100")["phase"].tolist()[1] == "recheck"
    assert 100 not in [query.row for query in finish(learner, batch=100)]
    assert learner.predict()[100] == 0
    assert 100 not in set(learner.mistakes()["row"])


class Stubborn:
    """It is fairly sure of `Y`, whatever the answers are."""

    def classify(self, problem):
        return lw.Belief.from_mass(0.05 + 0.85 * np.eye(3)[Y])

    def rank(self, problem, belief):
        return map(lw.Query, np.flatnonzero(problem.candidates))


@pytest.mark.filterwarnings("ignore:The certificate no longer holds")
def test_second_looks_mend_slips_and_keep_false_certificates_rare():
    """The classifier misses the target by one row in 100, and nothing shows where."""
    false, slips, left, jobs = 0, 0, 0, 10
    for seed in range(jobs):
        rng = np.random.default_rng(seed)
        truth, slipped = np.where(rng.permutation(N) < 0.11 * N, (Y + 1) % 3, Y), set()

        def oracle(row, rng=rng, truth=truth, slipped=slipped):
            if rng.random() > 0.04:
                return truth[row]
            slipped.add(row)
            return (truth[row] + rng.integers(1, 3)) % 3

        goal = {"target": 0.9, "confidence": 0.8, "seed": seed}
        learner = lw.Learner(X, classes=[0, 1, 2], strategy=Stubborn(), recheck=True, **goal)
        finish(learner, oracle, batch=50)
        is_wrong = learner.predict() != truth
        false += is_wrong.mean() > 0.1
        slips, left = slips + len(slipped), left + is_wrong[[*slipped]].sum()
    assert false <= 0.2 * jobs
    assert left < slips / 3
