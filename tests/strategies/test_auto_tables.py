"""What "auto" learns of a table's columns, and what it shows of that."""

import numpy as np
import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets.learner.learner import engine_of
from laal_widgets.strategies.auto import posterior

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(500, 12)), columns=[*"abcdefghijk", "calls"]).assign(
    plan=RNG.choice(["basic", "family", "gold"], 500)
)
TRUTH = ((TABLE["calls"] > 0.3) & (TABLE["plan"] != "gold")).to_numpy().astype(int)
ONES = np.flatnonzero(TRUTH)


def told(data, truth, rows, **options):
    learner = lw.Learner(data, strategy="auto", **options)
    learner.tell_many({int(row): int(truth[row]) for row in rows})
    return learner


def plot(learner, name, history=()):
    return engine_of(learner).snapshot().offers.charts[name].plot([*history, learner.belief.traces])


def test_it_finds_the_two_columns_that_decide():
    learner = told(TABLE, TRUTH, range(100))
    assert np.mean(learner.predict()[100:] == TRUTH[100:]) > 0.96
    assert set(learner.reliance.index[:2]) == {"calls", "plan"}
    assert learner.reliance.iloc[:2].sum() > 0.8
    assert learner.reliance.sum() == pytest.approx(1)
    (bars,) = plot(learner, "reliance").lines
    assert dict(zip(bars.x, bars.y, strict=True)) == learner.reliance.head(10).to_dict()


def test_trees_are_trusted_for_thresholds_and_not_for_a_slanted_plane():
    numbers = TABLE.drop(columns="plan")
    steps = (numbers["a"] > 0.3) & (numbers["b"] > -0.5)
    on_steps, on_plane = (
        told(numbers, truth, range(200)).belief.traces["trust_trees"]
        for truth in (steps, numbers.sum(axis=1) > 0)
    )
    assert on_steps > 0.5
    assert on_plane < 0.2


def test_it_names_the_words_that_decide():
    filler = RNG.choice([f"word{number}" for number in range(40)], (200, 5))
    truth = np.arange(200) % 2
    texts = [
        " ".join([*words, ("refund", "parcel")[label]])
        for words, label in zip(filler, truth, strict=True)
    ]
    assert set(told(texts, truth, range(40)).reliance.index[:2]) == {"refund", "parcel"}


def test_an_arrays_columns_are_named_by_position():
    points = TABLE.iloc[:, :4].to_numpy()
    assert told(points, points[:, 2] > 0, range(60)).reliance.index[0] == "column 2"


@pytest.mark.parametrize("rows", [[], ONES[:3], [*ONES[:29], np.argmin(TRUTH)]])
def test_nothing_is_relied_on_until_trust_has_seen_two_classes(rows):
    learner = told(TABLE, TRUTH, rows)
    assert learner.reliance.empty
    assert "two classes" in plot(learner, "reliance").note


@pytest.mark.parametrize(
    "options", [{"strategy": "laal"}, {"strategy": "auto", "metric": "cosine"}]
)
def test_reliance_says_where_it_is_to_be_had(options):
    with pytest.raises(ValueError, match='strategy="auto", on a table'):
        _ = lw.Learner(TABLE, **options).reliance


def test_the_trust_chart_stacks_to_one_and_skips_other_strategies_steps():
    older = {"trust_graph": 0.4, "trust_linear": 0.6}
    lines = plot(told(TABLE, TRUTH, range(100)), "trust", [{"sigma": 2.0}, older]).lines
    assert "trees" in [line.name for line in lines]
    assert {line.y[0] for line in lines} == {None}
    np.testing.assert_allclose(np.sum([line.y[1:] for line in lines], axis=0), 1)


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    def play(learner, answers):
        for _ in range(answers):
            row = learner.ask().row
            learner.tell(row, int(TRUTH[row]))
        return learner

    unbroken = play(told(TABLE, TRUTH, range(50)), 12)
    play(told(TABLE, TRUTH, range(50), store=tmp_path / "job.laal"), 7)
    resumed = play(lw.Learner(TABLE, strategy="auto", store=tmp_path / "job.laal"), 5)
    assert resumed.belief.traces["trust_trees"] > 0
    np.testing.assert_array_equal(resumed.hypothesis, unbroken.hypothesis)
    pd.testing.assert_frame_equal(resumed.history, unbroken.history)
    pd.testing.assert_series_equal(resumed.reliance, unbroken.reliance)


def test_trees_learn_from_more_answers_than_the_process_holds(monkeypatch):
    monkeypatch.setattr(posterior, "MOST_ANSWERS", 40)
    learner = told(TABLE, TRUTH, range(300))
    assert learner.belief.traces["trust_trees"] > 0.3
    assert np.mean(learner.predict()[300:] == TRUTH[300:]) > 0.96
