"""Several people on one store, or on copies of it."""

import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import laal_widgets as lw

pytestmark = pytest.mark.filterwarnings("ignore:The data changed")

X, Y = lw.datasets.xor(300)


@pytest.fixture
def person(tmp_path):
    def open_as(name, store="job", data=X, **options):
        return lw.Learner(data, store=tmp_path / f"{store}.laal", annotator=name, **options)

    return open_as


def answers(learner):
    frame = learner.to_frame()
    return frame.label[frame.source == "answered"].to_dict()


def conflicts(learner):
    return {
        one.row: sorted(zip(map(str, one.annotators), one.labels, strict=True))
        for one in learner.conflicts().itertuples()
    }


def test_without_a_name_the_columns_are_as_released_and_the_later_answer_wins(person):
    one, two = person(None), person(None)
    one.tell(0, "a")
    two.tell(0, "b")
    assert (answers(two), conflicts(two), two.agreement) == ({0: "b"}, {}, None)
    assert list(two.export().columns) == ["label", "source", "score"]
    assert "annotator" not in [*two.history.columns, *two.mistakes().columns]


def test_a_person_alone_is_asked_what_they_would_be_without_a_name(person):
    named, plain = person("North"), lw.Learner(X)
    for _ in range(15):
        query = named.ask()
        assert query == plain.ask()
        for learner in (named, plain):
            learner.tell(query.row, Y[query.row])
    assert set(named.history.annotator) == {"North"}


@pytest.mark.parametrize(("names", "overlap"), [("AB", 0), ("AB", 0.1), ("ABC", 0.25), ("AB", 1)])
def test_people_get_different_questions_apart_from_the_overlap(person, names, overlap):
    people = [person(name, overlap=overlap) for name in names]
    for _ in range(40):
        queries = [one.ask() for one in people]
        assert len({query.row for query in queries}) == len(people)
        for one, query in zip(people, queries, strict=True):
            one.tell(query.row, Y[query.row])
    times = people[0].history.groupby("row").annotator.nunique()
    assert times.max() == 1 + (overlap > 0)
    assert overlap * len(times) - len(people) - 1 <= (times == 2).sum() <= overlap * len(times)


def test_a_newcomer_leaves_alone_the_row_that_is_being_asked(person):
    for job in range(8):
        asked = person("North", job, seed=job).ask()
        assert person("South", job, seed=job).ask().row != asked.row


def test_a_latecomer_gets_second_opinions_in_turn_with_new_rows(person):
    person("North").tell_many(dict(enumerate(Y[:30])))
    queries = person("South").ask_many(8)
    assert [query.row for query in queries if query.phase == "overlap"] == [9, 19, 29]
    assert [query.phase == "overlap" for query in queries] == [True, False] * 3 + [False] * 2


def test_a_person_finishes_an_absent_colleagues_share(person):
    person("South", data=X[:30])
    north = person("North", data=X[:30])
    assert len(north.ask_many(50)) == 30
    while query := north.ask():
        north.tell(query.row, Y[query.row])
    assert len(answers(north)) == 30


def test_undo_redo_and_retract_touch_only_ones_own(person):
    north, south = person("North"), person("South")
    north.tell(0, "a")
    south.tell(1, "b")
    assert answers(north) == {0: "a", 1: "b"}
    with pytest.raises(ValueError, match="answered by South"):
        north.retract(1)
    assert (north.undo(), north.undo(), south.redo()) == (True, False, False)
    south.tell(2, "b")
    assert person("north ").redo()
    south.tell(0, "a")
    north.retract(0)
    assert north.history[["row", "annotator"]].values.tolist() == [
        [1, "South"],
        [2, "South"],
        [0, "South"],
    ]


def test_a_conflict_counts_for_neither_until_it_is_settled(person):
    north, south = person("North"), person("South")
    north.tell_many({0: "a", 1: "b", 2: "a"})
    south.tell(2, "b")
    assert conflicts(north) == conflicts(person(None)) == {2: [("North", "a"), ("South", "b")]}
    without = lw.Learner(X)
    without.tell_many({0: "a", 1: "b"})
    np.testing.assert_allclose(north.hypothesis, without.hypothesis)
    assert 2 not in [query.row for query in south.ask_many(300)]
    north.tell(2, "a")
    assert (answers(south)[2], conflicts(south)) == ("a", {})
    assert (south.agreement.observed, south.agreement.rows) == (0, 1)
    north.undo()
    assert list(conflicts(south)) == [2]
    south.rename_class("b", "a")
    assert (answers(north)[2], conflicts(north)) == ("a", {})


def test_an_answer_given_without_seeing_a_conflict_joins_it(person):
    north, south, west = map(person, ("North", "South", "West"))
    north.tell(0, "a")
    south.tell(0, "b")
    south.tell(0, "c")
    west.tell(0, "a")
    assert conflicts(west) == {0: [("North", "a"), ("South", "c"), ("West", "a")]}
    with pytest.raises(ValueError, match="has answers"):
        west.remove_class("c")
    west.tell(0, "b")
    assert answers(north) == {0: "b"}


def test_an_export_shows_both_sides_and_reads_back_without_them(person, tmp_path):
    table = pd.DataFrame(X, columns=["x", "y"])
    north, south = person("North", data=table), person("South", data=table)
    north.tell_many({0: "a", 1: "b", 2: "a"})
    south.tell_many({1: "b", 2: "b"})
    north.export(tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)[:3]
    assert written[["source", "annotator", "conflict"]].values.tolist() == [
        ["answered", "North", ""],
        ["answered", "North, South", ""],
        ["conflict", "North, South", "North: a; South: b"],
    ]
    again = lw.Learner(tmp_path / "out.csv")
    assert (answers(again), again.features.shape[1]) == ({0: "a", 1: "b"}, 2)
    assert list(again.export().columns) == ["x", "y", "label", "source", "score"]


def test_agreement_is_cohens_kappa_and_names_the_confused_classes(person):
    rng = np.random.default_rng(0)
    first = rng.choice(list("aabc"), 100)
    second = np.where((first == "b") & (rng.random(100) < 0.5), "c", first)
    second[np.flatnonzero(first == "a")[0]] = "c"
    north, south = person("North"), person("South")
    north.tell_many(dict(enumerate(first)))
    assert north.agreement is None
    south.tell_many(dict(enumerate(second)))
    north.tell_many(dict.fromkeys(north.conflicts().row, "c"))
    assert north.conflicts().empty
    assert north.agreement == pytest.approx(cohen_kappa_score(first, second))
    mixed_up = (first != second).sum() - 1
    found = [({one, other}, count) for one, other, count in north.agreement.confused.values]
    assert found == [({"b", "c"}, mixed_up), ({"a", "c"}, 1)]


def test_mistakes_say_whose_they_are(person):
    side = (X[:, 0] > np.median(X[:, 0])).astype(int)
    row = int(X[:, 0].argmax())
    person("North").tell_many({other: side[other] for other in range(150) if other != row})
    south = person("South")
    south.tell(row, 0)
    assert south.mistakes().loc[0, ["row", "annotator"]].tolist() == [row, "South"]


def test_a_definition_is_stored_and_follows_its_class(person):
    north = person("North", classes=["a", "b"])
    north.describe_class("a", " Money that was taken twice ")
    north.rename_class("a", "billing")
    assert person("South").describe_class("billing") == "Money that was taken twice"
    north.rename_class("billing", "b")
    assert north.describe_class("b") == "Money that was taken twice"
    with pytest.raises(ValueError, match="not one of the classes"):
        north.describe_class("c", "Anything else")


@pytest.mark.parametrize(
    "options",
    [{"annotator": value} for value in ("", " ", 7, "a\0", "x" * 99)]
    + [{"overlap": value} for value in (-0.1, 10, float("nan"), "0.1", True)],
)
def test_a_bad_name_or_overlap_is_refused_before_a_store_is_made(tmp_path, options):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(options))}="):
        lw.Learner(X, store=tmp_path / "job.laal", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("names", [("North", "South"), (None, None)])
def test_merging_twice_changes_nothing_and_loses_nothing(person, tmp_path, names):
    north = person(names[0])
    north.tell_many({0: "a", 1: "b"})
    shutil.copy(north.store, tmp_path / "copy.laal")
    south = person(names[1], "copy", data=X[::-1])
    north.tell(2, "a")
    for row, label in [(2, "b"), (3, "a"), (3, "b"), (4, "a")]:
        south.tell(len(X) - 1 - row, label)
    south.undo()
    south.describe_class("b", "The rest")
    theirs = south.store.read_bytes()
    assert north.merge(south.store) == 2
    ours = north.store.read_bytes()
    assert (north.merge(south.store), north.merge(north.store)) == (0, 0)
    assert (north.store.read_bytes(), south.store.read_bytes()) == (ours, theirs)
    for learner in (north, person(names[0])):
        assert (answers(learner), list(conflicts(learner))) == ({0: "a", 1: "b", 3: "b"}, [2])
        assert learner.describe_class("b") == "The rest"
    north.tell(2, "b")
    south.merge(north.store)
    assert (answers(south)[len(X) - 3], conflicts(south)) == ("b", {})


@pytest.mark.parametrize("seed", range(4))
def test_copies_that_merge_both_ways_end_alike(person, seed):
    rng = np.random.default_rng(seed)
    people = [person(name, name, data=X[:20], classes=list("abc")) for name in "ABC"]
    for _ in range(50):
        one, other = (people[i] for i in rng.permutation(3)[:2])
        row, draw = int(rng.integers(6)), rng.random()
        if draw < 0.6:
            one.tell(row, rng.choice(list("abc")))
        elif draw < 0.8:
            one.undo() if draw < 0.73 else one.redo()
        else:
            one.merge(other.store)
            one.conflicts()
    for one in (people[0], *people):
        for other in people:
            one.merge(other.store)
    first, *others = [(answers(one), conflicts(one)) for one in people]
    assert others == [first, first]


def test_a_merge_follows_a_rename_and_brings_labels_known_in_advance(person):
    north, south = person("North"), person("South", "copy", labels=["b", "c", *[None] * 298])
    north.tell_many({0: "a", 2: "a"})
    south.merge(north.store)
    north.rename_class("a", "billing")
    south.tell(3, "a")
    north.merge(south.store)
    assert answers(north) == {1: "c", 2: "billing", 3: "billing"}
    assert conflicts(north) == {0: [("None", "b"), ("North", "billing")]}


def test_answers_for_rows_that_the_data_lacks_come_with_a_later_merge(person):
    south = person("South", "copy")
    south.tell_many({0: "a", 299: "b"})
    with pytest.warns(UserWarning, match="1 answer for rows that this data lacks"):
        assert person("North", data=X[:200]).merge(south.store) == 1
    north = person("North")
    assert (north.merge(south.store), north.merge(south.store), south.merge(north.store)) == (
        1,
        0,
        0,
    )
    assert answers(north) == {0: "a", 299: "b"}
    south.undo()
    north.merge(south.store)
    assert answers(north) == {}


def test_what_is_not_a_copy_is_refused(person, tmp_path):
    north, other = person("North"), person("South", "other", data=X + 1)
    (tmp_path / "text").write_text("hello")
    ours = north.store.read_bytes()
    for name, message in [
        ("none", "doesn't exist"),
        ("text", "not a"),
        (other.store, "other data"),
    ]:
        with pytest.raises(ValueError, match=message):
            north.merge(tmp_path / name)
    assert north.store.read_bytes() == ours
    assert not (tmp_path / "none").exists()


LABELLER = """
import json, sys
import laal_widgets as lw
name, X = sys.argv[2], lw.datasets.xor(2000)[0]
learner = lw.Learner(X, store=sys.argv[1], strategy=lw.LAAL(t=1), annotator=name, overlap=0.5)
while query := learner.ask():
    label = (query.row // ord(name)) % 2
    learner.tell(query.row, label)
    print(json.dumps([query.row, name, label]), flush=True)
"""


def test_three_people_killed_at_random_moments_lose_no_answer(person, tmp_path):
    rng, given = np.random.default_rng(0), set()

    def start(name):
        command = [sys.executable, "-c", LABELLER, tmp_path / "job.laal", name]
        return subprocess.Popen(command, stdout=subprocess.PIPE)

    running = {name: start(name) for name in "ABC"}
    try:
        for turn, name in enumerate("ABCABC"):
            lines = [running[name].stdout.readline() for _ in range(8)]
            time.sleep(rng.uniform(0, 0.05))
            running[name].kill()
            lines += running[name].stdout.readlines()
            given |= {tuple(json.loads(line)) for line in lines}
            if turn < 3:
                running[name] = start(name)
    finally:
        for process in running.values():
            process.kill()
            process.communicate()
    learner = person(None, data=lw.datasets.xor(2000)[0], strategy=lw.LAAL(t=1))
    disputed = learner.conflicts().explode(["labels", "annotators"])
    kept = [*learner.history[["row", "annotator", "label"]].values]
    kept += [*disputed[["row", "annotators", "labels"]].values]
    assert given <= set(map(tuple, kept))
    assert len(disputed) > 0
