"""An answer stays with its row, or is set aside. It never moves to another."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import laal_widgets as lw
from laal_widgets.data.identity import hashes as identity
from laal_widgets.learner.learner import engine_of

pytestmark = pytest.mark.filterwarnings("ignore:The data changed")
WORDS = ["card", "login", "refund", "late", "parcel", "password", "invoice", "crash", "fee", "app"]


@pytest.fixture
def store(tmp_path):
    return tmp_path / "answers.laal"


def answers(learner, names=None):
    state = engine_of(learner).state
    return {
        row if names is None else list(names)[row]: state.classes[answer.number]
        for row, answer in state.answers.items()
    }


def customers(first=4950, n=100, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "customer_id": first + np.arange(n),
            "plan": rng.choice(["basic", "plus", "pro"], n),
            "region": rng.choice(["north", "south"], n),
            "seats": rng.integers(1, 6, n),
        }
    )


def texts(n=60, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(WORDS, 8)) for _ in range(n)]


@pytest.mark.parametrize("columns", [["plan", "region", "seats"], ["seats"]])
@pytest.mark.parametrize("seats", [[9, 7], [8, 7]])
@pytest.mark.parametrize("first", [5000, 4950, 4902])
def test_an_id_decides_though_another_row_now_has_the_old_values(store, first, seats, columns):
    frame = customers(first)[["customer_id", *columns]]
    pair = frame.customer_id.isin([5000, 5001])
    frame.loc[pair, columns[:-1]] = ["plus", "north"][: len(columns) - 1]
    frame.loc[pair, "seats"] = [7, 8]
    lw.Learner(frame, store=store).tell(5000 - first, "a")
    frame.loc[pair, "seats"] = seats
    assert answers(lw.Learner(frame, store=store), frame.customer_id) == {5000: "a"}


@pytest.mark.parametrize("columns", [3, 4])
@pytest.mark.parametrize("first", [9000, 4950])
def test_other_customers_with_the_same_plans_are_refused(store, first, columns):
    lw.Learner(customers().iloc[:, :columns], store=store).tell_many(dict.fromkeys(range(50), "a"))
    with pytest.raises(ValueError, match="other data"):
        lw.Learner(customers(first, seed=1).iloc[:, :columns], store=store)


@pytest.mark.parametrize("wrap", [pd.DataFrame, np.asarray])
def test_rows_are_told_apart_at_full_precision(store, wrap):
    times = (1.7e9 + 0.25 + np.arange(100) / 2)[:, None]
    lw.Learner(wrap(times), store=store).tell(3, "a")
    with pytest.warns(UserWarning, match="another order"):
        assert answers(lw.Learner(wrap(times[::-1]), store=store)) == {96: "a"}


def test_an_array_in_single_precision_is_the_same_data(store):
    X = lw.datasets.xor(200)[0]
    lw.Learner(X, store=store).tell(3, "a")
    assert answers(lw.Learner(X.astype(np.float32), store=store)) == {3: "a"}


@pytest.mark.parametrize("n", [4, 40])
@pytest.mark.parametrize("edited", [slice(None), slice(0, 1)])
def test_rows_that_share_a_text_keep_their_own_answers(store, n, edited):
    frame = pd.DataFrame({"text": texts(n), "team": ["x", "y"] * (n // 2), "status": "open"})
    frame.loc[1, "text"] = frame.text[0]
    lw.Learner(frame, text="text", store=store).tell_many({0: "x", 1: "y"})
    frame.loc[edited, "status"] = "closed"
    frame = frame[::-1].reset_index(drop=True)
    assert answers(lw.Learner(frame, text="text", store=store)) == {n - 1: "x", n - 2: "y"}


def test_rows_that_nothing_tells_apart_any_more_are_set_aside(store):
    frame = pd.DataFrame({"text": texts(), "team": ["x", "y"] * 30})
    frame.loc[1, "text"] = frame.text[0]
    lw.Learner(frame, text="text", store=store).tell_many({0: "x", 1: "y", 2: "z"})
    again = lw.Learner(frame[["text"]], store=store)
    assert (answers(again), list(again.set_aside().label)) == ({2: "z"}, ["x", "y"])


def test_an_answer_to_one_of_several_copies_outlives_the_others(store):
    rows = texts()
    lw.Learner([*rows, rows[0], rows[0]], store=store).tell(61, "a")
    assert answers(lw.Learner(rows, store=store)) == {0: "a"}


@pytest.mark.parametrize("names", ["f{:02}.png", "holiday {}.png"])
def test_an_answer_follows_its_picture(store, tmp_path, names):
    (folder := tmp_path / "photos").mkdir()
    for i in range(10):
        Image.new("L", (4, 4), 20 * i).save(folder / f"f{i:02}.png")
    lw.Learner(folder, store=store).tell_many({5: "a", 0: "b"})
    (folder / "f00.png").unlink()
    for i in range(1, 10):
        (folder / f"f{i:02}.png").rename(folder / names.format(i - 1))
    again = lw.Learner(folder, store=store)
    assert (answers(again), list(again.set_aside().item)) == ({4: "a"}, ["image: f00.png"])


def test_a_new_picture_under_an_old_name_gets_no_answer(store, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for i, name in enumerate(["ant", "bee", "cat", "dog", "eel"]):
        Image.new("L", (4, 4), 20 * i).save(folder / f"{name}.png")
    lw.Learner(folder, store=store).tell(2, "a")
    Image.new("L", (4, 4), 255).save(folder / "cat.png")
    again = lw.Learner(folder, store=store)
    assert (answers(again), list(again.set_aside().candidates)) == ({}, [[2]])


@pytest.mark.parametrize("ids", [range(1, 61), [f"{7919 * i % 10007:x}k" for i in range(60)]])
@pytest.mark.parametrize(
    "edit",
    [
        lambda f: f.assign(amount=f.amount.round()),
        lambda f: f.assign(text=f.text.str.upper()),
        lambda f: f.assign(text=f.text.str.upper(), amount=f.amount.round()),
        lambda f: f.assign(text=f.text + "!"),
        lambda f: f.rename(columns=str.upper),
        lambda f: f.rename(columns={"text": "body", "id": "ticket_id"}),
        lambda f: f.drop(columns="text"),
    ],
)
def test_unchanged_ids_outlive_an_edit_to_every_row(store, ids, edit):
    amounts = np.random.default_rng(0).normal(50, 9, 60)
    frame = pd.DataFrame({"id": ids, "text": texts(), "amount": amounts})
    lw.Learner(frame, store=store).tell_many({3: "a", 59: "b"})
    edited = edit(frame)[::-1].reset_index(drop=True)
    assert answers(lw.Learner(edited, store=store)) == {56: "a", 0: "b"}


def test_naming_the_id_settles_a_doubt(store):
    frame = pd.DataFrame({"no": range(60), "text": texts()})
    lw.Learner(frame, store=store).tell(3, "a")
    translated = frame.assign(text=texts(seed=1))
    with pytest.raises(ValueError, match=r"'no' was renumbered.*id="):
        lw.Learner(translated, store=store)
    lw.Learner(translated, id="No", store=store).tell(4, "b")
    assert answers(lw.Learner(frame, store=store)) == {3: "a", 4: "b"}


def test_a_named_index_can_be_the_id(store):
    frame = pd.DataFrame({"key": range(60), "text": texts()}).set_index("key")
    lw.Learner(frame, id="key", store=store).tell(3, "a")
    assert answers(lw.Learner(frame.assign(text=texts(seed=1))[::-1], store=store)) == {56: "a"}


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (customers(), "plan", "row 2 repeats 'plus'"),
        (customers().assign(key=[None, *range(99)]), "key", "row 0 has none"),
        (customers(), "key", "no column 'key'"),
        (customers(), ["plan", "seats"], "one column"),
        (np.eye(3), "key", "id= is for tables"),
    ],
)
def test_a_column_that_is_no_id_is_refused(data, name, message):
    with pytest.raises((ValueError, TypeError), match=message):
        lw.Learner(data, id=name)


def test_a_mended_typo_is_listed_and_can_be_attached_again(store):
    rows = texts()
    first = lw.Learner(rows, store=store)
    first.tell_many({7: "wrong", 8: "b", 9: "c"})
    first.tell(7, "a")
    first.retract(9)
    mended = [*(f"{t} please" if i in (7, 9) else t for i, t in enumerate(rows)), "new"][::-1]
    notice = "3 rows new, 2 rows gone.* 1 answer followed its row. The store keeps 1 more"
    with pytest.warns(UserWarning, match=notice):
        second = lw.Learner(mended, store=store)
    second.rename_class("a", "A")
    with pytest.raises(ValueError, match="has answers"):
        second.remove_class("A")
    (number, lost), *others = second.set_aside().iterrows()
    assert (lost.label, lost["item"], lost.old_row, others) == ("A", rows[7], 7, [])
    assert lost.candidates[0] == 53
    second.attach(number, 53)
    with pytest.raises(ValueError, match="No answer"):
        second.attach(number, 54)
    third = lw.Learner(mended, store=store)
    assert (answers(third), len(third.set_aside())) == ({52: "b", 53: "A"}, 0)
    third.undo()
    assert (answers(third), list(third.set_aside().index)) == ({52: "b"}, [number])


def test_small_edits_never_add_up_to_a_lost_row(store):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(50, 3)), columns=list("xyz"))
    lw.Learner(frame, store=store).tell(0, "a")
    for row, column in enumerate("xyz", 1):
        frame[column] += 1
        learner = lw.Learner(frame, store=store)
        learner.tell(row, "b")
    assert answers(lw.Learner(frame, store=store)) == {0: "a", 1: "b", 2: "b", 3: "b"}


def test_a_wide_table_folds_its_dullest_columns(store, monkeypatch):
    monkeypatch.setattr(identity, "MOST_PARTS", 4)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 9))).add_prefix("x")
    lw.Learner(frame, store=store).tell(0, "a")
    frame.loc[0, ["x7", "x8"]] = 0
    assert answers(lw.Learner(frame[::-1].reset_index(drop=True), store=store)) == {49: "a"}


class Table:
    """A table that a person keeps changing. The column `truth` is kept from the learner."""

    def __init__(self, rng, columns, ids):
        self.rng, self.columns, self.ids, self.born = rng, columns, ids, 0
        self.rows = self.fresh(60)

    def fresh(self, n):
        rng, truth = self.rng, self.born + np.arange(n)
        self.born += n
        values = {
            "text": [t if rng.random() < 0.9 else "thanks" for t in texts(n, rng.integers(10**9))],
            "amount": rng.normal(500, 90, n).round(3),
            "plan": rng.choice(["basic", "plus", "pro"], n),
            "seats": rng.integers(1, 9, n),
        }
        ids = [f"{7919 * i % 10007:x}k" for i in truth] if self.ids == "codes" else truth + 1
        return pd.DataFrame({"truth": truth, "id": ids, **{c: values[c] for c in self.columns}})

    def change(self):
        rng, rows = self.rng, self.rows
        for action in rng.choice(["sort", "edit", "add", "drop"], rng.integers(1, 4)):
            some = rng.choice(len(rows), rng.integers(1, 5), replace=False)
            if action == "sort":
                rows = rows.sort_values(rng.choice(self.columns), ascending=rng.random() < 0.5)
            elif action == "edit":
                column = rng.choice(self.columns)
                rows.loc[some, column] = self.fresh(len(some))[column].to_numpy()
            elif action == "add":
                rows = pd.concat([rows, self.fresh(len(some))])
            else:
                rows = rows.drop(some)
            rows = rows.reset_index(drop=True)
        self.rows = rows.assign(id=rows.index + 1) if self.ids == "renumbered" else rows

    def shown(self):
        return self.rows[["id"] * (self.ids != "none") + self.columns]


def run_history(store, seed, columns, ids):
    """Yield, after each reopening, the answers that are on another row, and those set aside."""
    rng = np.random.default_rng(seed)
    table, seen = Table(rng, columns, ids), {}
    keywords = {"id": "id"} if ids == "named" else {}
    for _ in range(5):
        rows, n = table.rows, len(table.rows)
        learner = lw.Learner(table.shown(), features=np.ones((n, 1)), store=store, **keywords)
        content = list(rows[columns].itertuples(index=False))
        found, aside = answers(learner), set(learner.set_aside().label)
        assert {*found.values(), *aside} == seen.keys()
        # Without a stable id, rows that are the same in every cell are one and the same.
        is_anonymous = ids in ("none", "renumbered")
        wrong = [
            label
            for row, label in found.items()
            if rows.truth[row] != label and not (is_anonymous and content[row] in seen[label])
        ]
        yield wrong, aside & set(rows.truth)
        table.rows.loc[list(found), "truth"] = [
            label if is_anonymous else rows.truth[row] for row, label in found.items()
        ]
        fresh = [row for row in rng.permutation(n) if row not in found][:6]
        fresh = [row for row in fresh if rows.truth[row] not in seen]
        learner.tell_many({row: int(rows.truth[row]) for row in fresh})
        for row, label in answers(learner).items():
            seen.setdefault(label, set()).add(content[row])
        table.change()


@pytest.mark.parametrize("ids", ["named", "codes", "serial", "renumbered", "none"])
@pytest.mark.parametrize("columns", [["text"], ["text", "plan"], ["amount", "plan", "seats"]])
def test_no_answer_moves_and_none_is_lost_while_its_id_is_stable(tmp_path, columns, ids):
    for seed in range(2):
        for wrong, set_aside in run_history(tmp_path / f"{seed}.laal", seed, columns, ids):
            assert not wrong
            assert not set_aside or ids in ("renumbered", "none")
