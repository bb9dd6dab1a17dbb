"""Rows from outside the data: labelling them, and adding them to the job."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

import laal_widgets as lw
from laal_widgets.cli import main
from laal_widgets.data import arrivals
from laal_widgets.data.loading import load
from laal_widgets.strategies.registry import STRATEGIES

pytestmark = pytest.mark.filterwarnings(
    r"ignore:.*(unfamiliar|not proven)", "ignore:The data changed"
)

TOPICS = {
    "bill": "bill invoice charge pay refund money",
    "login": "password login account locked reset email",
    "parcel": "parcel late courier lost box address",
}


def blobs(n, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 3
    return rng.normal(size=(n, 3)) + 7 * np.eye(3)[y], y


def tickets(n, seed=0, topics=("bill", "login")):
    rng = np.random.default_rng(seed)
    y = np.array(topics)[np.arange(n) % len(topics)]
    table = {
        "ticket": [f"T{seed}-{row}" for row in range(n)],
        "body": [" ".join(rng.choice(TOPICS[topic].split(), 7)) for topic in y],
        "plan": rng.choice(["free", "paid"], n),
        "amount": [
            f"{value:.3f} €".replace(".", ",") for value in rng.random(n) + 5 * (y == "bill")
        ],
        "opened": [f"{1 + row % 12}/{1 + row % 28}/2024" for row in range(n)],
    }
    return pd.DataFrame(table), y


def taught(data, y, answers=12, **options):
    learner = lw.Learner(data, **options)
    learner.tell_many(dict(enumerate(y[:answers])))
    return learner


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_labels_new_rows_as_well_as_its_own(strategy):
    (X, y), (new, truth) = blobs(90), blobs(60, seed=1)
    learner = taught(X, y, strategy=strategy)
    before = learner.to_frame(), learner.ask(), learner.history
    labels, chances = learner.predict(new), learner.predict_proba(new)
    assert np.mean(labels == truth) >= np.mean(learner.predict() == y) - 0.05
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert list(chances.argmax(axis=1)) == list(labels)
    assert list(learner.predict(X)) == list(learner.predict())
    assert learner.to_frame().equals(before[0])
    assert (learner.ask(), learner.history.equals(before[2])) == (before[1], True)


@pytest.mark.parametrize("options", [{}, {"text": "body"}, {"embed": lambda t: [*map(len, t)]}])
def test_the_datas_own_rows_get_their_own_features_even_singly(options):
    table = tickets(220)[0]
    table["body"] += [f" word{row % 100} term{row % 50}" for row in range(220)]
    table.loc[3, ["amount", "plan", "opened"]] = None
    data = load(table, **options)
    for rows in ([3], [4], list(range(220))):  # 5/5/2024, and 4,123 €, are ambiguous by themselves
        (found,) = arrivals.read(table.iloc[rows], data).chunks()
        assert abs(found - data.features[rows]).max() < 1e-9


def test_an_ambiguous_date_is_read_as_the_datas_were():
    data = load(pd.DataFrame({"day": ["1/2/2024", "2/1/2024", "3/25/2024"]}))
    (found,) = arrivals.read(pd.DataFrame({"day": ["1/2/2024"]}), data).chunks()
    assert found[0] == data.features[0]


@pytest.mark.parametrize("options", [{}, {"text": "body"}])
def test_a_rows_result_depends_on_no_other_row_or_chunk(monkeypatch, options):
    learner, new = taught(*tickets(80), **options), tickets(12, 1, tuple(TOPICS))[0]
    whole = learner.to_frame(new)
    singly = pd.concat([learner.to_frame(new.iloc[[row]]) for row in range(len(new))])
    monkeypatch.setattr(arrivals, "CHUNK_ROWS", 7)
    for other in (singly, learner.to_frame(new[::-1]).sort_index()):
        pd.testing.assert_frame_equal(other, whole, atol=1e-6)


def test_new_rows_come_in_any_form(tmp_path):
    learner, (new, truth) = taught(*tickets(60), text="body"), tickets(10, 1)
    new.rename(columns=str.upper).to_csv(tmp_path / "new.csv", sep=";", index=False)
    new.to_excel(tmp_path / "new.xlsx", index=False)
    (tmp_path / "folder").mkdir()
    for row, text in enumerate(new.body):
        (tmp_path / "folder" / f"{row}.txt").write_text(text)
    forms = [*tmp_path.iterdir(), list(new.body), new.body, new.to_dict("records")]
    for form in (*forms, pl.DataFrame(new.to_dict("list"))):
        assert list(learner.predict(form)) == list(truth)


def test_arrays_images_and_given_features(tmp_path):
    (X, y), (new, truth) = blobs(45), blobs(9, 1)
    table, pictures = pd.DataFrame(X, columns=[*"abc"]), np.repeat(X[:, None], 2, axis=1)
    for name, points in (("old", X), ("new", new)):
        (tmp_path / name).mkdir()
        for row, colour in enumerate((60 + 15 * points).astype(int)):
            Image.new("RGB", (4, 4), tuple(colour)).save(tmp_path / name / f"{row:02}.png")
    for learner, rows in [
        (taught(X, y), sparse.csr_array(new)),
        (taught(X, y), pd.DataFrame(new)),
        (taught(sparse.csr_array(X), y), new.tolist()),
        (taught(table, y), new),
        (taught(table, y, features=X), new),
        (taught(table.assign(v=X.tolist()), y, features="v"), pd.DataFrame({"v": new.tolist()})),
        (taught(pictures, y), np.repeat(new[:, None], 2, axis=1)),
        (taught(tmp_path / "old", y), tmp_path / "new"),
    ]:
        assert list(learner.predict(rows)) == list(truth)


def test_an_unseen_category_works_and_a_missing_column_is_named():
    learner, (new, truth) = taught(*tickets(60)), tickets(10, 1)
    assert list(learner.predict(new.assign(plan="gold", extra=1))) == list(truth)
    with pytest.warns(UserWarning, match="'amount', cells such as 'a lot' hold no number"):
        learner.predict(new.assign(amount="a lot"))
    with pytest.raises(ValueError, match="lacks the column 'plan'"):
        learner.predict(new.drop(columns=["plan", "ticket"]))


def test_rows_that_cant_be_compared_are_refused_with_the_cause():
    (X, y), (table, topics) = blobs(30), tickets(30)

    def refitting(texts):
        return TfidfVectorizer().fit_transform(texts)

    for learner, new, message in [
        (taught(X, y), X[:, :2], "2 numbers each"),
        (taught(X, y), X * np.nan, "NaN"),
        (taught(X, y), table, "as an array"),
        (taught(table, topics), X, "need the columns"),
        (taught(table, topics), table[:0], "no rows"),
        (taught(table, topics, text="body", embed=refitting), ["late box"], "fits itself"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            learner.predict(new)


def test_with_no_answers_nothing_is_guessed():
    X = blobs(30)[0]
    assert list(lw.Learner(X).predict(X + 0.01)) == [None] * 30


def test_rows_unlike_the_data_are_marked_and_counted():
    learner, usual = taught(*blobs(600)), blobs(400, 1)[0]
    assert 0.01 < np.mean(learner.to_frame(usual).source == "unfamiliar") < 0.08
    with pytest.warns(UserWarning, match=r"1 of 4 new rows \(25 %\) is unfamiliar") as caught:
        sources = learner.to_frame([*7 * np.eye(3), [9, 9, 9]]).source
    assert list(sources) == ["inferred"] * 3 + ["unfamiliar"]
    assert caught[0].filename == __file__
    blank = taught(*tickets(60), text="body").to_frame(["", "zebra"])
    assert blank[["label", "source"]].values.tolist() == [[None, "unfamiliar"]] * 2


@pytest.fixture
def job(tmp_path, monkeypatch):
    """January is labelled, and February has a new topic in every third row."""
    monkeypatch.chdir(tmp_path)
    table, y = tickets(80)
    table.to_csv("jan.csv", index=False)
    tickets(30, 1, tuple(TOPICS))[0].to_csv("feb.csv", index=False)
    options = {"text": "body", "id": "ticket", "strategy": lw.LAAL(k=7), "store": "jan.laal"}
    return taught("jan.csv", y, **options), options


def test_apply_uses_the_jobs_settings_and_changes_nothing(job, capsys):
    learner, stored = job[0], Path("jan.laal").read_bytes()
    assert main(["apply", "jan.csv", "feb.csv", "--out", "out.csv"]) == 0
    learner.export("same.csv", new="feb.csv")
    assert Path("out.csv").read_bytes() == Path("same.csv").read_bytes()
    assert Path("jan.laal").read_bytes() == stored
    said = capsys.readouterr().out
    assert "LAAL(k=7) and 12 answers" in said
    assert "of 30 new rows" in said
    written = pd.read_csv("out.csv")
    assert list(written.columns[-4:]) == ["opened", "label", "source", "score"]
    assert set(written.source[2::3]) == {"unfamiliar"}
    for out in ("jan.csv", "feb.csv", "jan.laal", "out.doc"):
        assert main(["apply", "jan.csv", "feb.csv", "--out", out]) == 1


def test_apply_finds_an_earlier_releases_settings_in_its_notebook(tmp_path, capsys):
    for name in ("version-1.csv", "version-1.laal"):
        shutil.copy(Path(__file__).parents[1] / "fixtures" / name, tmp_path)
    data = str(tmp_path / "version-1.csv")
    command = ["apply", data, data, "--out", str(tmp_path / "out.csv")]
    assert main(command) == 1
    assert "earlier release" in capsys.readouterr().err
    assert main(["label", data, "--no-open", "--no-embed"]) == main(command) == 0
    assert "by Auto" in capsys.readouterr().out


def test_apply_refuses_settings_that_it_cant_repeat(job, capsys):
    job[0].strategy = lambda problem, belief: belief.evidence
    job[0].tell(20, "bill")
    assert main(["apply", "jan.csv", "feb.csv", "--out", "out.csv"]) == 1
    assert "your own strategy=" in capsys.readouterr().err


def test_added_rows_stay_in_the_job_and_the_unfamiliar_are_asked_first(job):
    first, options = job
    for _ in range(2):
        assert main(["add", "jan.csv", "feb.csv"]) == 0
    learner = lw.Learner("jan.csv", **options)
    assert learner.history[["row", "label"]].equals(first.history[["row", "label"]])
    assert list(learner.export().ticket[79:81]) == ["T0-79", "T1-0"]
    asked = []
    while "added later" in (query := learner.ask()).reason:
        asked.append(query.row - 80)
        learner.tell(query.row, list(TOPICS)[asked[-1] % 3])
    assert asked[0] % 3 == 2
    assert len(asked) < 10
    assert set(lw.Learner("jan.csv", **options).predict()[82::3]) == {"parcel"}
    with pytest.raises(ValueError, match="own data"):
        learner.export("feb.csv")
    Path("feb.csv").rename("moved.csv")
    with pytest.raises(ValueError, match=r"feb.csv was added.*add=\[\]"):
        lw.Learner("jan.csv", **options)
    assert len(lw.Learner("jan.csv", add=[], **options).set_aside()) == len(asked)
    assert lw.Learner("jan.csv", add="moved.csv", **options).set_aside().empty


def test_a_certificate_extends_neither_to_new_rows_nor_to_added_ones(job):
    learner, options = job
    learner.target = 0.8
    while query := learner.ask():
        learner.tell(query.row, list(TOPICS)[query.row % 2])
    with pytest.warns(UserWarning, match="doesn't extend to new rows"):
        labelled = learner.export("out.csv", new="feb.csv")
    assert learner.certificate
    chances = learner.predict_proba("feb.csv").max(axis=1)
    assert set(labelled.source) == {"inferred", "unfamiliar"}
    np.testing.assert_allclose(
        labelled.probability, np.where(labelled.source == "inferred", chances, np.nan)
    )
    assert "not proven" in Path("out-report.html").read_text()
    learner.export("out.xlsx", new="feb.csv")
    assert "not proven" in pd.read_excel("out.xlsx", "report").iloc[-1, 0]
    longer = lw.Learner("jan.csv", add="feb.csv", **options)
    assert longer.certificate is longer.estimate is None
    assert "added later" in longer.ask().reason


def test_add_takes_other_formats_and_arrays(job):
    first, options = job
    march = tickets(6, 2)[0].rename(columns={"body": "Body"}).assign(note="new", count=7)
    march.drop(columns="plan").to_excel("mar.xlsx", index=False)
    learner = lw.Learner("jan.csv", add=["feb.csv", "mar.xlsx"], **options)
    assert len(learner.history) == len(first.history)
    assert learner.export().iloc[-1][["body", "count"]].tolist() == [march.Body.iloc[-1], 7]
    with pytest.raises(ValueError, match="lacks the column 'body'"):
        lw.Learner("jan.csv", add=march.drop(columns="Body"), **options)
    X, y = blobs(60)
    assert taught(X, y, add=[*X[:5] + 0.01, [30, 30, 30]]).ask().row == 65


@pytest.mark.parametrize("later", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("earlier", ["csv", "xlsx", "parquet"])
def test_adding_a_table_edits_no_row_whatever_the_formats(earlier, later, tmp_path):
    def saved(name, suffix, rows, codes):
        table = pd.DataFrame(
            {
                "amount": ["N/A" if row % 7 == 0 else f"{row},{row % 9}0" for row in rows],
                "rate": [f"{row % 5},5" for row in rows],
                "paid": [("TRUE", "false")[row % 2] for row in rows],
                "code": [codes[row % len(codes)] for row in rows],
            }
        )
        path = tmp_path / f"{name}.{suffix}"
        options = {"sep": ";"} if suffix == "csv" else {}
        getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False, **options)
        return path

    old = saved("old", earlier, range(40), ["1.10", "1.1", "V7"])
    new = saved("new", later, range(40, 50), ["1.10"])
    lw.Learner(old, store=tmp_path / "job.laal").tell_many({1: "a", 2: "b"})
    with pytest.warns(UserWarning, match=r"it: 10 rows new\. 2 answers followed their rows\.$"):
        learner = lw.Learner(old, add=new, store=tmp_path / "job.laal")
    exported = learner.export()
    assert exported.amount[[7, 10, 43]].tolist() == ["N/A", "10,10", "43,70"]
    assert exported.code[[0, 1, 43]].tolist() == ["1.10", "1.1", "1.10"]
    assert load(old, add=new).frame.code[43] == "1.10"


def test_colleagues_get_a_notebook_each_and_merge_from_the_command_line(job, capsys):
    for name in ("North", "South O'Neil/2"):
        assert main(["label", "jan.csv", "--annotator", name, "--no-open", "--no-embed"]) == 0
    north, south = sorted(Path().glob("*.ipynb"))
    assert north.name == "jan-labelling-north.ipynb"
    assert "annotator='North', strategy='auto', store='jan.laal'" in north.read_text()
    assert "store='jan.laal'" in south.read_text()
    lw.Learner("jan.csv", store="south.laal", annotator="South").tell_many({0: "login", 50: "bill"})
    assert main(["merge", "jan.csv", "south.laal"]) == 0
    assert "Took 2 new answers from south.laal. 1 conflict" in capsys.readouterr().out
    assert list(job[0].conflicts().row) == [0]
