import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from laal_widgets.data import arrivals
from laal_widgets.data.features import text
from laal_widgets.data.loading import load

N = 300


def dense(data):
    return data.features.toarray() if sparse.issparse(data.features) else data.features


def z(values):
    return (values - np.mean(values)) / np.std(values)


def report(data):
    return data.report.set_index("column")


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    vocabulary = ["".join(rng.choice(list("abcdefgh"), 5)) for _ in range(400)]
    return pd.DataFrame(
        {
            "No": np.arange(1, N + 1),
            "customerID": [f"{i:04}-X" for i in rng.permutation(N)],
            "age": rng.normal(40, 9, N),
            "rare": (np.arange(N) < 3).astype(int),
            "married": rng.choice(["Yes", "No"], N),
            "plan": rng.choice(["basic", "plus", "pro"], N),
            "joined": pd.date_range("2024-01-01", periods=N).strftime("%d/%m/%Y"),
            "name": [f"person {i}" for i in range(N)],
            "constant": 7,
            "remark": [" ".join(rng.choice(vocabulary, 8)) for _ in range(N)],
            "label": rng.integers(0, 2, N),
        }
    )


def test_each_column_gets_its_role(mixed):
    data = load(mixed, reserved=["label"])
    assert report(data)["role"].to_dict() == {
        "No": "id",
        "customerID": "id",
        "age": "number",
        "rare": "number",
        "married": "number",
        "plan": "category",
        "joined": "date",
        "name": "ignore",
        "constant": "ignore",
        "remark": "text",
        "label": "labels",
    }
    assert data.id_column == "customerID"
    assert data.report["features"].sum() == data.features.shape[1]
    plain = [z(mixed["age"]), mixed["rare"], mixed["married"] == "Yes"]
    plain = np.column_stack([*plain, pd.get_dummies(mixed["plan"]), z(np.arange(N))]).astype(float)
    np.testing.assert_allclose(data.features[:, :7], plain, atol=1e-9)
    assert data.features[:, 7:].var(axis=0).sum() == pytest.approx(plain.var(axis=0).sum())


@pytest.mark.parametrize("keywords", [{}, {"text": "remark"}])
def test_features_depend_on_neither_row_order_nor_labels(mixed, keywords):
    order = np.random.default_rng(1).permutation(N)
    shuffled = mixed.iloc[order].assign(label=np.arange(N))
    before, after = (dense(load(f, reserved=["label"], **keywords)) for f in (mixed, shuffled))
    np.testing.assert_array_equal(after, before[order])


def test_roles_can_be_overridden(mixed):
    roles = {"no": "number", "age": "ignore", "rare": "category", "name": "id", "remark": "ignore"}
    data = load(mixed, columns=roles)
    assert report(data)["features"][["No", "age", "rare", "remark"]].tolist() == [1, 0, 2, 0]
    assert data.id_column == "name"


def test_text_confines_the_features_to_the_named_columns(mixed):
    assert load(mixed, text="remark").content_columns == ["remark"]
    data = load(mixed, text=["remark", "name"], columns={"age": "number"})
    assert (data.content_columns, data.metric) == (["age", "name", "remark"], "euclidean")


@pytest.mark.parametrize(("role", "most"), [({}, 1), ({"code": "category"}, 51)])
def test_thousands_of_distinct_strings_never_become_thousands_of_columns(role, most):
    frame = pd.DataFrame({"x": np.linspace(0, 1, 5000), "code": [f"k{i}" for i in range(5000)]})
    assert load(frame, columns=role).features.shape[1] == most


def test_an_unnamed_first_column_of_long_numbers_is_an_id_but_a_price_is_not():
    numbers = np.random.default_rng(0).integers(10**5, 10**7, 50)
    assert load(pd.DataFrame({0: numbers, 1: numbers % 7})).id_column == 0
    assert load(pd.DataFrame({"price": numbers, "rooms": numbers % 7})).id_column is None


def test_gaps_are_imputed_and_reported():
    data = load(pd.DataFrame({"a": [1, np.nan, 3, 8, np.inf], "b": ["u", None, "u", "v", "v"]}))
    np.testing.assert_allclose(data.features[:, 0], z(np.array([1, 3, 3, 8, 3])))
    assert "2 gaps imputed" in report(data)["note"]["a"]
    assert "1 gap " in report(data)["note"]["b"]


@pytest.mark.parametrize(
    "cells",
    [
        ["$1,000.00", "$2,000.00", "$4,000.00"],
        ["1 kg", "2 kg", "4 kg"],
        ["0,1 %", "0,2 %", "0,4 %"],
        [1e300, 2e300, 4e300],
        pd.array([1, 2, 4], dtype="Int64"),
        pd.to_timedelta([1, 2, 4], unit="h"),
        ["2024-03-01", "2024-03-02", "2024-03-04"],
        ["12/11/2024", "12/12/2024", "12/14/2024"],
        ["01.02.2024", "02.02.2024", "04.02.2024"],
        ["1 Feb 2024", "2 Feb 2024", "4 Feb 2024"],
        pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-04"]).tz_localize("Europe/Paris"),
    ],
)
def test_quantities_are_read_however_they_are_written(cells):
    np.testing.assert_allclose(load(pd.DataFrame({"v": cells})).features[:, 0], z([1.0, 2.0, 4.0]))


def test_dates_that_read_both_ways_are_reported():
    with pytest.warns(UserWarning, match="01/02/2024.*day first"):
        load(pd.DataFrame({"when": ["01/02/2024", "03/04/2024"]}))


def test_spellings_of_one_category_are_merged():
    features = load(pd.DataFrame({"kind": ["card", "CARD", " card.", "a", "A"]})).features
    assert features.sum(axis=0).tolist() == [1, 1, 3]


def test_two_numeric_columns_are_drawn_in_their_own_units():
    frame = pd.DataFrame({"x": range(30), "y": np.linspace(5, 6, 30), "label": "a"})
    np.testing.assert_array_equal(load(frame, reserved=["label"]).plane, frame[["x", "y"]])
    assert load(frame.assign(z=np.linspace(0, 3, 30))).plane is None


def test_repeated_rows_and_constant_columns_give_finite_features():
    frame = pd.DataFrame({"a": np.tile(np.linspace(0, 2, 200), 12), "same": 0.1})
    assert len(np.unique(load(frame).features, axis=0)) == 200
    assert not load(frame[["same"]]).features.any()


def test_odd_frames_load():
    frame = pd.DataFrame([[1.5, [1], {"k": 1}, 2], [2.5, [2], None, "x"]], columns=list("aabc"))
    data = load(frame)
    assert report(data)["role"].tolist() == ["number", "ignore", "ignore", "category"]
    assert data.search("'k'").tolist() == [0]


def test_tf_idf_matches_its_formula():
    rows = text.tf_idf(["aa aa bb", "aa", "cc"])[0].toarray()
    first = np.array([(1 + np.log(2)) * (1 + np.log(4 / 3)), 1 + np.log(4 / 2), 0])
    np.testing.assert_allclose(rows, [first / np.linalg.norm(first), [1, 0, 0], [0, 0, 1]])


def test_empty_texts_are_rows_of_zeros():
    data = load(["lost card", "", None, "?!", "new card"])
    np.testing.assert_allclose(np.linalg.norm(dense(data), axis=1), [1, 0, 0, 0, 1])
    assert "3 rows with no usable word" in data.report["note"][0]
    assert dense(load(["", ""])).tolist() == [[0], [0]]


@pytest.mark.parametrize(
    "texts",
    [
        ["CAFÉ", "cafe\u0301", "tea"],
        ["我的卡丢了", "卡丢了怎么办", "无法登录"],
        ["मेरा कार्ड", "कार्ड खोया", "पैसा"],
        ["카드를 잃어버렸어요", "카드가 잃어버린", "환불"],
        ["บัตรหาย", "ทำบัตรหายครับ", "ยกเลิกบริการ"],
    ],
)
def test_texts_in_any_script_meet_on_shared_words(texts):
    rows = dense(load(texts))
    assert rows[0] @ rows[1] > 0.2
    assert rows[0] @ rows[2] == 0


def test_slow_tf_idf_is_cached_by_content(monkeypatch):
    monkeypatch.setattr(text, "WORTH_CACHING", 0)
    first, words = text.tf_idf(["a b", "b ç"])
    assert text.tf_idf(["a b", "b c d"])[0].shape != first.shape
    monkeypatch.delattr(text, "_weigh")
    again, same_words = text.tf_idf(["a b", "b ç"])
    np.testing.assert_array_equal(again.toarray(), first.toarray())
    assert same_words == words == ["a", "b", "ç"]


def test_each_feature_is_named_by_its_word_or_its_column():
    notes = ["late parcel", "late bill", "wrong bill"]
    table = pd.DataFrame({"note": notes, "size": [1.5, 2.5, 7.0], "plan": ["a", "b", "a"]})
    mixed = load(table, columns={"note": "text", "plan": "category"})
    assert mixed.feature_names == ["size", "plan", "plan", *["note"] * 4]
    np.testing.assert_array_equal(mixed.features[:, 1], [1, 0, 1])
    texts = load(notes)
    late = texts.features.toarray()[:, texts.feature_names.index("late")]
    assert (late > 0).tolist() == [True, True, False]


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%b/%y %I:%M %p",
        "%Y-%m-%d %H:%M:%S EST",
        "%d.%m.%Y %H:%M MESZ",
        "%Y-%m-%d %H:%M Europe/Paris",
        "%a %b %d %H:%M:%S PDT %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %Y %H:%M:%S GMT+0200 (Central European Summer Time)",
        "%B %dth, %Y at %I:%M %p",
        "%d/%b/%Y:%H:%M:%S +0000",
    ],
)
@pytest.mark.filterwarnings("error")
def test_dates_are_read_however_they_are_written(spelling):
    times = pd.date_range("2023-06-12 20:08", periods=30, freq="37h")
    written = load(pd.DataFrame({"when": times.strftime(spelling)}))
    np.testing.assert_allclose(written.features, load(pd.DataFrame({"when": times})).features)


def test_serial_numbers_are_known_by_their_step():
    steps, rng = np.arange(40), np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "Zeile": 10 + 10 * steps,
            "numéro": rng.permutation(np.delete(50_000 + 7 * np.arange(41), 9)),
            "Jahr": 1980 + steps,
            "dose": 5 * steps,
            "price": 1000 + rng.choice(400, 40, replace=False),
        }
    )
    assert load(frame).content_columns == ["Jahr", "dose", "price"]


@pytest.mark.filterwarnings("error")
def test_new_rows_with_an_empty_column_are_warned_of():
    old = pd.DataFrame({"x": [1.5, 2, 4, 8], "kind": list("abab"), "rare": [None, None, 1, 2.5]})
    data = load(old)
    arrivals.read(old.assign(rare=None), data)
    with pytest.warns(UserWarning, match="empty in 'x', 'kind'"):
        arrivals.read(old.assign(x=np.nan, kind=""), data)
