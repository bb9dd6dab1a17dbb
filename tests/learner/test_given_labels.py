import warnings

import numpy as np
import pandas as pd
import pytest

import laal_widgets as lw

FRAME = pd.DataFrame({"x": [0.5, 1.5, 4.0]}, index=[2, 1, 0])


def given(data, labels):
    history = lw.Learner(data, labels=labels).history
    return dict(zip(history.row, history.label, strict=True))


@pytest.mark.parametrize(
    ("index", "labels", "expected"),
    [
        ([2, 1, 0], pd.Series(["a", None, "b"]), {0: "b", 2: "a"}),
        ([2, 1, 0], pd.Series({0: 7}), {2: 7}),
        ([3, 1, 5], pd.Series(list("uvwxyz")), {0: "x", 1: "v", 2: "z"}),
        (list("pqr"), pd.Series({"r": "a", "p": "b"}), {0: "b", 2: "a"}),
        (list("pqr"), pd.Series(["a", None, "b"]), {0: "a", 2: "b"}),
        ([0, 1, 0], pd.Series(["a", None, "b"]), {0: "a", 2: "b"}),
    ],
)
def test_a_series_follows_the_frames_index(index, labels, expected):
    assert given(FRAME.set_axis(index), labels) == expected


def test_beside_an_array_a_series_goes_by_position():
    assert given(FRAME.to_numpy(), pd.Series(["a", None, "b"], FRAME.index)) == {0: "a", 2: "b"}


def test_a_series_with_a_foreign_index_is_refused():
    with pytest.raises(ValueError, match="index doesn't fit"):
        given(FRAME, pd.Series(list("abc"), [1, 2, 3]))


def test_a_pool_of_booleans_follows_the_index():
    learner = lw.Learner(FRAME, pool=pd.Series([True, False, False]))
    assert [query.row for query in learner.ask_many(3)] == [2]


def test_minus_one_is_a_class_and_that_is_said():
    with pytest.warns(UserWarning, match=r"−1 is a class here.*\(2\)"):
        assert given(FRAME, [0, -1, -1]) == {0: 0, 1: -1, 2: -1}
    with warnings.catch_warnings(action="error"):
        lw.Learner(FRAME, labels=[1, -1, -1], classes=[-1, 1])


@pytest.mark.parametrize("unit", ["ns", "D"])
def test_a_date_is_no_label(unit):
    with pytest.raises(TypeError, match="not datetime64"):
        lw.Learner(FRAME).tell(0, np.datetime64("2024-01-02", unit))


def test_a_list_of_one_label_is_a_label_and_a_longer_one_is_refused(tmp_path):
    lines = ['{"id": 1, "text": "my bill is wrong", "label": ["bill"], "Comments": []}']
    lines += ['{"id": 2, "text": "my card is lost", "label": [], "Comments": []}']
    (path := tmp_path / "doccano.jsonl").write_text("\n".join(lines))
    assert given(path, "label") == {0: "bill"}
    with pytest.raises(ValueError, match="2 labels for row 1"):
        given(FRAME, [["a"], ["a", "b"], []])


@pytest.mark.parametrize("strategy", ["laal", "auto"])
def test_extreme_values_work_or_are_explained(strategy):
    X, y = lw.datasets.xor(100)
    predictions = []
    for data in (X.astype(np.float32), (X * 2.0**70).astype(np.float32)):
        learner = lw.Learner(data, strategy=strategy, labels=[*y[:20], *[None] * 80])
        predictions.append(learner.predict())
    np.testing.assert_array_equal(*predictions)
    for scale, cause in ((1e200, "too large"), (1e-200, "too small")):
        with pytest.raises(ValueError, match=cause):
            lw.Learner(X * scale)
