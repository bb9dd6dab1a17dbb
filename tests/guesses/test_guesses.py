"""`guesses=` as a program uses it."""

import json

import nbformat
import numpy as np
import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets import cli
from laal_widgets.data.read.codebooks import read_codebook
from laal_widgets.learner.learner import engine_of

NAMES = np.array(["card lost", "refund", "top-up"], dtype=object)
N = 450
TRUTH = NAMES[np.arange(N) % 3]
X = 4 * np.eye(3)[np.arange(N) % 3] + np.random.default_rng(0).normal(size=(N, 3))


def noisy(share, seed=1):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(N) < share, rng.choice(NAMES, N), TRUTH)


def table(**columns):
    return pd.DataFrame(X, columns=["a", "b", "c"]).assign(**columns)


def right(learner):
    return (learner.predict() == TRUTH).mean()


def answer(learner, count, truth=TRUTH):
    for _ in range(count // 5):
        learner.tell_many({query.row: truth[query.row] for query in learner.ask_many(5)})
    return learner


def by_evidence(problem, belief):
    return -belief.evidence


@pytest.mark.parametrize("strategy", ["laal", "auto", "ams-loo", "knn", by_evidence])
def test_noise_is_cleaned_before_any_answer_under_every_strategy(strategy):
    guesses = noisy(0.4)
    learner = lw.Learner(X, guesses=guesses, strategy=strategy)
    assert learner.classes == [*NAMES]
    assert right(learner) > 0.96 > 0.8 > (guesses == TRUTH).mean()
    assert set(learner.to_frame()["source"]) == {"inferred"}
    assert right(answer(learner, 10)) > 0.96
    trust = learner.history["trust_guesses"].iloc[-1]
    assert trust == pytest.approx((guesses == TRUTH).mean(), abs=0.1)


@pytest.mark.parametrize(
    "guesses",
    [noisy(1), NAMES[[1, 0, 2]][np.arange(N) % 3], np.where(TRUTH == "refund", "money", "cards")],
    ids=["random", "swapped", "coarse"],
)
def test_the_answers_overrule_bad_guesses(guesses):
    learner = answer(lw.Learner(X, guesses=guesses, classes=NAMES, strategy="auto"), 40)
    assert right(learner) > 0.97
    trust = learner.history["trust_guesses"].iloc[-1]
    assert trust == pytest.approx((guesses == TRUTH).mean(), abs=0.08)


def test_a_confidence_is_a_hint_whose_order_alone_counts():
    blank, guesses = np.random.default_rng(2).normal(size=(N, 3)), noisy(0.3)
    sure = np.where(guesses == TRUTH, 0.9, 0.7) + np.linspace(0, 0.05, N)
    plain, modest = (
        lw.Learner(blank, guesses=guesses, guess_confidence=c) for c in (sure, sure / 9)
    )
    assert np.array_equal(plain.hypothesis, modest.hypothesis)
    asked = answer(plain, 30).history["row"]
    assert (guesses != TRUTH)[asked].mean() > 2 * (guesses != TRUTH).mean()
    misleading = answer(lw.Learner(blank, guesses=guesses, guess_confidence=1 - sure), 60)
    assert right(misleading) >= (guesses == TRUTH).mean()


def test_gaps_spellings_and_stray_replies_change_nothing():
    clean = noisy(0.2)
    clean[::7] = None
    spelt = {"card lost": "Card_Lost", "refund": ' "Refund." ', "top-up": "TOP UP"}
    untidy = [spelt.get(one, "") if row % 4 == 0 else one for row, one in enumerate(clean)]
    untidy[7] = "I can't tell from this text."
    tidy, other = (lw.Learner(table(g=one), guesses="g") for one in (clean, untidy))
    assert other.classes == [*NAMES]
    assert other.features.shape[1] == 3
    assert np.array_equal(tidy.hypothesis, other.hypothesis)


def test_numbered_classes_are_found_in_a_column_with_gaps():
    codes = np.where(np.arange(N) % 7 == 0, np.nan, np.arange(N) % 3)
    assert (
        lw.Learner(X, guesses=codes, classes=[0, 1, 2]).predict() == np.arange(N) % 3
    ).mean() > 0.98
    assert [*map(repr, lw.Learner(X, guesses=codes).classes)] == ["0", "1", "2"]


def test_the_layers_name_the_guesses_and_the_labels_that_overrule_them():
    guesses = np.where(np.arange(N) == 4, 0, np.arange(N) % 3)
    snapshot = engine_of(lw.Learner(X, guesses=guesses)).snapshot()
    shown, overruled = (snapshot.offers.layers[n].values() for n in ("guesses", "overruled"))
    assert shown.dtype == "category"  # or numbered classes would be painted as quantities
    assert shown.tolist() == guesses.tolist()
    assert overruled[4] == 1
    assert overruled.notna().sum() == (snapshot.predicted != guesses).sum() < 5


def test_a_comparison_starts_from_the_guesses():
    result = lw.compare(table(g=noisy(0.2)), TRUTH, ["random"], guesses="g", budget=3, seeds=1)
    assert result.frame["accuracy"].min() > 0.9


def test_a_frame_of_probabilities_is_matched_by_index_and_by_name():
    chances = pd.DataFrame(0.2 + 0.4 * (noisy(0.1)[:, None] == NAMES), columns=NAMES)
    turned = chances.iloc[::-1].rename(columns=str.upper)
    ours, theirs = (lw.Learner(table(), guesses=g, classes=NAMES) for g in (chances, turned))
    assert np.array_equal(ours.hypothesis, theirs.hypothesis)
    assert right(ours) > 0.9


def test_guesses_follow_renamings_and_are_not_in_the_store(tmp_path):
    store = tmp_path / "job.laal"
    learner = answer(lw.Learner(table(g=noisy(0.2)), guesses="g", store=store), 10)
    before = learner.hypothesis
    learner.rename_class("refund", "money back")
    assert np.array_equal(learner.hypothesis, before)
    assert np.array_equal(
        lw.Learner(table(g=noisy(0.2)), guesses="g", store=store).hypothesis, before
    )
    anew = lw.Learner(table(h=[*map(str.upper, noisy(0.3, seed=5))]), guesses="h", store=store)
    assert anew.classes == ["card lost", "money back", "top-up"]
    assert len(anew.history) == 10
    assert (anew.predict() == "money back").mean() == pytest.approx(1 / 3, abs=0.03)


def test_new_rows_are_served_by_the_guesses_that_they_bring():
    rng, guesses = np.random.default_rng(3), noisy(0.1)
    old, new = (pd.DataFrame(rng.normal(size=(N, 3)), columns=[*"abc"]) for _ in range(2))
    learner = answer(lw.Learner(old.assign(guess=guesses), guesses="guess", strategy="auto"), 30)
    with pytest.warns(lw.NewRowsWarning):
        served, bare = (learner.predict(rows) for rows in (new.assign(GUESS=guesses), new))
    assert (served == TRUTH).mean() > 0.88
    assert (bare == TRUTH).mean() < 0.45


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"guesses": TRUTH[:9]}, "9 entries"),
        ({"guesses": [None] * N}, "no guess for any row"),
        ({"guesses": [f"Reply {row}" for row in range(N)]}, "450 different values"),
        ({"guesses": np.ones((N, 3))}, "no names for them"),
        ({"guesses": pd.DataFrame({"a": TRUTH})}, "numbers from 0 to 1"),
        ({"guesses": TRUTH, "guess_confidence": np.full(N, 95)}, "Divide per cents"),
        ({"guess_confidence": np.ones(N)}, "Give guesses= too"),
        ({"guesses": True}, "codebook of two classes"),
        ({"guesses": True, "classes": NAMES}, "embed=True"),
    ],
)
def test_bad_guesses_are_refused_with_the_remedy(options, message):
    with pytest.raises(ValueError, match=message):
        lw.Learner(X, **options)


CODEBOOK = {"price": "It costs too much, or is dear.", "delay": "It came late: slow post."}


def test_a_codebook_guesses_through_the_text_model_in_use():
    words = ["costs", "dear", "late", "slow", "shoe", "hat"]
    texts = [f"{words[row % 4]} {words[4 + row % 3 % 2]} {row}" for row in range(80)]

    def embed(some):
        return np.array([[word in text for word in words] for text in some], dtype=float)

    learner = lw.Learner(texts, embed=embed, classes=CODEBOOK, guesses=True)
    assert learner.predict().tolist() == ["price", "price", "delay", "delay"] * 20
    with pytest.raises(ValueError, match="embed=True"):
        lw.Learner(texts, classes=CODEBOOK, guesses=True)


def test_declared_definitions_are_kept_and_give_way_to_a_persons(tmp_path):
    store = tmp_path / "job.laal"
    learner = lw.Learner(X, classes=CODEBOOK, store=store)
    assert not learner.undo()
    assert lw.Learner(X, store=store).describe_class("price") == CODEBOOK["price"]
    learner.describe_class("price", "Money.")
    again = lw.Learner(X, classes=CODEBOOK | {"delay": "Late."}, store=store)
    assert [*map(again.describe_class, CODEBOOK)] == ["Money.", "Late."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Class,Definition\nprice,"{price}"\n\ndelay,{delay}\n'),
        ("b.csv", "No;Description;Name\n1;{price};price\n2;{delay};delay\n"),
        ("c.csv", 'price,"{price}"\ndelay,{delay}\n'),
        ("d.txt", "price: {price}\ndelay: {delay}\n"),
        ("e.json", "{json}"),
    ],
)
def test_a_codebook_is_read_as_people_save_it(tmp_path, name, text):
    (tmp_path / name).write_text(text.format(**CODEBOOK, json=json.dumps(CODEBOOK)))
    assert read_codebook(tmp_path / name) == CODEBOOK


def test_the_command_line_starts_from_guesses_and_applies_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table(Model=noisy(0.2), sure=0.5).to_csv("rows.csv", index=False)
    table(Model=noisy(0.2), sure=0.5, a=X[:, 0] + 0.01).to_csv("new.csv", index=False)
    pd.DataFrame({"class": NAMES, "definition": "Some text."}).to_csv("book.csv", index=False)
    label = ["label", "rows.csv", "--no-open", "--guesses", "model", "--codebook", "book.csv"]
    assert cli.main([*label, "--guess-confidence", "a"]) == 1
    assert "from 0 to 1" in capsys.readouterr().err
    assert cli.main([*label, "--guess-confidence", "sure"]) == 0
    cell = nbformat.read("rows-labelling.ipynb", 4).cells[1].source
    assert "recheck=True" in cell
    exec(cell.replace("lw.explore", "lw.Learner"), made := {})
    assert made["w"].describe_class("refund") == "Some text."
    made["w"].tell(0, TRUTH[0])
    assert cli.main(["apply", "rows.csv", "new.csv", "--out", "out.csv"]) == 0
    assert (pd.read_csv("out.csv")["label"] == TRUTH).mean() > 0.96


def test_the_report_says_how_good_the_guesses_were_and_what_they_confuse(tmp_path):
    guesses = np.where((TRUTH == "refund") & (X[:, 1] > 4), "top-up", TRUTH)
    learner = lw.Learner(table(g=guesses), guesses="g", strategy="auto", target=0.9)
    while queries := learner.ask_many(10):
        learner.tell_many({query.row: TRUTH[query.row] for query in queries})
    learner.export(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    claimed = int(page.partition("450 from column &#x27;g&#x27;, about ")[2][:2])
    assert claimed == pytest.approx(100 * (guesses == TRUTH).mean(), abs=4)
    assert "Their mistakes</dt><dd>“top-up” for “refund”" in page
    assert learner.certificate.assumed == 0


def test_a_workbook_exported_from_a_file_with_decimal_commas_reopens(tmp_path):
    lines = [f"{row},5;{'ab'[row // 10]};0,{60 + row}0" for row in range(20)]
    (tmp_path / "in.csv").write_text("\n".join(["x;model;sure", *lines]))
    options = {"guesses": "model", "guess_confidence": "sure"}
    first = lw.Learner(tmp_path / "in.csv", **options)
    first.export(tmp_path / "out.xlsx")
    again = lw.Learner(tmp_path / "out.xlsx", **options)
    np.testing.assert_allclose(again.hypothesis, first.hypothesis)
